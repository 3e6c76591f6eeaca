"""Decision trees whose thresholds are doubles."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.onnx.graph import Tensor

_NODE_KEYS = ("treeids", "nodeids", "featureids", "modes", "truenodeids", "falsenodeids", "missing_value_tracks_true")

type Tree = Fork | float


@dataclass(frozen=True)
class Fork:
    """A row goes to `yes` if its feature is at most `test`, or is among them if `test` is a list."""

    feature: int
    test: float | list[float]
    yes: Tree
    no: Tree
    nan_is_yes: bool = False


def summed(features: Tensor, trees: Iterable[tuple[Tree, int]], width: int) -> Tensor:
    """Each tree adds to the output at its position. ONNX rounds the sums to float32, though nothing before them."""
    forks: list[tuple[Any, ...]] = []
    leaves: list[tuple[Any, ...]] = []
    for number, (tree, position) in enumerate(trees):
        nodes: list[tuple[Any, ...]] = []
        values: dict[int, float] = {}
        _flatten(tree, nodes, values)
        forks += [(number, place, *node) for place, node in enumerate(nodes)]
        leaves += [(number, place, position, value) for place, value in values.items()]
    *of_nodes, thresholds = zip(*forks, strict=True)
    *of_leaves, weights = zip(*leaves, strict=True)
    sums = features.op(
        "TreeEnsembleRegressor",
        dtype=np.float32,
        n_targets=width,
        nodes_values_as_tensor=np.array(thresholds, dtype=float),
        target_weights_as_tensor=np.array(weights, dtype=float),
        **{f"nodes_{key}": each for key, each in zip(_NODE_KEYS, of_nodes, strict=True)},
        **{f"target_{key}": each for key, each in zip(("treeids", "nodeids", "ids"), of_leaves, strict=True)},
    )
    return sums.cast(float)


def _flatten(tree: Tree, nodes: list[tuple[Any, ...]], values: dict[int, float]) -> int:
    """Append a tree's nodes, and give the place of its root. A list is a chain of tests for equality."""
    root = len(nodes)
    if not isinstance(tree, Fork):
        nodes.append((0, "LEAF", 0, 0, 0, 0.0))
        values[root] = tree
        return root
    mode, tests = ("BRANCH_EQ", tree.test or [inf]) if isinstance(tree.test, list) else ("BRANCH_LEQ", [tree.test])
    nodes += [()] * len(tests)
    no, yes = _flatten(tree.no, nodes, values), _flatten(tree.yes, nodes, values)
    for place, test in enumerate(tests, root):
        is_last = place == root + len(tests) - 1
        nodes[place] = (tree.feature, mode, yes, no if is_last else place + 1, int(tree.nan_is_yes), test)
    return root


def searched(numbers: Tensor, edges: Sequence[Array]) -> Tensor:
    """For each column, the count of its edges below the number. NaN gives one more than there are edges."""

    def bisect(column: int, low: int, high: int) -> Tree:
        if low == high:
            return float(low)
        middle = (low + high) // 2
        return Fork(column, edges[column][middle], bisect(column, low, middle), bisect(column, middle + 1, high))

    trees = ((Fork(k, inf, bisect(k, 0, len(each)), len(each) + 1.0), k) for k, each in enumerate(edges))
    return summed(numbers, trees, len(edges))
