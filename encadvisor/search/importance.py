"""How much the score falls when one input column is shuffled among held-back rows."""

from collections.abc import Hashable

import numpy as np

from encadvisor.arrays import Array
from encadvisor.search.fold import FittedPlan, Fold
from encadvisor.table import Table

_PREDICTIONS = 12_000
_MIN_ROWS = 100
_CELLS_AT_ONCE = 2**24


def importances(fold: Fold, fitted: FittedPlan, n_folds: int) -> dict[Hashable, float]:
    """Shuffling the input, and not its outputs, keeps a one-hot column's importance in one piece."""
    columns = list(dict.fromkeys(name for step in fitted.plan.steps for name in step.columns))
    random = np.random.default_rng([fold.training.seed, 4])
    n_rows = max(_MIN_ROWS, _PREDICTIONS // (len(columns) + 1)) // n_folds
    rows = random.permutation(fold.valid.n_rows)[:n_rows]
    answers, metric = fold.answers.take(rows), fold.metric
    width = sum(len(step.outputs) for step in fitted.steps)
    step = max(1, _CELLS_AT_ONCE // (len(rows) * max(1, width)))
    falls: dict[Hashable, float] = {}
    for first in range(0, len(columns), step):
        batch = columns[first : first + step]
        replay = fold.replay(fitted, _shuffled_copies(fold.valid, rows, batch))
        copies = np.arange((len(batch) + 1) * len(rows)).reshape(-1, len(rows))
        intact, *shuffled = (
            metric.estimate([metric.result(replay, each, answers, resample=False)]).value for each in copies
        )
        falls |= {name: intact - score for name, score in zip(batch, shuffled, strict=True)}
    return falls


def _shuffled_copies(table: Table, rows: Array, columns: list[Hashable]) -> Table:
    """The rows intact, then once for each column with that column moved on by a row. One pass encodes them all."""

    def positions(name: Hashable) -> Array:
        copies = np.tile(rows, (len(columns) + 1, 1))
        if name in columns:
            copies[columns.index(name) + 1] = np.roll(rows, 1)
        return copies.ravel()

    return Table(table.names, (len(columns) + 1) * len(rows), lambda name: table[name].take(positions(name)))
