"""Breaks operations down into nodes, each of which gives one number."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.backends.fused.layers import width_of
from encadvisor.program import operations as op

Work = Literal["read", "constant", "sum", "search", "match", "pick"] | op.Unary | op.Binary


@dataclass(frozen=True, eq=False)
class Node:
    """`data` is the leaf that is read, the constant, or the edges, keys or table."""

    work: Work
    sources: tuple[Node, ...] = ()
    data: Any = None

    def then(self, function: op.Binary, operand: Node | float) -> Node:
        return Node(function, (self, operand if isinstance(operand, Node) else Node("constant", data=operand)))

    def pick(self, table: Array) -> Node:
        return Node("pick", (self,), table)


class Lowering:
    """`leaves` holds the nodes of each leaf."""

    def __init__(self) -> None:
        self.leaves: dict[op.Operation, list[Node]] = {}
        self._known: dict[Hashable, list[Node]] = {}

    def nodes(self, operation: op.Operation) -> list[Node]:
        """One for each of its numbers."""
        key: Hashable = operation
        if isinstance(operation, op.Number | op.Find):  # several steps read the same
            key = operation.field, getattr(operation, "vocabulary", None)
        if key not in self._known:
            self._known[key] = self._lowered(operation)
        return self._known[key]

    def _lowered(self, operation: op.Operation) -> list[Node]:
        match operation:
            case op.Constant(numbers):
                return [Node("constant", data=each) for each in numbers.tolist()]
            case op.Bin(field, edges):
                return [Node("search", tuple(self.nodes(op.Number(field))), edges)]
            case op.Cross(keys, cells):
                strides = np.cumprod([1, *(key.size for key in keys[:0:-1])])[::-1].tolist()
                digits = [self.nodes(key)[0].then("multiply", each) for key, each in zip(keys, strides, strict=True)]
                return [Node("match", (Node("sum", tuple(digits)),), cells)]
            case op.LookUp(slots, table) if not (sparse.issparse(table) and isinstance(slots, op.Find | op.Hash)):
                (slot,) = self.nodes(slots)
                return [slot.pick(each) for each in (table.toarray() if sparse.issparse(table) else table).T]
            case op.Interpolate(source, knots, table):
                return _interpolated(self.nodes(source)[0], knots, table)
            case op.Sum(terms):
                return [Node("sum", each) for each in zip(*map(self.nodes, terms), strict=True)]
            case op.Elementwise(function):
                arguments = [self.nodes(each) for each in operation.sources]
                return [
                    Node(function, tuple(each[k % len(each)] for each in arguments)) for k in range(operation.width)
                ]
            case op.Join(parts):
                return [node for part in parts for node in self.nodes(part)]
            case op.Take(source, positions):
                return list(map(self.nodes(source).__getitem__, positions.tolist()))
        self.leaves[operation] = [Node("read", data=operation) for _ in range(width_of(operation))]
        return self.leaves[operation]


def _interpolated(number: Node, knots: Array, table: Array) -> list[Node]:
    """The stretches lie before the first knot, between each two, and from the last on. One more is for NaN."""
    stretch = Node("search", (number,), np.nextafter(knots, -np.inf))
    below = np.array([0, *range(len(knots) + 1)])
    gaps = np.diff(knots)
    slopes = np.pad(np.divide(1, gaps, out=np.zeros(len(gaps)), where=gaps > 0), (1, 2))
    toward = number.then("subtract", stretch.pick(knots.take(below, mode="clip"))).then(
        "multiply", stretch.pick(slopes)
    )
    start = stretch.pick(below.astype(float))
    toward = toward.then("fill", 0.0).then("add", start).then("subtract", start)  # rounds as a batch does
    rises = np.pad(np.diff(table[:-1], axis=0), ((1, 2), (0, 0)))
    return [
        toward.then("multiply", stretch.pick(rise)).then("add", stretch.pick(low))
        for low, rise in zip(table[below].T, rises.T, strict=True)
    ]
