"""Finds columns that only repeat another. These are dropped, so each finding is checked on every row."""

from collections.abc import Hashable, Mapping
from operator import attrgetter

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling.evidence import spread
from encadvisor.profiling.result import CATEGORICAL, ColumnProfile, Relation
from encadvisor.table import Column, Table

_SAMPLED_ROWS = 2000
_MOST_COMPARED = 8
# Of two columns with the same levels, the one that says more about them is kept.
_PRECEDENCE = {"cyclic": 0, "ordinal": 0}
_READING = attrgetter("kind", "order", "period", "values")


def determines(first: Array, second: Array) -> bool:
    """Whether each code of `first`, missing included, goes with one code of `second`."""
    partner = np.empty(first.max() + 2, dtype=second.dtype)
    partner[first] = second
    return bool((partner[first] == second).all())


def find_repeats(table: Table, profiles: Mapping[Hashable, ColumnProfile]) -> list[Relation]:
    rows = spread(table.n_rows, _SAMPLED_ROWS)
    alike: dict[Hashable, list[ColumnProfile]] = {}
    relations = []
    for found in sorted(profiles.values(), key=lambda found: _PRECEDENCE.get(found.kind, 1)):
        column = table[found.name].read(found.labels)
        earlier = alike.setdefault(_fingerprint(column, found, rows), [])
        relation = next(filter(None, (_repeat(table, kept, found) for kept in earlier[:_MOST_COMPARED])), None)
        if relation:
            relations.append(relation)
        else:
            earlier.append(found)
    return relations


def _fingerprint(column: Column, found: ColumnProfile, rows: Array) -> Hashable:
    """Equal for two columns if one may repeat the other."""
    codes = column.codes[rows]
    pattern = hash(pd.factorize(codes)[0].tobytes())
    if found.kind in CATEGORICAL:
        return found.n_levels, pattern, hash(np.sort(column.counts).tobytes())
    return found.n_levels, pattern, tuple(column.levels[codes[codes >= 0][:5]].tolist())


def _repeat(table: Table, kept: ColumnProfile, other: ColumnProfile) -> Relation | None:
    first, second = table[kept.name].read(kept.labels), table[other.name].read(other.labels)
    if not np.array_equal(first.codes < 0, second.codes < 0) or not determines(first.codes, second.codes):
        return None
    present = first.codes >= 0
    same_reading = _READING(kept) == _READING(other)
    if same_reading and np.array_equal(first.levels[first.codes[present]], second.levels[second.codes[present]]):
        return Relation("duplicate", kept.name, other.name, 1.0, f"{other.name!r} equals {kept.name!r} in every row.")
    # Columns with few rows a level match by chance, and an amount or another order says more than the levels do.
    if 3 * kept.n_levels > present.sum() or other.separator or kept.kind not in CATEGORICAL:
        return None
    same_scale = other.kind == kept.kind and other.period == kept.period
    if other.kind == "nominal" or (same_scale and _same_order(table, kept, other)):
        return Relation("renaming", kept.name, other.name, 1.0, f"{other.name!r} is {kept.name!r} under other labels.")
    return None


def _same_order(table: Table, first: ColumnProfile, second: ColumnProfile) -> bool:
    one, other = (table[found.name].read(found.values).numbers for found in (first, second))
    present = ~np.isnan(one)
    if not present.any() or not np.array_equal(present, ~np.isnan(other)):
        return False
    return bool(np.ptp((one - other)[present]) == 0 or np.ptp((one + other)[present]) == 0)
