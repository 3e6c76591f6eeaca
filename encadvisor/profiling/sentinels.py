"""Finds a number that stands for a missing amount, such as -999."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import AmountReader
from encadvisor.table import Column, Reader, level_text

# Not 999, which is as often a price or the top of a scale.
_SENTINELS = (-99, -999, -9999, -99_999, -999_999)


def with_sentinel(found: ColumnProfile, column: Column) -> ColumnProfile | None:
    """A numeric column's profile with its sentinel read as missing, if it has one.

    A sentinel repeats, lies further from the others than they are wide, and is over ten times any other negative value.
    A column with gaps has none: its rows could no longer be told from those that are missing.
    """
    reader = found.values or AmountReader()
    if found.kind != "numeric" or not isinstance(reader, AmountReader):
        return None
    amounts = column.read(found.values)
    if amounts.missing.any() or len(amounts.levels) < 3 or (lowest := float(amounts.levels.min())) not in _SENTINELS:
        return None
    others = amounts.levels[amounts.levels != lowest]
    stands_apart = others.min() - lowest > np.ptp(others) and others.min() > lowest / 10
    if not stands_apart or amounts.counts[amounts.levels.argmin()] < 2:
        return None
    text = level_text(lowest)
    reason = f"{found.reason} {text} stands apart from the rest, and is read as missing."
    values = replace(reader, sentinel=lowest)
    return replace(found, reason=reason, values=values, placeholders=(text,), order=None, positions=None)


def sentinel_notes(readers: Mapping[Hashable, Reader | None]) -> list[str]:
    """What to tell the user of a plan that reads its columns with these readers."""
    found = {name: each.sentinel for name, each in readers.items() if isinstance(each, AmountReader) and each.sentinel}
    if not found:
        return []
    listed = ", ".join(f"{level_text(sentinel)} in {name!r}" for name, sentinel in found.items())
    return [
        f"A number that stands apart from the rest of its column is read as missing: {listed}. "
        f"If it is a real value, pass columns={dict.fromkeys(found, 'numeric')}."
    ]
