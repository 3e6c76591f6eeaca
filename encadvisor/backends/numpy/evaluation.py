"""What each operation gives for a conformed table."""

import operator
from collections.abc import Callable, Mapping, Sequence
from hashlib import md5
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy.blocks import compact, side_by_side, take_rows
from encadvisor.backends.numpy.ngrams import tf_idf
from encadvisor.program import operations as op
from encadvisor.reading import split_items
from encadvisor.table import Column, Table
from encadvisor.table.levels import plainest_text


def evaluate(operation: op.Values, table: Table, given: Mapping[op.Operation, Block] | None = None) -> Block:
    """Rows by outputs. The operations in `given` are not run, and give those values in place of their own."""
    return _Run(table, operation.reused, dict(given or {})).values(operation)


def slots_of(operation: op.Slots, table: Table, given: Mapping[op.Operation, Any] | None = None) -> Array:
    if given and operation in given:
        return given[operation]
    if isinstance(operation, op.Find):
        return operation.field.of(table).slots(operation.vocabulary)
    if isinstance(operation, op.Cross):
        cells, known = cells_of(operation.keys, table, given), operation.cells
        slots = known.searchsorted(cells)
        return np.where(known.take(slots, mode="clip") == cells, slots, len(known)) if len(known) else slots
    assert isinstance(operation, op.Bin | op.Hash)
    column = operation.field.of(table)
    if isinstance(operation, op.Hash):
        return _buckets(operation.n_buckets, column)
    numbers, edges = column.numbers, operation.edges
    return column.memo(operation, lambda: np.where(np.isnan(numbers), len(edges) + 1, edges.searchsorted(numbers)))


def cells_of(keys: Sequence[op.Slots], table: Table, given: Mapping[op.Operation, Any] | None = None) -> Array:
    """Each row's cell, as `Cross` numbers them."""
    cells = slots_of(keys[0], table, given).astype(np.int64, copy=False)
    for key in keys[1:]:
        cells = cells * key.size + slots_of(key, table, given)
    return cells


def locate(numbers: Array, knots: Array) -> tuple[Array, Array]:
    """For each number, the knot below it and how far it is toward the next. NaN lies on one more knot, the last."""
    place = np.interp(numbers, knots, np.arange(len(knots)))
    place[np.isnan(numbers)] = len(knots)
    below = place.astype(np.intp)
    return below, place - below


def items_by_level(column: Column, separator: str) -> tuple[list[int], list[str]]:
    """Each level's code beside each of its distinct items."""
    cells = [split_items(text, separator) for text in column.texts]
    return [code for code, cell in enumerate(cells) for _ in cell], [item for cell in cells for item in cell]


def _buckets(n_buckets: int, column: Column) -> Array:
    texts = (plainest_text(text).encode(errors="replace") for text in column.texts)
    buckets = [int.from_bytes(md5(text, usedforsecurity=False).digest()) % n_buckets for text in texts]
    return np.array([*buckets, n_buckets])[column.codes]


def _bump(values: Array) -> Array:
    distance = np.abs(values)
    return np.where(distance < 0.5, 0.75 - distance**2, np.maximum(1.5 - distance, 0) ** 2 / 2)


def _fill(values: Array, fills: Array) -> Array:
    return np.where(np.isnan(values), fills, values)


def _ratio(values: Array, divisors: Array) -> Array:
    return np.divide(values, divisors, out=np.ones(np.broadcast(values, divisors).shape), where=divisors != 0)


FUNCTIONS: dict[op.Unary | op.Binary, Callable[..., Array]] = {
    "is_missing": lambda values: np.isnan(values).astype(float),
    "floor": np.floor,
    "square": np.square,
    "exp": np.exp,
    "expit": expit,
    "sin": np.sin,
    "squash": lambda values: values / np.hypot(1.0, values / op.SOFT_LIMIT),
    "bump": _bump,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "ratio": _ratio,
    "modulo": operator.mod,
    "at_least": np.maximum,
    "at_most": np.minimum,
    "fill": _fill,
}


class _Run:
    """Keeps only the values that are needed again, since those of a long table are large."""

    def __init__(self, table: Table, reused: frozenset[op.Operation], known: dict[op.Operation, Block]) -> None:
        self.table, self.reused, self.known = table, reused, known

    def values(self, operation: op.Values) -> Block:
        if operation in self.known:
            return self.known[operation]
        values = _BY_TYPE[type(operation)](self, operation)
        if operation in self.reused:
            self.known[operation] = values
        return values

    def dense(self, operation: op.Values) -> Array:
        values = self.values(operation)
        return values if isinstance(values, np.ndarray) else values.toarray()

    def constant(self, operation: op.Constant) -> Block:
        return np.repeat(operation.numbers[None], self.table.n_rows, axis=0)

    def number(self, operation: op.Number) -> Block:
        return operation.field.of(self.table).numbers[:, None]

    def look_up(self, operation: op.LookUp) -> Block:
        return take_rows(operation.table, slots_of(operation.slots, self.table, self.known))

    def interpolate(self, operation: op.Interpolate) -> Block:
        below, toward = locate(self.dense(operation.source)[:, 0], operation.knots)
        low = operation.table.take(below, axis=0)
        return low + toward[:, None] * (operation.table.take(below + (toward > 0), axis=0) - low)

    def sum(self, operation: op.Sum) -> Block:
        total = np.zeros((self.table.n_rows, operation.width))
        for term in operation.terms:
            total += self.dense(term)
        return total

    def elementwise(self, operation: op.Elementwise) -> Block:
        function, operand = FUNCTIONS[operation.function], operation.operand
        if operand is None:
            return function(self.dense(operation.source))
        if not isinstance(operand, op.Constant) or operand in self.known:
            return function(self.dense(operation.source), self.dense(operand))
        values = self.values(operation.source)
        if isinstance(values, np.ndarray):
            return function(values, operand.numbers)
        stays_sparse = operation.function == "multiply" and operand.width == 1
        return values * operand.numbers[0] if stays_sparse else function(values.toarray(), operand.numbers)

    def join(self, operation: op.Join) -> Block:
        return side_by_side([self.values(part) for part in operation.parts], self.table.n_rows)

    def take(self, operation: op.Take) -> Block:
        return self.values(operation.source)[:, operation.positions]

    def split(self, operation: op.Split) -> Block:
        column, n_items = operation.field.of(self.table), operation.items.unseen
        codes, items = items_by_level(column, operation.separator)
        outputs = operation.items.find(np.array(items, dtype=object))
        cells = np.array([codes, outputs], dtype=np.intp)[:, outputs < n_items]
        if operation.marks_missing:
            cells = np.column_stack([cells, [len(column.levels), n_items]])
        table = sparse.csr_matrix((np.ones(cells.shape[1]), cells), shape=(len(column.levels) + 1, operation.width))
        return take_rows(compact(table), column.codes)

    def grams(self, operation: op.Grams) -> Block:
        column = operation.field.of(self.table)
        by_level = tf_idf(operation, column)
        return (by_level if operation.matrix is None else by_level @ operation.matrix)[column.codes]

    def opaque(self, operation: op.Opaque) -> Block:
        return operation.function(self.table)


_BY_TYPE: dict[type, Callable[[_Run, Any], Block]] = {
    op.Constant: _Run.constant,
    op.Number: _Run.number,
    op.LookUp: _Run.look_up,
    op.Interpolate: _Run.interpolate,
    op.Sum: _Run.sum,
    op.Elementwise: _Run.elementwise,
    op.Join: _Run.join,
    op.Take: _Run.take,
    op.Split: _Run.split,
    op.Grams: _Run.grams,
    op.Opaque: _Run.opaque,
}
