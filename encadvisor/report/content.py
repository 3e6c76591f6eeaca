"""The report as plain data, in the order in which it is read."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from encadvisor.encoders.effects import EffectsEncoder
from encadvisor.program.operations import Cross
from encadvisor.report.attention import notes
from encadvisor.report.distribution import Bar, Interval
from encadvisor.report.effects import Effects
from encadvisor.report.glossary import glossary
from encadvisor.report.handover import Handover
from encadvisor.report.history import Attempt, attempts
from encadvisor.report.probe import Encoding
from encadvisor.report.reading import Relations, ShownProfile, group_relations
from encadvisor.report.verdict import Verdict

if TYPE_CHECKING:
    from encadvisor.advice import Advice, Context
    from encadvisor.explain import ColumnAdvice
    from encadvisor.profiling import Suspicion


@dataclass(frozen=True)
class ColumnContent:
    """`position` is the column's place in the table, and `tried` the trials that touched it."""

    position: int
    reading: ShownProfile
    plan: ColumnAdvice
    bars: tuple[Bar, ...]
    encoding: Encoding | None
    tried: list[Attempt]
    flagged: bool


@dataclass(frozen=True)
class Content:
    """
    Attributes:
        columns: The most important first.
        classes, overall: What the columns' bars average, as in `Digest`.
        crosses: The columns of each combination that the plan reads.
        additive: Whether some outputs come from the one additive model.
    """

    context: Context
    verdict: Verdict
    suspicions: tuple[Suspicion, ...]
    notes: list[str]
    columns: list[ColumnContent]
    width: int
    glossary: dict[str, str]
    additive: bool
    classes: tuple[str, ...]
    overall: tuple[Interval, ...]
    relations: list[Relations]
    crosses: list[tuple[Hashable, ...]]
    attempts: list[Attempt]
    handover: Handover
    effects: Effects

    @classmethod
    def of(cls, advice: Advice) -> Content:
        verdict = Verdict.of(advice)
        history = attempts(advice.trials, verdict.measure)
        return cls(
            advice.context,
            verdict,
            advice.suspicions,
            notes(advice),
            _columns(advice, history),
            len(advice.transformer.outputs_),
            glossary(name for each in advice.columns.values() for name in each.encoders),
            any(type(step) is EffectsEncoder for _, step, _ in advice.transformer.steps_),
            advice.digest.classes,
            advice.digest.overall,
            group_relations(advice.profile),
            _crosses(advice),
            history,
            Handover.of(advice),
            Effects.of(advice),
        )


def _columns(advice: Advice, history: list[Attempt]) -> list[ColumnContent]:
    flagged = {each.column for each in advice.suspicions}
    columns = [
        ColumnContent(
            position,
            ShownProfile.of(advice.profile[name], digest.shareable),
            advice.columns[name],
            digest.bars,
            digest.encoding,
            [each for each in history if position in each.columns],
            name in flagged,
        )
        for position, (name, digest) in enumerate(advice.digest.columns.items())
    ]
    return sorted(columns, key=lambda each: (each.plan.encoders == ("drop",), -each.plan.importance))


def _crosses(advice: Advice) -> list[tuple[Hashable, ...]]:
    crosses = (each for each in advice.transformer.program_.operations if isinstance(each, Cross))
    combined = (tuple(dict.fromkeys(key.field.column for key in cross.keys)) for cross in crosses)
    return [columns for columns in dict.fromkeys(combined) if len(columns) > 1]
