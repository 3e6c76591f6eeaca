"""Values split among the input columns, and how a split passes through a function of those values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array

_STEADINESS = 0.1


@dataclass(frozen=True, eq=False)
class Shares:
    """How far each of `width` values lies from its mean, as a sum of terms.

    Attributes:
        amounts: Rows by terms.
        columns, places: For each term, its input column and the value that it adds to.
    """

    amounts: Array
    columns: Array
    places: Array
    width: int

    @classmethod
    def of(cls, amounts: Array, columns: Sequence[int]) -> Shares:
        """From rows by columns by values."""
        n_rows, n_columns, width = amounts.shape
        owners, places = np.array(columns, dtype=np.intp).repeat(width), np.tile(np.arange(width), n_columns)
        return cls(amounts.reshape(n_rows, n_columns * width), owners, places, width)

    @classmethod
    def added(cls, parts: Sequence[Shares], starts: Sequence[int], width: int) -> Shares:
        """Each part's values are added to those from its start on."""
        places = np.concatenate([each.places + start for each, start in zip(parts, starts, strict=True)])
        amounts, columns = np.hstack([each.amounts for each in parts]), np.concatenate([each.columns for each in parts])
        return cls(amounts, columns, places, width)

    def take(self, positions: Array) -> Shares:
        terms, places = np.nonzero(self.places[:, None] == positions)
        return Shares(self.amounts[:, terms], self.columns[terms], places, len(positions))

    def times(self, factors: Array) -> Shares:
        """`factors` has one for each value, or a row of them for each row."""
        return replace(self, amounts=self.amounts * factors[..., self.places])

    @property
    def totals(self) -> Array:
        return summed_by(self.amounts, self.places, self.width)

    def by_column(self, n_columns: int) -> Array:
        """Rows by columns by values."""
        cells = summed_by(self.amounts, self.columns * self.width + self.places, n_columns * self.width)
        return cells.reshape(len(cells), n_columns, self.width)

    def settled(self, totals: Array) -> Shares:
        """Made to add up to these totals. The terms share the difference by their sizes, or equally if all are 0."""
        sizes = np.abs(self.amounts)
        sizes += (summed_by(sizes, self.places, self.width) == 0)[:, self.places]
        parts = sizes / summed_by(sizes, self.places, self.width)[:, self.places]
        return replace(self, amounts=self.amounts + parts * (totals - self.totals)[:, self.places])

    def through(self, changes: Array, n_background: int) -> Shares:
        """The shares of a function of each value, which has moved by `changes` from its own mean.

        Each term is scaled by the function's change for each unit of the total. Where the terms cancel, that ratio
        is noise, so it leans toward the slope over the first rows, which are the background.
        """
        totals = self.totals
        usual, usual_changes = (each[:n_background] - each[:n_background].mean(axis=0) for each in (totals, changes))
        lean, pull = (_STEADINESS * (usual * each).mean(axis=0) for each in (usual, usual_changes))
        return self.times((changes * totals + pull) / (totals**2 + lean + 1e-200)).settled(changes)


def summed_by(amounts: Array, groups: Array, n_groups: int) -> Array:
    """Rows by groups, where each column of `amounts` has a group."""
    members = sparse.csr_array((np.ones(len(groups)), (np.arange(len(groups)), groups)), (len(groups), n_groups))
    return amounts @ members
