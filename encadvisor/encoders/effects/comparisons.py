"""A term for the difference or the ratio of two numbers, such as the days between two dates."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import chdtri

from encadvisor.arrays import Array
from encadvisor.backends.numpy import evaluate
from encadvisor.encoders.effects.shapes import Curve, Design, Shape, curve_design, curve_knots
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import Binary, Elementwise, Interpolate, Number, Values
from encadvisor.table import Table

_MAX_FIELDS = 10
_MAX_COMPARISONS = 4
_MIN_VALUES = 12
_ROWS_TO_SCREEN = 10_000
_BINS = 12
_LUCK = 0.001
_LIKE_SPREAD = 5.0
_SIGNS: dict[Binary, str] = {"subtract": "-", "ratio": "/"}


@dataclass(eq=False)
class Compared:
    """A curve along one number less another, or divided by it."""

    first: Field
    function: Binary
    second: Field
    knots: Array

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return self.first.column, self.second.column

    @property
    def name(self) -> str:
        return f"{self.first.name}{_SIGNS[self.function]}{self.second.name}"

    @property
    def number(self) -> Values:
        return Elementwise(self.function, Number(self.first), Number(self.second))

    def design(self, table: Table) -> Design:
        return curve_design(self.number, table, self.knots)

    def operation(self, values: Array, offset: Array) -> Values:
        return Interpolate(self.number, self.knots, values[:-1] - offset)


def choose_comparisons(
    shapes: Sequence[Shape],
    strengths: Sequence[float],
    table: Table,
    training: Training,
    residuals: Array,
    weights: Array,
) -> list[Compared]:
    """Those along which the weighted `residuals` vary far beyond luck. What each explains is taken out of them."""
    fields = [
        shape.field
        for _, shape in sorted(zip(strengths, shapes, strict=True), key=lambda pair: -pair[0])
        if isinstance(shape, Curve) and not shape.period and shape.field.column not in training.monotone
    ]
    fields = [field for field in fields if len(field.of(table).levels) >= _MIN_VALUES][:_MAX_FIELDS]
    rows = slice(None, None, 1 + (table.n_rows - 1) // _ROWS_TO_SCREEN)
    bins = {each: _bins(numbers) for each, numbers in _candidates(fields, table, rows)}
    needed = chdtri(_BINS, _LUCK / max(1, len(bins)))
    chosen: list[Compared] = []
    while bins and len(chosen) < _MAX_COMPARISONS:
        evidence = {each: _chi_square(slots, residuals[rows]) for each, slots in bins.items()}
        best = max(evidence, key=evidence.__getitem__)
        if evidence[best] < needed:
            break
        bins = {each: slots for each, slots in bins.items() if {*each.columns} != {*best.columns}}
        numbers = evaluate(best.number, table)[:, 0]
        if training.follows_time(numbers):
            continue
        best.knots, slots = curve_knots(numbers), _bins(numbers)
        for residual in residuals.T:
            residual -= weights * (np.bincount(slots, residual) / np.maximum(np.bincount(slots, weights), 1e-12))[slots]
        chosen.append(best)
    return chosen


def _candidates(fields: Sequence[Field], table: Table, rows: slice) -> Iterator[tuple[Compared, Array]]:
    """A difference needs numbers of like size, and a ratio needs a divisor that keeps clear of 0."""
    numbers = {field: field.of(table).numbers[rows] for field in fields}
    known = {field: each[~np.isnan(each)] for field, each in numbers.items()}
    spread = {field: each.std() for field, each in known.items() if len(each) > _BINS}
    for first, second in combinations(spread, 2):
        if first.column == second.column:
            continue
        if spread[first] / _LIKE_SPREAD < spread[second] < spread[first] * _LIKE_SPREAD:
            yield Compared(first, "subtract", second, np.empty(0)), numbers[first] - numbers[second]
        if known[second].min() <= 0:
            first, second = second, first
        if known[second].min() > 0 and spread[second] > 0.05 * known[second].mean():
            yield Compared(first, "ratio", second, np.empty(0)), numbers[first] / numbers[second]


def _bins(numbers: Array) -> Array:
    """Bins of equal rows. Missing numbers fall in the last."""
    edges = np.sort(numbers)[np.arange(1, _BINS) * np.count_nonzero(~np.isnan(numbers)) // _BINS]
    return np.where(np.isnan(numbers), _BINS, edges.searchsorted(numbers))


def _chi_square(slots: Array, residuals: Array) -> float:
    """For the class that shows most. Each bin is judged by its own scatter, so a few huge errors prove nothing."""
    return max(
        float((np.bincount(slots, each) ** 2 / np.maximum(np.bincount(slots, each**2), 1e-300)).sum())
        for each in residuals.T
    )
