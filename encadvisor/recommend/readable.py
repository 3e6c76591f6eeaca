"""The plans that `readable=True` allows: bands for every column that the user has left to us."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from encadvisor.encoders.effects import Term
from encadvisor.recommend.plain import AVERAGE
from encadvisor.recommend.readings import Reading
from encadvisor.recommend.rulebook import View
from encadvisor.recommend.space import Candidate, Choice, ColumnRules, Space

BANDS = "bands"
_REASONS = {
    "nominal": "Levels with the same effect are merged into groups.",
    "ordinal": "Neighbouring levels with the same effect are merged.",
    "cyclic": "Neighbouring levels with the same effect are merged.",
    "numeric": "It is cut at round values, where its effect changes.",
    "datetime": "It is cut at round dates, or by the part of the calendar that says most.",
}
_OTHER_KINDS = "Its whole values are merged into groups, or else those of the part of it that says most."
_UNUSABLE = "It has no values that new rows will share, so it is dropped."


def readable_space(space: Space, readings: Mapping[Hashable, Sequence[Reading]], view: View, fixed: Sequence[str]) -> Space:
    """The other baselines are still reported, but none of them may take the plan's place: they are not readable."""
    terms = {name: _terms(each) for name, each in readings.items()}
    every = tuple(term for each in terms.values() for term in each)
    width = sum(min(each[0].levels, 5) for name, each in readings.items() if terms[name])
    bands = Candidate(BANDS, view, tuple(term.field for term in every), {**view.params, "terms": every}, width, True)
    ours = (BANDS,) if every else ()
    rules = {
        name: ColumnRules(_reason(each), (BANDS,), ()) if terms[name] else ColumnRules(each[0].barred or _UNUSABLE, (), ())
        for name, each in readings.items()
    }
    return replace(
        space,
        candidates={**space.candidates, **dict.fromkeys(ours, bands)},
        default=Choice(frozenset([*fixed, *ours])),
        starts={},
        recipes=(),
        defaults_by_signal={},
        fallbacks={name: each for name, each in space.fallbacks.items() if name == AVERAGE},
        searchable=ours,
        terms=(),
        columns={**space.columns, **rules},
    )


def _terms(readings: Sequence[Reading]) -> list[Term]:
    """A column with an order is read only in that order, so that only neighbours merge."""
    has_order = readings[0].kind in ("numeric", "ordinal", "cyclic", "datetime")
    terms = []
    for reading in readings:
        if reading.barred or reading.role == "spelling" or reading.kind in ("identifier", "constant"):
            continue
        if has_order and reading.role == "alternative":
            continue
        in_order = reading.kind in ("numeric", "ordinal", "cyclic", "datetime") or reading.field.part == "month"
        if reading.field.part != "day_of_year" and not (readings[0].kind == "identifier" and reading.role != "part"):
            terms.append(Term(reading.field, "curve" if in_order else "levels"))
    return list({term.field: term for term in reversed(terms)}.values())[::-1]


def _reason(readings: Sequence[Reading]) -> str:
    return _REASONS.get(readings[0].kind, _OTHER_KINDS)
