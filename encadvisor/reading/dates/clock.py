"""Reads times of day."""

import re
from dataclasses import dataclass
from math import nan

from encadvisor.reading.words import half_width
from encadvisor.table import Column, Reader

AFTERNOONS = ("下午", "晚上", "午後", "오후", "nachm.", "μ.μ.", "م")
_MORNINGS = ("上午", "早上", "凌晨", "午前", "오전", "vorm.", "π.μ.", "ص")
HALF_OF_DAY = "|".join([r"[ap]\.?\s?m\.?", *map(re.escape, _MORNINGS + AFTERNOONS)])
_ZONE = "z|[a-z]{1,3}t|(?:gmt|utc)(?:[-+][0-9:]{1,5})?|[-+][0-9]{2}:?[0-9]{2}"
CLOCK_PATTERN = (
    rf"^(?:({HALF_OF_DAY}) ?)?([0-9]{{1,2}})"
    r"(?:(?:[:.]| ?[h时時시] ?)([0-5][0-9])(?:(?:[:.]|[分분] ?)([0-5][0-9](?:\.[0-9]+)?))?)?"
    rf"[时時시分분秒초]?(?:\s|:)?({HALF_OF_DAY})?(?: ?(?:uhr|uur|hr?s?|{_ZONE}))?$"
)
"""Groups: a half of the day, the hour, minute and second, and the half where it comes last. A zone is passed over."""
PACKED_PATTERN = r"^([0-9]{0,2}?)([0-5]?[0-9])(?:\.0)?$"
_CLOCK = re.compile(CLOCK_PATTERN)
_PACKED = re.compile(PACKED_PATTERN)


def hour_of_day(hour: int, half: str | None) -> int:
    """`half` is such as "a", "pm" or "下午" on a twelve-hour clock, and None otherwise."""
    return hour % 12 + 12 * (half[0] == "p" or half in AFTERNOONS) if half else hour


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
            leading_half, hour, minute, second, half = match.groups()
            hours = hour_of_day(int(hour), half or leading_half) + int(minute or 0) / 60 + float(second or 0) / 3600
        else:
            return nan
        return hours % 24 if hours <= 24 else nan
