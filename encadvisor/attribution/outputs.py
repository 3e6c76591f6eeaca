"""Splits each output among the input columns that it comes from, by following the program's operations."""

from functools import partial

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.attribution.background import Background
from encadvisor.attribution.leaves import Leaves
from encadvisor.attribution.shapley import shapley
from encadvisor.attribution.shares import Shares
from encadvisor.backends.numpy.blocks import dense
from encadvisor.program.operations import Elementwise, Interpolate, Join, Slots, Sum, Take, Values

_CELLS_AT_ONCE = 2**18


class Tracer:
    """`rows` start with the background's."""

    def __init__(self, background: Background, rows: Leaves) -> None:
        self._background, self._graph, self._rows = background, background.graph, rows
        self._split: dict[Values, Shares] = {}

    def shares(self, operation: Values) -> Shares:
        if operation not in self._split:
            self._split[operation] = self._shares(operation)
        return self._split[operation]

    def _shares(self, operation: Values) -> Shares:
        columns, width = self._graph.columns[operation], operation.width
        if not columns:
            return Shares.of(np.empty((self._rows.n_rows, 0, width)), ())
        if not self._graph.mixes(operation):
            return Shares.of((self._changes(operation) / len(columns))[:, None].repeat(len(columns), axis=1), columns)
        match operation:
            case Join(parts=parts):
                starts = np.cumsum([0, *(each.width for each in parts[:-1])]).tolist()
                return Shares.added([self.shares(each) for each in parts], starts, width)
            case Take(source=source, positions=positions):
                return self.shares(source).take(positions)
            case Sum(terms=terms):
                added = Shares.added([self.shares(each) for each in terms], [0] * len(terms), width)
                return Shares.of(added.by_column(len(self._graph.names))[:, columns], columns)
        if inner := self._lone_source(operation):
            spread = self.shares(inner).take(np.arange(width) % inner.width)
            return spread.through(self._changes(operation), self._background.rows.n_rows)
        return self._by_swapping(operation).settled(self._changes(operation))

    def _lone_source(self, operation: Values) -> Values | None:
        """The source of which this is a function, if that is made of sums. Its shares then stand for its columns."""
        if not isinstance(operation, Elementwise | Interpolate):
            return None
        source, *others = (each for each in operation.sources if self._graph.columns[each])
        assert isinstance(source, Values)
        is_sum = isinstance(source, Join | Sum | Take) or self._lone_source(source)
        return source if not others and self._graph.mixes(source) and is_sum else None

    def _by_swapping(self, operation: Values) -> Shares:
        """For a cross or a ratio, in which a column has no part of its own until the others are given."""
        leaves = self._graph.leaves([operation])
        rows, kinds = self._rows.select(leaves), np.arange(self._rows.n_rows)
        if all(isinstance(each, Slots) for each in leaves):  # the rows of one cell have the same shares
            kinds = pd.MultiIndex.from_arrays(list(rows.values.values())).factorize()[0]
            rows = rows.take(np.unique(kinds, return_index=True)[1])
        background, at_once = self._background.rows.select(leaves), _CELLS_AT_ONCE // operation.width
        found = shapley(partial(self._values, operation), self._graph, rows, background, at_once)
        return Shares(found.amounts[kinds], found.columns, found.places, found.width)

    def _values(self, operation: Values, rows: Leaves) -> Array:
        """A missing value counts as the mean, and so does text that is passed through."""
        values, means = dense([rows.evaluate(operation)], rows.n_rows), self._background.means[operation]
        return np.where(np.isfinite(values), values, means) if values.dtype != object else np.zeros(values.shape)

    def _changes(self, operation: Values) -> Array:
        return self._values(operation, self._rows) - self._background.means[operation]
