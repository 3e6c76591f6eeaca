"""The report as plain data, in the order in which it is read."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from encadvisor.encoders.effects import EffectsEncoder
from encadvisor.explain import DROPPED
from encadvisor.program.operations import Cross, fields_of
from encadvisor.report.attention import notes
from encadvisor.report.distribution import Bar, Interval
from encadvisor.report.effects import Effects
from encadvisor.report.glossary import glossary, on_unseen
from encadvisor.report.handover import Handover
from encadvisor.report.history import Attempt, Tried, attempts, tried_for
from encadvisor.report.probe import Encoding
from encadvisor.report.reading import Relations, ShownProfile, group_relations
from encadvisor.report.remedies import Line, remedied_call
from encadvisor.report.summary import what_it_does
from encadvisor.report.tariff import ShownTariff
from encadvisor.report.verdict import Verdict

if TYPE_CHECKING:
    from encadvisor.advice import Advice, Context
    from encadvisor.explain import ColumnAdvice
    from encadvisor.profiling import Suspicion


@dataclass(frozen=True)
class ColumnContent:
    """
    Attributes:
        position: The column's place in the table.
        unseen: What becomes of a new value, and under which encoders.
        importance: In the units in which the score is quoted.
        partners: The columns with which it is crossed.
    """

    position: int
    reading: ShownProfile
    plan: ColumnAdvice
    bars: tuple[Bar, ...]
    encoding: Encoding | None
    unseen: dict[str, list[str]]
    tried: list[Tried]
    importance: float
    partners: list[Hashable]
    reads_parts: bool
    flagged: bool

    @property
    def is_used(self) -> bool:
        return self.plan.encoders != DROPPED


@dataclass(frozen=True)
class Content:
    """
    Attributes:
        target: What is predicted, in words.
        columns: The most important first.
        classes, overall: What the columns' bars average, as in `Digest`.
        crosses: The columns of each combination that the plan reads.
        additive: Whether some outputs come from the one additive model.
    """

    context: Context
    target: str
    verdict: Verdict
    summary: str
    suspicions: tuple[Suspicion, ...]
    remedied_call: list[Line]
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
    tariff: ShownTariff | None

    @classmethod
    def of(cls, advice: Advice) -> Content:
        verdict = Verdict.of(advice)
        history = attempts(advice)
        return cls(
            advice.context,
            _target(advice),
            verdict,
            what_it_does(advice),
            advice.suspicions,
            remedied_call(advice.context.call, advice.suspicions, verdict.measure),
            notes(advice),
            _columns(advice, history, verdict),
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
            ShownTariff.of(advice),
        )


def _target(advice: Advice) -> str:
    name, transformer = (
        "the target" if advice.context.target is None else str(advice.context.target),
        advice.transformer,
    )
    if transformer.exposure is not None:
        return f"{name} per unit of {transformer.exposure}"
    return f"{name} per unit of exposure" if "exposure" in transformer.required else name


def _columns(advice: Advice, history: list[Attempt], verdict: Verdict) -> list[ColumnContent]:
    flagged = {each.column for each in advice.suspicions}
    crosses = _crosses(advice)
    in_parts = {field.column for field in fields_of(advice.transformer.program_.steps) if field.part}
    columns = [
        ColumnContent(
            position,
            ShownProfile.of(advice.profile[name], digest.shareable),
            advice.columns[name],
            digest.bars,
            digest.encoding,
            on_unseen(advice.profile[name].kind, advice.columns[name].encoders),
            tried_for(advice.columns[name].alternatives, history, verdict.rivals),
            verdict.measure.fall(advice.columns[name].importance, advice.score.value),
            [other for other in dict.fromkeys(chain(*(each for each in crosses if name in each))) if other != name],
            name in in_parts,
            name in flagged,
        )
        for position, (name, digest) in enumerate(advice.digest.columns.items())
    ]
    return sorted(columns, key=lambda each: (not each.is_used, -each.plan.importance))


def _crosses(advice: Advice) -> list[tuple[Hashable, ...]]:
    crosses = (each for each in advice.transformer.program_.operations if isinstance(each, Cross))
    combined = (tuple(dict.fromkeys(key.field.column for key in cross.keys)) for cross in crosses)
    return [columns for columns in dict.fromkeys(combined) if len(columns) > 1]
