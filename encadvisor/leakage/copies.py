"""Finds the copies of a row, as oversampling, a bootstrap or a join leaves them. Copies must share a fold.

Rows also repeat honestly, when a table has few columns of few levels. Those must be spread over the folds, or their
level would have nothing to be learnt from. Copies are far too many for chance, and they agree on the target.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.leakage.row_hashes import mix
from encadvisor.table import Column, Table, Target, to_column

FEW_REPEATS = 0.1
"""Up to this share of rows, repeats are kept together without evidence, since that costs next to nothing."""
_TIMES_CHANCE = 10
_MOST_DISAGREEMENT = 0.15
_ROWS_TO_PROBE = 1000


def find_copies(table: Table, target: Target) -> Array | None:
    """A code for each row, which it shares with its copies. None if the table shows none."""
    columns = [table[name] for name in table.names]
    # An index that repeats was carried along by the copying. A key may have been handed out after it.
    tried = [[column for column in columns if not _is_key(column)]]
    if table.index is not None and not table.index.is_unique:
        tried.append([*columns, to_column(None, table.index.to_flat_index())])
    for each in tried:
        if len(each) > 1 and (codes := _repeats(each, table.n_rows)) is not None:
            sizes = np.bincount(codes)
            if sizes[sizes > 1].sum() > FEW_REPEATS * table.n_rows:
                if are_copies(codes, each, target):
                    return codes
            elif len(each) >= len(columns):
                return codes
    return None


def _is_key(column: Column) -> bool:
    if column.storage != "text":
        start = column.numbers[:_ROWS_TO_PROBE]
        if column.storage == "moment" or (start % 1).any() or len(pd.unique(start)) < len(start):
            return False
    return len(column.levels) == len(column)


def _repeats(columns: Sequence[Column], n_rows: int) -> Array | None:
    hashes = np.zeros(n_rows, dtype=np.uint64)
    for column in columns:
        cells = column.codes + 1.0 if column.storage == "text" else np.nan_to_num(column.numbers, nan=np.inf) + 0.0
        hashes = mix(hashes, cells.view(np.uint64))
    codes, distinct = pd.factorize(hashes)
    return codes if len(distinct) < n_rows else None


def are_copies(codes: Array, columns: Sequence[Column], target: Target, share: float = 1.0) -> bool:
    """Whether the rows with one code are copies. They are this `share` of a table, and each has all its repeats."""
    sizes = np.bincount(codes)
    chance = np.prod([_alike(column.codes + 1) for column in columns])
    # Nested columns repeat more than independent ones. So the more often rows repeat, the more evidence it takes.
    if share * _alike(codes) < _TIMES_CHANCE * (len(codes) / len(sizes)) ** 2 * chance:
        return False
    # Where some repeats are honest, the copies still show among the smallest sets of equal rows.
    small = (sizes > 1) & (sizes <= np.median(sizes[sizes > 1]))
    targets = pd.factorize(target.values)[0]
    by_target, together = np.unique(codes * (targets.max() + 1) + targets, return_counts=True)
    agreeing = (together * (together - 1.0)) @ small[by_target // (targets.max() + 1)]
    pairs = (sizes * (sizes - 1.0)) @ small
    return bool(1 - agreeing / pairs < _MOST_DISAGREEMENT * (1 - _alike(targets)))


def _alike(codes: Array) -> float:
    """The chance that two rows have the same code."""
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))
