"""The shapes that a term of the additive model can take."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol, Self

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import slots_of
from encadvisor.backends.numpy.evaluation import locate
from encadvisor.backends.numpy.ngrams import tf_idf
from encadvisor.encoders.numbers.amounts import quantile_knots
from encadvisor.encoders.numbers.cyclic import harmonics
from encadvisor.encoders.text.ngrams import fit_grams
from encadvisor.errors import InputError
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Constant,
    Find,
    Grams,
    Interpolate,
    LookUp,
    Number,
    Values,
)
from encadvisor.table import Table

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
    """A term's values are `rows @ hstack(parts) @ coefficients`. Each part gets its own strength of shrinkage."""

    rows: sparse.csr_matrix
    parts: list[Block]


class Shape(Protocol):
    @property
    def columns(self) -> tuple[Hashable, ...]: ...

    def design(self, table: Table) -> Design: ...

    def operation(self, values: Array, offset: Array) -> Values:
        """What gives the term less `offset`, from one vector for each slot (or each n-gram)."""


def indicator(slots: Array, n_slots: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(slots)), slots, np.arange(len(slots) + 1)), shape=(len(slots), n_slots))


def level_design(slots: Array, n_slots: int) -> Design:
    """A value for each slot."""
    return Design(indicator(slots, n_slots), [sparse.identity(n_slots)])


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
        return level_design(slots_of(self.key, table), self.key.size)

    def operation(self, values: Array, offset: Array) -> Values:
        return LookUp(self.key, values - offset)


@dataclass(eq=False)
class Groups:
    """A value for each group of the training rows, so that no other term takes a group's quirks for its own effect.

    A new row's group is unknown, so this term adds nothing to any output.
    """

    codes: Array

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return ()

    def design(self, table: Table) -> Design:
        return level_design(self.codes, int(self.codes.max()) + 1)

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
        return curve_design(self.field.of(table).numbers, self.knots, self.period)

    def operation(self, values: Array, offset: Array) -> Values:
        number = Number(self.field)
        return Interpolate(
            number.then("modulo", self.period) if self.period else number, self.knots, values[:-1] - offset
        )


def curve_knots(numbers: Array) -> Array:
    knots = quantile_knots(numbers, int(np.clip(np.sqrt(len(numbers)) / 5, 4, _MAX_BINS)))
    return knots[np.append(True, knots[1:] >= knots[:-1] + _CLOSEST_KNOTS)]


def curve_design(numbers: Array, knots: Array, period: float | None = None) -> Design:
    below, toward = locate(numbers % period if period else numbers, knots)
    size = len(knots) + 2
    shares, slots = np.column_stack([1 - toward, toward]).ravel(), np.column_stack([below, below + 1]).ravel()
    rows = sparse.csr_matrix((shares, slots, np.arange(0, len(slots) + 1, 2)), shape=(len(below), size))
    rows.eliminate_zeros()
    mass = np.bincount(slots, shares, size)[:-2] + 1e-9
    parts = [np.pad(part - mass @ part / mass.sum(), ((0, 2), (0, 0))) for part in _curve_parts(knots, period, mass)]
    if (below == len(knots)).any():
        parts.append(np.eye(size)[:, [-2]])
    return Design(rows, parts)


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
    """A value for each n-gram of characters or of words, so that an unseen level is judged by how it is spelt."""

    field: Field
    grams: Grams

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.field.column,)

    def design(self, table: Table) -> Design:
        column = self.field.of(table)
        size = len(column.levels) + 1
        return Design(indicator(column.codes % size, size), [tf_idf(self.grams, column)])

    def operation(self, values: Array, offset: Array) -> Values:
        return replace(self.grams, matrix=values).then("subtract", offset)


def fit_shape(term: Term, table: Table) -> Shape:
    """Fix a term's levels, knots or n-grams. The target plays no part."""
    column = term.field.of(table)
    if term.shape == "levels":
        return Levels(Find(term.field, column.vocabulary))
    if term.shape == "text":
        return Spelling(term.field, fit_grams(term.field, table, _GRAM_SIZES, _MAX_GRAMS))
    if term.shape == "words":
        return Spelling(term.field, fit_grams(term.field, table, _PHRASE_SIZES, _MAX_GRAMS, of_words=True))
    if term.shape == "cycle" and term.period:
        n_knots = int(np.clip(term.period, 4, _CYCLE_KNOTS))
        return Curve(term.field, np.linspace(0, term.period, n_knots + 1), term.period)
    if term.shape == "curve":
        return Curve(term.field, curve_knots(column.numbers))
    raise InputError(f"A term's shape must be 'levels', 'curve', 'text', 'words', or 'cycle' with a period: {term!r}.")
