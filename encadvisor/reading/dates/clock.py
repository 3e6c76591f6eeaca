"""Reads times of day."""

import re
from dataclasses import dataclass
from math import nan

from encadvisor.reading.words import half_width
from encadvisor.table import Column, Reader

CLOCK_PATTERN = r"^([0-9]{1,2})(?:[:h]([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?)?[ :]?(?:([ap])\.? ?m\.?)?$"
PACKED_PATTERN = r"^([0-9]{0,2}?)([0-5]?[0-9])(?:\.0)?$"
_CLOCK = re.compile(CLOCK_PATTERN)
_PACKED = re.compile(PACKED_PATTERN)


def hour_of_day(hour: int, half: str | None) -> int:
    """`half` is "a" or "p" on a twelve-hour clock, and None otherwise."""
    return hour % 12 + 12 * (half == "p") if half else hour


@dataclass(frozen=True)
class ClockReader(Reader):
    """Gives the hours since midnight, from "08:30" or "8:30 pm". If `packed`, a bare 830 is 08:30."""

    packed: bool = False

    def apply(self, column: Column) -> Column:
        return column.with_level_numbers([self.hours(text) for text in column.texts])

    def hours(self, text: str) -> float:
        text = half_width(text).strip().lower()
        if self.packed and (match := _PACKED.match(text)):
            hours = int(match[1] or 0) + int(match[2]) / 60
        elif match := _CLOCK.match(text):
            hour, minute, second, half = match.groups()
            hours = hour_of_day(int(hour), half) + int(minute or 0) / 60 + float(second or 0) / 3600
        else:
            return nan
        return hours % 24 if hours <= 24 else nan
