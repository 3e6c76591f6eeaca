"""The plans that `readable=True` allows: bands for every column that the user has left to us."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

from encadvisor.encoders.effects import Term
from encadvisor.recommend.candidates import Candidates
from encadvisor.recommend.readings import Reading
from encadvisor.recommend.rulebook import BANDS
from encadvisor.recommend.space import Candidate, Choice, ColumnRules, Space

_IN_ORDER = ("numeric", "ordinal", "cyclic", "datetime")
_REASONS = {
    "nominal": "Levels with the same effect are merged into groups.",
    "ordinal": "Neighbouring levels with the same effect are merged.",
    "cyclic": "Neighbouring levels with the same effect are merged.",
    "numeric": "It is cut at round values, where its effect changes.",
    "datetime": "It is cut at round dates, or by the part of the calendar that says most.",
}
_OTHER_KINDS = "Its whole values are put in bands, or else the part of them that says most."
_UNUSABLE = "It has no values that new rows will share, so it is dropped."


def readable_space(
    space: Space, candidates: Candidates, readings: Mapping[Hashable, Sequence[Reading]], fixed: Sequence[str]
) -> Space:
    """It keeps the baselines of `space`, and the candidates that the user `fixed`."""
    ours, rules = {}, {}
    for name, every in readings.items():
        if usable := [each for each in every if _suits_bands(each, every[0])]:
            candidate = bands_of(candidates, usable)
            ours[candidate.id] = candidate
            rules[name] = ColumnRules(_REASONS.get(every[0].kind, _OTHER_KINDS), (BANDS,), (), (BANDS,))
        else:
            rules[name] = ColumnRules(f"It is dropped. {every[0].barred}" if every[0].barred else _UNUSABLE, (), (), ())
    default = Choice(frozenset([*fixed, *ours]))
    starts = {
        f"{BANDS} with {param}={value}": default.tuned_to({(BANDS, param): value})
        for param, values in candidates.views[BANDS].tune.items()
        for value in values
    }
    return replace(
        space,
        candidates={**space.candidates, **ours},
        default=default,
        starts=starts,
        recipes=tuple(starts),
        defaults_by_signal={},
        searchable=(),  # the encoder itself leaves out a column that adds nothing
        terms=(),
        columns={**space.columns, **rules},
    )


def bands_of(candidates: Candidates, readings: Sequence[Reading]) -> Candidate:
    """The encoder takes the one of a column's readings that says most."""
    terms: dict[object, Term] = {}
    for each in readings:
        in_order = each.kind in _IN_ORDER or each.field.part == "month"
        terms.setdefault(each.field, Term(each.field, "curve" if in_order else "levels"))
    return candidates.of(candidates.views[BANDS], readings, {"terms": tuple(terms.values())})


def _suits_bands(reading: Reading, main: Reading) -> bool:
    """A column with an order is read only in that order, so that only neighbours merge."""
    if reading.barred or reading.kind in ("identifier", "constant") or reading.field.part == "day_of_year":
        return False
    return reading.role in ("main", "part") or (reading.role == "alternative" and main.kind == "nominal")
