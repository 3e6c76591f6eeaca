"""Fits the additive model on all rows and on each fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.encoders.effects.comparisons import choose_comparisons
from encadvisor.encoders.effects.crosses import fit_cross
from encadvisor.encoders.effects.fitting import as_least_squares, coefficients_for
from encadvisor.encoders.effects.link import Link
from encadvisor.encoders.effects.ridge import Ridge
from encadvisor.encoders.effects.screening import Screen, candidate_keys, choose_crosses
from encadvisor.encoders.effects.shapes import (
    Curve,
    Design,
    Groups,
    Levels,
    Shape,
    Spelling,
    Term,
    fit_shape,
    indicator,
)
from encadvisor.encoders.effects.shrinkage import tune
from encadvisor.encoders.effects.trends import monotone, slopes_beyond
from encadvisor.leakage.folds import Folds
from encadvisor.leakage.training import Training
from encadvisor.program.operations import (
    Binary,
    Number,
    Values,
)
from encadvisor.table import Table, Target

_ROWS_TO_TUNE_ON = 60_000
_ROWS_TO_ORDER_BY = 1000
_SOLVED_CELLS_AT_ONCE = 2**22
_GAIN_TO_LEAVE_IDENTITY = 0.03
_LOG_ODDS_START = 2.0
_NEGLIGIBLE = 2e-5


@dataclass(eq=False)
class Effect:
    """A fitted term, which averages 0 over the training rows."""

    shape: Shape
    operation: Values
    out_of_fold: Array
    slopes: tuple[Array, Array] | None = None
    """For a curve, how it may go on below and above the training rows' numbers."""

    def beyond(self) -> list[Values]:
        """What going on adds to the term. It is 0 within the training rows' numbers."""
        if self.slopes is None:
            return []
        assert isinstance(self.shape, Curve)
        number, ends = Number(self.shape.field), self.shape.knots[[0, -1]]
        sides: tuple[Binary, Binary] = ("at_most", "at_least")
        return [
            number.then("subtract", end).then(side, 0.0).then("fill", 0.0).then("multiply", slope)
            for end, side, slope in zip(ends, sides, self.slopes, strict=True)
            if slope.any()
        ]


@dataclass(frozen=True, eq=False)
class Fitted:
    """The fitted model.

    The effects add up to a prediction with `base`. For training rows that is `row_base`, which follows
    the target's drift if the folds run forward in time.
    """

    effects: list[Effect]
    link: Link
    base: Array
    row_base: Array
    target_mean: Array
    target_spread: float


def fit_model(terms: Sequence[Term], table: Table, training: Training, n_crosses: int, max_size: int) -> Fitted:
    """Choose the link, the shrinkage and the crosses on a bounded sample, and fit the values on all rows."""
    # A row of no weight must have no say, even in the target's range, so it borrows another row's target.
    weighted = training.row_weights > 0
    target = training.target.take(np.where(weighted, np.arange(table.n_rows), weighted.argmax()))
    actual, target = target, target.without_extremes() if training.loss.is_robust else target
    weights = _independent_weights(training, target)
    random = np.random.default_rng(training.seed)
    sample = np.sort(random.permutation(table.n_rows)[:_ROWS_TO_TUNE_ON])
    sampled = len(sample) < table.n_rows
    intercept = Design(indicator(np.zeros(table.n_rows, np.intp), 1), [np.ones((1, 1))])

    def ridge_on_sample() -> Ridge:
        on_sample = [Design(each.rows[sample], each.parts) for each in designs] if sampled else designs
        return Ridge(on_sample, weights[sample])

    shapes = [fit_shape(term, table) for term in sorted(terms, key=lambda term: _pattern(term, table))]
    if training.groups is not None and np.bincount(training.groups).max() > 1:
        shapes.append(Groups(training.groups))
    designs = [intercept, *(shape.design(table) for shape in shapes)]
    ridge = ridge_on_sample()
    link = _choose_link(Link.candidates(target, weights, training.loss), ridge, target.responses[sample])
    responses = link.standardize(target.responses[sample])
    sums = np.zeros_like(responses)
    if training.loss.is_robust and not target.classes:
        link = link.made_robust(
            training.loss, responses - ridge.predict(ridge.solve(responses, ridge.weights[:, None]))
        )
        responses = as_least_squares(ridge, link, link.standardize(actual.responses[sample]))
    if link.by_likelihood:
        ridge.variances *= _LOG_ODDS_START
        sums = ridge.predict(coefficients_for(ridge, link, responses, ridge.weights[:, None], steps=1))
    coefficients = tune(ridge, link, responses, sums, random, rounds=4)
    sums = ridge.predict(coefficients)
    link = link.tightened(target.responses[sample], sums, ridge.weights)
    residuals, variances, _ = link.linearize(responses, sums)
    spreads = _spreads(ridge, designs, coefficients)

    if n_crosses:
        folds = Folds(training.folds.of_row[sample], training.folds.sees, training.folds.forward)
        priors = ridge.by_design(1 / (ridge.variances[ridge.part_of] * variances.mean()))[1:]
        screened = table.take(sample) if sampled else table
        left, trust = residuals * ridge.weights[:, None], ridge.weights * variances.mean(axis=1) / variances.mean()
        compared = choose_comparisons(shapes, spreads, screened, training.take(sample), left, trust)
        screen = Screen(
            screened,
            left,
            trust,
            folds,
            {shape.field: each[0] for shape, each in zip(shapes, priors, strict=True) if isinstance(shape, Levels)},
        )
        keys = [key for key in candidate_keys(shapes, spreads, table) if key.field.column not in training.monotone]
        chosen = choose_crosses(keys, screen, n_crosses, max_size)
        crosses: list[Shape] = [*compared, *(fit_cross(each, table) for each in chosen)]
        if crosses:
            shapes += crosses
            designs += [cross.design(table) for cross in crosses]
            known, ridge = ridge.variances, ridge_on_sample()
            ridge.variances[: len(known)] = known
            spreads = _spreads(ridge, designs, tune(ridge, link, responses, sums, random, rounds=3))

    # A term shrunk to almost nothing would only cost time. On a sample, more is shrunk than will be on all rows.
    noise = np.average((residuals**2).mean(axis=1), weights=weights[sample]) / variances.mean() ** 2
    alive = np.array(spreads) > _NEGLIGIBLE * noise * (len(sample) / table.n_rows) ** 2
    known = ridge.variances[np.repeat([True, *alive], [len(each.parts) for each in designs])]
    designs = [intercept, *compress(designs[1:], alive)]
    del ridge  # the next is the largest thing that a fit holds
    ridge = Ridge(designs, weights)
    ridge.variances = known
    if link.by_likelihood:
        ridge.expect(weights * (variances.mean() if sampled else variances.mean(axis=1)))
    return _cross_fit(ridge, link, list(compress(shapes, alive)), designs, actual, target, training)


def _pattern(term: Term, table: Table) -> tuple[str, bytes]:
    """Orders the terms by their values, so that random draws and rounding ignore the columns' names and order."""
    column = term.field.of(table)
    if term.shape in ("curve", "cycle"):
        return term.shape, np.argsort(column.numbers[:_ROWS_TO_ORDER_BY], kind="stable").tobytes()
    return term.shape, pd.factorize(column.codes[:_ROWS_TO_ORDER_BY])[0].tobytes()


def _spreads(ridge: Ridge, designs: list[Design], coefficients: Array) -> list[float]:
    by_slot = ridge.by_slot(coefficients)
    return [_spread(each.rows, values) for each, values in zip(designs[1:], by_slot[1:], strict=True)]


def _spread(rows: sparse.csr_matrix, values: Array) -> float:
    """The variance of a term over the rows, taking each row as lying in its slots."""
    share = np.bincount(rows.indices, rows.data, len(values)) / rows.shape[0]
    return float((share @ (values - share @ values) ** 2).sum())


def _choose_link(links: list[Link], ridge: Ridge, responses: Array) -> Link:
    """The scale on which a rough fit, turned back into the target's units, follows the target best."""
    if len(links) == 1:
        return links[0]
    scaled = np.hstack([link.standardize(responses) for link in links])
    sums = ridge.predict(ridge.solve(scaled, ridge.weights[:, None], tolerance=1e-2))
    guesses = np.hstack([link.predict(sums[:, [k]]) for k, link in enumerate(links)])
    together = np.cov(np.hstack([responses, guesses]).T, aweights=ridge.weights)
    unexplained = together[0, 0] - together[0, 1:] ** 2 / np.maximum(np.diag(together)[1:], 1e-300)
    unexplained[0] *= 1 - _GAIN_TO_LEAVE_IDENTITY
    return links[int(unexplained.argmin())]


def _cross_fit(
    ridge: Ridge,
    link: Link,
    shapes: list[Shape],
    designs: list[Design],
    actual: Target,
    target: Target,
    training: Training,
) -> Fitted:
    """`target` is the `actual` one, without its extremes if the loss is robust."""
    responses, folds = link.standardize(actual.responses), training.folds
    n_rows, width = responses.shape
    sees = np.vstack([folds.sees, np.ones(len(folds), dtype=bool)])  # the last fit sees every fold
    weights = sees.T[folds.of_row] * ridge.weights[:, None]
    step = max(1, _SOLVED_CELLS_AT_ONCE // (n_rows * width))
    batches = [weights[:, first : first + step] for first in range(0, len(sees), step)]
    coefficients = np.hstack([coefficients_for(ridge, link, responses, batch) for batch in batches])

    shares = weights / np.maximum(weights.sum(axis=0), 1e-300)
    effects = []
    by_slot, own = ridge.by_slot(coefficients), ridge.by_design(coefficients)
    bases = by_slot[0].reshape(len(sees), width)
    for shape, design, values, raw in zip(shapes, designs[1:], by_slot[1:], own[1:], strict=True):
        if isinstance(shape, Groups):
            continue
        values = values.reshape(len(values), len(sees), width)
        slopes = None
        if isinstance(shape, Curve) and not shape.period:
            at_knots = values[: len(shape.knots)]
            mass = (design.rows.T @ shares[:, -1])[: len(shape.knots)] + 1e-12
            if direction := training.monotone.get(shape.field.column):
                at_knots[:] = monotone(at_knots.reshape(len(mass), -1), mass, direction).reshape(at_knots.shape)
            slopes = slopes_beyond(shape.knots, link.straightened(at_knots[:, -1]), mass)
        offsets = np.einsum("sf,sfk->fk", design.rows.T @ shares, values)
        bases = bases + offsets
        kept = raw[:, -width:] if isinstance(shape, Spelling) else values[:, -1]
        out_of_fold = _in_own_fold(design.rows, values, folds.of_row) - offsets[folds.of_row]
        effects.append(Effect(shape, shape.operation(kept.copy(), offsets[-1]), out_of_fold, slopes))
    mean = shares[:, -1] @ target.responses
    spread = float(np.sqrt(shares[:, -1] @ ((target.responses - mean) ** 2).sum(axis=1))) or 1.0
    return Fitted(effects, link, bases[-1], bases[folds.of_row] if folds.forward else bases[-1], mean, spread)


def _in_own_fold(rows: sparse.csr_matrix, values: Array, fold: Array) -> Array:
    """Each row's value under its own fold's fit, from values by slot, fold and response."""
    n_slots, n_fits, width = values.shape
    slot_and_fold = rows.indices.astype(np.intp) * n_fits + np.repeat(fold, np.diff(rows.indptr))
    pick = sparse.csr_matrix((rows.data, slot_and_fold, rows.indptr), shape=(len(fold), n_slots * n_fits))
    return pick @ values.reshape(-1, width)


def _independent_weights(training: Training, target: Target) -> Array:
    """Weights of about 1 a row, and less where the rows of a group say the same thing."""
    weights = training.row_weights * (np.count_nonzero(training.row_weights) / training.row_weights.sum())
    if (groups := training.units) is None:
        return weights
    centered = target.responses - target.responses.mean(axis=0)
    sizes = np.bincount(groups)
    alike = sum((np.bincount(groups, each) ** 2).sum() - each @ each for each in centered.T)
    possible = (sizes * (sizes - 1.0)).sum() * centered.var(axis=0).sum()
    return weights / (1 + (sizes[groups] - 1) * np.clip(alike / (possible or 1), 0, 1))
