"""Reads amounts that are written in several units at once, such as "1:23:45" and "2h 45m"."""

import re
from dataclasses import dataclass
from functools import cached_property
from math import isfinite, nan

from encadvisor.reading.words import LONGEST_LABEL, half_width
from encadvisor.table import Column, Reader
from encadvisor.table.levels import level_number


@dataclass(frozen=True)
class CompoundReader(Reader):
    """Matches lower-case text to `pattern`, and sums its groups times `weights`. A plain number stays as it is."""

    pattern: str
    weights: tuple[float, ...]

    def apply(self, column: Column) -> Column:
        if column.storage != "text":
            return column.with_numbers(column.numbers)
        return column.with_level_numbers([self.amount(text) for text in column.texts])

    def amount(self, text: str) -> float:
        match = self._compiled.match(half_width(text).strip().lower()) if len(text) <= LONGEST_LABEL else None
        if match and any(match.groups()):
            return sum(float(part or 0) * weight for part, weight in zip(match.groups(), self.weights, strict=True))
        number = level_number(text)
        return number if isfinite(number) else nan

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)
