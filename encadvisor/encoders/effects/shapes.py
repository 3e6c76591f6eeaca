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
    Find,
    Grams,
    Interpolate,
    LookUp,
    Number,
    Values,
)
from encadvisor.table import Table

_GRAM_SIZES = (2, 3)
_MAX_GRAMS = 30_000
_CYCLE_KNOTS = 24
_MAX_BINS = 32
_CLOSEST_KNOTS = 1e-300  # any closer, and the slope between them overflows


@dataclass(frozen=True)
class Term:
    """How a field enters the model: a value for each level, a curve, a closed curve, or by its spelling."""

    field: Field
    shape: Literal["levels", "curve", "cycle", "text"] = "levels"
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
class Curve:
    """Straight lines between values at the knots, flat beyond them. The slot after the last knot is for missing."""

    field: Field
    knots: Array
    period: float | None = None

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return (self.field.column,)

    def design(self, table: Table) -> Design:
        numbers = self.field.of(table).numbers
        below, toward = locate(numbers % self.period if self.period else numbers, self.knots)
        size = len(self.knots) + 2
        shares, slots = np.column_stack([1 - toward, toward]).ravel(), np.column_stack([below, below + 1]).ravel()
        rows = sparse.csr_matrix((shares, slots, np.arange(0, len(slots) + 1, 2)), shape=(len(below), size))
        rows.eliminate_zeros()
        mass = np.bincount(slots, shares, size)[:-2] + 1e-9
        parts = [np.pad(part - mass @ part / mass.sum(), ((0, 2), (0, 0))) for part in self._parts(mass)]
        if (below == len(self.knots)).any():
            parts.append(np.eye(size)[:, [-2]])
        return Design(rows, parts)

    def _parts(self, mass: Array) -> list[Array]:
        if self.period:
            waves = harmonics(self.knots / self.period, (len(self.knots) - 1) // 2)
            return [waves / (1 + np.arange(waves.shape[1]) // 2)]
        # A smooth part (trends in rank and in value, and bends) and a rough one (steps): the data weigh the two.
        rank = (np.cumsum(mass) - mass / 2) / mass.sum()
        value = self.knots / np.abs(self.knots).max(initial=1e-300)
        value = value - mass @ value / mass.sum()
        trend = np.column_stack([rank * 3.5, value / (np.sqrt(mass @ value**2 / mass.sum()) or 1)])
        steps = np.tri(len(rank), len(rank) - 1, -1)
        if len(rank) <= 2:
            return [steps]
        bends = np.maximum(rank[:, None] - rank[None, :-1], 0)
        return [np.column_stack([trend, bends * 3]), steps]

    def operation(self, values: Array, offset: Array) -> Values:
        number = Number(self.field)
        return Interpolate(
            number.then("modulo", self.period) if self.period else number, self.knots, values[:-1] - offset
        )


@dataclass(eq=False)
class Spelling:
    """A value for each character n-gram, so that an unseen level is judged by how it is spelt."""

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
    if term.shape == "cycle" and term.period:
        n_knots = int(np.clip(term.period, 4, _CYCLE_KNOTS))
        return Curve(term.field, np.linspace(0, term.period, n_knots + 1), term.period)
    if term.shape == "curve":
        knots = quantile_knots(column.numbers, int(np.clip(np.sqrt(table.n_rows) / 5, 4, _MAX_BINS)))
        return Curve(term.field, knots[np.append(True, knots[1:] >= knots[:-1] + _CLOSEST_KNOTS)])
    raise InputError(f"A term's shape must be 'levels', 'curve', 'text', or 'cycle' with a period, got {term!r}.")
