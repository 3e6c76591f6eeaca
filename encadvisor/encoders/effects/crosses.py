"""A term for the combination of two or three fields."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.backends.numpy import cells_of, slots_of
from encadvisor.encoders.effects.shapes import Design, level_design
from encadvisor.encoders.numbers.amounts import quantile_knots
from encadvisor.leakage.training import AllRows
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Bin,
    Cross,
    Find,
    LookUp,
    Values,
)
from encadvisor.table import Table
from encadvisor.table.levels import shortest_decimals

_SMOOTH_BINS = 12
_SMOOTH_KNOTS = (2, 5)
_MAX_SMOOTH_CELLS = 6000


Key = Find | Bin
"""A field as a few slots: its levels, or bins of its numbers."""


def binned(field: Field, table: Table, n_bins: int) -> Bin:
    column = field.of(table)
    knots = quantile_knots(column.numbers, n_bins)
    common_start = np.mean(column.numbers == knots[0]) > 0.5 / n_bins
    if column.origin.single_precision:  # 0.7 must stay in its bin, and lies above float32's 0.7
        knots = np.maximum(knots, shortest_decimals(knots))
    return Bin(field, knots[:-1] if common_start or len(knots) == len(column.levels) else knots[1:-1])


def _places(key: Key, n_knots: int) -> Array:
    """Where each slot lies, counted in knots. A level is a knot of its own, and so is a missing number."""
    places = np.arange(key.size, dtype=float)
    if isinstance(key, Bin):
        places[:-1] = np.linspace(0, min(n_knots, key.size - 1) - 1, key.size - 1)
    return places


@dataclass(eq=False)
class Combination:
    """A value for each slot of a cross."""

    cross: Cross

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.cross.keys

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(key.field.column for key in self.keys))

    @property
    def name(self) -> str:
        return "*".join(sorted(key.field.name for key in self.keys))

    def design(self, table: Table) -> Design:
        design = level_design(self.cross, table)
        has_bins = any(isinstance(key, Bin) and len(key.edges) > 1 for key in self.keys)
        if not has_bins or len(self.cross.cells) > _MAX_SMOOTH_CELLS:
            return design
        return replace(design, parts=[*map(self._surface, _SMOOTH_KNOTS), *design.parts])

    def operation(self, values: Array, offset: Array) -> Values:
        return LookUp(self.cross, values - offset)

    def _surface(self, n_knots: int) -> sparse.csr_matrix:
        """Slots by corners: values that run straight between a few knots along each binned key."""
        n_cells = len(self.cross.cells)
        corners, shares = np.zeros((n_cells, 1), np.int64), np.ones((n_cells, 1))
        for key, codes in zip(
            self.keys, np.unravel_index(self.cross.cells, [key.size for key in self.keys]), strict=True
        ):
            knot, toward = np.divmod(_places(key, n_knots)[codes, None], 1)
            below = corners * key.size + knot.astype(np.int64)
            corners, shares = np.hstack([below, below + 1]), np.hstack([shares * (1 - toward), shares * toward])
        used = shares > 0
        slots, columns = np.nonzero(used)[0], np.unique(corners[used], return_inverse=True)[1]
        return sparse.csr_matrix((shares[used], (slots, columns)), shape=(n_cells + 1, columns.max() + 1))


def _cells_of_levels(keys: tuple[Key, ...], table: Table) -> Array:
    """Each row's cell, were all its numbers in their first bins."""
    cells = np.zeros(table.n_rows, np.int64)
    for key in keys:
        cells = cells * key.size + (0 if isinstance(key, Bin) else slots_of(key, table))
    return cells


def fit_cross(keys: tuple[Key, ...], table: Table, rows: AllRows) -> Combination:
    """Where there is room, numbers get finer bins, and each combination of levels gets a cell for all of them."""
    fine = tuple(binned(key.field, table, _SMOOTH_BINS) if isinstance(key, Bin) else key for key in keys)
    by_bins = np.zeros(1, np.int64)
    for key in fine:
        by_bins = by_bins * key.size
        if isinstance(key, Bin):
            by_bins = np.add.outer(by_bins, np.unique(slots_of(key, table))).ravel()
    by_levels = rows.distinct(partial(_cells_of_levels, fine))
    if len(by_levels) * len(by_bins) > _MAX_SMOOTH_CELLS:
        has_bins = any(isinstance(key, Bin) for key in keys)
        return Combination(Cross(keys, rows.distinct(partial(cells_of, keys)) if has_bins else by_levels))
    return Combination(Cross(fine, np.sort(np.add.outer(by_levels, by_bins), axis=None)))
