"""A term for the combination of two or three fields."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.encoders.cells import Axis, Bins, axis_slots, cell_numbers
from encadvisor.encoders.effects.shapes import Design, level_design
from encadvisor.encoders.numbers.amounts import quantile_knots
from encadvisor.program.field import Field
from encadvisor.table import Table
from encadvisor.table.levels import shortest_decimals

_SMOOTH_BINS = 12
_SMOOTH_KNOTS = (2, 5)
_MAX_SMOOTH_CELLS = 6000


@dataclass(eq=False)
class Key:
    """A field as a few codes: its levels, or bins of its numbers."""

    field: Field
    axis: Axis

    @classmethod
    def binned(cls, field: Field, table: Table, n_bins: int) -> Key:
        column = field.of(table)
        knots = quantile_knots(column.numbers, n_bins)
        common_start = np.mean(column.numbers == knots[0]) > 0.5 / n_bins
        if column.origin.single_precision:  # 0.7 must stay in its bin, and lies above float32's 0.7
            knots = np.maximum(knots, shortest_decimals(knots))
        return cls(field, Bins(knots[:-1] if common_start or len(knots) == len(column.levels) else knots[1:-1]))

    @property
    def size(self) -> int:
        return self.axis.size

    def codes(self, table: Table) -> Array:
        return axis_slots(self.field.of(table), self.axis)

    def places(self, n_knots: int) -> Array:
        """Where each code lies, counted in knots. A level is a knot of its own, and so is a missing number."""
        places = np.arange(self.size, dtype=float)
        if isinstance(self.axis, Bins):
            places[:-1] = np.linspace(0, min(n_knots, self.size - 1) - 1, self.size - 1)
        return places


def combine(keys: Sequence[Key], table: Table) -> Array:
    return cell_numbers([key.field for key in keys], [key.axis for key in keys], table)


@dataclass(eq=False)
class Cross:
    """A value for each combination of keys that is listed in `cells`. The last slot is for any other."""

    keys: tuple[Key, ...]
    cells: Array

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(key.field.column for key in self.keys))

    @property
    def name(self) -> str:
        return "*".join(key.field.name for key in self.keys)

    def design(self, table: Table) -> Design:
        design = level_design(self._slots(table), len(self.cells) + 1)
        has_bins = any(isinstance(key.axis, Bins) and len(key.axis.edges) > 1 for key in self.keys)
        if not has_bins or len(self.cells) > _MAX_SMOOTH_CELLS:
            return design
        return Design(design.rows, [*map(self._surface, _SMOOTH_KNOTS), *design.parts])

    def apply(self, table: Table, values: Array) -> Array:
        return values.take(self._slots(table), axis=0)

    def _slots(self, table: Table) -> Array:
        cells = combine(self.keys, table)
        slots = self.cells.searchsorted(cells)
        return np.where(self.cells.take(slots, mode="clip") == cells, slots, len(self.cells))

    def _surface(self, n_knots: int) -> sparse.csr_matrix:
        """Slots by corners: values that run straight between a few knots along each binned key."""
        n_cells = len(self.cells)
        corners, shares = np.zeros((n_cells, 1), np.int64), np.ones((n_cells, 1))
        for key, codes in zip(self.keys, np.unravel_index(self.cells, [key.size for key in self.keys]), strict=True):
            knot, toward = np.divmod(key.places(n_knots)[codes, None], 1)
            below = corners * key.size + knot.astype(np.int64)
            corners, shares = np.hstack([below, below + 1]), np.hstack([shares * (1 - toward), shares * toward])
        used = shares > 0
        slots, columns = np.nonzero(used)[0], np.unique(corners[used], return_inverse=True)[1]
        return sparse.csr_matrix((shares[used], (slots, columns)), shape=(n_cells + 1, columns.max() + 1))


def fit_cross(keys: tuple[Key, ...], table: Table) -> Cross:
    """Where there is room, numbers get finer bins, and each combination of levels gets a cell for all of them."""
    fine = tuple(Key.binned(key.field, table, _SMOOTH_BINS) if isinstance(key.axis, Bins) else key for key in keys)
    by_levels, by_bins = np.zeros(table.n_rows, np.int64), np.zeros(1, np.int64)
    for key in fine:
        by_levels, by_bins = by_levels * key.size, by_bins * key.size
        if isinstance(key.axis, Bins):
            by_bins = np.add.outer(by_bins, np.unique(key.codes(table))).ravel()
        else:
            by_levels += key.codes(table)
    by_levels = np.unique(by_levels)
    if len(by_levels) * len(by_bins) > _MAX_SMOOTH_CELLS:
        return Cross(keys, np.unique(combine(keys, table)))
    return Cross(fine, np.sort(np.add.outer(by_levels, by_bins), axis=None))
