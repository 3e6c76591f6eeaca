"""Fits the additive model on all rows and on each fold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.encoders.effects.crosses import candidate_keys, choose_crosses, fit_cross
from encadvisor.encoders.effects.ridge import Ridge
from encadvisor.encoders.effects.shapes import Design, Shape, Spelling, Term, X, fit_shape, indicator
from encadvisor.encoders.folds import Folds, inner_folds
from encadvisor.encoders.training import Training
from encadvisor.table import Table

_ROWS_TO_TUNE_ON = 60_000
_SOLVED_CELLS_AT_ONCE = 2**23


@dataclass(eq=False)
class Effect:
    """A fitted term. Less `offset`, it averages 0 over the training rows."""

    shape: Shape
    values: Array
    offset: Array

    def apply(self, table: Table) -> Array:
        return self.shape.apply(table, self.values) - self.offset


@dataclass(frozen=True, eq=False)
class Fitted:
    """The model, in standard deviations of the target, with each effect's out-of-fold values."""

    effects: list[Effect]
    out_of_fold: list[Array]
    drift: Array
    """For each row, the mean target of earlier rows less that of all rows. Zero unless the folds run forward."""


def fit_model(terms: Sequence[Term], table: Table, training: Training, n_crosses: int, max_size: int) -> Fitted:
    weights = training.row_weights * (np.count_nonzero(training.row_weights) / training.row_weights.sum())
    responses = training.target.responses - np.average(training.target.responses, axis=0, weights=weights)
    responses /= np.sqrt(np.average((responses**2).sum(axis=1), weights=weights)) or 1
    if training.groups is not None:
        weights = weights / _design_effect(training.groups, responses)
    random = np.random.default_rng(training.seed)
    sample = np.sort(random.permutation(table.n_rows)[:_ROWS_TO_TUNE_ON])
    whole = len(sample) == table.n_rows

    def tuned(designs: list[Design], rounds: int, known: Array | None = None) -> tuple[Ridge, Array]:
        ridge = Ridge(
            designs if whole else [Design(each.rows[sample], each.parts) for each in designs], weights[sample]
        )
        if known is not None:
            ridge.variances[: len(known)] = known
        return ridge, ridge.tune(responses[sample], random, rounds)

    shapes = [fit_shape(term, table) for term in terms]
    designs = [Design(indicator(np.zeros(table.n_rows, np.intp), 1), [np.ones((1, 1))])]
    designs += [shape.design(table) for shape in shapes]
    ridge, coefficients = tuned(designs, X("R1", 4))
    if n_crosses:
        strengths = [
            np.var(each.rows[sample] @ values, axis=0).sum()
            for each, values in zip(designs, _by_slot(ridge, coefficients), strict=True)
        ]
        rows = table if whole else table.take(sample)
        folds = Folds(training.folds.of_row[sample], training.folds.sees, training.folds.forward)
        residuals = responses[sample] - ridge.predict(coefficients)
        keys = candidate_keys(shapes, strengths[1:], table)
        chosen = choose_crosses(keys, rows, residuals, weights[sample], folds, n_crosses, max_size)
        if crosses := [fit_cross(each, table) for each in chosen]:
            shapes += crosses
            designs += [cross.design(table) for cross in crosses]
            ridge, _ = tuned(designs, X("R2", 3), ridge.variances)
    if not whole:
        variances, ridge = ridge.variances, Ridge(designs, weights)
        ridge.variances = variances
    folds = training.folds
    if X("NF", 5) != 5:
        folds = inner_folds(table.n_rows, training.groups, training.time, training.seed, X("NF", 5))
    return _cross_fit(ridge, shapes, designs, responses, folds)


def _cross_fit(ridge: Ridge, shapes: list[Shape], designs: list[Design], responses: Array, folds: Folds) -> Fitted:
    n_rows, width = responses.shape
    # The last fit sees every fold. None starts from another's solution, which would carry its targets over.
    sees = np.vstack([folds.sees, np.ones(len(folds), dtype=bool)])
    weights = sees.T[folds.of_row] * ridge.weights[:, None]
    step = max(1, _SOLVED_CELLS_AT_ONCE // (n_rows * width))
    batches = [weights[:, first : first + step] for first in range(0, len(sees), step)]
    coefficients = np.hstack(
        [
            ridge.solve(np.tile(responses, each.shape[1]), np.repeat(each, width, axis=1), tolerance=X("TOL2", 3e-3))
            for each in batches
        ]
    )
    shares = weights / np.maximum(weights.sum(axis=0), 1e-300)
    effects, out_of_fold = [], []
    by_slot, own = _by_slot(ridge, coefficients), _by_design(ridge, coefficients)
    for shape, design, values, raw in zip(shapes, designs[1:], by_slot[1:], own[1:], strict=True):
        values = values.reshape(len(values), len(sees), width)
        offsets = np.einsum("sf,sfk->fk", design.rows.T @ shares, values)
        kept = raw[:, -width:] if isinstance(shape, Spelling) else values[:, -1]
        effects.append(Effect(shape, kept.copy(), offsets[-1]))
        rows = design.rows
        slot_and_fold = rows.indices.astype(np.intp) * len(sees) + np.repeat(folds.of_row, np.diff(rows.indptr))
        pick = sparse.csr_matrix((rows.data, slot_and_fold, rows.indptr), shape=(n_rows, len(values) * len(sees)))
        out_of_fold.append(pick @ values.reshape(-1, width) - offsets[folds.of_row])
    return Fitted(effects, out_of_fold, (shares.T @ responses)[folds.of_row] * folds.forward)


def _by_design(ridge: Ridge, coefficients: Array) -> list[Array]:
    return np.split(coefficients, np.cumsum([expansion.shape[1] for expansion in ridge.expansions])[:-1])


def _by_slot(ridge: Ridge, coefficients: Array) -> list[Array]:
    return [each @ own for each, own in zip(ridge.expansions, _by_design(ridge, coefficients), strict=True)]


def _design_effect(groups: Array, responses: Array) -> Array:
    """How many rows of a group it takes to say as much as one independent row."""
    sizes = np.bincount(groups)
    pairs = (sizes * (sizes - 1.0)).sum()
    alike = sum((np.bincount(groups, each) ** 2).sum() - each @ each for each in responses.T)
    return 1 + (sizes[groups] - 1) * np.clip(alike / max(pairs, 1), 0, 1)
