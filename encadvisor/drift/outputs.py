"""Measures how far a column's outputs have moved."""

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.drift.summary import Watched

_MOST_WATCHED = 16
_LEAST_WEIGHT = 0.01
_FURTHEST = 1e12  # standard deviations. Their squares must add up to a finite number.


def cell_indicators(cells: Array, n_cells: int) -> Block:
    """A 0/1 output for each cell, and last one for a missing value."""
    n_rows = len(cells)
    return sparse.csr_matrix((np.ones(n_rows), cells % (n_cells + 1), np.arange(n_rows + 1)), (n_rows, n_cells + 1))


def moments(block: Block, responses: Array | None) -> Array:
    """For each output, its mean, its spread, and its correlation with the standardized target beyond chance."""
    n_rows = block.shape[0]
    with np.errstate(all="ignore"):
        if sparse.issparse(block):
            means, squares = (np.asarray(each.sum(axis=0))[0] / n_rows for each in (block, block.power(2)))
            spreads = np.sqrt(np.maximum(squares - means**2, 0))
        else:
            block = np.asfortranarray(block)
            gaps = np.isnan(block)
            means = np.where(gaps, 0, block).sum(axis=0) / (n_rows - gaps.sum(axis=0))
            block = np.where(gaps, 0, block - means)
            spreads = np.sqrt(np.einsum("ij,ij->j", block, block) / n_rows)
        if responses is None:
            return np.array([means, spreads, np.ones(len(means))])
        correlations = np.abs(block.T @ responses).max(axis=1) / n_rows / spreads
        return np.array([means, spreads, np.sqrt(np.fmax(correlations**2 - 1 / n_rows, _LEAST_WEIGHT**2))])


def watched(positions: Array, known: Array, *, of_cells: bool) -> Watched:
    """Among outputs with these `moments`, those that vary and weigh most."""
    means, spreads, weights = known
    varying = np.flatnonzero(np.isfinite(spreads) & (spreads > 1e-9 * np.abs(means)))
    kept = varying[np.argsort(-weights[varying], kind="stable")[:_MOST_WATCHED]]
    return Watched(of_cells, positions[kept], means[kept], spreads[kept], weights[kept])


def standardized_sums(outputs: Watched, values: Array) -> Array:
    """The sums of a batch's standardized values, and of their squares. A gap counts as the mean at fit."""
    with np.errstate(over="ignore"):
        scores = np.nan_to_num((values - outputs.means) / outputs.spreads).clip(-_FURTHEST, _FURTHEST)
    return np.array([scores.sum(axis=0), np.square(scores).sum(axis=0)])


def shift(outputs: Watched, sums: Array, n_rows: int, noise: float) -> float:
    """The greatest move of an output's mean and spread, in its standard deviations at fit, times its weight.

    `noise` is the variance that chance gives a standardized mean. It gives a spread about half as much.
    """
    means, squares = sums / n_rows
    moves = means**2 + (np.sqrt(np.maximum(squares - means**2, 0)) - 1) ** 2
    return float((outputs.weights * np.sqrt(np.maximum(moves - 1.5 * noise, 0))).max(initial=0))
