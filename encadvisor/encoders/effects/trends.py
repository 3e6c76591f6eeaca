"""What a curve does beyond the numbers that it was fitted on, and how it is kept monotone."""

import numpy as np
from scipy.optimize import isotonic_regression

from encadvisor.arrays import Array

_ORIGINS = (0.4, 0.5, 0.6, 0.7, 0.8)
_FEWEST_KNOTS = 4
_MUST_EXPLAIN = 0.7
_STRAIGHT = 0.75


def slopes_beyond(knots: Array, values: Array, mass: Array) -> tuple[Array, Array]:
    """For each column of `values`, the slope with which to go on below the first knot and above the last.

    It is the slope of the curve's straight line, as far as that line foretells the curve's own end from its start.
    So a steady trend goes on, and a curve that levels off or wanders stays flat.
    """
    if len(knots) < _FEWEST_KNOTS:
        return np.zeros(values.shape[1]), np.zeros(values.shape[1])
    scale = np.ptp(knots)
    knots = (knots - knots[0]) / scale
    slope = _slope(knots, values, mass) / scale
    return slope * _lasting(-knots[::-1], values[::-1], mass[::-1]), slope * _lasting(knots, values, mass)


def monotone(values: Array, mass: Array, direction: int) -> Array:
    """The nearest values that never fall (1) or never rise (-1) from one knot to the next, column by column."""
    return np.column_stack([isotonic_regression(each, weights=mass, increasing=direction > 0).x for each in values.T])


def _slope(knots: Array, values: Array, mass: Array) -> Array:
    centered = knots - np.average(knots, weights=mass)
    return (mass * centered) @ values / max(mass @ centered**2, 1e-300)


def _lasting(knots: Array, values: Array, mass: Array) -> Array:
    """The share of an earlier slope that went on in the later part."""
    foretold, happened, weights = [], [], []
    for origin in np.unique(np.searchsorted(mass.cumsum() / mass.sum(), _ORIGINS).clip(1, len(knots) - 2)):
        past, future = slice(origin + 1), slice(origin + 1, None)
        foretold.append(np.outer(knots[future] - knots[origin], _slope(knots[past], values[past], mass[past])))
        happened.append(values[future] - values[origin])
        weights.append(mass[future])
    guess, truth, weight = np.concatenate(foretold), np.concatenate(happened), np.concatenate(weights)
    share = (weight @ (guess * truth) / np.maximum(weight @ guess**2, 1e-300)).clip(0, 1)
    explained = 1 - weight @ (truth - share * guess) ** 2 / np.maximum(weight @ truth**2, 1e-300)
    return np.where(explained < _MUST_EXPLAIN, 0.0, np.where(share > _STRAIGHT, 1.0, share))
