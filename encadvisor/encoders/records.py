"""The quick way through `transform` for one record. It gives what a batch of that one row gives."""

from collections.abc import Hashable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from pandas.api.types import is_list_like

from encadvisor.arrays import Array
from encadvisor.backends.numpy.record import RecordRun, key_of, remember
from encadvisor.errors import InputError
from encadvisor.leakage.row_hashes import cell_numbers, hash_numbers
from encadvisor.leakage.rows import NEW, TrainingRows
from encadvisor.program import Field, Program
from encadvisor.program.operations import Number, Opaque, Values

_PREPARED: WeakKeyDictionary[Program | TrainingRows, Records | None] = WeakKeyDictionary()
"""Beside the transformer and not in it, so that no copy or pickle holds the values that it was given."""


def record_in(X: Any) -> Mapping[Hashable, Any] | None:
    """A dict of one row, alone or as the only item of a list."""
    if type(X) is list and len(X) == 1 and isinstance(X[0], dict):
        return X[0]
    return X if isinstance(X, dict) and not all(map(is_list_like, X.values())) else None


def records_for(program: Program, rows: TrainingRows | None) -> Records | None:
    """Prepared at the first record. None for a program that must run as a batch."""
    owner = rows or program
    if owner not in _PREPARED:
        can_fuse = program.schema.named and not any(isinstance(each, Opaque) for each in program.operations)
        _PREPARED[owner] = Records(program, rows) if can_fuse else None
    return _PREPARED[owner]


class Records:
    """It holds neither the program nor the rows, and so is freed with them."""

    def __init__(self, program: Program, rows: TrainingRows | None) -> None:
        self._inputs, self._width = program.schema.inputs.keys(), len(program.outputs)
        self._starts = np.cumsum([0, *(step.width for step in program.steps)]).tolist()
        self._run = RecordRun(program, [_to_hash(*each) for each in rows.fields] if rows else [])
        self._found: dict[Hashable, int] = {}

    def values(self, record: Mapping[Hashable, Any], rows: TrainingRows | None) -> Array | None:
        """One row of outputs, or None if the record is refused. A batch then says why."""
        if not self._inputs <= record.keys():
            return None
        try:
            numbers = self._run(record)
            values = numbers[None, : self._width]
            if rows and (row := self._find(record, hash_numbers(numbers[self._width :]), rows)) != NEW:
                for step, block in rows.out_of_fold.items():
                    known = block[row] if isinstance(block, np.ndarray) else block[[row]].toarray()
                    values[:, self._starts[step] : self._starts[step + 1]] = known
        except InputError:
            return None
        return values

    def _find(self, record: Mapping[Hashable, Any], used: np.uint64, rows: TrainingRows) -> int:
        if not rows.holds(used):
            return NEW
        keys = tuple(key_of(record[name]) if name in record else () for name in rows.columns)
        if (row := self._found.get(keys)) is None:
            (row,) = rows.find(self._run.conformed(record), np.array([used])).tolist()
            if None not in keys:
                remember(self._found, keys, row)
        return row


def _to_hash(field: Field, storage: str) -> Values:
    """The number that stands for a field in a row's hash."""
    if storage == "number":
        return Number(field)
    return Opaque((field,), lambda table: cell_numbers(field.of(table), storage)[:, None], 1)
