"""The mean target of a combination of fields."""

from collections.abc import Sequence
from functools import partial
from math import prod
from typing import ClassVar

import numpy as np

from encadvisor.backends.numpy import cells_of
from encadvisor.encoders.base import Learnt, encoder
from encadvisor.encoders.defaults import Reads
from encadvisor.encoders.numbers.amounts import quantile_edges
from encadvisor.encoders.parameters import check_fields, check_whole
from encadvisor.encoders.slotted import find_in
from encadvisor.encoders.target.mean import TargetEncoder
from encadvisor.errors import InputError
from encadvisor.leakage.training import AllRows, Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    MAX_CELLS,
    Bin,
    Cross,
    Find,
)
from encadvisor.table import Column, Table

_STRAY_SHARE = 0.005


def cross_of(keys: Sequence[Find | Bin], rows: AllRows) -> Cross:
    """With a slot for each combination that these rows have."""
    if prod(key.size for key in keys) > MAX_CELLS:
        names = ", ".join(key.field.name for key in keys)
        raise InputError(f"{names} have too many levels to be combined. Leave out the one that is a key.")
    return Cross(tuple(keys), rows.distinct(partial(cells_of, keys)))


@encoder()
class CellEncoder(TargetEncoder):
    """Encodes the fields' combination as `target` encodes a level. A subclass writes `_key`."""

    def _key(self, field: Field, column: Column, rows: AllRows) -> Find | Bin:
        raise NotImplementedError

    def _learn(self, table: Table, training: Training) -> Learnt:
        rows = self._rows(table, training)
        cross = cross_of([self._key(field, field.of(table), rows) for field in self.fields_], rows)
        return self._learn_slots(cross, self.fields_, rows)


@encoder("cross")
class CrossEncoder(CellEncoder):
    """The shrunk mean target of a combination of 2 or 3 fields. Missing is a level; an unseen one gets the prior.

    Parameters:
        n_bins: The quantile bins of a numeric field that has many values.
        max_values: A numeric field with more values than this, and than `n_bins`, has many.
    """

    n_bins: int = 8
    max_values: int = 32

    def _choose_fields(self, table: Table) -> list[Field]:
        check_whole("n_bins", self.n_bins, 2)
        check_whole("max_values", self.max_values, 0)
        check_fields(fields := super()._choose_fields(table), (2, 3), "The cross encoder reads 2 or 3 columns")
        return fields

    def _key(self, field: Field, column: Column, rows: AllRows) -> Find | Bin:
        if column.storage == "text" or len(column.levels) <= max(self.max_values, self.n_bins):
            return find_in(rows, field)
        return Bin(field, quantile_edges(column.numbers, self.n_bins))


@encoder("grid")
class GridEncoder(CellEncoder):
    """The shrunk mean target of a cell of latitude and longitude. Missing is a cell; an unseen one gets the prior.

    The cells are of equal size over the middle 99% of each coordinate, and the outer ones have no outer border.

    Parameters:
        n_cells: Cells a side.
    """

    n_cells: int = 16

    reads: ClassVar[Reads] = "amounts"

    def _choose_fields(self, table: Table) -> list[Field]:
        check_whole("n_cells", self.n_cells, 2, 10**6)
        check_fields(fields := super()._choose_fields(table), (2,), "The grid encoder reads latitude and longitude")
        return fields

    def _stem(self) -> str:
        return "grid"

    def _key(self, field: Field, column: Column, rows: AllRows) -> Find | Bin:
        known = column.numbers[~np.isnan(column.numbers)]
        low, high = np.quantile(known, [_STRAY_SHARE, 1 - _STRAY_SHARE]) if len(known) else (0, 0)
        return Bin(field, np.linspace(low, high, self.n_cells + 1)[1:-1])
