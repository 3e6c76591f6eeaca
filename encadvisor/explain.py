"""Says, for each column, what was done with it and why."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

from encadvisor.encoders.effects import EffectsEncoder
from encadvisor.estimator import EncodingTransformer
from encadvisor.profiling import Profile
from encadvisor.program.operations import fields_of
from encadvisor.recommend import Choice, Space
from encadvisor.recommend.rulebook import JOINT
from encadvisor.search.procedure import Findings
from encadvisor.search.start import EVERY_VIEW
from encadvisor.search.trial import Trial


@dataclass(frozen=True)
class ColumnAdvice:
    """
    Attributes:
        encoders: The catalogue encoders that read the column, or ("drop",).
        width: The outputs that come from this column alone.
        rule: The reason that the rules gave for their choice.
        changes: What was measured of it since, and what the search changed.
        candidates: The views that the search was allowed to try.
        ruled_out: Views that it was not, each with the reason.
        importance: The fall in the returned pipeline's score that shuffling the column is expected to cause.
    """

    encoders: tuple[str, ...]
    width: int
    rule: str
    changes: tuple[str, ...]
    candidates: tuple[str, ...]
    ruled_out: tuple[tuple[str, str], ...]
    importance: float

    @property
    def reason(self) -> str:
        return " ".join([self.rule, *self.changes])


def explain_columns(
    findings: Findings, transformer: EncodingTransformer, profile: Profile, importance: Mapping[Hashable, float]
) -> dict[Hashable, ColumnAdvice]:
    space = findings.space
    by_rules = space.starts[EVERY_VIEW] if space.started_from else space.default
    encoders, started, ruled = (_encoders(space, each, profile) for each in (findings.choice, space.default, by_rules))
    by_signal = {name for name in profile if started[name].keys() != ruled[name].keys()}
    changed = {name for name in profile if encoders[name].keys() != ruled[name].keys()}
    effectless: set[Hashable] = set()
    for step, columns in (
        (step, columns) for _, step, columns in transformer.steps_ if isinstance(step, EffectsEncoder)
    ):
        effectless |= set(columns).difference(field.column for field in fields_of(step.program_.steps))
        for name, encoder in _shared_outputs(step):
            encoders[name][encoder] = None
    widths = Counter(output.columns[0] for output in transformer.outputs_ if len(output.columns) == 1)
    kept = [trial for trial in findings.trials if trial.outcome in ("kept", "narrowed")]
    explained = {}
    for position, name in enumerate(profile):
        rules = space.columns[name]
        # A change to the whole plan is told only of the columns whose own views it changed.
        touching = (each for each in kept if (position in each.columns if each.columns else name in changed))
        changes = tuple(map(_change, touching))
        if findings.overruled_by and name in changed:
            changes = (f"It is encoded as in the {findings.overruled_by} baseline, which did better than that plan.",)
        elif space.started_from and name in by_signal:
            changes = (f"But the signal is weak, so the plan starts from “{space.started_from}”.", *changes)
        if name in effectless:
            changes += ("The additive model found no effect of it, so its effect is always 0.",)
        explained[name] = ColumnAdvice(
            tuple(encoders[name]) or ("drop",),
            widths[name],
            f"The rules proposed {' and '.join(ruled[name]) or 'to drop it'}. {rules.reason}"
            if name in changed
            else rules.reason,
            changes,
            rules.candidates,
            rules.ruled_out,
            importance[name],
        )
    return explained


def _shared_outputs(step: EffectsEncoder) -> Iterator[tuple[Hashable, str]]:
    """Each column that goes into a cross or into the joint prediction."""
    for output in step.outputs_:
        if (
            step.joint
            and output.name.startswith(JOINT)
            and not output.name.startswith(tuple(f"{each}_effect" for each in output.columns))
        ):
            yield from ((name, "joint") for name in output.columns)
        elif len(output.columns) > 1:
            yield from ((name, "cross") for name in output.columns)


def _change(trial: Trial) -> str:
    if trial.outcome == "narrowed":
        return f"The search then chose “{trial.move}”: narrower, and shown to be no worse."
    gain, error = trial.gain or 0.0, trial.error or 0.0
    before = abs((trial.value or 0.0) - gain) or 1.0
    return f"The search then chose “{trial.move}”: the score gained {gain / before:.2%} ± {error / before:.2%}."


def _encoders(space: Space, choice: Choice, profile: Profile) -> dict[Hashable, dict[str, None]]:
    """Each column's encoders, as an ordered set."""
    encoders: dict[Hashable, dict[str, None]] = {name: {} for name in profile}
    for candidate in space.active(choice):
        encoder = candidate.view.encoder or candidate.view.name
        for name in candidate.columns:
            # An ordered column's number is its rank.
            ranked = encoder == "number" and profile[name].kind == "ordinal"
            encoders[name]["ordinal" if ranked else encoder] = None
    return encoders
