"""The pairs of columns whose effects depend most on each other."""

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.attribution.background import Background
from encadvisor.attribution.predictions import Predictor
from encadvisor.attribution.segments import Segments
from encadvisor.attribution.swaps import Swap, Typical, averages, donors_of
from encadvisor.leakage.training import Training
from encadvisor.profiling.anonymity import Anonymity
from encadvisor.program.operations import Interpolate, LookUp
from encadvisor.table import Table

_HOSTS = 12
_LEAST_STRENGTH = 0.05  # of the standard deviation of the predictions


@dataclass(frozen=True, eq=False)
class Interaction:
    """The effect of two columns together.

    Attributes:
        labels: Each column's levels or ranges.
        values: The first column by the second by predicted numbers. NaN where too few rows lie to show it.
        strength: For each predicted number, the root mean square of what two separate effects leave unexplained.
    """

    columns: tuple[Hashable, Hashable]
    labels: tuple[list[Any], list[Any]]
    values: Array
    strength: Array


def interactions(
    predictor: Predictor,
    table: Table,
    training: Training,
    segments: Mapping[Hashable, Segments],
    pairs: list[tuple[Hashable, Hashable]],
    typical: Typical,
) -> list[Interaction]:
    """Those of these pairs that matter to the pipeline, the strongest first."""
    random, anonymity, grids, swaps = np.random.default_rng([training.seed, 10]), Anonymity(training.groups), [], []
    for pair in pairs:
        down, across = segments[pair[0]], segments[pair[1]]
        cells = down.slots * len(across.labels) + across.slots
        n_cells = len(down.labels) * len(across.labels)
        counts = np.bincount(cells, minlength=n_cells)
        grids.append((pair, counts, anonymity.allows(cells, n_cells)))
        # A range has the same donors in all its cells, or a drift within it would pass for the other column's effect.
        places = zip(pair, np.divmod(np.flatnonzero(counts), len(across.labels)), strict=True)
        donors = {name: donors_of(segments[name], _HOSTS, random)[own] for name, own in places}
        swaps.append(Swap(typical.few(_HOSTS), donors))
    found = []
    for (pair, counts, allowed), means in zip(grids, averages(predictor, table, swaps), strict=True):
        labels = (segments[pair[0]].labels, segments[pair[1]].labels)
        values = np.full((len(counts), predictor.width), np.nan)
        values[counts > 0] = means - np.average(means, axis=0, weights=counts[counts > 0])
        values[~allowed] = np.nan
        strength = _strength(values, counts * allowed, len(labels[1]))
        if (strength > _LEAST_STRENGTH * typical.predictions.std(axis=0).max()).any():
            found.append(Interaction(pair, labels, values.reshape(*map(len, labels), -1), strength))
    return sorted(found, key=lambda each: -each.strength.max())


def combined_pairs(background: Background) -> list[tuple[Hashable, Hashable]]:
    """The pairs of columns that one look-up or curve reads together, by how much such terms vary."""
    graph, sizes = background.graph, Counter[tuple[int, int]]()
    for each in graph.program.operations:
        if isinstance(each, LookUp | Interpolate) and 1 < len(columns := graph.columns[each]) <= 3:
            values = background.rows.evaluate(each)
            size = np.nan_to_num(values if isinstance(values, np.ndarray) else values.toarray()).var(axis=0).sum()
            sizes.update(dict.fromkeys(combinations(columns, 2), size / (len(columns) - 1) ** 2))
    return [(graph.names[first], graph.names[second]) for (first, second), _ in sizes.most_common()]


def _strength(values: Array, counts: Array, n_across: int) -> Array:
    cells = np.flatnonzero(counts)
    if not len(cells):
        return np.zeros(values.shape[1])
    roots = np.sqrt(counts[cells] / counts.sum())[:, None]
    separate = np.hstack([np.eye(len(counts) // n_across)[cells // n_across], np.eye(n_across)[cells % n_across]])
    fitted = separate @ np.linalg.lstsq(separate * roots, values[cells] * roots)[0]
    return np.linalg.norm((values[cells] - fitted) * roots, axis=0)
