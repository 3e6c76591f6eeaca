"""Runs a program on one record, at a small part of the cost of a batch of one.

Each value is conformed and read by the code that reads a batch, and the result is remembered for that value. The rest
of the program runs as fused layers.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from datetime import date, datetime
from itertools import accumulate
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.backends.fused import fuse
from encadvisor.backends.fused.layers import width_of
from encadvisor.backends.numpy.evaluation import evaluate, slots_of
from encadvisor.backends.numpy.ngrams import of_one_row
from encadvisor.backends.numpy.registers import Registers
from encadvisor.program import Program, Schema
from encadvisor.program import operations as op
from encadvisor.program.conform import conform
from encadvisor.table import Column, Table, to_column
from encadvisor.table.levels import LARGEST_EXACT_INTEGER

MOST_REMEMBERED = 4096
_LONGEST_REMEMBERED = 500
_MOST_READ_AHEAD = 20_000
_WIDEST_LISTED = 64
_NUMBERS = frozenset({float, int, np.float64, np.int64, np.int32})
_HASHABLE = _NUMBERS | {str, bool, type(None), type(pd.NA), type(pd.NaT), np.bool_, np.float32, date}

Reading = tuple[list[float], Sequence[tuple[Array, Array]]]
"""The numbers of a column's narrow leaves, and for each wide one its registers that are not zero, with theirs."""


class RecordRun:
    """`extra` holds operations on single columns whose numbers are wanted too, after the outputs."""

    def __init__(self, program: Program, extra: Sequence[op.Values] = ()) -> None:
        fused = fuse([*program.steps, *extra])
        self._registers = Registers(fused)
        leaves: dict[Hashable, dict[op.Operation, int]] = {name: {} for name in program.schema.inputs}
        for leaf, start in zip(fused.leaves, accumulate(map(width_of, fused.leaves), initial=0), strict=False):
            leaves[op.fields_of([leaf])[0].column][leaf] = start
        self._columns = {name: _ColumnRun(program.schema.select([name]), own) for name, own in leaves.items()}
        self._listed = np.array([place for each in self._columns.values() for place in each.listed], dtype=np.intp)

    def __call__(self, record: Mapping[Hashable, Any]) -> Array:
        """The record must have every input."""
        registers, listed = self._registers.blank(), []
        for name, column in self._columns.items():
            narrow, wide = column.read(record[name])
            listed += narrow
            for places, numbers in wide:
                registers[places] = numbers
        registers[self._listed] = listed
        return self._registers.outputs(registers)

    def conformed(self, record: Mapping[Hashable, Any]) -> Table:
        """As a table, of which each column is read only if it is needed."""

        def fetch(name: Hashable) -> Column:
            column = _column_of(name, record[name])
            return self._columns[name].conformed(column)[name] if name in self._columns else column

        return Table(record, 1, fetch)


def key_of(value: Any) -> Hashable | None:
    """Equal only for values that are read alike, which 1 and True are not. None if the value cannot have one."""
    kind: Any = type(value)
    if kind is str:
        return value if len(value) <= _LONGEST_REMEMBERED else None
    if kind in _HASHABLE:
        return (kind, value) if value is pd.NA or value == value else kind
    return (kind, value, str(value.tzinfo), value.fold) if kind in (datetime, pd.Timestamp) else None


def remember(memory: dict[Hashable, Any], key: Hashable, value: Any) -> None:
    if len(memory) >= MOST_REMEMBERED:
        memory.clear()
    memory[key] = value


class _ColumnRun:
    """Runs the leaves of one column. `leaves` gives the first register of each."""

    def __init__(self, schema: Schema, leaves: Mapping[op.Operation, int]) -> None:
        (self._input,), self._schema = schema.inputs.values(), schema
        self._narrow = [leaf for leaf in leaves if width_of(leaf) <= _WIDEST_LISTED]
        self._wide = {leaf: start for leaf, start in leaves.items() if leaf not in self._narrow}
        self.listed = [leaves[leaf] + k for leaf in self._narrow for k in range(width_of(leaf))]
        self._of_number = self._shortcuts()
        self._remembered: dict[Hashable, Reading] = {}
        self._labels: dict[str, int] = {}
        if (labels := self._input.labels) and len(labels.levels) <= _MOST_READ_AHEAD and not self._wide:
            self._labels = {label: place for place, label in enumerate(labels.levels.tolist())}
            self._of_labels = self._narrow_numbers(self.conformed(to_column(self._input.name, labels.levels)))

    def read(self, value: Any) -> Reading:
        if self._of_number is not None and type(value) in _NUMBERS and abs(value) < LARGEST_EXACT_INTEGER:
            return [shortcut(value) for shortcut in self._of_number], ()
        if (key := key_of(value)) is None:
            return self._read_afresh(value)
        if (reading := self._remembered.get(key)) is None:
            remember(self._remembered, key, reading := self._read_afresh(value))
        return reading

    def conformed(self, column: Column) -> Table:
        return conform(self._schema, Table.of_columns([column], len(column))).table

    def _read_afresh(self, value: Any) -> Reading:
        if type(value) is str and value in self._labels:
            return self._of_labels[self._labels[value]].tolist(), ()
        table, wide = self.conformed(_column_of(self._input.name, value)), []
        for leaf, start in self._wide.items():
            numbers = np.array(_of_one_row(leaf, table))
            (places,) = numbers.nonzero()
            wide.append((start + places, numbers[places]))
        return [number for leaf in self._narrow for number in _of_one_row(leaf, table)], wide

    def _narrow_numbers(self, table: Table) -> Array:
        return np.hstack([np.empty((table.n_rows, 0)), *(_numbers(leaf, table) for leaf in self._narrow)])

    def _shortcuts(self) -> list[Callable[[float], float]] | None:
        """Numbers seldom recur, but where no reader stands between, each leaf is the number itself or its slot."""
        is_plain = all(isinstance(each, op.Number | op.Find) and each.field.reader is None for each in self._narrow)
        if self._wide or not is_plain or self._input.form not in ("numbers", "codes"):
            return None
        return [_slot_finder(leaf) if isinstance(leaf, op.Find) else float for leaf in self._narrow]


def _slot_finder(find: op.Find) -> Callable[[float], float]:
    slot, unseen = find.vocabulary.slot_by_number.get, find.vocabulary.unseen
    return lambda number: slot(number, unseen)


def _column_of(name: Hashable, value: Any) -> Column:
    """As `to_column` gives it, which is slow to find out what the commonest values are."""
    if type(value) is str:
        return Column(name, "text", factors=(np.zeros(1, dtype=np.intp), np.array([value], dtype=object)))
    if type(value) in _NUMBERS and abs(value) < LARGEST_EXACT_INTEGER:
        return Column(name, "number", numbers=np.array([value], dtype=float))
    return to_column(name, [value])


def _of_one_row(leaf: op.Operation, table: Table) -> list[float]:
    if isinstance(leaf, op.Number):
        return leaf.field.of(table).numbers.tolist()
    if isinstance(leaf, op.Grams):
        return of_one_row(leaf, leaf.field.of(table)).tolist()
    if isinstance(leaf, op.Find):
        column = leaf.field.of(table)
        if column.storage == "number" and not column.origin.single_precision and not isnan(column.numbers[0]):
            return [_slot_finder(leaf)(column.numbers[0])]
    return _numbers(leaf, table)[0].tolist()


def _numbers(leaf: op.Operation, table: Table) -> Array:
    if isinstance(leaf, op.Slots):
        return slots_of(leaf, table)[:, None]
    assert isinstance(leaf, op.Values)
    block = evaluate(leaf, table)
    return block if isinstance(block, np.ndarray) else block.toarray()
