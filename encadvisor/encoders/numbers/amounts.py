"""Encoders of amounts."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import Encoder, encoder
from encadvisor.encoders.blocks import Output, dense
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.profiling import profile_column
from encadvisor.program.field import Field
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


def as_amount(field: Field, table: Table) -> Field:
    """A field of text with no reader of its own, read as the profiler would read it."""
    column = table[field.column]
    if field.reader or column.storage != "text":
        return field
    return replace(field, reader=profile_column(column).values or profile_column(column, "numeric").values)


@encoder()
class AmountEncoder(Encoder):
    """Encodes each field from its numbers. A subclass writes `_fit_numbers` and `_apply`.

    Without `fields`, a column of text is read as the profiler would read it.
    """

    takes_labels: ClassVar[bool] = False

    def _fit_numbers(self, numbers: Array, field: Field, table: Table) -> tuple[Any, list[str]]:
        """What `_apply` needs, and the outputs' suffixes."""
        raise NotImplementedError

    def _apply(self, numbers: Array, state: Any) -> Array:
        raise NotImplementedError

    def _choose_fields(self, table: Table) -> list[Field]:
        if self.fields is not None:
            return list(self.fields)
        return [as_amount(Field(name), table) for name in table.names]

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        fitted = [self._fit_numbers(field.of(table).numbers, field, table) for field in self.fields_]
        self.states_ = [state for state, _ in fitted]
        outputs = [
            Output(field.name + suffix, (field.column,))
            for field, (_, suffixes) in zip(self.fields_, fitted, strict=True)
            for suffix in suffixes
        ]
        return self._encode(table), outputs

    def _encode(self, table: Table) -> Block:
        blocks = [
            self._apply(field.of(table).numbers, state) for field, state in zip(self.fields_, self.states_, strict=True)
        ]
        return blocks[0] if len(blocks) == 1 else dense(blocks, table.n_rows)


@encoder("number")
class NumberEncoder(AmountEncoder):
    """The number itself, read from text and its unit if need be. Missing and unreadable values are NaN."""

    def _fit_numbers(self, numbers: Array, field: Field, table: Table) -> tuple[Any, list[str]]:
        return None, [""]

    def _apply(self, numbers: Array, state: Any) -> Array:
        return numbers[:, None]


@encoder("piecewise")
class PiecewiseEncoder(AmountEncoder):
    """Ramps from 0 to 1 across quantile bins, so that a linear model can bend. Missing gets the median's ramps.

    Parameters:
        n_bins: The most ramps a column gets.
    """

    n_bins: int = 6

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.n_bins or n_levels)

    def _fit_numbers(self, numbers: Array, field: Field, table: Table) -> tuple[Any, list[str]]:
        check_whole("n_bins", self.n_bins)
        knots = quantile_knots(numbers, self.n_bins)
        knots = knots if len(knots) > 1 else np.append(knots, knots + 1 + np.abs(knots))
        known = numbers[~np.isnan(numbers)]
        median = float(np.median(known)) if len(known) else 0.0
        return (knots, median), [f"_ramp{ramp}" for ramp in range(1, len(knots))]

    def _apply(self, numbers: Array, state: Any) -> Array:
        knots, median = state
        filled = np.where(np.isnan(numbers), median, numbers)
        return ((filled[:, None] - knots[:-1]) / (knots[1:] - knots[:-1])).clip(0.0, 1.0)


@encoder("bins")
class BinsEncoder(AmountEncoder):
    """One 0/1 output for each quantile bin, for models that count. Missing gets zeros.

    Parameters:
        n_bins: The most bins a column gets.
    """

    n_bins: int = 8

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.n_bins or n_levels)

    def _fit_numbers(self, numbers: Array, field: Field, table: Table) -> tuple[Any, list[str]]:
        check_whole("n_bins", self.n_bins)
        edges = np.concatenate([[-np.inf], quantile_edges(numbers, self.n_bins), [np.inf]])
        return edges, [f"_bin{each}" for each in range(1, len(edges))]

    def _apply(self, numbers: Array, state: Any) -> Array:
        inside: Array = (numbers[:, None] > state[:-1]) & (numbers[:, None] <= state[1:])
        return inside.astype(float)
