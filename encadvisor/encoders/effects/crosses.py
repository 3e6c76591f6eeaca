"""A term for the combination of two or three fields."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.cells import Axis, axis_slots
from encadvisor.encoders.effects.shapes import Design, level_design
from encadvisor.encoders.field import Field
from encadvisor.table import Table


@dataclass(eq=False)
class Key:
    """A field as a few codes: its levels, or bins of its numbers."""

    field: Field
    axis: Axis

    @property
    def size(self) -> int:
        return self.axis.size

    def codes(self, table: Table) -> Array:
        return axis_slots(self.field.of(table), self.axis)


def combine(keys: Sequence[Key], table: Table) -> Array:
    cells = keys[0].codes(table)
    for key in keys[1:]:
        cells = cells * key.size + key.codes(table)
    return cells


@dataclass(eq=False)
class Cross:
    """A value for each combination of keys seen in training, listed in `cells`. The last slot is for any other."""

    keys: tuple[Key, ...]
    cells: Array

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(key.field.column for key in self.keys))

    @property
    def name(self) -> str:
        return "*".join(key.field.name for key in self.keys)

    def design(self, table: Table) -> Design:
        return level_design(self._slots(table), len(self.cells) + 1)

    def apply(self, table: Table, values: Array) -> Array:
        return values.take(self._slots(table), axis=0)

    def _slots(self, table: Table) -> Array:
        cells = combine(self.keys, table)
        slots = self.cells.searchsorted(cells)
        return np.where(self.cells.take(slots, mode="clip") == cells, slots, len(self.cells))


def fit_cross(keys: tuple[Key, ...], table: Table) -> Cross:
    return Cross(keys, np.unique(combine(keys, table)))
