"""Settles whether the day or the month comes first in one column of dates from the table's others."""

from collections.abc import Hashable, Mapping

from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import DateReader
from encadvisor.reading.date_formats import swap_day_and_month

_DAY_AND_MONTH = 5  # the length of "%d/%m"


def starts_with_day_or_month(found: ColumnProfile) -> bool:
    return isinstance(found.values, DateReader) and found.values.format.startswith(("%d", "%m"))


def settled_formats(profiles: Mapping[Hashable, ColumnProfile]) -> dict[Hashable, tuple[str, Hashable]]:
    """For each column whose order is a guess, its format and a column that shows it, if the others agree."""
    formats = {name: each.values.format for name, each in profiles.items() if isinstance(each.values, DateReader)}
    formats = {name: each for name, each in formats.items() if starts_with_day_or_month(profiles[name])}
    guessed = [name for name in formats if profiles[name].override]
    witnesses = {formats[name][:_DAY_AND_MONTH]: name for name in sorted(formats, key=str) if name not in guessed}
    settled = {}
    for name in guessed:
        readings = (formats[name], swap_day_and_month(formats[name]))
        shown = [(each, witnesses[each[:_DAY_AND_MONTH]]) for each in readings if each[:_DAY_AND_MONTH] in witnesses]
        if len(shown) == 1:
            settled[name] = shown[0]
    return settled
