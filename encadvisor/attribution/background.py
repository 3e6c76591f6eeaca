"""What a row is compared with, when its prediction is shared among its columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.attribution.leaves import Graph, Leaves
from encadvisor.attribution.predictions import evenly_along
from encadvisor.program.operations import Operation, Values
from encadvisor.table import Table

_ROWS = 128


@dataclass(frozen=True, eq=False)
class Background:
    """
    Attributes:
        rows: Made-up rows, already encoded. Each column is drawn apart from the others, so none is a real row.
        means: Over the training rows, for each leaf and each operation after the leaves.
        prediction: The pipeline's average prediction for the training rows.
    """

    graph: Graph
    rows: Leaves
    means: dict[Operation, Array]
    prediction: Array

    @classmethod
    def of(
        cls, graph: Graph, sample: Table, weights: Array, prediction: Array, random: np.random.Generator
    ) -> Background:
        leaves = Leaves.of(graph, sample)
        known, means = dict(leaves.values), dict[Operation, Array]()
        for each in graph.program.operations:
            if isinstance(each, Values) and (each in known or graph.mixes(each) or each in graph.program.steps):
                known[each] = Leaves(known, leaves.n_rows).evaluate(each)
                means[each] = _mean(known[each], weights)
        drawn = {
            place: random.permutation(evenly_along(np.argsort(_sort_key(sample, name)), weights, _ROWS))
            for place, name in enumerate(graph.names)
            if name in graph.program.schema.inputs
        }
        return cls(graph, Leaves(leaves.gathered(graph, drawn).values, _ROWS), means, prediction)


def _sort_key(table: Table, name: Any) -> Array:
    column = table[name]
    return column.codes if column.storage == "text" else column.numbers


def _mean(values: Any, weights: Array) -> Array:
    if sparse.issparse(values):
        return values.T @ weights / weights.sum()
    if values.dtype == object:  # text that is passed through to the model
        return np.zeros(values.shape[1])
    is_known = np.isfinite(values)
    return weights @ np.where(is_known, values, 0) / np.maximum(weights @ is_known, 1e-300)
