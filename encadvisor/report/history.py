"""What the search tried, and what came of each trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encadvisor.report.distribution import Interval
from encadvisor.report.verdict import Measure

if TYPE_CHECKING:
    from encadvisor.search.trial import Trial

_TAKEN = ("start", "kept", "narrowed")
_OUTCOMES = {"narrowed": "kept: narrower", "pruned": "stopped early"}


@dataclass(frozen=True)
class Attempt:
    """One trial. `gain` spans two standard errors each way, and `best` is the best plan's score after it."""

    number: int
    move: str
    columns: tuple[int, ...]
    outcome: str
    taken: bool
    score: float | None
    best: float
    gain: Interval | None
    width: int
    seconds: float


def attempts(trials: Sequence[Trial], measure: Measure) -> list[Attempt]:
    found, best = [], 0.0
    for number, trial in enumerate(trials, 1):
        score = None if trial.value is None else measure.quoted(trial.value)
        taken = trial.outcome in _TAKEN
        best = score if taken and score is not None else best
        outcome = _OUTCOMES.get(trial.outcome, trial.outcome)
        found.append(
            Attempt(
                number, trial.move, trial.columns, outcome, taken, score, best, _gain(trial), trial.width, trial.seconds
            )
        )
    return found


def _gain(trial: Trial) -> Interval | None:
    if trial.gain is None or trial.error is None:
        return None
    return Interval(trial.gain, trial.gain - 2 * trial.error, trial.gain + 2 * trial.error)
