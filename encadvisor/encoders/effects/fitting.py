"""Solves for the coefficients under each link and loss."""

from functools import partial

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.effects.link import Link
from encadvisor.encoders.effects.ridge import Ridge
from encadvisor.table.chunks import by_chunk, some_rows

_NEWTON_STEPS = 5
_REWEIGHTINGS = (16, 8, 4, 2, 1, 1, 1, 1, 1, 1)  # a robust loss starts wide, where it is nearly squared
_LONGEST_RATE_STEP = 1.5


def coefficients_for(ridge: Ridge, link: Link, responses: Array, weights: Array, steps: int = _NEWTON_STEPS) -> Array:
    """One fit for each column of `weights`. Each starts from nothing: another's solution would carry its targets."""
    width = responses.shape[1]
    responses, weights = (
        by_chunk(partial(np.tile, reps=weights.shape[1]), responses),
        by_chunk(partial(np.repeat, repeats=width, axis=1), weights),
    )
    if link.loss.is_robust:
        return _by_reweighting(ridge, link, responses, weights)
    if not link.by_likelihood:
        return ridge.solve(responses, weights, tolerance=3e-3)
    sums, coefficients = np.zeros_like(responses), None
    for step in range(steps + 2 * (link.kind == "rate")):
        residuals, _, damped = link.linearize(responses, sums)
        solved = ridge.solve(sums + residuals / damped, weights * damped, coefficients, max(0.1 / 2**step, 1e-2))
        if link.kind == "rate":  # an exponential overshoots, so a long step is cut short
            start = 0 if coefficients is None else coefficients
            length = np.quantile(some_rows(np.abs(ridge.predict(solved) - sums)), 0.99, axis=0)
            solved = start + (solved - start) / np.maximum(length / _LONGEST_RATE_STEP, 1)
        coefficients, sums = solved, ridge.predict(solved)
    assert coefficients is not None
    return coefficients


def _by_reweighting(ridge: Ridge, link: Link, responses: Array, weights: Array) -> Array:
    sums, coefficients, total = np.zeros_like(responses), None, np.asarray(weights.sum(axis=0))
    for widened in _REWEIGHTINGS:
        reweighted = weights * link.robust_weights(responses - sums, widened)
        reweighted *= total / np.maximum(np.asarray(reweighted.sum(axis=0)), 1e-300)
        coefficients = ridge.solve(responses, reweighted, coefficients, tolerance=3e-3)
        sums = ridge.predict(coefficients)
    assert coefficients is not None
    return coefficients


def as_least_squares(ridge: Ridge, link: Link, responses: Array) -> Array:
    """Responses whose plain fit is about the robust fit to these, so that shrinkage and crosses are chosen for it."""
    sums = ridge.predict(coefficients_for(ridge, link, responses, ridge.weights[:, None]))
    weights = link.robust_weights(responses - sums, widened=2.0)
    return sums + (responses - sums) * weights / weights.mean()
