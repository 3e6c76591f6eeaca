"""The trend and the calendar parts of a date."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.reading import DateReader
from encadvisor.reading.dates.moments import DAY
from encadvisor.table import Column, Reader

PartName = Literal["year", "month", "day", "weekday", "hour", "day_of_year", "date"]
PERIODS: dict[PartName, float] = {"month": 12, "day": 31, "weekday": 7, "hour": 24, "day_of_year": 366}
FIRST: dict[PartName, int] = {"month": 1, "day": 1, "weekday": 0, "hour": 0, "day_of_year": 1}


@dataclass(frozen=True)
class DatePart(Reader):
    """One part of a moment. Monday is weekday 0; months, days and days of the year count from 1; dates from 1970."""

    moment: Reader | None
    part: PartName

    def apply(self, column: Column) -> Column:
        if self.moment is not None:
            return column.read(self.moment).read(DatePart(None, self.part))
        seconds = column.numbers
        if self.part == "hour":
            return column.with_numbers(seconds % DAY // 3600)
        if self.part == "date":
            return column.with_numbers(seconds // DAY)
        if self.part == "weekday":
            return column.with_numbers((seconds // DAY + 3) % 7)  # 1970 began on a Thursday
        days, months = column.memo("calendar", lambda: _days_and_months(seconds))
        if self.part in ("year", "month"):
            years, month = np.divmod(months.astype(np.int64), 12)
            values = years + 1970 if self.part == "year" else month + 1
        else:
            values = (days - (months if self.part == "day" else months.astype("datetime64[Y]"))).astype(np.int64) + 1
        return column.with_numbers(np.where(np.isnan(seconds), np.nan, values))

    def without_guesses(self) -> Reader:
        return replace(self, moment=self.moment and self.moment.without_guesses())


def _days_and_months(seconds: Array) -> tuple[Array, Array]:
    days = np.where(np.isnan(seconds), 0, seconds // DAY).clip(-1e12, 1e12).astype(np.int64).astype("datetime64[D]")
    return days, days.astype("datetime64[M]")


def as_moments(column: Column) -> Column:
    """A column that held moments at fit, and may have come back as their ISO text."""
    return column.read(DateReader(zone="UTC")) if column.storage == "text" else column


def recurring_parts(moments: Column) -> list[PartName]:
    """The parts that vary and recur in a date column. A cycle seen only once cannot be told from the trend."""
    seconds = moments.numbers[~np.isnan(moments.numbers)]
    span = np.ptp(seconds) / DAY if len(seconds) else 0
    days_needed: dict[PartName, float] = {"hour": 1, "weekday": 8, "day": 60, "month": 300, "day_of_year": 300}
    return [
        part
        for part, needed in days_needed.items()
        if span >= needed and len(moments.read(DatePart(None, part)).levels) > 1
    ]
