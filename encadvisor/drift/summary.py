"""What a plan keeps of its training table in order to notice drift. Its size does not grow with the rows."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.program import Field
from encadvisor.table import Column, Table, Vocabulary

Unit = Literal["numbers", "dates", "characters"]
MISSING, UNREADABLE, UNSEEN, OUT_OF_RANGE, FRACTION = MARKS = range(5)
"""What a row can be marked as. A `FRACTION` is one in a column that held only whole numbers."""
_SINGLE_ROUNDING = 2e-7


@dataclass(frozen=True, eq=False)
class Levels:
    """The levels that the plan knows. Each of the `common` slots is a cell, and the others share the last cell."""

    field: Field
    vocabulary: Vocabulary
    common: Array

    def __post_init__(self) -> None:
        if self.common.ndim != 1 or not ((self.common >= 0) & (self.common < self.vocabulary.unseen)).all():
            raise ValueError("a common level must be a known one")

    @property
    def n_cells(self) -> int:
        return len(self.common) + 1

    def cells(self, slots: Array) -> Array:
        by_slot = np.full(self.vocabulary.size, len(self.common))
        by_slot[self.common], by_slot[self.vocabulary.missing] = np.arange(len(self.common)), -1
        return by_slot[slots]


@dataclass(frozen=True, eq=False)
class Ranges:
    """Numbers cut into cells, each of which holds its lower edge. All at fit lay from `low` to `high`."""

    field: Field
    unit: Unit
    edges: Array
    low: float
    high: float
    whole: bool

    def __post_init__(self) -> None:
        if self.edges.ndim != 1 or not (np.diff(self.edges) > 0).all():
            raise ValueError("edges must ascend")

    @property
    def n_cells(self) -> int:
        return len(self.edges) + 1

    def cells(self, numbers: Array) -> Array:
        return np.where(np.isnan(numbers), -1, (self.edges - _slack(self.edges)).searchsorted(numbers, side="right"))

    def excludes(self, numbers: Array) -> Array:
        return (numbers < self.low - _slack(self.low)) | (numbers > self.high + _slack(self.high))


def measured(column: Column, unit: Unit) -> Array:
    """One number a row. Free text is measured by its length."""
    if unit != "characters":
        return column.numbers
    return column.with_level_numbers([len(text) for text in column.texts]).numbers


def _slack(bounds: Array | float) -> Array:
    """So that a cast to float32 moves no number across a bound."""
    return np.where(bounds == np.floor(bounds), 0, _SINGLE_ROUNDING * np.abs(bounds))


@dataclass(frozen=True, eq=False)
class Gauge:
    """How one column's rows are counted. Its cells are its ranges if it has both these and levels."""

    levels: Levels | None
    ranges: Ranges | None

    @property
    def n_cells(self) -> int:
        cut = self.ranges or self.levels
        if cut is None:
            raise ValueError("a gauge needs levels or ranges")
        return cut.n_cells

    def read(self, table: Table, rows: Array | slice = slice(None)) -> tuple[Array, Array]:
        """Each row's cell, or -1 if it is missing, and rows by `MARKS`. None is yet marked as unreadable."""
        marks = np.zeros((table.n_rows if isinstance(rows, slice) else len(rows), len(MARKS)), dtype=bool, order="F")
        if levels := self.levels:
            slots = levels.field.of(table).slots(levels.vocabulary)[rows]
            cells, marks[:, UNSEEN] = levels.cells(slots), slots == levels.vocabulary.unseen
        if ranges := self.ranges:
            numbers = measured(ranges.field.of(table), ranges.unit)[rows]
            cells = ranges.cells(numbers)
            marks[:, OUT_OF_RANGE] = ranges.excludes(numbers) & (ranges.unit != "characters")
            marks[:, FRACTION] = ranges.whole & (numbers > np.floor(numbers))
        marks[:, MISSING] = cells < 0
        marks[:, UNSEEN] &= cells >= 0
        return cells, marks

    def spans(self, by_cell: Array) -> Array:
        """The counts that are compared, along the last axis: for ranges those below each edge, and else the cells'."""
        return by_cell.cumsum(axis=-1)[..., :-1] if self.ranges else by_cell


@dataclass(frozen=True, eq=False)
class Watched:
    """The outputs of a column that say most of the target, with their mean and spread at fit.

    A column with no numeric output of its own is watched through its cells, as if each were a 0/1 output.
    """

    of_cells: bool
    positions: Array
    means: Array
    spreads: Array
    weights: Array

    def __post_init__(self) -> None:
        shapes = {each.shape for each in (self.positions, self.means, self.spreads, self.weights)}
        if shapes != {(self.positions.size,)} or not (self.spreads > 0).all() or (self.positions < 0).any():
            raise ValueError("each watched output needs a mean, a spread and a weight")


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """
    Attributes:
        marks: The share of new rows that is expected to have each of the `MARKS`.
        cells: Each cell's share of the rows that have a value.
        likeness: For each mark and then each span, how much two rows of one group agree beyond chance, from 0 to 1.
        commonest_unseen: The greatest share that one unseen level is expected to have.
        moves_on: Whether it follows the plan's `time`, so that later rows lie elsewhere by their nature.
        personal: Whether a page must not show its values.
    """

    name: Hashable
    gauge: Gauge
    marks: Array
    cells: Array
    likeness: Array
    commonest_unseen: float
    watched: Watched
    moves_on: bool
    personal: bool

    def __post_init__(self) -> None:
        shapes = self.marks.shape, self.cells.shape, self.likeness.shape
        if shapes != ((len(MARKS),), (self.gauge.n_cells,), (len(MARKS) + len(self.gauge.spans(self.cells)),)):
            raise ValueError("each mark and cell needs one share")


@dataclass(frozen=True, eq=False)
class Summary:
    """
    Attributes:
        n_rows: The training table's. The shares are those of `n_counted` of them.
        group_size: How many of the counted rows are in a row's group, on average. 1 without groups.
    """

    columns: tuple[ColumnSummary, ...]
    n_rows: int
    n_counted: int
    group_size: float

    def with_personal(self, names: Collection[Hashable]) -> Summary:
        return replace(self, columns=tuple(replace(each, personal=each.name in names) for each in self.columns))
