"""The round values at which a number or a date may be cut. The target plays no part in them."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.table import Column

_N_WINDOWS = 32
_TAILS = np.array([0.004, 0.008, 0.016])
_SHARES = np.concatenate([np.linspace(0, 1, _N_WINDOWS + 1), _TAILS, 1 - _TAILS])
_UNITS = ("Y", "M", "D", "h", "m", "s")


def round_cuts(column: Column) -> tuple[Array, Array]:
    """Ascending cuts, each the roundest between two quantiles, and how far from round each is, from 0 to 1.

    A number that equals a cut lies below it, and a moment above it, so that a range of dates starts at midnight.
    """
    low, high = _windows(column)
    if not len(low):
        return low, low
    cuts, rank = (_roundest_moments if column.storage == "moment" else _roundest_numbers)(low, high)
    known = ~np.isnan(cuts)
    return cuts[known], np.minimum(rank - np.sort(rank)[len(rank) // 8], 2).clip(0)[known] / 2


def edges_at(cuts: Array, column: Column) -> Array:
    """The edges of the `Bin` that cuts there."""
    if column.storage == "moment":
        return cuts - 0.001
    # In single precision, 0.1 is a little more than 0.1.
    return np.maximum(cuts, cuts.astype(np.float32)) if column.origin.single_precision else cuts


def _windows(column: Column) -> tuple[Array, Array]:
    """Pairs of neighbouring quantiles. A common value, such as 0, gets a window on each side."""
    known = np.append(column.levels, np.nan)[column.codes] if column.origin.single_precision else column.numbers
    values, counts = np.unique(known[~np.isnan(known)], return_counts=True)
    if len(values) > _N_WINDOWS:
        common = np.flatnonzero(counts > 2 * counts.sum() / _N_WINDOWS)
        counts[common] = 0  # or they would swallow the quantiles
        quantiles = counts.cumsum().searchsorted(_SHARES * counts.sum())
        places = np.concatenate([quantiles, common - 1, common, common + 1])
        values = values[np.unique(places.clip(0, len(values) - 1))]
    return values[:-1], values[1:]


def _roundest_numbers(low: Array, high: Array) -> tuple[Array, Array]:
    """From `low` up to, but without, `high`: a multiple of 100 before one of 50, then of 10, of 5, and so on."""
    with np.errstate(all="ignore"):
        top = np.ceil(np.log10(np.maximum(np.abs(low), np.abs(high))))[:, None]
        halves = 2 * top - np.arange(32)  # 2k stands for 10^k, and 2k - 1 for half of that
        powers, factors = halves // 2, np.where(halves % 2, 5, 1)
        scale = 10.0 ** np.abs(powers)  # a division by it, unlike a product with its inverse, gives the exact decimal
        digits = np.ceil(np.where(powers < 0, low[:, None] * scale, low[:, None] / scale) / factors - 1e-9) * factors
        cuts = np.where(powers < 0, digits / scale, digits * scale) + 0.0
    fits = (cuts >= low[:, None]) & (cuts < high[:, None])
    rows, first = np.arange(len(low)), fits.argmax(axis=1)
    return np.where(fits.any(axis=1), cuts[rows, first], low), np.where(cuts[rows, first], first, 0)


def _roundest_moments(low: Array, high: Array) -> tuple[Array, Array]:
    """After `low` and up to `high`: the start of a year before that of a month, and so on. NaN within one second."""
    moments = np.floor(high).astype("datetime64[s]")
    cuts = np.column_stack([moments.astype(f"datetime64[{unit}]").astype(moments.dtype) for unit in _UNITS])
    fits = cuts.astype(float) > low[:, None] + 0.001
    first = fits.argmax(axis=1)
    return np.where(fits.any(axis=1), cuts[np.arange(len(low)), first].astype(float), np.nan), first
