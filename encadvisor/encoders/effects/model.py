"""Fits the additive model on all rows and on each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.encoders.effects.comparisons import choose_comparisons
from encadvisor.encoders.effects.crosses import fit_cross
from encadvisor.encoders.effects.fitting import as_least_squares, coefficients_for
from encadvisor.encoders.effects.link import Link
from encadvisor.encoders.effects.ridge import Ridge, distinct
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
    intercept_design,
    on_rows,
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
from encadvisor.table.chunks import kept, looked_up, tally

ROWS_TO_TUNE_ON = 60_000
_ROWS_TO_ORDER_BY = 1000
_SOLVED_CELLS_AT_ONCE = 2**24
_GAIN_TO_LEAVE_IDENTITY = 0.03
_LOG_ODDS_START = 2.0
_NEGLIGIBLE = 2e-5


@dataclass(eq=False)
class Effect:
    """A fitted term, which averages 0 over the training rows."""

    shape: Shape
    operation: Values
    out_of_fold: Any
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

    The effects add up to a prediction with `base`. If the folds run forward in time, training rows have
    `row_base` in its place, which follows the target's drift.
    """

    effects: list[Effect]
    link: Link
    base: Array
    row_base: Any
    target_mean: Array
    target_spread: float


def fit_model(terms: Sequence[Term], table: Table, training: Training, n_crosses: int, max_size: int) -> Fitted:
    """Choose the link, the shrinkage and the crosses on a bounded sample, and fit the values on all rows."""
    rows = training.all_rows(table)
    table, training = rows.in_memory(ROWS_TO_TUNE_ON)
    # A row of no weight must have no say, even in the target's range, so it borrows another row's target.
    weighted = training.row_weights > 0
    target = training.target.take(np.where(weighted, np.arange(table.n_rows), weighted.argmax()))
    actual, target = target, target.without_extremes() if training.loss.is_robust else target
    weights = _independent_weights(training, target)
    random = np.random.default_rng(training.seed)
    sample = np.sort(random.permutation(table.n_rows)[:ROWS_TO_TUNE_ON])
    sampled = len(sample) < table.n_rows or rows.training is not training

    def to_tune_on(designs: list[Design]) -> list[Design]:
        return on_rows(designs, sample) if sampled else designs

    shapes = [fit_shape(term, table, rows) for term in sorted(terms, key=lambda term: _pattern(term, table))]
    if training.groups is not None and np.bincount(training.groups).max() > 1:
        shapes.append(Groups(training.groups, rows))
    designs = _sharing_rows([intercept_design(table)], shapes, table)
    tuned = to_tune_on(designs)
    ridge = Ridge(tuned, weights[sample])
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
    spreads = _spreads(ridge, tuned, coefficients)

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
        crosses: list[Shape] = [*compared, *(fit_cross(each, table, rows) for each in chosen)]
        if crosses:
            shapes += crosses
            designs = _sharing_rows(designs, crosses, table)
            tuned = [*tuned, *to_tune_on(designs[len(tuned) :])]
            known, ridge = ridge.variances, Ridge(tuned, weights[sample])
            ridge.variances[: len(known)] = known
            spreads = _spreads(ridge, tuned, tune(ridge, link, responses, sums, random, rounds=3))

    # A term shrunk to almost nothing would only cost time. On a sample, more is shrunk than will be on all rows.
    noise = np.average((residuals**2).mean(axis=1), weights=weights[sample]) / variances.mean() ** 2
    alive = np.array(spreads) > _NEGLIGIBLE * noise * (len(sample) / rows.training.n_rows) ** 2
    known = ridge.variances[np.repeat([True, *alive], [len(each.parts) for each in designs])]
    designs = [designs[0], *compress(designs[1:], alive)]
    del ridge, tuned  # the next is the largest thing that a fit holds
    mean = np.average(target.responses, axis=0, weights=weights)
    spread = float(np.sqrt(np.average(((target.responses - mean) ** 2).sum(axis=1), weights=weights))) or 1.0
    if rows.training is not training:
        actual, weights = _beyond_the_sample(rows.training, actual, target, link)
    ridge = Ridge(designs, weights, rows.matrix([each.read for each in distinct(designs)]))
    ridge.variances = known
    if link.by_likelihood:
        ridge.expect(weights * (variances.mean() if sampled else variances.mean(axis=1)))
    effects, base, row_base = _cross_fit(ridge, link, list(compress(shapes, alive)), designs, actual, rows.training)
    return Fitted(effects, link, base, row_base, mean, spread)


def _sharing_rows(designs: list[Design], shapes: Sequence[Shape], table: Table) -> list[Design]:
    """With a design for each shape. Those of one key hold one copy of their rows."""
    designs, first = list(designs), {each.key: each.rows for each in designs}
    for design in (shape.design(table) for shape in shapes):
        designs.append(replace(design, rows=first.setdefault(design.key, design.rows)))
    return designs


def _beyond_the_sample(training: Training, actual: Target, tamed: Target, link: Link) -> tuple[Target, Array]:
    """The target and the weights of all rows, given the sample's `actual` target, and that without its extremes."""
    target = training.target
    if link.kind == "log":  # its shift was set by the sample's lowest target
        target = replace(target, values=np.maximum(target.values, actual.values.min()))
    within = replace(target, values=target.values.clip(tamed.values.min(), tamed.values.max()))
    return target, kept(_independent_weights(training, within))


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
    training: Training,
) -> tuple[list[Effect], Array, Any]:
    """The effects, the base, and the training rows' own bases if they have any."""
    responses, folds = link.standardize(actual.responses), training.folds
    width = responses.shape[1]
    sees = np.vstack([folds.sees, np.ones(len(folds), dtype=bool)])  # the last fit sees every fold
    step = max(1, _SOLVED_CELLS_AT_ONCE // (max(designs[0].rows.shape[0], len(ridge.part_of)) * width))
    solved, masses = [], []
    for first in range(0, len(sees), step):
        weights = looked_up(sees[first : first + step].T, folds.of_row) * ridge.weights[:, None]
        solved.append(coefficients_for(ridge, link, responses, weights))
        masses.append(ridge.mass(weights))
    coefficients = np.hstack(solved)
    totals, *by_design = (np.hstack(each) for each in zip(*masses, strict=True))
    del solved, masses, weights

    effects = []
    by_slot, own = ridge.by_slot(coefficients), ridge.by_design(coefficients)
    bases = by_slot[0].reshape(len(sees), width)
    for shape, design, values, raw, held in zip(shapes, designs[1:], by_slot[1:], own[1:], by_design, strict=True):
        if isinstance(shape, Groups):
            continue
        values = values.reshape(len(values), len(sees), width)
        shares, slopes = held / np.maximum(totals, 1e-300), None
        if isinstance(shape, Curve) and not shape.period:
            at_knots = values[: len(shape.knots)]
            mass = shares[: len(shape.knots), -1] + 1e-12
            if direction := training.monotone.get(shape.field.column):
                at_knots[:] = monotone(at_knots.reshape(len(mass), -1), mass, direction).reshape(at_knots.shape)
            slopes = slopes_beyond(shape.knots, link.straightened(at_knots[:, -1]), mass)
        offsets = np.einsum("sf,sfk->fk", shares, values)
        bases = bases + offsets
        final = raw[:, -width:] if isinstance(shape, Spelling) else values[:, -1]
        out_of_fold = training.out_of_fold(design.read, design.rows, partial(_in_own_fold, values, offsets))
        effects.append(Effect(shape, shape.operation(final.copy(), offsets[-1]), out_of_fold, slopes))
    if not folds.forward:
        return effects, bases[-1], None
    intercept, own_base = designs[0], partial(_in_own_fold, bases[None], np.zeros_like(bases))
    return effects, bases[-1], training.out_of_fold(intercept.read, intercept.rows, own_base)


def _in_own_fold(values: Array, offsets: Array, rows: sparse.csr_matrix, fold: Array) -> Array:
    """Each row's value under its own fold's fit, from values by slot, fold and response."""
    n_slots, n_fits, width = values.shape
    slot_and_fold = rows.indices.astype(np.intp) * n_fits + np.repeat(fold, np.diff(rows.indptr))
    pick = sparse.csr_matrix((rows.data, slot_and_fold, rows.indptr), shape=(len(fold), n_slots * n_fits))
    return pick @ values.reshape(-1, width) - offsets[fold]


def _independent_weights(training: Training, target: Target) -> Array:
    """Weights of about 1 a row, and less where the rows of a group say the same thing."""
    weights = training.row_weights * (training.n_weighted / float(training.row_weights.sum()))
    if (groups := training.units) is None:
        return weights
    centered = target.responses - np.asarray(target.responses.mean(axis=0))
    n_groups, scatter = int(groups.max()) + 1, float((centered**2).sum())
    sizes = tally(groups, None, n_groups)
    alike = sum((tally(groups, centered[:, k], n_groups) ** 2).sum() for k in range(target.width)) - scatter
    possible = (sizes * (sizes - 1.0)).sum() * scatter / training.n_rows
    return weights / looked_up(1 + (sizes - 1).clip(0) * np.clip(alike / (possible or 1), 0, 1), groups)
