"""Notices rows that were copied, as by oversampling or a join, which shuffled folds would put on both sides."""

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling.result import Suspicion
from encadvisor.table import Table

_NOTABLE_SHARE = 0.1
# Columns are seldom independent, so twins must be far commoner than they would then be.
_TIMES_CHANCE = 1000


def find_copied_rows(table: Table) -> tuple[Suspicion, ...]:
    row_ids, chance = np.zeros(table.n_rows, dtype=np.intp), 1.0
    for column in map(table.__getitem__, table.names):
        row_ids, distinct = pd.factorize(row_ids * (len(column.levels) + 1) + column.codes + 1)
        share = 1 - len(distinct) / table.n_rows
        if share < _NOTABLE_SHARE:
            return ()
        chance *= _alike(column.codes + 1)
    # One column is a table of its own levels, which always repeat.
    if len(table.names) < 2 or _alike(row_ids) < _TIMES_CHANCE * chance:
        return ()
    message = (
        f"{share:.0%} of the rows repeat an earlier row in every column, far more than by chance. "
        "If they are copies, the score is too high unless they stay in one fold."
    )
    return (Suspicion("groups", None, message, "groups=df.groupby(list(df), dropna=False).ngroup()"),)


def _alike(codes: Array) -> float:
    """The chance that two rows have the same code."""
    counts = np.bincount(codes).astype(float)
    return float(counts @ (counts - 1)) / (len(codes) * (len(codes) - 1))
