"""The combination of several fields as one level."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.blocks import Output
from encadvisor.errors import InputError
from encadvisor.program.field import Field
from encadvisor.table import Column, Table, Vocabulary

_MAX_CELLS = 2**53  # a cell's number must be exact as a float


@dataclass(eq=False)
class Bins:
    """A number's slot is the count of `edges` below it. The last slot is for missing."""

    edges: Array

    @property
    def size(self) -> int:
        return len(self.edges) + 2

    def slots(self, column: Column) -> Array:
        return np.where(np.isnan(column.numbers), self.size - 1, self.edges.searchsorted(column.numbers))


Axis = Vocabulary | Bins


def axis_slots(column: Column, axis: Axis) -> Array:
    """Each row's slot on an axis, worked out once for a column."""
    return column.memo(axis, lambda: axis.slots(column)) if isinstance(axis, Bins) else column.slots(axis)


def cell_numbers(fields: Sequence[Field], axes: Sequence[Axis], table: Table) -> Array:
    """Each row's cell as one number, whose digits are the fields' slots, the first field's highest."""
    cells = axis_slots(fields[0].of(table), axes[0]).astype(np.int64, copy=False)
    for field, axis in zip(fields[1:], axes[1:], strict=True):
        cells = cells * axis.size + axis_slots(field.of(table), axis)
    return cells


def cell_column(fields: Sequence[Field], axes: Sequence[Axis], table: Table) -> Column:
    if prod(axis.size for axis in axes) > _MAX_CELLS:
        names = ", ".join(field.name for field in fields)
        raise InputError(f"{names} have too many levels to be combined. Leave out the one that is a key.")
    return Column(None, "number", numbers=cell_numbers(fields, axes, table).astype(float))


def check_fields(fields: Sequence[Field], counts: Sequence[int], rule: str) -> None:
    if len(fields) not in counts:
        raise InputError(f"{rule}, got {len(fields)} feature(s): {', '.join(field.name for field in fields[:10])}.")


def joint_outputs(fields: Sequence[Field], link: str, suffixes: Sequence[str]) -> list[Output]:
    """Outputs that each come from all these fields."""
    stem, columns = link.join(field.name for field in fields), tuple(dict.fromkeys(field.column for field in fields))
    return [Output(stem + suffix, columns) for suffix in suffixes]
