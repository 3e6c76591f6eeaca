"""Splits each column into the readings that can be encoded: itself, another reading of it, and its parts."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders import Field
from encadvisor.encoders.effects import Term
from encadvisor.leakage.folds import spans
from encadvisor.leakage.training import Training
from encadvisor.profiling import KINDS, ColumnProfile
from encadvisor.profiling.dates.moments import other_formats
from encadvisor.reading import DateReader
from encadvisor.reading.dates.parts import PERIODS, DatePart, recurring_parts
from encadvisor.table import Table
from encadvisor.table.counts import levels_in_all

Role = Literal["main", "alternative", "part", "spelling"]
ROLES: tuple[Role, ...] = get_args(Role)
READING_KINDS = (*KINDS, "items")

_LEVELS_FOR_SPELLING = 12
_MIN_RECURRING_SHARE = 0.1
_CYCLE_AS_LEVELS = 60
_OUTLIER = 4.5  # standard deviations


@dataclass(frozen=True)
class Reading:
    """One reading of a column. `barred` says why it may have no supervised view, if so."""

    field: Field
    kind: str
    role: Role
    levels: int
    rows_per_level: float
    period: float | None = None
    equal_steps: bool = True
    separator: str | None = None
    stored_as_number: bool = False
    repeats: Hashable | None = None
    barred: str | None = None
    follows_time: bool = False
    has_outliers: bool = True

    @property
    def terms(self) -> tuple[Term, ...]:
        """How it enters the additive model."""
        if self.barred or self.kind in ("identifier", "constant"):
            return ()
        if self.kind == "cyclic":
            return (Term(self.field, "cycle", self.period),)
        if self.kind in ("text", "items"):
            spelling = Term(self.field, "text")
            return (spelling, Term(self.field, "words")) if self.role == "main" else (spelling,)
        return (Term(self.field, "levels" if self.kind == "nominal" else "curve"),)


def readings_of(
    found: ColumnProfile, table: Table, training: Training, is_group: bool, repeats: Hashable | None, declared: bool
) -> list[Reading]:
    """The main reading comes first."""
    readings = []
    for field, kind, role, period in _readings(found, table, declared):
        column = field.of(table)
        levels = len(column.levels) + bool(column.missing.any())
        unsampled = levels_in_all(column.counts, training.sampled_share) - len(column.levels)
        reading = Reading(
            field,
            kind,
            role,
            levels,
            table.n_rows / training.sampled_share / (levels + unsampled),
            period,
            found.equal_steps is not False,
            found.separator,
            table[found.name].storage == "number",
            repeats if role in ("main", "alternative") else None,
        )
        if role == "main" or (levels > 1 and _worth_having(reading)):
            if kind in ("numeric", "datetime"):
                follows_time = training.follows_time(column.numbers)
                reading = replace(reading, follows_time=follows_time, has_outliers=_has_outliers(column.numbers))
            barred = _why_barred(reading, column.codes, training, is_group)
            if found.kind == "identifier" and role == "alternative" and not found.override:
                barred = "Its values show it to be a key, whose size may only tell how the table was sorted."
            readings.append(replace(reading, barred=barred))
    return readings


def _readings(found: ColumnProfile, table: Table, declared: bool) -> Iterator[tuple[Field, str, Role, float | None]]:
    name, kind = found.name, found.kind
    labels, values = Field(name, found.labels), Field(name, found.values)
    is_text = table[name].storage == "text"
    if found.separator:
        yield labels, "items", "main", None
    else:
        yield values if kind in ("numeric", "ordinal", "cyclic", "datetime") else labels, kind, "main", found.period
    # In dates that were joined from several sources, the spelling also tells the source.
    is_joined = isinstance(found.values, DateReader) and bool(other_formats(found.values))
    if kind in ("ordinal", "cyclic", "text") or found.separator or (is_joined and not declared):
        yield labels, "nominal", "alternative", None
    elif kind in ("numeric", "datetime") and not declared:
        yield values, "nominal", "alternative", None
    elif found.alternative in ("numeric", "ordinal") and not declared:
        yield values, "numeric", "alternative", None
    if kind == "nominal" and is_text and not found.separator and found.n_levels >= _LEVELS_FOR_SPELLING:
        yield labels, "text", "spelling", None
    if kind == "datetime":
        for part in recurring_parts(values.of(table)):
            field = Field(name, DatePart(found.values, part), part)
            if part != "month":  # the day of the year draws the same cycle more finely
                yield field, "cyclic", "part", PERIODS[part]
            if PERIODS[part] <= _CYCLE_AS_LEVELS:
                yield field, "nominal", "part", None
        day = Field(name, DatePart(found.values, "date"), "date")
        if len(day.of(table).levels) < len(values.of(table).levels) / 2:
            yield day, "nominal", "alternative", None
    for piece in found.parts:
        yield Field(name, piece.reader, piece.name), piece.kind, "part", None


def _has_outliers(numbers: Array) -> bool:
    known = numbers[~np.isnan(numbers)]
    return bool(len(known) and np.abs(known - known.mean()).max() > _OUTLIER * known.std())


def _worth_having(reading: Reading) -> bool:
    """Levels add nothing to a number of two values, and say nothing if they hardly repeat."""
    if reading.kind != "nominal" or reading.role != "alternative":
        return True
    return reading.levels > 2 and reading.rows_per_level >= (3 if reading.stored_as_number else 1.2)


def _why_barred(reading: Reading, codes: Array, training: Training, is_group: bool) -> str | None:
    if is_group and reading.kind != "text":  # a new group may be spelt like an old one
        return "It defines the groups, so its own rows' targets say nothing of a new group."
    if reading.kind != "nominal" and reading.role != "spelling":
        return None
    known = codes >= 0
    if training.groups is not None and known.any() and not spans(codes[known], training.groups[known]).any():
        return "Each of its levels lies within one group, so out of fold a target mean is only the prior."
    if training.time is not None and reading.role != "spelling":  # a new level may be spelt like an old one
        later = training.time > np.quantile(training.time, 0.7, method="lower")
        needed = _MIN_RECURRING_SHARE * training.sampled_share
        if (later & known).any() and np.isin(codes[later & known], codes[~later]).mean() < needed:
            return "Its levels do not recur later in time, so their past targets say nothing of new rows."
    return None
