"""The shapes that a term of the additive model can take."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Protocol, Self

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import evaluate, slots_of
from encadvisor.backends.numpy.evaluation import locate
from encadvisor.backends.numpy.ngrams import tf_idf
from encadvisor.encoders.numbers.amounts import quantile_knots
from encadvisor.encoders.numbers.cyclic import harmonics
from encadvisor.encoders.slotted import find_in
from encadvisor.encoders.text.ngrams import fit_grams
from encadvisor.errors import InputError
from encadvisor.leakage.training import AllRows
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Constant,
    Find,
    Grams,
    Interpolate,
    LookUp,
    Number,
    Slots,
    Values,
)
from encadvisor.table import Column, Table
from encadvisor.table.counts import levels_in_all

MOST_CHARACTERS = 15_000_000
_GRAM_SIZES = (2, 3)
_PHRASE_SIZES = (1, 2)
_MAX_GRAMS = 30_000
_CYCLE_KNOTS = 24
_MAX_BINS = 32
_CLOSEST_KNOTS = 1e-300  # any closer, and the slope between them overflows


@dataclass(frozen=True)
class Term:
    """How a field enters the model: a value for each level, a curve, a closed curve, its spelling or its words."""

    field: Field
    shape: Literal["levels", "curve", "cycle", "text", "words"] = "levels"
    period: float | None = None

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # frozen, and `clone` copies every parameter


@dataclass(frozen=True, eq=False)
class Design:
    """A term's values are `rows @ hstack(parts) @ coefficients`. Each part gets its own strength of shrinkage.

    `read` gives the `rows` of any table. Designs with the same `key` have the same rows, which a solver reads once.
    """

    rows: sparse.csr_matrix
    parts: list[Block]
    read: Callable[[Table], sparse.csr_matrix]
    key: Hashable


def on_rows(designs: Sequence[Design], rows: Array | slice) -> list[Design]:
    """To fit on these rows alone: without the slots and coefficients that they leave untouched."""
    taken: dict[Hashable, tuple[sparse.csr_matrix, Array]] = {}
    for design in (each for each in designs if each.key not in taken):
        own = design.rows[rows]
        held = np.flatnonzero(np.bincount(own.indices, minlength=own.shape[1]))
        taken[design.key] = own[:, held], held
    return [
        replace(each, rows=taken[each.key][0], parts=[_in_slots(part, taken[each.key][1]) for part in each.parts])
        for each in designs
    ]


def _in_slots(part: Block, slots: Array) -> Block:
    if not sparse.issparse(part):
        return part[slots]
    part = sparse.csr_matrix(part)[slots]
    is_touched = np.bincount(part.indices, minlength=part.shape[1]) > 0
    return part[:, is_touched] if is_touched.any() else part


class Shape(Protocol):
    @property
    def columns(self) -> tuple[Hashable, ...]: ...

    def design(self, table: Table) -> Design: ...

    def operation(self, values: Array, offset: Array) -> Values:
        """What gives the term less `offset`, from one vector for each slot (or each n-gram)."""


def indicator(slots: Array, n_slots: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(slots)), slots, np.arange(len(slots) + 1)), shape=(len(slots), n_slots))


def level_design(slots: Slots, table: Table) -> Design:
    """A value for each slot."""
    read = partial(_indicator_of, partial(slots_of, slots), slots.size)
    key = (slots.field, slots.vocabulary) if isinstance(slots, Find) else slots
    return Design(read(table), [sparse.identity(slots.size)], read, key)


def intercept_design(table: Table) -> Design:
    read = partial(_indicator_of, _zeros, 1)
    return Design(read(table), [np.ones((1, 1))], read, "intercept")


def _indicator_of(slots: Callable[[Table], Array], n_slots: int, table: Table) -> sparse.csr_matrix:
    return indicator(slots(table), n_slots)


def _zeros(table: Table) -> Array:
    return np.zeros(table.n_rows, np.intp)


@dataclass(eq=False)
class Levels:
    """A value for each slot of a vocabulary."""

    key: Find

    @property
    def field(self) -> Field:
        return self.key.field

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.field.column,)

    def design(self, table: Table) -> Design:
        return level_design(self.key, table)

    def operation(self, values: Array, offset: Array) -> Values:
        return LookUp(self.key, values - offset)


@dataclass(eq=False)
class Groups:
    """A value for each group of the training rows, so that no other term takes a group's quirks for its own effect.

    A new row's group is unknown, so this term adds nothing to any output.
    """

    codes: Array
    rows: AllRows

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return ()

    def design(self, table: Table) -> Design:
        size, read = self.rows.groups()
        return Design(indicator(self.codes, size), [sparse.identity(size)], partial(_indicator_of, read, size), self)

    def operation(self, values: Array, offset: Array) -> Values:
        return Constant(np.zeros_like(offset))


@dataclass(eq=False)
class Curve:
    """Straight lines between values at the knots, flat beyond them. The slot after the last knot is for missing."""

    field: Field
    knots: Array
    period: float | None = None

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.field.column,)

    def design(self, table: Table) -> Design:
        return curve_design(Number(self.field), table, self.knots, self.period)

    def operation(self, values: Array, offset: Array) -> Values:
        number = Number(self.field)
        return Interpolate(
            number.then("modulo", self.period) if self.period else number, self.knots, values[:-1] - offset
        )


def curve_knots(numbers: Array) -> Array:
    knots = quantile_knots(numbers, int(np.clip(np.sqrt(len(numbers)) / 5, 4, _MAX_BINS)))
    return knots[np.append(True, knots[1:] >= knots[:-1] + _CLOSEST_KNOTS)]


def _curve_rows(number: Values, knots: Array, period: float | None, table: Table) -> sparse.csr_matrix:
    numbers = evaluate(number, table)[:, 0]
    below, toward = locate(numbers % period if period else numbers, knots)
    shares, slots = np.column_stack([1 - toward, toward]).ravel(), np.column_stack([below, below + 1]).ravel()
    rows = sparse.csr_matrix((shares, slots, np.arange(0, len(slots) + 1, 2)), shape=(len(below), len(knots) + 2))
    rows.eliminate_zeros()
    return rows


def curve_design(number: Values, table: Table, knots: Array, period: float | None = None) -> Design:
    read, size = partial(_curve_rows, number, knots, period), len(knots) + 2
    rows = read(table)
    by_slot = np.bincount(rows.indices, rows.data, size)
    mass = by_slot[:-2] + 1e-9
    parts = [np.pad(part - mass @ part / mass.sum(), ((0, 2), (0, 0))) for part in _curve_parts(knots, period, mass)]
    if by_slot[-2]:
        parts.append(np.eye(size)[:, [-2]])
    return Design(rows, parts, read, read)


def _curve_parts(knots: Array, period: float | None, mass: Array) -> list[Array]:
    if period:
        waves = harmonics(knots / period, (len(knots) - 1) // 2)
        return [waves / (1 + np.arange(waves.shape[1]) // 2)]
    # A smooth part (trends in rank and in value, and bends) and a rough one (steps): the data weigh the two.
    rank = (np.cumsum(mass) - mass / 2) / mass.sum()
    value = knots / np.abs(knots).max(initial=1e-300)
    value = value - mass @ value / mass.sum()
    trend = np.column_stack([rank * 3.5, value / (np.sqrt(mass @ value**2 / mass.sum()) or 1)])
    steps = np.tri(len(rank), len(rank) - 1, -1)
    if len(rank) <= 2:
        return [steps]
    bends = np.maximum(rank[:, None] - rank[None, :-1], 0)
    return [np.column_stack([trend, bends * 3]), steps]


@dataclass(eq=False)
class Spelling:
    """A value for each n-gram of characters or of words, so that an unseen level is judged by how it is spelt.

    `levels` holds all the field's levels, each of which is then read once. Without it, each row is read.
    """

    field: Field
    grams: Grams
    levels: Column | None

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.field.column,)

    def design(self, table: Table) -> Design:
        if self.levels is None:
            # The solver takes the entries of rows to be about 1.
            by_level = tf_idf(self.grams, self.field.of(table))
            usual = float(by_level.data.mean()) if by_level.nnz else 1.0
            read = partial(_grams_by_row, self.grams, usual)
            return Design(read(table), [sparse.identity(by_level.shape[1]) * usual], read, self)
        key, by_level = Find(self.field, self.levels.vocabulary), tf_idf(self.grams, self.levels)
        by_level.resize(key.size, by_level.shape[1])
        return replace(level_design(key, table), parts=[by_level])

    def operation(self, values: Array, offset: Array) -> Values:
        return replace(self.grams, matrix=values).then("subtract", offset)


def _grams_by_row(grams: Grams, unit: float, table: Table) -> sparse.csr_matrix:
    column = grams.field.of(table)
    return (tf_idf(grams, column) / unit)[column.codes]


def _levels_to_spell(column: Column, field: Field, rows: AllRows) -> Column | None:
    """None for a table in partitions whose texts would not fit in memory."""
    if (share := len(column) / rows.training.n_rows) < 1 and len(column.levels):
        n_characters = levels_in_all(column.counts, share) * np.mean([len(text) for text in column.texts])
        if n_characters > MOST_CHARACTERS:
            return None
    return rows.levels(field)


def fit_shape(term: Term, table: Table, rows: AllRows) -> Shape:
    """Fix a term's knots or n-grams on this table, and its levels on all `rows`. The target plays no part."""
    column = term.field.of(table)
    if term.shape == "levels":
        return Levels(find_in(rows, term.field))
    if term.shape in ("text", "words"):
        of_words = term.shape == "words"
        grams = fit_grams(term.field, table, _PHRASE_SIZES if of_words else _GRAM_SIZES, _MAX_GRAMS, of_words=of_words)
        return Spelling(term.field, grams, _levels_to_spell(column, term.field, rows))
    if term.shape == "cycle" and term.period:
        n_knots = int(np.clip(term.period, 4, _CYCLE_KNOTS))
        return Curve(term.field, np.linspace(0, term.period, n_knots + 1), term.period)
    if term.shape == "curve":
        return Curve(term.field, curve_knots(column.numbers))
    raise InputError(f"A term's shape must be 'levels', 'curve', 'text', 'words', or 'cycle' with a period: {term!r}.")
