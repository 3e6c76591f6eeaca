"""The plain plans, which serve as baselines and as starts for the search."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from encadvisor.encoders import Field
from encadvisor.recommend.candidates import Candidates
from encadvisor.recommend.readings import Reading
from encadvisor.recommend.space import Choice

AVERAGE, UNCONSTRUCTED = "average", "construct=False"
WORTH_A_TRIAL = ("native", "one-hot", "target", UNCONSTRUCTED)


def plain_name(baseline: str) -> str:
    """What the search calls a baseline's plan."""
    return f"plain {baseline}"


def baselines(candidates: Candidates, readings: Sequence[Reading], unconstructed: Choice) -> dict[str, Choice]:
    """From each column's main reading, the likeliest to do well first."""
    views = {"native": "native"} if candidates.model.native else {}
    views |= {"one-hot": "plain_onehot", "target": "target", "codes": "plain_codes"}
    return {
        **{name: plain_choice(candidates, readings, view) for name, view in views.items()},
        UNCONSTRUCTED: unconstructed,
        "no categorical columns": plain_choice(candidates, readings, None),
        AVERAGE: Choice(frozenset()),
    }


def plain_choice(candidates: Candidates, readings: Iterable[Reading], categorical: str | None) -> Choice:
    """Numbers as numbers, and every categorical column by one view."""
    on = []
    for reading in readings:
        if reading.kind in ("identifier", "constant"):
            continue
        is_amount = (
            reading.kind in ("numeric", "datetime") or reading.field.column in candidates.model.monotone.directions
        )
        if is_amount or (reading.stored_as_number and reading.kind != "nominal"):
            on.append(candidates.of(candidates.views["number"], (reading,)))
        elif categorical:
            name = reading.field.column
            labels = replace(reading, field=Field(name, candidates.profile[name].labels), kind="nominal")
            wide = candidates.model.takes_sparse and categorical == "plain_onehot"
            candidate = candidates.of(candidates.views[categorical], (labels,), {"max_levels": 2000} if wide else {})
            if not (reading.barred and candidate.supervised):
                on.append(candidate)
    return Choice(frozenset(candidate.id for candidate in on))
