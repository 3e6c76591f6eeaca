"""A date as its trend and its calendar parts."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import dense
from encadvisor.encoders.lookup import LookupEncoder
from encadvisor.encoders.numbers.cyclic import harmonic_suffixes, harmonics
from encadvisor.encoders.parameters import check_choice, check_whole
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.profiling import profile_column
from encadvisor.program.field import Field
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.dates.parts import FIRST, PERIODS, DatePart, PartName, recurring_parts
from encadvisor.table import Column, Table

YEAR = 365.25 * DAY


@dataclass(eq=False)
class Calendar:
    """Years since `middle`, unless that is None; then for each part, the row of its table at `value - FIRST[part]`.

    A missing moment gets zeros.
    """

    middle: float | None
    tables: list[tuple[PartName, Array]]
    suffixes: list[str]
    n_categories: ClassVar[int] = 0

    def apply(self, column: Column) -> Array:
        missing = np.isnan(column.numbers)
        blocks = [] if self.middle is None else [(column.numbers[:, None] - self.middle) / YEAR]
        for part, table in self.tables:
            place = np.where(missing, 0, column.read(DatePart(None, part)).numbers - FIRST[part])
            blocks.append(table.take(place.astype(np.intp), axis=0, mode="clip"))
        values = dense(blocks, len(column))
        values[missing] = 0
        return values


@encoder("datetime")
class DatetimeEncoder(LookupEncoder):
    """Years since the median training date, and the calendar parts that recur in training. Any later date works.
    Missing, and text that is not a date, get zeros.

    Parameters:
        parts: "cycles" for sines and cosines, or "categories" for one 0/1 output a month, day, weekday and hour.
        n_harmonics: Pairs of sine and cosine for each cycle.
        trend: Whether to give the years.
    """

    parts: Literal["cycles", "categories"] = "cycles"
    n_harmonics: int = 1
    trend: bool = True

    def _choose_fields(self, table: Table) -> list[Field]:
        return [field if field.reader else _as_moment(field, table) for field in super()._choose_fields(table)]

    def _build(self, column: Column, training: Training) -> Calendar:
        check_choice("parts", self.parts, "cycles", "categories")
        check_whole("n_harmonics", self.n_harmonics)
        known = column.numbers[~np.isnan(column.numbers)]
        tables, suffixes = [], ["_trend"] if self.trend else []
        for part in recurring_parts(column):
            period = int(PERIODS[part])
            if self.parts == "cycles":
                tables.append((part, harmonics(np.arange(period) / period, self.n_harmonics)))
                suffixes += [f"_{part}{wave}" for wave in harmonic_suffixes(self.n_harmonics)]
            elif part != "day_of_year":
                tables.append((part, np.eye(period)))
                suffixes += [f"_{part}={FIRST[part] + place}" for place in range(period)]
        middle = float(np.median(known)) if len(known) else 0.0
        return Calendar(middle if self.trend else None, tables, suffixes)


def _as_moment(field: Field, table: Table) -> Field:
    column = table[field.column]
    if column.missing.all():
        return field
    field = replace(field, reader=profile_column(column, "datetime").values)
    if np.isnan(field.of(table).numbers).all():
        raise InputError(
            f"Column {field.column!r} does not read as dates, such as {column.values[0]!r}. "
            "Convert it with pandas.to_datetime."
        )
    return field
