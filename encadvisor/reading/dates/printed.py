"""Reads durations and periods back from the text that pandas prints for them."""

import re
from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd

from encadvisor.reading.dates.moments import serial_date
from encadvisor.table import Column, Reader, to_column

_HAS_UNIT = re.compile("[:A-Za-z]")
_STARTS_WITH_YEAR = re.compile("[0-9]{4}(?![0-9])")


@dataclass(frozen=True)
class DurationReader(Reader):
    """Gives the seconds in "0 days 10:00:00", as pandas writes a duration. A plain number stays as it is."""

    def apply(self, column: Column) -> Column:
        if column.storage != "text":
            return column.with_numbers(column.numbers)
        # pandas would take a number with no unit for nanoseconds.
        spelt = np.array([text if _HAS_UNIT.search(text) else None for text in column.texts], dtype=object)
        seconds = to_column(column.name, pd.to_timedelta(spelt, errors="coerce")).numbers
        per_row = np.append(seconds, nan)[column.codes]
        return column.with_numbers(np.where(np.isnan(column.numbers), per_row, column.numbers))


@dataclass(frozen=True)
class PeriodReader(Reader):
    """Gives the start of "2021", "2021Q1" or "2021-01" as a period of this frequency. A moment stays as it is."""

    frequency: str

    def apply(self, column: Column) -> Column:
        if column.storage == "moment":
            return column
        periods = pd.PeriodIndex([self._period(text) for text in column.texts], freq=self.frequency)
        return column.with_level_numbers(to_column(column.name, periods).numbers, "moment")

    def _period(self, text: str) -> pd.Period | None:
        text = serial_date(text) or text
        try:  # in any other text, pandas would guess the order of day and month
            return pd.Period(text, self.frequency) if _STARTS_WITH_YEAR.match(text) else None
        except ValueError, OverflowError:
            return None
