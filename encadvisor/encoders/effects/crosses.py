"""Finds the pairs and triples of columns whose combinations explain what the additive model left."""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.encoders.effects.shapes import Curve, Design, Levels, Shape, X, indicator
from encadvisor.encoders.field import Field
from encadvisor.encoders.folds import Folds
from encadvisor.encoders.numbers import quantile_knots
from encadvisor.table import Table, Vocabulary

_MAX_KEYS = X("KEYS", 24)
_N_FINE_KEYS = X("FINE", 4)
_COARSE_BINS, _FINE_BINS = X("CB", 4), X("FB", 12)
_SMOOTHING = X("CS", 10.0)
_MIN_EVIDENCE = X("EV", 3.5)
_SCREENING_FOLDS = 4
_MAX_DIRECTIONS = 3


@dataclass(eq=False)
class Key:
    """A field as a few codes: slots of a vocabulary, or bins that start at `edges`, with a last one for missing."""

    field: Field
    vocabulary: Vocabulary | None = None
    edges: Array | None = None

    @property
    def size(self) -> int:
        return self.vocabulary.size if self.vocabulary else len(np.asarray(self.edges)) + 2

    def codes(self, table: Table) -> Array:
        column = self.field.of(table)
        if self.vocabulary:
            return column.slots(self.vocabulary)
        return column.memo(self, lambda: np.asarray(self.edges).searchsorted(column.numbers, "right") + column.missing)


def _combine(keys: Sequence[Key], table: Table) -> Array:
    cells = keys[0].codes(table)
    for key in keys[1:]:
        cells = cells * key.size + key.codes(table)
    return cells


@dataclass(eq=False)
class Cross:
    """A value for each combination of keys seen in training, listed in `cells`. The last slot is for any other."""

    keys: tuple[Key, ...]
    cells: Array

    @property
    def columns(self) -> tuple[Hashable, ...]:
        return tuple(dict.fromkeys(key.field.column for key in self.keys))

    @property
    def name(self) -> str:
        return "*".join(key.field.name for key in self.keys)

    def design(self, table: Table) -> Design:
        size = len(self.cells) + 1
        return Design(indicator(self._slots(table), size), [sparse.identity(size)])

    def apply(self, table: Table, values: Array) -> Array:
        return values.take(self._slots(table), axis=0)

    def _slots(self, table: Table) -> Array:
        cells = _combine(self.keys, table)
        slots = self.cells.searchsorted(cells)
        return np.where(self.cells.take(slots, mode="clip") == cells, slots, len(self.cells))


def candidate_keys(shapes: Sequence[Shape], strengths: Sequence[float], table: Table) -> list[Key]:
    """Keys from the strongest fields. Their number is bounded, and with it the number of crosses tried."""
    strength: dict[Field, float] = {}
    for shape, each in zip(shapes, strengths, strict=True):
        if isinstance(shape, Levels | Curve):
            strength[shape.field] = strength.get(shape.field, 0) + each
    keys: list[tuple[float, Key]] = []
    n_fine = 0
    for field in sorted(strength, key=lambda field: -strength[field]):
        own = [shape for shape in shapes if isinstance(shape, Levels | Curve) and shape.field == field]
        column, levelled = field.of(table), [shape for shape in own if isinstance(shape, Levels)]
        keys += [(strength[field], Key(field, shape.vocabulary)) for shape in levelled]
        if len(own) > len(levelled) and not (levelled and len(column.levels) <= 2 * _COARSE_BINS):
            keys.append((strength[field] / (1 + 3 * len(levelled)), _binned(field, column.numbers, _COARSE_BINS)))
            if n_fine < _N_FINE_KEYS and len(column.levels) > (4 if levelled else 1) * _FINE_BINS:
                keys.append((strength[field] / 2, _binned(field, column.numbers, _FINE_BINS)))
                n_fine += 1
    return [key for _, key in sorted(keys, key=lambda pair: -pair[0])[:_MAX_KEYS]]


def _binned(field: Field, numbers: Array, n_bins: int) -> Key:
    knots = quantile_knots(numbers, n_bins)
    few = np.isin(numbers[~np.isnan(numbers)], knots).all()
    return Key(field, edges=knots[1:] if few else np.nextafter(knots[1:-1], np.inf))


class _Screen:
    """Scores a cross by how well each fold's residuals are predicted from the folds that it may see."""

    def __init__(self, table: Table, residuals: Array, weights: Array, folds: Folds) -> None:
        self.table, self.weights, self.forward = table, weights, folds.forward
        self.fold = folds.of_row * _SCREENING_FOLDS // len(folds) if folds.forward else folds.of_row
        self.n_folds = self.fold.max() + 1
        # A many-class residual is screened along its few main directions.
        directions = np.linalg.eigh(residuals.T @ residuals)[1][:, ::-1]
        self.residuals = (residuals @ directions[:, : min(_MAX_DIRECTIONS, max(1, len(directions) - 1))]).T * weights

    def score(self, keys: Sequence[Key]) -> tuple[float, float]:
        """The squared error that the cross would remove, and that gain in standard errors."""
        cells, n_cells = self._cells(keys)
        slots = self.fold * n_cells + cells
        weight = np.bincount(slots, self.weights, self.n_folds * n_cells).reshape(-1, n_cells)
        trust = 1 / (self._seen(weight) + _SMOOTHING)
        agreement = spread = variance = 0.0
        for residual in self.residuals:
            sums = np.bincount(slots, residual, weight.size).reshape(weight.shape)
            guess = self._seen(sums) * trust
            agreement += np.vdot(guess, sums)
            guess *= guess
            spread += np.vdot(guess, weight)
            variance += np.vdot(guess, np.bincount(slots, residual**2, weight.size))
        if agreement <= 0:
            return 0.0, 0.0
        # Each pair of rows counts twice unless only the later one is predicted.
        return agreement**2 / spread, agreement / np.sqrt(variance * (1 if self.forward else 2))

    def remove(self, keys: Sequence[Key]) -> None:
        cells, n_cells = self._cells(keys)
        weight = np.bincount(cells, self.weights, n_cells) + X("RS", 5.0)
        for residual in self.residuals:
            residual -= (np.bincount(cells, residual, n_cells) / weight)[cells] * self.weights

    def _seen(self, by_fold: Array) -> Array:
        return (by_fold.cumsum(axis=0) if self.forward else by_fold.sum(axis=0)) - by_fold

    def _cells(self, keys: Sequence[Key]) -> tuple[Array, int]:
        cells = _combine(keys, self.table)
        if cells.max() < len(cells) // 2:
            return cells, cells.max() + 1
        import pandas as pd

        cells, distinct = pd.factorize(cells)
        return cells, len(distinct)


def choose_crosses(
    keys: Sequence[Key], table: Table, residuals: Array, weights: Array, folds: Folds, at_most: int, max_size: int
) -> list[tuple[Key, ...]]:
    """Greedily take the best cross, remove what it explains, and also try it with one more key."""
    screen = _Screen(table, residuals, weights, folds)
    queue: list[tuple[float, int, tuple[int, ...]]] = []
    tried: set[tuple[int, ...]] = set()
    chosen: list[tuple[Key, ...]] = []

    def consider(members: tuple[int, ...]) -> None:
        tried.add(members)
        if len({keys[k].field for k in members}) == len(members):
            gain, evidence = screen.score([keys[k] for k in members])
            if evidence > _MIN_EVIDENCE:
                heapq.heappush(queue, (-gain, len(chosen), members))

    for pair in combinations(range(len(keys)), 2):
        consider(pair)
    while queue and len(chosen) < at_most:
        _, scored_after, members = heapq.heappop(queue)
        if scored_after < len(chosen):
            consider(members)
            continue
        chosen.append(tuple(keys[k] for k in members))
        screen.remove(chosen[-1])
        for extra in range(len(keys) if len(members) < max_size else 0):
            if (larger := tuple(sorted((*members, extra)))) not in tried:
                consider(larger)
    return chosen


def fit_cross(keys: tuple[Key, ...], table: Table) -> Cross:
    return Cross(keys, np.unique(_combine(keys, table)))
