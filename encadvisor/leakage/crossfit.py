"""The one cross-fitter: sums of the target by level and fold, from which each target encoder is a formula."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from encadvisor.arrays import Array
from encadvisor.leakage.training import Training
from encadvisor.table.chunks import tally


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

    def by_fold(keys: Array, values: Array | None, width: int = 1) -> Array:
        return tally(keys, values, len(folds) * n_slots * width).reshape(len(folds), n_slots, width)

    if target.kind == "regression":
        weighted = target.values if weights is None else target.values * weights
        tallies = [by_fold(cells, weights), by_fold(cells, weighted)]
        tallies += [by_fold(cells, weighted * target.values)] if squares else []
    else:
        n_classes = max(2, len(target.classes))
        by_class = by_fold(cells * n_classes + target.values, weights, n_classes)
        tallies = [by_class.sum(axis=2, keepdims=True), by_class[:, :, -target.width :]]
    overall = [each.sum(axis=0, dtype=float) for each in tallies]
    seen = [np.tensordot(folds.sees.astype(float), each, axes=1) for each in tallies]
    return LevelSums(overall[0], overall[1], overall[-1]), LevelSums(seen[0], seen[1], seen[-1])


def in_own_fold(by_fold: Array, slots: Array, folds: Array) -> Array:
    """Each row's entry in its own fold's table, from tables of (folds, slots, width)."""
    _, n_slots, width = by_fold.shape
    return by_fold.reshape(-1, width).take(folds * n_slots + slots, axis=0)


def fold_weights(slots: Array, n_slots: int, training: Training) -> tuple[Array, Array]:
    """The weight in each slot, and for each fold that among the rows which it may see, scaled up to the whole table.

    Leaving out only a row's own group would tell a model that group's size, which no new row's count does.
    """
    folds = training.folds
    by_fold = tally(folds.of_row * n_slots + slots, training.weights, len(folds) * n_slots).reshape(len(folds), n_slots)
    seen = folds.sees.astype(float) @ by_fold
    return by_fold.sum(axis=0, dtype=float), seen / np.maximum(seen.sum(axis=1, keepdims=True), 1e-300) * by_fold.sum()


def by_slot(rows: Array, slots: Array, n_slots: int) -> tuple[Array, Array]:
    """These rows with each slot's together and still in their order, and where each slot starts and the last ends."""
    keys = slots[rows].astype(np.min_scalar_type(n_slots))  # NumPy sorts short integers in linear time
    return rows[np.argsort(keys, kind="stable")], np.append(0, np.bincount(keys, minlength=n_slots).cumsum())
