"""Where the training rows fall in a table of slots, whether they are in memory or in partitions."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from encadvisor.arrays import Array
from encadvisor.backends.numpy import slots_of
from encadvisor.leakage.crossfit import in_own_fold
from encadvisor.leakage.training import AllRows, Training
from encadvisor.program import Field
from encadvisor.program.operations import Find, Slots


def find_in(rows: AllRows, field: Field) -> Find:
    """With a slot for every level of these rows."""
    return Find(field, rows.levels(field).vocabulary)


@dataclass(frozen=True, eq=False)
class Slotted:
    """The slot `of_row` that an operation gives each of the `training` rows."""

    operation: Slots
    of_row: Array
    training: Training

    @classmethod
    def of(cls, operation: Slots, rows: AllRows) -> Slotted:
        return cls(operation, rows.each(partial(slots_of, operation)), rows.training)

    @property
    def size(self) -> int:
        return self.operation.size

    def in_order(self) -> Slotted:
        return replace(self, training=self.training.in_order(self.of_row))

    def out_of_fold(self, by_fold: Array) -> Any:
        """The training rows' values, from tables of (folds, slots, width)."""
        return self.training.out_of_fold(partial(slots_of, self.operation), self.of_row, partial(in_own_fold, by_fold))
