"""Finds a value that stands for a missing amount or date, such as -999 or 9999-12-31."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from encadvisor.profiling.result import ColumnProfile, Part
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.dates.moments import DAY, WhichSentinel, is_on_day
from encadvisor.table import Column, Reader, level_text

# Not 999, which is as often a price or the top of a scale.
_SENTINELS = (-99, -999, -9999, -99_999, -999_999)
# 9, 98, 9996, 999.9, 888; and the largest number that one, two or four bytes hold.
_CODE_LIKE = re.compile(r"9+[05-9]?(?:\.9+)?|([678])\1*|255|32767|65535|2147483647|4294967295")
_FIRST_DAYS = ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01")
_LAST_DAYS = ("2099-12-31", "2262-04-11", "2999-12-31", "4712-12-31", "9999-01-01", "9999-12-01", "9999-12-31")
SENTINEL_DAYS = tuple(map(date.fromisoformat, _FIRST_DAYS + _LAST_DAYS))
"""The ends of time in common databases, spreadsheets and languages."""
_UNIX_ZERO = date(1970, 1, 1)
_STARTS = [(day - _UNIX_ZERO).total_seconds() for day in SENTINEL_DAYS]
_TEN_YEARS = 3652 * DAY
_FEWEST_OTHER_DATES = 5


def with_sentinel(found: ColumnProfile, column: Column) -> ColumnProfile | None:
    """A profile of amounts or dates with its sentinels read as missing, if it has any."""
    reader = found.values or AmountReader()
    if found.kind == "numeric" and isinstance(reader, AmountReader):
        if amount := _far_amount(column.read(found.values)):
            return _read_by(replace(reader, sentinel=amount), found)
    elif isinstance(reader, DateReader) and (days := _far_days(written := reader.as_written(column))):
        reader = replace(reader, sentinels=days)
        if len(days) > 1 or written.missing.any():  # a contract with no end differs from one whose end is not known
            found = replace(found, parts=(Part("placeholder", "nominal", WhichSentinel(reader)),))
        return _read_by(reader, found)
    return None


def sentinel_notes(readers: Mapping[Hashable, Reader | None]) -> list[str]:
    """What to tell the user of a plan that reads its columns with these readers."""
    found = {name: texts for name, reader in readers.items() if (texts := sentinel_texts(reader))}
    if not found:
        return []
    listed = ", ".join(f"{' and '.join(texts)} in {name!r}" for name, texts in found.items())
    kinds = {name: "datetime" if isinstance(readers[name], DateReader) else "numeric" for name in found}
    return [
        f"A value that stands apart from the rest of its column is read as missing: {listed}. "
        f"If it is real, pass columns={kinds}."
    ]


def sentinel_texts(reader: Reader | None) -> tuple[str, ...]:
    if isinstance(reader, DateReader):
        return tuple(str(_UNIX_ZERO + timedelta(seconds=start)) for start in reader.sentinels)
    return (level_text(reader.sentinel),) if isinstance(reader, AmountReader) and reader.sentinel else ()


def is_code_like(number: float) -> bool:
    """Whether a number is written as codes for "missing" are: below zero, in nines, or in one repeated digit."""
    return number < 0 or bool(_CODE_LIKE.fullmatch(level_text(number)))


def _far_amount(amounts: Column) -> float | None:
    """It repeats, lies further from the others than they are wide, and is over ten times any other negative value.

    A column with gaps has none: its rows could no longer be told from those that are missing.
    """
    if amounts.missing.any() or len(amounts.levels) < 3 or (lowest := float(amounts.levels.min())) not in _SENTINELS:
        return None
    others = amounts.levels[amounts.levels != lowest]
    stands_apart = others.min() - lowest > np.ptp(others) and others.min() > lowest / 10
    return lowest if stands_apart and amounts.counts[amounts.levels.argmin()] >= 2 else None


def _far_days(moments: Column) -> tuple[float, ...]:
    """The ends of time that lie further from the other dates than they are wide, and at least ten years."""
    seconds = moments.levels
    on_day = [is_on_day(seconds, start) for start in _STARTS]
    others = seconds[~np.any(on_day, axis=0)]
    if not _FEWEST_OTHER_DATES <= len(others) < len(seconds):
        return ()
    days = {min(max(seconds[each].min() // DAY * DAY, _STARTS[0]), _STARTS[-1]) for each in on_day if each.any()}
    return tuple(float(day) for day in sorted(days) if np.abs(others - day).min() > max(np.ptp(others), _TEN_YEARS))


def _read_by(reader: AmountReader | DateReader, found: ColumnProfile) -> ColumnProfile:
    texts = sentinel_texts(reader)
    said = [f"{text} stands apart from the rest, and is read as missing." for text in texts]
    reason = " ".join([found.reason, *said])
    return replace(found, reason=reason, values=reader, placeholders=texts, order=None, positions=None)
