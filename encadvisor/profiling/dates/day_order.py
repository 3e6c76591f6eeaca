"""Settles whether the day or the month comes first in one column of dates from the table's others."""

from collections.abc import Hashable, Mapping

from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import DateReader
from encadvisor.reading.dates.formats import swap_day_and_month

_DAY_AND_MONTH = 5  # the length of "%d/%m"


def day_or_month_first(found: ColumnProfile) -> str | None:
    """The format of dates that start with their day or their month."""
    date_format = found.values.format if isinstance(found.values, DateReader) else ""
    return date_format if date_format.startswith(("%d", "%m")) else None


def settled_formats(profiles: Mapping[Hashable, ColumnProfile]) -> dict[Hashable, tuple[str, Hashable]]:
    """For each column whose order is a guess, its format and a column that shows it, if the others agree."""
    formats = {name: date_format for name, each in profiles.items() if (date_format := day_or_month_first(each))}
    guessed = [name for name in formats if profiles[name].override]
    witnesses = {formats[name][:_DAY_AND_MONTH]: name for name in sorted(formats, key=str) if name not in guessed}
    settled = {}
    for name in guessed:
        readings = (formats[name], swap_day_and_month(formats[name]))
        shown = [(each, witnesses[each[:_DAY_AND_MONTH]]) for each in readings if each[:_DAY_AND_MONTH] in witnesses]
        if len(shown) == 1:
            settled[name] = shown[0]
    return settled
