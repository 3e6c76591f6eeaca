"""Encoders of amounts."""

from typing import ClassVar

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.defaults import Reads
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import Bin, Interpolate, LookUp, Number
from encadvisor.table import Table


def quantile_knots(numbers: Array, n_bins: int) -> Array:
    """Training values that cut the numbers into at most `n_bins` bins, from the smallest to the largest."""
    known = np.sort(numbers[~np.isnan(numbers)])
    if not len(known):
        return np.zeros(1)
    distinct = known[np.append(True, known[1:] != known[:-1])]
    if len(distinct) <= n_bins + 1:
        return distinct

    def evenly(values: Array, count: int) -> Array:
        return values[np.linspace(0, len(values) - 1, count).round().astype(np.intp)]

    knots = np.unique(evenly(known, n_bins + 1))
    # A common value, such as 0, swallows quantiles: spend them on the other values.
    return np.union1d(knots, evenly(known[~np.isin(known, knots)], n_bins + 3 - len(knots))[1:-1])


def quantile_edges(numbers: Array, n_bins: int) -> Array:
    """The upper ends of at most `n_bins` quantile bins, but for the last bin, which has none."""
    knots = quantile_knots(numbers, n_bins)
    return knots[:-1] if len(knots) <= n_bins else knots[1:-1]


@encoder()
class AmountEncoder(FieldEncoder):
    """Encodes each field from its numbers. A column of text is read as the profiler would read it."""

    reads: ClassVar[Reads] = "amounts"


@encoder("number")
class NumberEncoder(AmountEncoder):
    """The number itself, read from text and its unit if need be. Missing and unreadable values are NaN."""

    keeps_order: ClassVar[bool] = True

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        return Learnt(Number(field), outputs_of([field], [""]))


@encoder("piecewise")
class PiecewiseEncoder(AmountEncoder):
    """Ramps from 0 to 1 across quantile bins, so that a linear model can bend. Missing gets the median's ramps.

    Parameters:
        n_bins: The most ramps a column gets.
    """

    n_bins: int = 6

    keeps_order: ClassVar[bool] = True

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.n_bins or n_levels)

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_whole("n_bins", self.n_bins)
        numbers = field.of(table).numbers
        knots = quantile_knots(numbers, self.n_bins)
        knots = knots if len(knots) > 1 else np.append(knots, knots + 1 + np.abs(knots))
        known = numbers[~np.isnan(numbers)]
        at_median = ((np.median(known) if len(known) else 0.0) - knots[:-1]) / np.diff(knots)
        ramps = np.vstack([np.tri(len(knots), len(knots) - 1, -1), at_median.clip(0.0, 1.0)])
        suffixes = [f"_ramp{ramp}" for ramp in range(1, len(knots))]
        return Learnt(Interpolate(Number(field), knots, ramps), outputs_of([field], suffixes))


@encoder("bins")
class BinsEncoder(AmountEncoder):
    """One 0/1 output for each quantile bin, for models that count. Missing gets zeros.

    Parameters:
        n_bins: The most bins a column gets.
    """

    n_bins: int = 8

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.n_bins or n_levels)

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_whole("n_bins", self.n_bins)
        bins = Bin(field, quantile_edges(field.of(table).numbers, self.n_bins))
        suffixes = [f"_bin{each}" for each in range(1, bins.size)]
        return Learnt(LookUp(bins, np.eye(bins.size, bins.size - 1)), outputs_of([field], suffixes))
