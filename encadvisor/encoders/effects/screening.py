"""Finds the pairs and triples of fields whose combinations explain what the additive model left."""

import heapq
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from encadvisor.arrays import Array
from encadvisor.backends.numpy import cells_of, slots_of
from encadvisor.encoders.effects.crosses import Key, binned
from encadvisor.encoders.effects.shapes import Curve, Levels, Shape
from encadvisor.leakage.folds import Folds
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Bin,
)
from encadvisor.table import Table

_MAX_KEYS = 36
_BINS = 5
_FEW_LEVELS, _MANY_LEVELS = 8, 48
_SMOOTHING = 10.0
_LUCKY_PAIRS = 4
_MIN_EVIDENCE = 1.5
_FALSE_DISCOVERIES = 0.1
_MIN_RECURRING_SHARE = 0.1
_SCREENING_FOLDS = 4
_MAX_DIRECTIONS = 3


class Screen:
    """Scores a cross by how well each fold's residuals are predicted from the folds that it may see.

    `residuals` are already weighted. `smoothing` gives, for each field with a term for its levels,
    the weight of the prior in that term.
    """

    def __init__(
        self, table: Table, residuals: Array, weights: Array, folds: Folds, smoothing: Mapping[Field, float]
    ) -> None:
        self.table, self.weights, self.forward, self.smoothing = table, weights, folds.forward, smoothing
        self.fold = folds.of_row * _SCREENING_FOLDS // len(folds) if folds.forward else folds.of_row
        self.n_folds = self.fold.max() + 1
        # A many-class residual is screened along its few main directions.
        directions = np.linalg.eigh(residuals.T @ residuals)[1][:, ::-1]
        self.residuals = (residuals @ directions[:, : min(_MAX_DIRECTIONS, max(1, len(directions) - 1))]).T.copy()
        self.noise = (self.residuals**2).sum() / weights.sum()
        self._leverages: dict[Key, Array] = {}

    def score(self, keys: Sequence[Key]) -> tuple[float, float]:
        """The squared error that the cross would remove, and that gain in standard errors."""
        cells, n_cells = self._cells(keys)
        slots = self.fold * n_cells + cells

        def by_slot(values: Array) -> Array:
            return np.bincount(slots, values, self.n_folds * n_cells).reshape(-1, n_cells)

        weight = by_slot(self.weights)
        seen = self._seen(weight)
        if np.vdot(weight, seen > 0) < _MIN_RECURRING_SHARE * self.weights.sum():
            return 0.0, 0.0
        trust = 1 / (seen + _SMOOTHING)
        # The residuals within a fitted level must nearly cancel, which would hide a cross that divides it.
        leverage = np.maximum.reduce([self._leverage(key) for key in keys])
        agreement = self.noise * np.vdot(seen * trust, by_slot(leverage))
        spread = variance = 0.0
        for residual in self.residuals:
            sums = by_slot(residual)
            guess = self._seen(sums) * trust
            agreement += np.vdot(guess, sums)
            guess *= guess
            spread += np.vdot(guess, weight)
            variance += np.vdot(guess, by_slot(residual**2))
        if agreement <= 0 or spread <= 0:
            return 0.0, 0.0
        # Residuals that are small by chance, or because a level's term absorbed them, are no sign of precision.
        variance = max(variance, self.noise**2 / len(self.residuals) * np.vdot(seen * trust**2, weight))
        # Each pair of rows counts twice unless only the later one is predicted.
        return agreement**2 / spread, agreement / np.sqrt(variance * (1 if self.forward else 2))

    def remove(self, keys: Sequence[Key]) -> None:
        cells, n_cells = self._cells(keys)
        weight = np.bincount(cells, self.weights, n_cells) + _SMOOTHING / 2
        for residual in self.residuals:
            residual -= (np.bincount(cells, residual, n_cells) / weight)[cells] * self.weights

    def _leverage(self, key: Key) -> Array:
        if key not in self._leverages:
            codes = slots_of(key, self.table)
            prior = _SMOOTHING if isinstance(key, Bin) else self.smoothing[key.field]
            self._leverages[key] = self.weights / (np.bincount(codes, self.weights) + prior)[codes]
        return self._leverages[key]

    def _seen(self, by_fold: Array) -> Array:
        return (by_fold.cumsum(axis=0) if self.forward else by_fold.sum(axis=0)) - by_fold

    def _cells(self, keys: Sequence[Key]) -> tuple[Array, int]:
        cells = cells_of(keys, self.table)
        if cells.max() < len(cells) // 2:
            return cells, cells.max() + 1
        cells, distinct = pd.factorize(cells)
        return cells, len(distinct)


def candidate_keys(shapes: Sequence[Shape], strengths: Sequence[float], table: Table) -> list[Key]:
    """Keys from the strongest fields. Their number is bounded, and with it the number of crosses tried."""
    strength: dict[Field, float] = {}
    for shape, each in zip(shapes, strengths, strict=True):
        if isinstance(shape, Levels | Curve):
            strength[shape.field] = strength.get(shape.field, 0) + each
    first: list[Key] = []
    extra: list[Key] = []
    for field in sorted(strength, key=lambda field: -strength[field])[:_MAX_KEYS]:
        own = [shape for shape in shapes if isinstance(shape, Levels | Curve) and shape.field == field]
        keys: list[Key] = [shape.key for shape in own if isinstance(shape, Levels)]
        n_levels = len(field.of(table).levels)
        # Bins add nothing beside levels that are hardly more.
        if len(keys) < len(own) and (not keys or n_levels > _FEW_LEVELS):
            keys.insert(0 if n_levels > _MANY_LEVELS else len(keys), binned(field, table, _BINS))
            if n_levels >= _BINS:  # halves show a mere change of slope where finer cells are too thin to
                keys.append(binned(field, table, 2))
        first += keys[:1]
        extra += keys[1:]
    # A field with no effect of its own may still interact, so each gets one key before any gets more.
    n_extra = max(_MAX_KEYS - len(first), _MAX_KEYS // 4)
    return [*first[: _MAX_KEYS - min(n_extra, len(extra))], *extra[:n_extra]]


def choose_crosses(keys: Sequence[Key], screen: Screen, at_most: int, max_size: int) -> list[tuple[Key, ...]]:
    """Greedily take the best cross, remove what it explains, and also try it with one more key."""
    pairs = list(combinations(range(len(keys)), 2))
    # The more pairs there are, the higher the bar: only a few may pass it by luck.
    needed = max(_MIN_EVIDENCE, ndtri(1 - _LUCKY_PAIRS / max(len(pairs), 2 * _LUCKY_PAIRS)))
    queue: list[tuple[float, int, tuple[int, ...]]] = []
    tried: set[tuple[int, ...]] = set()
    chosen: list[tuple[Key, ...]] = []

    def consider(members: tuple[int, ...]) -> float:
        tried.add(members)
        if len({keys[k].field for k in members}) < len(members):
            return 0.0
        gain, evidence = screen.score([keys[k] for k in members])
        if evidence > needed:
            heapq.heappush(queue, (-gain, len(chosen), members))
        return evidence

    # Lucky pairs are chosen on the rows' own targets, so they are let in only where some pair is beyond doubt.
    if not _any_discovery([consider(pair) for pair in pairs]):
        return []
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
    # Crosses that differ only in their bins would be fitted as the same surface.
    distinct: dict[frozenset[tuple[Field, type]], tuple[Key, ...]] = {}
    for cross in chosen:
        distinct.setdefault(frozenset((key.field, type(key)) for key in cross), cross)
    return list(distinct.values())


def _any_discovery(evidence: Sequence[float]) -> bool:
    """By the rule of Benjamini and Hochberg."""
    shares = np.arange(1, len(evidence) + 1) / max(1, len(evidence))
    return bool((np.sort(evidence)[::-1] > ndtri(1 - _FALSE_DISCOVERIES * shares)).any())
