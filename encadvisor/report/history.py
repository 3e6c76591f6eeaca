"""What was tried, for the whole plan and for each column, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encadvisor.explain import Alternative, plain_move
from encadvisor.recommend.plain import plain_name
from encadvisor.report.distribution import Interval
from encadvisor.report.measure import Measure
from encadvisor.report.verdict import Rival
from encadvisor.search.trial import TAKEN, Trial

if TYPE_CHECKING:
    from encadvisor.advice import Advice

_OUTCOMES = {"narrowed": "kept: fewer inputs", "pruned": "given up early", "not proven": "no clear gain"}
_AGAINST_THE_PLAN = {"better": "worse", "worse": "better", "within noise": "no clear gain", "the same": "the same"}


@dataclass(frozen=True)
class Attempt:
    """One trial. `gain` spans two standard errors each way, and `best` is the best plan's score after it."""

    number: int
    move: str
    n_columns: int
    outcome: str
    taken: bool
    score: float | None
    best: float
    gain: Interval | None
    width: int
    seconds: float


@dataclass(frozen=True)
class Tried:
    """A trial or a baseline, as one column's card tells it. `gain` is positive where it did better."""

    name: str
    encoders: tuple[str, ...]
    n_columns: int
    outcome: str
    taken: bool
    gain: Interval | None


def attempts(advice: Advice) -> list[Attempt]:
    """The search's own trials. Giving way to a baseline is none: that was settled on other rows."""
    trials, measure = advice.trials[: -1 if advice.context.overruled_by else None], Measure.of(advice.score.metric)
    found, best = [], 0.0
    for number, trial in enumerate(trials, 1):
        score = None if trial.value is None else measure.quoted(trial.value)
        taken = trial.outcome in TAKEN
        best = score if taken and score is not None else best
        move, outcome = plain_move(trial.move), _OUTCOMES.get(trial.outcome, trial.outcome)
        gain = _gain(trial, measure)
        found.append(
            Attempt(number, move, len(trial.columns), outcome, taken, score, best, gain, trial.width, trial.seconds)
        )
    return found


def _gain(trial: Trial, measure: Measure) -> Interval | None:
    if trial.value is None or trial.gain is None or trial.error is None:
        return None
    gain = Interval(trial.gain, trial.gain - 2 * trial.error, trial.gain + 2 * trial.error)
    return measure.gain(gain, trial.value - trial.gain)


def tried_for(alternatives: Sequence[Alternative], history: Sequence[Attempt], rivals: Sequence[Rival]) -> list[Tried]:
    """Of the baselines that encode the column alike, only the strongest is told."""
    by_source = {each.source: each for each in alternatives}
    plain_moves = {plain_move(plain_name(rival.key)) for rival in rivals}
    tried = [
        Tried(attempt.move, each.encoders, each.n_columns, attempt.outcome, attempt.taken, attempt.gain)
        for position, attempt in enumerate(history)
        # A plain plan that the search did not keep is told below, as a baseline.
        if (each := by_source.get(position)) and (attempt.taken or attempt.move not in plain_moves)
    ]
    plain: dict[frozenset[str], Tried] = {}
    for rival in rivals:
        if each := by_source.get(rival.key):
            gain = Interval(-rival.gain.value, -rival.gain.high, -rival.gain.low)
            told = Tried(rival.name, each.encoders, each.n_columns, _AGAINST_THE_PLAN[rival.standing], False, gain)
            plain.setdefault(frozenset(each.encoders), told)
    return [*tried, *plain.values()]
