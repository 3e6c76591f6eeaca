"""Which columns a step reads, from any of the forms that a `ColumnTransformer` takes."""

from collections.abc import Hashable
from numbers import Integral
from typing import Any

import numpy as np
from pandas.api.types import is_hashable, is_list_like

from encadvisor.errors import InputError, suggest
from encadvisor.table import Table


def selected(columns: Any, table: Table, frame: Any) -> list[Hashable]:
    """The labels meant by a label, a list, a slice, a mask or a function of the user's frame.

    An integer is a label if the table has integer labels, and otherwise a position.
    """
    names = table.names
    if callable(columns):
        if frame is None:
            raise InputError("A function can select columns only in fit and fit_transform. Pass a list of names.")
        columns = columns(frame)
    if isinstance(columns, slice):
        ends = columns.start, columns.stop
        if all(end is None or isinstance(end, Integral) for end in ends):
            return names[columns]
        start, stop = (None if end is None else names.index(_label(end, table)) for end in ends)
        return names[start : None if stop is None else stop + 1 : columns.step]
    listed = [columns] if not is_list_like(columns) or (is_hashable(columns) and columns in table) else list(columns)
    if (
        listed
        and all(isinstance(each, bool | np.bool_) for each in listed)
        and not any(isinstance(name, bool) for name in names)
    ):
        if len(listed) != len(names):
            raise InputError(f"A mask of columns needs {len(names)} entries, one a column, got {len(listed)}.")
        return [name for name, chosen in zip(names, listed, strict=True) if chosen]
    return [_label(each, table) for each in listed]


def _label(column: Any, table: Table) -> Hashable:
    names = table.names
    if isinstance(column, Integral) and not isinstance(column, bool):
        column = int(column)
        by_position = not table.named or not any(isinstance(name, Integral) for name in names)
        if by_position and -len(names) <= column < len(names):
            return names[column]
    if not is_hashable(column) or column not in table:
        raise InputError(f"The table has no column {column!r}. {suggest(column, names)}")
    return column
