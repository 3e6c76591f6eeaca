"""What the encoders that are a formula of a level's sums have in common."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import FieldEncoder, Learnt, SupervisedEncoder, encoder, outputs_of
from encadvisor.encoders.parameters import check_number
from encadvisor.encoders.slotted import Slotted, find_in
from encadvisor.leakage.crossfit import LevelSums, fold_sums
from encadvisor.leakage.training import AllRows, Training
from encadvisor.program import Field
from encadvisor.program.operations import LookUp, Slots
from encadvisor.table import Table

# An estimated smoothing stays within this factor of one row's weight.
_SMOOTHING_RANGE = 1000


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
    target = training.target
    total, n_rows, n_levels = overall.weight.sum(), training.n_weighted, np.count_nonzero(overall.weight)
    row = total / n_rows
    above, parent_of = parents or (overall.total, np.zeros(len(overall.weight), dtype=np.intp))
    n_parents = np.count_nonzero(above.weight)
    if n_levels in (n_parents, n_rows):  # one of the two variances cannot be estimated
        return float(_SMOOTHING_RANGE * row)
    prior = overall.prior[0]
    spread = (
        total * prior @ (1 - prior)
        if target.classes
        else training.memo(("spread", prior[0]), lambda: _spread(training, prior))
    )
    between = (overall.weight * (overall.means - prior) ** 2).sum()
    noise = max(spread - between, 0) / (n_rows - n_levels)
    around_parents = (overall.weight * (overall.means - above.means[parent_of]) ** 2).sum()
    share_of_parent = overall.weight / np.where(overall.weight > 0, above.weight[parent_of], 1)
    exposure = max((overall.weight * (1 - share_of_parent)).sum(), 1e-12 * row)
    signal = (around_parents - (n_levels - n_parents) * noise) / exposure
    return float(np.clip(noise / signal if signal > 0 else np.inf, row / _SMOOTHING_RANGE, _SMOOTHING_RANGE * row))


def _spread(training: Training, mean: Array) -> float:
    return float((training.row_weights * (training.target.values - mean[0]) ** 2).sum())


@encoder()
class LevelTargetEncoder(SupervisedEncoder):
    """An encoder of each level's own targets.

    Parameters:
        ordered: Encode a training row from the rows before it in a random order, so that a later split of the
            outputs is not flattered. If False, from four fifths of the rows, which a linear model prefers.
    """

    ordered: bool = True

    def _slotted(self, slots: Slots, rows: AllRows) -> Slotted:
        slotted = Slotted.of(slots, rows)
        return slotted.in_order() if self.ordered else slotted


@encoder()
class CrossFittedEncoder(LevelTargetEncoder, FieldEncoder):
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

    def _rows(self, table: Table, training: Training) -> AllRows:
        return training.all_rows(table)

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        rows = self._rows(table, training)
        return self._learn_slots(find_in(rows, field), [field], rows)

    def _learn_slots(self, slots: Slots, fields: Sequence[Field], rows: AllRows) -> Learnt:
        values, own = self._values(self._slotted(slots, rows))
        operation, names = LookUp(slots, values), rows.training.target.output_names(f"_{self._stem()}")
        return Learnt(operation, outputs_of(fields, names), {operation: own})

    def _values(self, slots: Slotted) -> tuple[Array, Any]:
        """Each slot's value from all rows, and each training row's from the rows that it may see."""
        values, by_fold = self._tables(slots.of_row, slots.size, slots.training)
        return values, slots.out_of_fold(by_fold)

    def _tables(self, slots: Array, n_slots: int, training: Training) -> tuple[Array, Array]:
        """Each slot's value from all rows, and for each fold from the rows that it may see."""
        overall, by_fold = fold_sums(slots, n_slots, training, self._needs_squares())
        return self._formula(overall, overall, training), self._formula(by_fold, overall, training)
