"""Shapley values of any function of the leaves, by changing background rows into a row one column at a time."""

from collections.abc import Callable, Sequence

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
    n_paths, step = len(ranks), max(1, at_once // max(1, ranks.size - len(ranks)))
    starts, ends = function(background), function(rows)
    changes = np.empty((rows.n_rows, len(readers), ends.shape[1]))
    for first in range(0, rows.n_rows, step):
        own = np.arange(first, min(first + step, rows.n_rows))
        values = np.empty((len(own), n_paths, len(readers) + 1, ends.shape[1]))
        values[:, :, 0], values[:, :, -1] = np.tile(starts, (2, 1)), ends[own, None]
        if len(readers) > 1:
            between = _between(graph, rows.take(own), background, readers, ranks)
            values[:, :, 1:-1] = function(between).reshape(len(own), n_paths, len(readers) - 1, -1)
        changes[own] = np.diff(values, axis=2)[:, np.arange(n_paths)[:, None], ranks].mean(axis=1)
    counts = np.array([len(each) for each in readers])
    return Shares.of((changes / counts[:, None]).repeat(counts, axis=1), [k for each in readers for k in each])


def _ranks(n_readers: int, n_background: int) -> Array:
    """For each path, the step at which each reader changes. Each background row has two paths."""
    random, turns = np.random.default_rng(0), np.arange(n_background)
    orders = random.permuted(np.tile(np.arange(n_readers), (n_background, 1)), axis=1)
    # One order is rotated until each reader has had each rank.
    forward = (orders[turns // n_readers] + turns[:, None]) % n_readers
    return np.vstack([forward, n_readers - 1 - forward])


def _between(
    graph: Graph, rows: Leaves, background: Leaves, readers: Sequence[tuple[int, ...]], ranks: Array
) -> Leaves:
    """Row by path by step, the rows that lie strictly between a path's ends."""
    both, steps = rows.above(background), np.arange(1, len(readers))
    own = np.arange(rows.n_rows)[:, None, None]
    others = rows.n_rows + np.tile(np.arange(background.n_rows), 2)[:, None]
    picks = {each: np.where(ranks[:, [k]] < steps, own, others).ravel() for k, each in enumerate(readers)}
    values = {each: values[picks[graph.columns[each]]] for each, values in both.values.items()}
    return Leaves(values, rows.n_rows * len(ranks) * len(steps))
