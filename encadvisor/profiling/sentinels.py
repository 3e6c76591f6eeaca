"""Finds a value that stands for a missing amount or date, such as -999 or 9999-12-31."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from encadvisor.profiling.result import ColumnProfile, Part
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.dates import DAY, OnDay, is_on_day
from encadvisor.table import Column, Reader, level_text

# Not 999, which is as often a price or the top of a scale.
_SENTINELS = (-99, -999, -9999, -99_999, -999_999)
_FIRST_DAYS = ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01")
_LAST_DAYS = ("2099-12-31", "2262-04-11", "2999-12-31", "4712-12-31", "9999-01-01", "9999-12-31")
SENTINEL_DAYS = tuple(map(date.fromisoformat, _FIRST_DAYS + _LAST_DAYS))
"""The ends of time in common databases, spreadsheets and languages."""
_UNIX_ZERO = date(1970, 1, 1)
_TEN_YEARS = 3652 * DAY


def with_sentinel(found: ColumnProfile, column: Column) -> ColumnProfile | None:
    """A profile with its sentinel read as missing, if one lies further from the others than they are wide."""
    reader = found.values or AmountReader()
    if found.kind == "numeric" and isinstance(reader, AmountReader):
        if (amount := _far_amount(column.read(found.values))) is not None:
            return _read_by(replace(reader, sentinel=amount), found)
    elif isinstance(reader, DateReader) and (day := _far_day(column.read(reader))) is not None:
        # A contract with no end must stay apart from one whose end is not known.
        parts = (Part("placeholder", "nominal", OnDay(reader, day)),) if column.read(reader).missing.any() else ()
        return _read_by(replace(reader, sentinel=day), replace(found, parts=parts))
    return None


def sentinel_notes(readers: Mapping[Hashable, Reader | None]) -> list[str]:
    """What to tell the user of a plan that reads its columns with these readers."""
    measured = {name: each for name, each in readers.items() if isinstance(each, AmountReader | DateReader)}
    found = {name: each for name, each in measured.items() if each.sentinel is not None}
    if not found:
        return []
    listed = ", ".join(f"{_shown(reader)} in {name!r}" for name, reader in found.items())
    kinds = {name: "datetime" if isinstance(reader, DateReader) else "numeric" for name, reader in found.items()}
    return [
        f"A value that stands apart from the rest of its column is read as missing: {listed}. "
        f"If it is real, pass columns={kinds}."
    ]


def _far_amount(amounts: Column) -> float | None:
    """It repeats, and is over ten times any other negative value. Beside gaps, it could not be told from them."""
    if amounts.missing.any() or len(amounts.levels) < 3 or (lowest := float(amounts.levels.min())) not in _SENTINELS:
        return None
    others = amounts.levels[amounts.levels != lowest]
    stands_apart = others.min() - lowest > np.ptp(others) and others.min() > lowest / 10
    return lowest if stands_apart and amounts.counts[amounts.levels.argmin()] >= 2 else None


def _far_day(moments: Column) -> float | None:
    for day in SENTINEL_DAYS:
        start = (day - _UNIX_ZERO).total_seconds()
        others = moments.levels[~is_on_day(moments.levels, start)]
        if 2 <= len(others) < len(moments.levels) and np.abs(others - start).min() > max(np.ptp(others), _TEN_YEARS):
            return start
    return None


def _read_by(reader: AmountReader | DateReader, found: ColumnProfile) -> ColumnProfile:
    text = _shown(reader)
    reason = f"{found.reason} {text} stands apart from the rest, and is read as missing."
    return replace(found, reason=reason, values=reader, placeholders=(text,), order=None, positions=None)


def _shown(reader: AmountReader | DateReader) -> str:
    if isinstance(reader, AmountReader):
        return level_text(reader.sentinel)
    return str(_UNIX_ZERO + timedelta(seconds=reader.sentinel or 0))
