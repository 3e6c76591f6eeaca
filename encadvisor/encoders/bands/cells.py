"""The finest pieces of a field, of which bands are made: its levels, or the stretches between its round cuts."""

from dataclasses import dataclass, replace

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.numpy import slots_of
from encadvisor.encoders.bands.cuts import edges_at, round_cuts
from encadvisor.program.field import Field
from encadvisor.program.operations import Bin, Find
from encadvisor.table import Table


@dataclass(frozen=True, eq=False)
class Cells:
    """The last cell is for missing values.

    Attributes:
        of_row: Each training row's cell.
        cuts, roughness: For cells in order, the value between each two and how far from round it is.
        direction: 1 or -1 if the effect must rise or fall along the cells.
    """

    slots: Find | Bin
    of_row: Array
    cuts: Array
    roughness: Array
    direction: int = 0

    @classmethod
    def of(cls, field: Field, table: Table, *, in_order: bool, direction: int = 0) -> Cells:
        column = field.of(table)
        cuts, roughness = round_cuts(column) if in_order else (np.empty(0), np.empty(0))
        slots = Bin(field, edges_at(cuts, column)) if in_order else Find(field, column.vocabulary)
        return cls(slots, slots_of(slots, table), cuts, roughness, direction)

    def coarsened(self, of_cell: Array) -> tuple[Find | Bin, Array]:
        """Slots with only the cuts that lie between these bands, and each slot's band."""
        if isinstance(self.slots, Find):
            return self.slots, of_cell
        cuts = np.flatnonzero(np.diff(of_cell[:-1]))
        return Bin(self.slots.field, self.slots.edges[cuts]), of_cell[[*cuts, -2, -1]]

    def take(self, rows: Array) -> Cells:
        return replace(self, of_row=self.of_row[rows])

    @property
    def in_order(self) -> bool:
        return isinstance(self.slots, Bin)

    @property
    def size(self) -> int:
        return self.slots.size
