"""The one cross-fitter: sums of the target by level and fold, from which each target encoder is a formula."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import SupervisedEncoder, encoder
from encadvisor.encoders.lookup import Lookup, LookupEncoder
from encadvisor.encoders.parameters import check_number
from encadvisor.leakage.training import Training
from encadvisor.table import Column, Vocabulary

# An estimated smoothing stays within this factor of one row's weight.
_SMOOTHING_RANGE = 1000


@dataclass(frozen=True, eq=False)
class LevelSums:
    """By slot: total weight (..., slots, 1), and weighted sums of the target and its square (..., slots, width).

    `squares` is the same as `sums` for classes, and is left as that for amounts unless it was asked for.
    """

    weight: Array
    sums: Array
    squares: Array

    @cached_property
    def means(self) -> Array:
        """0 where a slot has no rows."""
        return self.sums / np.where(self.weight > 0, self.weight, 1)

    @cached_property
    def prior(self) -> Array:
        """The mean over all slots, (..., 1, width)."""
        return self.total.means

    @cached_property
    def total(self) -> LevelSums:
        """All slots as one."""
        return LevelSums(*(each.sum(axis=-2, keepdims=True) for each in (self.weight, self.sums, self.squares)))

    @property
    def variances(self) -> Array:
        """Sample variances, with weights as counts. 0 where a slot has one row or none."""
        spread = np.maximum(self.squares - self.sums * self.means, 0)
        return spread / np.where(self.weight > 1, self.weight - 1, np.inf)

    def shrunk(self, prior: Array | float, smoothing: float) -> Array:
        """The means after adding `smoothing` rows at the prior. A slot with no rows gets exactly the prior."""
        return prior + (self.sums - self.weight * prior) / np.maximum(self.weight + smoothing, np.finfo(float).tiny)


def fold_sums(slots: Array, n_slots: int, training: Training, squares: bool = False) -> tuple[LevelSums, LevelSums]:
    """The sums over all rows, and for each fold the sums over the rows that it may see."""
    folds, target, weights = training.folds, training.target, training.weights
    cells = folds.of_row * n_slots + slots

    def tally(keys: Array, values: Array | None, width: int = 1) -> Array:
        return np.bincount(keys, values, minlength=len(folds) * n_slots * width).reshape(len(folds), n_slots, width)

    if target.kind == "regression":
        weighted = target.values if weights is None else target.values * weights
        tallies = [tally(cells, weights), tally(cells, weighted)]
        tallies += [tally(cells, weighted * target.values)] if squares else []
    else:
        n_classes = max(2, len(target.classes))
        by_class = tally(cells * n_classes + target.values, weights, n_classes)
        tallies = [by_class.sum(axis=2, keepdims=True), by_class[:, :, -target.width :]]
    overall = [each.sum(axis=0, dtype=float) for each in tallies]
    seen = [np.tensordot(folds.sees.astype(float), each, axes=1) for each in tallies]
    return LevelSums(overall[0], overall[1], overall[-1]), LevelSums(seen[0], seen[1], seen[-1])


def out_of_fold(by_fold: Array, slots: Array, training: Training) -> Array:
    """Each training row's entry in its own fold's table, from tables of (folds, slots, width)."""
    _, n_slots, width = by_fold.shape
    return by_fold.reshape(-1, width).take(training.folds.of_row * n_slots + slots, axis=0)


def by_slot(rows: Array, slots: Array, n_slots: int) -> tuple[Array, Array]:
    """These rows with each slot's together and still in their order, and where each slot starts and the last ends."""
    keys = slots[rows].astype(np.min_scalar_type(n_slots))  # NumPy sorts short integers in linear time
    return rows[np.argsort(keys, kind="stable")], np.append(0, np.bincount(keys, minlength=n_slots).cumsum())


Parents = tuple[LevelSums, Array]
"""The sums of the level above, and each slot's slot there."""


def choose_smoothing(asked: Any, overall: LevelSums, training: Training, parents: Parents | None = None) -> float:
    """A `smoothing` parameter as a number."""
    if asked == "auto":
        return estimate_smoothing(overall, training, parents)
    check_number("smoothing, unless 'auto',", asked)
    return float(asked)


def estimate_smoothing(overall: LevelSums, training: Training, parents: Parents | None = None) -> float:
    """Variance within levels over variance between them (one-way analysis), in units of row weight.

    It is the weight at which a level's own mean and the prior deserve equal trust. It needs no tuning,
    and unlike a level's own variance it also shrinks a level of one row.
    With `parents`, the variance between levels is that around their parents.
    """
    weights, target = training.row_weights, training.target
    total, n_rows, n_levels = overall.weight.sum(), np.count_nonzero(weights), np.count_nonzero(overall.weight)
    row = total / n_rows
    above, parent_of = parents or (overall.total, np.zeros(len(overall.weight), dtype=np.intp))
    n_parents = np.count_nonzero(above.weight)
    if n_levels in (n_parents, n_rows):  # one of the two variances cannot be estimated
        return float(_SMOOTHING_RANGE * row)
    prior = overall.prior[0]
    spread = total * prior @ (1 - prior) if target.classes else weights @ (target.values - prior) ** 2
    between = (overall.weight * (overall.means - prior) ** 2).sum()
    noise = max(spread - between, 0) / (n_rows - n_levels)
    around_parents = (overall.weight * (overall.means - above.means[parent_of]) ** 2).sum()
    share_of_parent = overall.weight / np.where(overall.weight > 0, above.weight[parent_of], 1)
    exposure = max((overall.weight * (1 - share_of_parent)).sum(), 1e-12 * row)
    signal = (around_parents - (n_levels - n_parents) * noise) / exposure
    return float(np.clip(noise / signal if signal > 0 else np.inf, row / _SMOOTHING_RANGE, _SMOOTHING_RANGE * row))


@encoder()
class CrossFittedEncoder(SupervisedEncoder, LookupEncoder):
    """A subclass writes `_formula`, and names its outputs in `_stem`.

    Missing is a level like any other. An unseen level is one with no rows.
    """

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        """Each slot's value from the rows in `seen`. Only the prior and the strength of shrinkage may use `overall`."""
        raise NotImplementedError

    def _stem(self) -> str:
        raise NotImplementedError

    def _needs_squares(self) -> bool:
        return False

    def _learn_column(self, column: Column, training: Training) -> tuple[Lookup, Block]:
        return self._learn_slots(column.vocabulary, column.slots(column.vocabulary), training)

    def _learn_slots(self, vocabulary: Vocabulary, slots: Array, training: Training) -> tuple[Lookup, Block]:
        overall, by_fold = fold_sums(slots, vocabulary.size, training, self._needs_squares())
        lookup = self._lookup(vocabulary, self._formula(overall, overall, training), training)
        return lookup, out_of_fold(self._formula(by_fold, overall, training), slots, training)

    def _lookup(self, vocabulary: Vocabulary, table: Array, training: Training) -> Lookup:
        return Lookup(vocabulary, table, training.target.output_names(f"_{self._stem()}"))
