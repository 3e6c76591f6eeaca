"""Finds categorical columns that are nested in each other, or strongly associated."""

from collections.abc import Hashable, Mapping
from itertools import combinations
from math import sqrt

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling.across.repeats import determines
from encadvisor.profiling.evidence import spread
from encadvisor.profiling.result import CATEGORICAL, ColumnProfile, Relation
from encadvisor.table import Table

_SAMPLED_ROWS = 4000
_MOST_COLUMNS = 40
_MOST_RELATIONS = 50
_STRONG = 0.7
_FEWEST_ROWS = 30
_LARGEST_DENSE_TABLE = 20_000


def find_associations(table: Table, profiles: Mapping[Hashable, ColumnProfile]) -> list[Relation]:
    categorical = [
        found for found in profiles.values() if found.kind in CATEGORICAL and 2 <= found.n_levels <= table.n_rows / 3
    ]
    if table.n_rows < _FEWEST_ROWS:
        return []
    # The finer column of a pair comes first, and in a wide table the finest are the ones compared.
    chosen = sorted(categorical, key=lambda found: -found.n_levels)[:_MOST_COLUMNS]
    rows = spread(table.n_rows, _SAMPLED_ROWS)
    codes = {found.name: table[found.name].read(found.labels).codes for found in chosen}
    sampled = {name: pd.factorize(every[rows])[0] for name, every in codes.items()}
    counts = {name: np.bincount(sample) for name, sample in sampled.items()}
    # Nearly anything lies within a column that is nearly constant.
    names = [name for name in codes if counts[name].max() <= 0.95 * len(rows)]
    nested: list[Relation] = []
    associated: list[Relation] = []
    for fine, coarse in combinations(names, 2):
        strength, n_cells = _cramers_v(sampled[fine], sampled[coarse], counts[fine], counts[coarse])
        if n_cells == len(counts[fine]) and len(nested) < _MOST_RELATIONS and determines(codes[fine], codes[coarse]):
            nested.append(
                Relation("nested", fine, coarse, 1.0, f"Each level of {fine!r} lies within one of {coarse!r}.")
            )
        elif strength >= _STRONG:
            reason = f"{fine!r} and {coarse!r} go together (Cramér's V {strength:.2f})."
            associated.append(Relation("associated", fine, coarse, strength, reason))
    return nested + sorted(associated, key=lambda relation: -relation.strength)[:_MOST_RELATIONS]


def _cramers_v(first: Array, second: Array, first_counts: Array, second_counts: Array) -> tuple[float, int]:
    """Cramér's V with Bergsma's correction for bias, and the number of filled cells.

    SciPy's version has no such correction, and needs the whole table of two columns with many levels.
    """
    n, height, width = len(first), len(first_counts), len(second_counts)
    pairs = first * width + second
    if height * width <= _LARGEST_DENSE_TABLE:
        every = np.bincount(pairs)
        cells = np.flatnonzero(every)
        together = every[cells]
    else:
        cells, together = np.unique(pairs, return_counts=True)
    phi_squared = (together**2 / (first_counts[cells // width] * second_counts[cells % width])).sum() - 1
    corrected = max(0.0, phi_squared - (height - 1) * (width - 1) / (n - 1))
    freedom = min(size - (size - 1) ** 2 / (n - 1) for size in (height, width)) - 1
    return (min(1.0, sqrt(corrected / freedom)) if freedom > 0 else 0.0), len(cells)
