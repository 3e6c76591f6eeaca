"""Finds a number that stands for a missing amount, such as -999."""

from dataclasses import replace

import numpy as np

from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import AmountReader
from encadvisor.table import Column, level_text

# Not 999, which is as often a price or the top of a scale.
_SENTINELS = (-99, -999, -9999, -99_999, -999_999)


def with_sentinel(found: ColumnProfile, column: Column) -> ColumnProfile | None:
    """A numeric column's profile with its sentinel read as missing, if it has one.

    A sentinel repeats, and is the only negative value or lies further from the others than they are wide.
    """
    reader = found.values or AmountReader()
    if found.kind != "numeric" or not isinstance(reader, AmountReader):
        return None
    amounts = column.read(found.values)
    if len(amounts.levels) < 3 or (lowest := float(amounts.levels.min())) not in _SENTINELS:
        return None
    others = amounts.levels[amounts.levels != lowest]
    stands_apart = others.min() >= 0 or others.min() - lowest > np.ptp(others)
    if not stands_apart or amounts.counts[amounts.levels.argmin()] < 2:
        return None
    text = level_text(lowest)
    reason = f"{found.reason} {text} stands apart from the rest, and is read as missing."
    values = replace(reader, sentinel=lowest)
    return replace(found, reason=reason, values=values, placeholders=(text,), order=None, positions=None)
