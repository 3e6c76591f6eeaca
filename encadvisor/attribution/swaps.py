"""The average prediction when typical rows are given the cells of one segment after another."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from encadvisor.arrays import Array
from encadvisor.attribution.predictions import Predictor, evenly_along, mixed
from encadvisor.attribution.segments import Segments
from encadvisor.leakage.training import Training
from encadvisor.table import Table

_TYPICAL_ROWS = 500
_MOST_SORTED = 1000


@dataclass(frozen=True, eq=False)
class Typical:
    """Rows that stand for the table, by their position in it, and the pipeline's predictions for them."""

    rows: Array
    weights: Array
    predictions: Array

    @classmethod
    def of(cls, predictor: Predictor, table: Table, training: Training, random: np.random.Generator) -> Typical:
        rows, weights = random.permutation(np.flatnonzero(training.row_weights)), training.row_weights
        if len(rows) > _TYPICAL_ROWS:
            by_target = rows[np.argsort(training.target.values[rows], kind="stable")]
            rows, weights = evenly_along(by_target, weights, _TYPICAL_ROWS), np.ones(table.n_rows)
        return cls(rows, weights[rows], predictor(mixed(table, rows, {})))

    def few(self, count: int) -> Array:
        """Some of them, from the lowest prediction to the highest."""
        order = np.lexsort([self.predictions.max(axis=1), self.predictions.argmax(axis=1)])
        return self.rows[evenly_along(order, self.weights, count)]


@dataclass(frozen=True, eq=False)
class Swap:
    """Each of the `hosts` takes its cell in each of some columns from a donor. Donors are segments by hosts."""

    hosts: Array
    donors: dict[Hashable, Array]

    @property
    def shape(self) -> tuple[int, int]:
        return len(next(iter(self.donors.values()))), len(self.hosts)


def donors_of(segments: Segments, n_hosts: int, random: np.random.Generator) -> Array:
    """A host gets the same quantile of every range, so a pipeline that never falls has effects that never fall."""
    slots = segments.slots
    rows = np.flatnonzero(random.random(len(slots)) * np.bincount(slots)[slots] < _MOST_SORTED)
    rows = rows[np.lexsort([random.random(len(rows)), segments.numbers[rows], slots[rows]])]
    counts = np.bincount(slots[rows])[:, None]
    quantiles = (random.permutation(n_hosts) + 0.5) / n_hosts
    return rows[np.cumsum(counts, axis=0) - counts + (quantiles * counts).astype(np.intp)]


def averages(predictor: Predictor, table: Table, swaps: Sequence[Swap]) -> list[Array]:
    """For each swap, the mean prediction of each segment. Many swaps share one pass, since a pass has a fixed cost."""
    ends = np.cumsum([prod(each.shape) for each in swaps], dtype=np.intp)
    batches = (ends - 1) // predictor.rows_at_once
    return [
        means
        for batch in np.unique(batches)
        for means in _in_one_pass(predictor, table, [swaps[k] for k in np.flatnonzero(batches == batch).tolist()])
    ]


def _in_one_pass(predictor: Predictor, table: Table, swaps: Sequence[Swap]) -> list[Array]:
    hosts = np.concatenate([np.tile(each.hosts, each.shape[0]) for each in swaps])
    swapped, start, places = dict[Hashable, Array](), 0, []
    for swap in swaps:
        places.append(slice(start, start := start + prod(swap.shape)))
        for name, donors in swap.donors.items():
            swapped.setdefault(name, hosts.copy())[places[-1]] = donors.ravel()
    predictions = predictor(mixed(table, hosts, swapped))
    return [predictions[place].reshape(*swap.shape, -1).mean(axis=1) for swap, place in zip(swaps, places, strict=True)]
