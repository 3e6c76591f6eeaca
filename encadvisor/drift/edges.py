"""Cuts a column's numbers into cells of about equal size, at round values."""

from math import ceil, floor, log10

import numpy as np

from encadvisor.arrays import Array
from encadvisor.reading.dates import DAY

_CUTS = np.array([0.025, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.975])
_LEEWAY = 0.015
_MOST_WEIGHT = 0.1
_DATE_STEPS = (DAY, 3600, 60, 1)


def round_edges(numbers: Array, dates: bool) -> Array:
    """A value that fills much of the column, as zero often does, gets a cell to itself."""
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= len(_CUTS):
        gaps = [(k, k + 1) for k in range(len(values) - 1)]
    else:
        heavy = counts > _MOST_WEIGHT * len(numbers)
        weights = np.where(heavy, _MOST_WEIGHT * counts[~heavy].sum(), counts).cumsum()
        lows, highs = (weights.searchsorted((_CUTS + side) * weights[-1]) for side in (-_LEEWAY, _LEEWAY))
        gaps = [(low - (low == high), high) for low, high in zip(lows.tolist(), highs.tolist(), strict=True)]
        gaps += [(k + side, k + side + 1) for k in np.flatnonzero(heavy).tolist() for side in (-1, 0)]
    inside = ((low, high) for low, high in gaps if low >= 0 and high < len(values))
    return np.unique([_roundest(float(values[low]), float(values[high]), dates) for low, high in inside])


def round_bounds(low: float, high: float) -> tuple[float, float]:
    """Widened by at most a hundredth of the range, so that they are not a row's own values."""
    if not 0 < high / 100 - low / 100 < np.inf:
        return low, high
    power = floor(log10(high / 100 - low / 100))
    rounded = float(f"{floor(low / 10.0**power)}e{power}"), float(f"{ceil(high / 10.0**power)}e{power}")
    return min(low, rounded[0]), max(high, rounded[1])


def _roundest(above: float, at_most: float, dates: bool) -> float:
    if dates:
        candidates = (at_most // step * step for step in _DATE_STEPS)
    else:
        top = floor(log10(max(abs(above), abs(at_most)))) + 1
        powers = (power for power in range(top, top - 16, -1) if abs(power) < 300)
        candidates = (float(f"{floor(at_most / 10.0**power + 1e-9)}e{power}") for power in powers)
    return next((each for each in candidates if above < each <= at_most), at_most)
