"""The mean target of a combination of fields."""

import numpy as np

from encadvisor.arrays import Block
from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import Output
from encadvisor.encoders.cells import Axis, Bins, cell_column, check_fields, joint_outputs
from encadvisor.encoders.numbers.amounts import as_amount, quantile_edges
from encadvisor.encoders.parameters import check_whole
from encadvisor.encoders.target.mean import TargetEncoder
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.table import Column, Table

_STRAY_SHARE = 0.005


@encoder()
class CellEncoder(TargetEncoder):
    """Encodes the fields' combination as `target` encodes a level. A subclass writes `_axis`."""

    def _axis(self, column: Column) -> Axis:
        raise NotImplementedError

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        self.axes_ = [self._axis(field.of(table)) for field in self.fields_]
        self.lookup_, block = self._learn_column(cell_column(self.fields_, self.axes_, table), training)
        return block, joint_outputs(self.fields_, "_x_", self.lookup_.suffixes)

    def _encode(self, table: Table) -> Block:
        return self.lookup_.apply(cell_column(self.fields_, self.axes_, table))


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

    def _axis(self, column: Column) -> Axis:
        if column.storage == "text" or len(column.levels) <= max(self.max_values, self.n_bins):
            return column.vocabulary
        return Bins(quantile_edges(column.numbers, self.n_bins))


@encoder("grid")
class GridEncoder(CellEncoder):
    """The shrunk mean target of a cell of latitude and longitude. Missing is a cell; an unseen one gets the prior.

    The cells are of equal size over the middle 99% of each coordinate, and the outer ones have no outer border.

    Parameters:
        n_cells: Cells a side.
    """

    n_cells: int = 16

    def _choose_fields(self, table: Table) -> list[Field]:
        check_whole("n_cells", self.n_cells, 2, 10**6)
        check_fields(fields := super()._choose_fields(table), (2,), "The grid encoder reads latitude and longitude")
        return [as_amount(field, table) for field in fields]

    def _stem(self) -> str:
        return "grid"

    def _axis(self, column: Column) -> Axis:
        known = column.numbers[~np.isnan(column.numbers)]
        low, high = np.quantile(known, [_STRAY_SHARE, 1 - _STRAY_SHARE]) if len(known) else (0, 0)
        return Bins(np.linspace(low, high, self.n_cells + 1)[1:-1])
