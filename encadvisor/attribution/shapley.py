"""Shapley values of any function of the leaves, by changing background rows into a row one column at a time."""

from collections.abc import Callable, Mapping

import numpy as np

from encadvisor.arrays import Array
from encadvisor.attribution.leaves import Graph, Leaves
from encadvisor.attribution.shares import Shares

Function = Callable[[Leaves], Array]


def shapley(function: Function, graph: Graph, rows: Leaves, background: Leaves, at_once: int) -> Shares:
    """A row's shares add up to its value less the background's mean. They do not depend on the other rows.

    Each background row is changed in one order of the columns and in its reverse, which is exact for any pair.
    A leaf that reads several columns cannot be taken apart, so they share its change equally.
    """
    readers = list(dict.fromkeys(graph.columns[each] for each in rows.values))
    ranks = _ranks(len(readers), background.n_rows)
    starts, ends, both = function(background), function(rows), rows.above(background)
    changes, step = np.zeros((rows.n_rows, len(readers), ends.shape[1])), max(1, at_once // len(readers))
    for first in range(0, n_walks := rows.n_rows * len(ranks), step):
        own, paths = np.divmod(np.arange(first, min(first + step, n_walks)), len(ranks))
        others = paths % background.n_rows
        values = [starts[others, None], ends[own, None]]
        if len(readers) > 1:
            between = _between(graph, both, own, rows.n_rows + others, dict(zip(readers, ranks[paths].T, strict=True)))
            values.insert(1, function(between).reshape(len(own), len(readers) - 1, -1))
        moves = np.diff(np.concatenate(values, axis=1), axis=1)
        np.add.at(changes, own, moves[np.arange(len(own))[:, None], ranks[paths]] / len(ranks))
    counts = np.array([len(each) for each in readers])
    return Shares.of((changes / counts[:, None]).repeat(counts, axis=1), [k for each in readers for k in each])


def _ranks(n_readers: int, n_background: int) -> Array:
    """For each path, the step at which each reader changes. Each background row has two paths."""
    random, turns = np.random.default_rng(0), np.arange(n_background)
    orders = random.permuted(np.tile(np.arange(n_readers), (n_background, 1)), axis=1)
    # One order is rotated until each reader has had each rank.
    forward = (orders[turns // n_readers] + turns[:, None]) % n_readers
    return np.vstack([forward, n_readers - 1 - forward])


def _between(graph: Graph, rows: Leaves, ends: Array, starts: Array, ranks: Mapping[tuple[int, ...], Array]) -> Leaves:
    """Path by step, the rows that lie strictly between each of the `starts` and its end."""
    steps = np.arange(1, len(ranks))
    picks = {
        each: np.where(own[:, None] < steps, ends[:, None], starts[:, None]).ravel() for each, own in ranks.items()
    }
    values = {each: values[picks[graph.columns[each]]] for each, values in rows.values.items()}
    return Leaves(values, len(ends) * len(steps))
