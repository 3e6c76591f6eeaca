"""The operations of which every fitted encoder is made.

An operation holds the operations that feed it, down to the fields that read the table. It gives each row either a
slot, which is a whole number below its `size`, or `width` numbers. No operation looks at another row.

Operations are plain data, and the back ends run or write them. Each checks on creation that its parts fit together.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Literal, get_args

import numpy as np
import pandas as pd

from encadvisor.arrays import Array, Block
from encadvisor.program.field import Field
from encadvisor.table import Table, Vocabulary

MAX_CELLS = 2**53
"""The most combinations in a cross. A cell's number must be exact as a float."""
SOFT_LIMIT = 5.0
GRAM_BITS = 22

Unary = Literal["is_missing", "floor", "square", "exp", "expit", "sin", "squash", "bump"]
"""`squash` is z / sqrt(1 + (z / SOFT_LIMIT)²). `bump` is the quadratic B-spline around 0, which ends at ±1.5."""
Binary = Literal["add", "subtract", "multiply", "divide", "ratio", "modulo", "at_least", "at_most", "fill"]
"""`ratio` is 1 where the divisor is 0. `modulo` has the divisor's sign. `fill` replaces NaN, and the others keep it."""


def _require(holds: object, rule: str) -> None:
    if not holds:
        raise ValueError(rule)


def _ascend(numbers: Array) -> bool:
    return numbers.ndim == 1 and bool((numbers[1:] >= numbers[:-1]).all())


class Operation:
    @property
    def sources(self) -> tuple[Operation, ...]:
        """The operations that feed this one."""
        return ()

    @property
    def fields(self) -> tuple[Field, ...]:
        """The fields that this operation itself reads."""
        return ()

    @cached_property
    def reused(self) -> frozenset[Operation]:
        """The operations below this one that feed more than one other."""
        uses = Counter(source for each in in_order([self]) for source in each.sources)
        return frozenset(each for each, count in uses.items() if count > 1)

    def __getstate__(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}  # type: ignore[attr-defined]


class Slots(Operation):
    """Gives each row a whole number from 0, below `size`."""

    @property
    def size(self) -> int:
        raise NotImplementedError


class Values(Operation):
    """Gives each row `width` numbers. NaN is a missing number."""

    @property
    def width(self) -> int:
        raise NotImplementedError

    def then(self, function: Unary | Binary, operand: Values | Array | Sequence[float] | float | None = None) -> Values:
        """These values put through a function, which may take constants or other values as its second argument."""
        if not isinstance(operand, Values | None):
            operand = Constant(np.array(operand, dtype=float, ndmin=1))
        return Elementwise(function, self, operand)


@dataclass(frozen=True, eq=False)
class _OfField(Operation):
    field: Field

    @property
    def fields(self) -> tuple[Field, ...]:
        return (self.field,)


@dataclass(frozen=True, eq=False)
class Find(_OfField, Slots):
    """A level's place in a vocabulary. The next slot is for an unseen level, and the last for a missing value."""

    vocabulary: Vocabulary

    @property
    def size(self) -> int:
        return self.vocabulary.size


@dataclass(frozen=True, eq=False)
class Bin(_OfField, Slots):
    """The count of `edges` below a number, so a bin holds its upper edge. The last slot is for a missing number."""

    edges: Array

    def __post_init__(self) -> None:
        _require(_ascend(self.edges), "edges must ascend")

    @property
    def size(self) -> int:
        return len(self.edges) + 2


@dataclass(frozen=True, eq=False)
class Hash(_OfField, Slots):
    """The MD5 of a level's plainest text, modulo `n_buckets`. The last slot is for a missing value."""

    n_buckets: int

    def __post_init__(self) -> None:
        _require(self.n_buckets > 0, "a hash needs a bucket")

    @property
    def size(self) -> int:
        return self.n_buckets + 1


@dataclass(frozen=True, eq=False)
class Cross(Slots):
    """The place of a row's cell among the sorted `cells`. The last slot is for any other cell.

    A cell is a whole number whose digits are the slots of the `keys`, the first key's highest.
    """

    keys: tuple[Find | Bin, ...]
    cells: Array

    def __post_init__(self) -> None:
        _require(self.keys and prod(key.size for key in self.keys) <= MAX_CELLS, "a cross has too many cells")
        _require(self.cells.dtype.kind == "i" and _ascend(self.cells), "cells must be ascending whole numbers")

    @property
    def sources(self) -> tuple[Operation, ...]:
        return self.keys

    @property
    def size(self) -> int:
        return len(self.cells) + 1


@dataclass(frozen=True, eq=False)
class Constant(Values):
    """The same numbers for every row."""

    numbers: Array

    def __post_init__(self) -> None:
        _require(self.numbers.ndim == 1, "a constant is one row")

    @property
    def width(self) -> int:
        return len(self.numbers)


@dataclass(frozen=True, eq=False)
class Number(_OfField, Values):
    """A field's number. A moment is its seconds since 1970."""

    @property
    def width(self) -> int:
        return 1


@dataclass(frozen=True, eq=False)
class LookUp(Values):
    """The row of `table` at each slot. A sparse table gives sparse values."""

    slots: Slots
    table: Block

    def __post_init__(self) -> None:
        _require(self.table.ndim == 2 and self.table.shape[0] == self.slots.size, "a table needs a row for each slot")

    @property
    def sources(self) -> tuple[Operation, ...]:
        return (self.slots,)

    @property
    def width(self) -> int:
        return self.table.shape[1]


@dataclass(frozen=True, eq=False)
class Interpolate(Values):
    """Straight lines between the rows of `table` at the `knots`, and flat beyond them. Its last row is for NaN."""

    source: Values
    knots: Array
    table: Array

    def __post_init__(self) -> None:
        _require(self.source.width == 1 and len(self.knots) and _ascend(self.knots), "knots must ascend along a number")
        _require(self.table.ndim == 2 and len(self.table) == len(self.knots) + 1, "a table needs a row for each knot")

    @property
    def sources(self) -> tuple[Operation, ...]:
        return (self.source,)

    @property
    def width(self) -> int:
        return self.table.shape[1]


@dataclass(frozen=True, eq=False)
class Sum(Values):
    """Terms of one width, added in order."""

    terms: tuple[Values, ...]

    def __post_init__(self) -> None:
        _require(len({term.width for term in self.terms}) == 1, "the terms of a sum must have one width")

    @property
    def sources(self) -> tuple[Operation, ...]:
        return self.terms

    @cached_property
    def width(self) -> int:
        return self.terms[0].width


@dataclass(frozen=True, eq=False)
class Elementwise(Values):
    """A function of each number. Where one of two arguments has a width of 1, it serves for all of the other's."""

    function: Unary | Binary
    source: Values
    operand: Values | None = None

    def __post_init__(self) -> None:
        _require(self.function in get_args(Unary if self.operand is None else Binary), "no such function")
        _require(len({each.width for each in self.sources} - {1}) < 2, "the widths of two arguments must agree")

    @property
    def sources(self) -> tuple[Values, ...]:
        return (self.source,) if self.operand is None else (self.source, self.operand)

    @cached_property
    def width(self) -> int:
        return next((each.width for each in self.sources if each.width != 1), 1)


@dataclass(frozen=True, eq=False)
class Join(Values):
    """Values side by side."""

    parts: tuple[Values, ...]

    @property
    def sources(self) -> tuple[Operation, ...]:
        return self.parts

    @cached_property
    def width(self) -> int:
        return sum(part.width for part in self.parts)


@dataclass(frozen=True, eq=False)
class Take(Values):
    """The numbers at these positions."""

    source: Values
    positions: Array

    def __post_init__(self) -> None:
        places = self.positions
        _require(places.ndim == 1 and places.dtype.kind == "i", "positions must be whole numbers")
        _require(((places >= 0) & (places < self.source.width)).all(), "a position lies outside the values")

    @property
    def sources(self) -> tuple[Operation, ...]:
        return (self.source,)

    @property
    def width(self) -> int:
        return len(self.positions)


@dataclass(frozen=True, eq=False)
class Split(_OfField, Values):
    """For each of the `items`, whether a text lists it. With `marks_missing`, one more number marks a missing text."""

    separator: str
    items: Vocabulary
    marks_missing: bool

    def __post_init__(self) -> None:
        _require(self.separator, "a separator cannot be empty")

    @property
    def width(self) -> int:
        return self.items.unseen + self.marks_missing


@dataclass(frozen=True, eq=False)
class Grams(_OfField, Values):
    """The tf-idf of a text's character n-grams, at unit length, times `matrix` if there is one. Missing gets zeros.

    `buckets` holds the sorted hashes, of `GRAM_BITS` bits, of the known n-grams of these `sizes`. Case plays no part.
    If it `tidies`, neither do the kind and number of spaces, nor the width of characters.
    With `of_words`, an n-gram is a run of words.
    """

    sizes: tuple[int, int]
    buckets: Array
    idf: Array
    matrix: Array | None = None
    tidies: bool = True
    of_words: bool = False

    def __post_init__(self) -> None:
        _require(1 <= self.sizes[0] <= self.sizes[1] <= 1000, "an n-gram has from 1 to 1,000 characters")
        _require(_ascend(self.buckets) and self.idf.shape == self.buckets.shape, "each n-gram needs one weight")
        matrix = self.matrix
        _require(matrix is None or (matrix.ndim == 2 and len(matrix) == len(self.buckets)), "each n-gram needs a row")

    @property
    def width(self) -> int:
        return len(self.buckets) if self.matrix is None else self.matrix.shape[1]

    @cached_property
    def places(self) -> pd.Index:
        return pd.Index(self.buckets)


@dataclass(frozen=True, eq=False)
class Opaque(Values):
    """Code of which nothing more is known, such as a plugged-in transformer. Only NumPy can run it."""

    read: tuple[Field, ...]
    function: Callable[[Table], Block]
    n_outputs: int

    @property
    def fields(self) -> tuple[Field, ...]:
        return self.read

    @property
    def width(self) -> int:
        return self.n_outputs


PYTHON_ONLY: tuple[type[Operation], ...] = (Hash, Grams, Opaque)
"""The operations that a portable program lacks."""


def joined(parts: Iterable[Values]) -> Values:
    parts = tuple(parts)
    return parts[0] if len(parts) == 1 else Join(parts)


def summed(terms: Iterable[Values], width: int) -> Values:
    terms = tuple(terms)
    return Sum(terms) if len(terms) > 1 else terms[0] if terms else Constant(np.zeros(width))


def in_order(operations: Iterable[Operation]) -> list[Operation]:
    """These operations and all that feed them, once each, and each after its sources."""
    ordered: dict[Operation, None] = {}

    def visit(operation: Operation) -> None:
        if operation not in ordered:
            for source in operation.sources:
                visit(source)
            ordered[operation] = None

    for operation in operations:
        visit(operation)
    return list(ordered)


def fields_of(operations: Iterable[Operation]) -> list[Field]:
    """The fields that these operations read, themselves or through others."""
    return list(dict.fromkeys(field for each in in_order(operations) for field in each.fields))
