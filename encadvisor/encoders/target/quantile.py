"""A quantile of the target in each level."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.parameters import check_number
from encadvisor.encoders.slotted import find_in
from encadvisor.encoders.target.base import LevelTargetEncoder
from encadvisor.errors import InputError
from encadvisor.leakage.crossfit import LevelSums, by_slot
from encadvisor.leakage.training import AllRows, Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    LookUp,
)
from encadvisor.table import Table, Target


@encoder("quantile")
class QuantileEncoder(LevelTargetEncoder, FieldEncoder):
    """A quantile of the level's target, shrunk toward the overall one. Missing is a level; an unseen one gets that.

    Parameters:
        quantile: From 0 to 1.
        m: The weight of the overall quantile, in rows.
    """

    quantile: float = 0.5
    m: float = 1.0

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_number("quantile", self.quantile, 1)
        check_number("m", self.m)
        rows = AllRows(table, training)  # quantiles do not add up over partitions, so they are the sample's
        slots = self._slotted(find_in(rows, field), rows)
        values, by_fold = quantile_tables(slots.of_row, slots.size, slots.training, self.quantile, self.m)
        operation = LookUp(slots.operation, values)
        return Learnt(operation, outputs_of([field], ["_quantile"]), {operation: slots.out_of_fold(by_fold)})


def quantile_tables(slots: Array, n_slots: int, training: Training, quantile: float, m: float) -> tuple[Array, Array]:
    """Each slot's shrunk quantile from all rows, and for each fold from the rows that it may see."""
    amounts, folds = _amounts(training.target), training.folds
    ascending = training.memo("ascending", lambda: np.argsort(amounts))
    if training.weights is not None:
        ascending = ascending[training.weights[ascending] > 0]

    def sums(rows: Array, starts: Array) -> LevelSums:
        return _quantiles(rows, starts, amounts, training.weights, quantile)

    prior = sums(ascending, np.array([0, len(ascending)])).means
    rows, starts = by_slot(ascending, slots, n_slots)
    fold_of_row = folds.of_row[rows]
    visible = (np.flatnonzero(sees[fold_of_row]) for sees in folds.sees)
    by_fold = [sums(rows[kept], kept.searchsorted(starts)).shrunk(prior, m) for kept in visible]
    return sums(rows, starts).shrunk(prior, m), np.stack(by_fold)


def _amounts(target: Target) -> Array:
    if target.classes and all(isinstance(label, int | float) for label in target.classes):
        return np.array(target.classes, dtype=float)[target.values]
    if target.kind == "multiclass":
        raise InputError("The quantile encoder needs a numeric target, but this one has labels. Use 'target'.")
    return target.values.astype(float, copy=False)


def _quantiles(rows: Array, starts: Array, amounts: Array, weights: Array | None, quantile: float) -> LevelSums:
    """Sums whose means are the quantiles of the runs of `rows` between `starts`, each run ascending.

    It interpolates as NumPy does, and a whole weight acts as that many copies of the row.
    """
    counts = np.diff(starts)
    held = counts > 0
    first, last = starts[:-1][held], starts[1:][held] - 1
    weight, sums = counts.astype(float), np.zeros(len(counts))
    if weights is None:
        lower, fraction = np.divmod(quantile * (last - first), 1)
        around = first + lower.astype(np.intp) + [[0], [1]]
    else:
        running = np.append(0, np.cumsum(weights[rows]))
        weight = np.diff(running[starts])
        copy = np.clip(weight[held] / counts[held], np.finfo(float).tiny, 1)
        lower, fraction = np.divmod(quantile * (weight[held] / copy - 1), 1)
        around = running.searchsorted(running[first] + copy * (lower + np.array([[0.5], [1.5]]))) - 1
    below, above = amounts[rows[around.clip(first, last)]]
    sums[held] = weight[held] * (below + fraction * (above - below))
    return LevelSums(weight[:, None], sums[:, None], sums[:, None])
