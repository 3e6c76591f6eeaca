"""Each operation in SQL. Its numbers are written one at a time, and only when an output asks for them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from math import isnan
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy.evaluation import FUNCTIONS
from encadvisor.backends.sql.fields import Fields
from encadvisor.backends.sql.functions import Scalar, applied
from encadvisor.backends.sql.syntax import Sql, call, cast, double, flag, interpolate, times, total
from encadvisor.backends.sql.tables import by_bin, by_level, by_slot
from encadvisor.errors import Inexpressible
from encadvisor.program import Program
from encadvisor.program import operations as op
from encadvisor.reading.text.items import JSON


@dataclass(frozen=True)
class _Table:
    """A number for each slot, not yet written, so that arithmetic with constants can be done on the table."""

    slots: op.Slots
    numbers: Array


type _Number = Scalar | _Table | float


class Writer:
    def __init__(self, program: Program, fields: Fields) -> None:
        self._fields, self._query = fields, fields.query
        uses = Counter([*program.steps, *(source for each in program.operations for source in each.sources)])
        self._shared = {each for each, count in uses.items() if count > 1}
        self._named: dict[tuple[op.Values, int], _Number] = {}
        self._cell, self._items, self._places = cache(self._cell_of), cache(self._items_of), cache(_places)
        self._by_column = cache(lambda operation: _by_column(operation.table))

    def outputs(self, operation: op.Values) -> list[Sql]:
        """A double for each of the operation's numbers."""
        return [double(self._scalar(self._number(operation, k)).sql) for k in range(operation.width)]

    def _number(self, operation: op.Values, k: int, *, repeated: bool = False) -> _Number:
        """The number at position `k`. One that is needed more than once is computed once, under a name."""
        if not repeated and operation not in self._shared:
            return _BY_TYPE[type(operation)](self, operation, k)
        if (operation, k) not in self._named:
            number = _BY_TYPE[type(operation)](self, operation, k)
            self._named[operation, k] = number if isinstance(number, float) else self._scalar(number).named(self._query)
        return self._named[operation, k]

    def _scalar(self, number: _Number) -> Scalar:
        if isinstance(number, _Table):
            return Scalar(double(self._by_slots(number.slots, number.numbers)), bool(np.isnan(number.numbers).any()))
        return Scalar(double(number), isnan(number)) if isinstance(number, float) else number

    def _by_slots(self, slots: op.Slots, numbers: Array) -> Sql:
        if isinstance(slots, op.Find):
            return by_level(self._fields[slots.field], slots.vocabulary, numbers)
        if isinstance(slots, op.Bin):
            return by_bin(self._fields[slots.field].numbers, slots.edges, numbers)
        if isinstance(slots, op.Cross):
            return by_slot(self._query, self._cell(slots), slots.cells, numbers[:-1], numbers[-1])
        raise Inexpressible(f"it hashes the levels of column {slots.fields[0].column!r}")

    def _cell_of(self, cross: op.Cross) -> Sql:
        digits = [self._query.name(cast(self._by_slots(key, np.arange(key.size)), "bigint")) for key in cross.keys]
        places = np.cumprod([1, *(key.size for key in cross.keys[:0:-1])])[::-1].tolist()
        return self._query.name(total([times(digit, place) for digit, place in zip(digits, places, strict=True)]))

    def _items_of(self, split: op.Split) -> tuple[Sql, list[str]]:
        if split.separator == JSON:
            raise Inexpressible(f"it parses lists in brackets in column {split.field.column!r}")
        items = self._query.dialect.items(self._fields[split.field].texts, split.separator)
        return self._query.name(items), split.items.labels

    def _constant(self, operation: op.Constant, k: int) -> _Number:
        return float(operation.numbers[k])

    def _field(self, operation: op.Number, k: int) -> _Number:
        return Scalar(self._fields[operation.field].numbers)

    def _look_up(self, operation: op.LookUp, k: int) -> _Number:
        return _Table(operation.slots, self._by_column(operation)(k))

    def _interpolate(self, operation: op.Interpolate, k: int) -> _Number:
        number = self._scalar(self._number(operation.source, 0, repeated=True)).sql
        *values, missing = operation.table[:, k].tolist()
        may_be_null = bool(np.isnan(operation.table[:, k]).any())
        return Scalar(interpolate(number, operation.knots.tolist(), values, missing), may_be_null)

    def _sum(self, operation: op.Sum, k: int) -> _Number:
        numbers = [self._number(term, k) for term in operation.terms]
        constant = sum((each for each in numbers if isinstance(each, float)), 0.0)
        if not (varying := [each for each in numbers if not isinstance(each, float)]):
            return constant
        terms = list(map(self._scalar, [*varying, constant] if constant else varying))
        return Scalar(total([each.sql for each in terms]), any(each.may_be_null for each in terms))

    def _elementwise(self, operation: op.Elementwise, k: int) -> _Number:
        first, *rest = (
            self._number(each, min(k, each.width - 1), repeated=each.width < operation.width)
            for each in operation.sources
        )
        if not isinstance(first, Scalar) and all(isinstance(each, float) for each in rest):
            given = first.numbers if isinstance(first, _Table) else np.array([first])
            with np.errstate(all="ignore"):
                numbers = FUNCTIONS[operation.function](given, *rest)
            return replace(first, numbers=numbers) if isinstance(first, _Table) else float(numbers[0])
        operands = (each if isinstance(each, float) else self._scalar(each) for each in rest)
        return applied(self._query, operation.function, self._scalar(first), *operands)

    def _join(self, operation: op.Join, k: int) -> _Number:
        return self._number(*self._places(operation)[k])

    def _take(self, operation: op.Take, k: int) -> _Number:
        position = int(operation.positions[k])
        return self._number(operation.source, position, repeated=bool((operation.positions == position).sum() > 1))

    def _split(self, operation: op.Split, k: int) -> _Number:
        items, known = self._items(operation)
        if k == len(known):
            return Scalar(double(flag(self._fields[operation.field].is_missing)), False)
        if not self._query.dialect.can_hold(known[k]):
            return 0.0
        return Scalar(double(flag(call("ARRAY_POSITION", items, known[k]) > 0)), False)

    def _grams(self, operation: op.Grams, k: int) -> _Number:
        raise Inexpressible(f"it reads the character n-grams of column {operation.field.column!r}")

    def _opaque(self, operation: op.Opaque, k: int) -> _Number:
        raise Inexpressible("it runs Python code")


_BY_TYPE: dict[type, Callable[[Writer, Any, int], _Number]] = {
    op.Constant: Writer._constant,
    op.Number: Writer._field,
    op.LookUp: Writer._look_up,
    op.Interpolate: Writer._interpolate,
    op.Sum: Writer._sum,
    op.Elementwise: Writer._elementwise,
    op.Join: Writer._join,
    op.Take: Writer._take,
    op.Split: Writer._split,
    op.Grams: Writer._grams,
    op.Opaque: Writer._opaque,
}


def _places(join: op.Join) -> list[tuple[op.Values, int]]:
    return [(part, k) for part in join.parts for k in range(part.width)]


def _by_column(table: Block) -> Callable[[int], Array]:
    if not sparse.issparse(table):
        return lambda k: table[:, k].astype(float)
    columns = sparse.csc_matrix(table, dtype=float)
    return lambda k: columns[:, k].toarray()[:, 0]
