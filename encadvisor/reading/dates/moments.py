"""Reads dates and times as seconds since 1970 on the column's own clock."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from math import nan

import numpy as np

from encadvisor.arrays import Array
from encadvisor.reading.dates.formats import (
    EPOCH,
    ISO,
    LAST_SHORT_YEAR,
    SERIAL_DAYS,
    Parser,
    format_parser,
    swap_day_and_month,
    zone_named,
)
from encadvisor.reading.dates.names import calendar_names
from encadvisor.reading.words import LONGEST_LABEL, half_width
from encadvisor.table import Column, Reader
from encadvisor.table.levels import level_number

DAY = 86_400
_START = datetime(1970, 1, 1)
# The years 2 to 9998, in which every zone's offset can be applied.
EARLIEST, LATEST = -62_104_060_800, 253_370_764_800
# Zones change their offset only at a quarter of an hour.
_QUARTER_HOUR = 900
SERIAL = re.compile(r"^([1-7][0-9]{4}(?:[.,][0-9]+)?)$")  # 1927 to 2119
SERIAL_RANGE = (10_000, 80_000)
SERIAL_OF_1970 = 25_569
SENTINEL_REACH = 2 * DAY  # at any time of its day, and in any zone


@dataclass(frozen=True)
class DateReader(Reader):
    """Reads text and integers by one format, and puts every moment on one clock.

    Attributes:
        format: A strptime format (with %q for a quarter), "ISO8601", "%s" for a count since 1970,
            or "serial" for a spreadsheet's count of days.
        zone: Moments that carry a zone are moved to this one; if None, they keep their own wall clock.
            Moments without a zone are taken as they are.
        locale: The language of month names.
        per_second: The ticks in a second, for "%s".
        variants: Other formats that occur in the column, such as a date without its time.
        last_short_year: The last two-digit year that is read as 20xx.
        sentinels: The starts of days that stand for no date, such as 9999-12-31.
    """

    format: str = ISO
    zone: str | None = None
    locale: str = "en"
    per_second: int = 1
    variants: tuple[str, ...] = ()
    last_short_year: int = LAST_SHORT_YEAR
    sentinels: tuple[float, ...] = ()

    def apply(self, column: Column) -> Column:
        if self.sentinels:
            seconds = column.read(replace(self, sentinels=())).numbers
            return column.with_numbers(np.where(column.read(WhichSentinel(self)).numbers, nan, seconds), "moment")
        if column.storage == "moment":
            seconds = column.numbers
            if column.origin.timezone is not None:
                seconds = _on_clock(seconds, self.zone or column.origin.timezone)
            return column.with_numbers(seconds, "moment")
        if self.format == EPOCH and column.storage == "number":
            return column.with_numbers(_in_range(column.numbers / self.per_second), "moment")
        if self.format == SERIAL_DAYS and column.storage == "number":
            return column.with_numbers(_serial_seconds(column.numbers), "moment")
        return column.with_level_numbers([self._seconds(text) for text in column.texts], "moment")

    def as_written(self, column: Column) -> Column:
        """With its sentinels, and not moved to another clock, which would push 9999-12-31 off the calendar."""
        return column if column.storage == "moment" else column.read(replace(self, zone=None, sentinels=()))

    def swapped(self) -> DateReader:
        """With day and month the other way round."""
        variants = tuple(map(swap_day_and_month, self.variants))
        return replace(self, format=swap_day_and_month(self.format), variants=variants)

    def moment(self, text: str) -> datetime | None:
        text = half_width(text).strip()
        if len(text) > LONGEST_LABEL:
            return None
        for parse in self._parsers:
            if moment := parse(text):
                return moment
        # An integer column with gaps is written to a file as floats.
        return self.moment(text[:-2]) if text.endswith(".0") and text[:-2].isdigit() else None

    def _seconds(self, text: str) -> float:
        if self.format == EPOCH and EARLIEST < (seconds := level_number(text) / self.per_second) < LATEST:
            return seconds
        if (moment := self.moment((self.format == SERIAL_DAYS and serial_date(text)) or text)) is None:
            return nan
        if moment.tzinfo is not None:
            try:
                moment = (moment.astimezone(zone_named(self.zone)) if self.zone else moment).replace(tzinfo=None)
            except OverflowError:
                return nan
        return (moment - _START).total_seconds()

    @cached_property
    def _parsers(self) -> list[Parser]:
        formats = dict.fromkeys((self.format, *self.variants, ISO))  # a date comes back from a CSV file as ISO text
        months = calendar_names("month", self.locale) if re.search("%[bBh]", "".join(formats)) else {}
        return [
            format_parser(each, months, self.last_short_year) for each in formats if each not in (EPOCH, SERIAL_DAYS)
        ]


@dataclass(frozen=True)
class WhichSentinel(Reader):
    """The place, from 1, of each date among a reader's sentinels. Other dates and gaps get 0."""

    dates: DateReader

    def apply(self, column: Column) -> Column:
        seconds, days = self.dates.as_written(column).numbers, self.dates.sentinels
        return column.with_numbers(np.select([is_on_day(seconds, day) for day in days], np.arange(len(days)) + 1.0))


def is_on_day(seconds: Array, sentinel: float) -> Array:
    is_near: Array = np.abs(seconds - sentinel) < SENTINEL_REACH
    return is_near


def serial_date(text: str) -> str | None:
    """A spreadsheet saves a date that has lost its format as a count of days. This gives it as ISO text."""
    if not SERIAL.match(text):
        return None
    return str(_START + timedelta(seconds=float(_serial_seconds(np.array(float(text.replace(",", ".")))))))


def _serial_seconds(days: Array) -> Array:
    return np.where(
        (days >= SERIAL_RANGE[0]) & (days < SERIAL_RANGE[1]), np.round(days * DAY) - SERIAL_OF_1970 * DAY, nan
    )


def _in_range(seconds: Array) -> Array:
    return np.where((seconds > EARLIEST) & (seconds < LATEST), seconds, nan)


def _on_clock(seconds: Array, zone_name: str) -> Array:
    zone = zone_named(zone_name)
    if (fixed := zone.utcoffset(None)) is not None:
        return seconds + fixed.total_seconds()
    seconds = _in_range(seconds)
    quarters, rows = np.unique(np.where(np.isnan(seconds), 0, seconds // _QUARTER_HOUR), return_inverse=True)
    starts = (quarters * _QUARTER_HOUR).tolist()
    offsets = [
        (datetime.fromtimestamp(start, zone).replace(tzinfo=None) - _START).total_seconds() - start for start in starts
    ]
    on_clock: Array = seconds + np.array(offsets)[rows]
    return on_clock
