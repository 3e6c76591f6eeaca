"""How common a level is."""

from typing import ClassVar

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.slotted import Slotted, find_in
from encadvisor.leakage.crossfit import fold_weights
from encadvisor.leakage.training import Training
from encadvisor.program import Field
from encadvisor.program.operations import LookUp
from encadvisor.table import Table
from encadvisor.table.chunks import tally


@encoder()
class CountingEncoder(FieldEncoder):
    """A new row is not among the rows that were counted. So the training rows are counted out of fold."""

    _stem: ClassVar[str]

    def _formula(self, counts: Array, total: float) -> Array:
        raise NotImplementedError

    def is_cross_fitted(self, training: Training) -> bool:
        return any(each is not None for each in (training.known_target, training.groups, training.time))

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        rows = training.all_rows(table)
        slots, outputs = Slotted.of(find_in(rows, field), rows), outputs_of([field], [f"_{self._stem}"])
        if self.is_cross_fitted(training):
            counts, by_fold = fold_weights(slots.of_row, slots.size, slots.training)
        else:
            counts, by_fold = tally(slots.of_row, slots.training.weights, slots.size).astype(float), None
        operation = LookUp(slots.operation, self._formula(counts, counts.sum())[:, None])
        if by_fold is None:
            return Learnt(operation, outputs)
        own = slots.out_of_fold(self._formula(by_fold, counts.sum())[:, :, None])
        return Learnt(operation, outputs, {operation: own})


@encoder("count")
class CountEncoder(CountingEncoder):
    """The level's training rows, or their total weight. Missing counts as a level; an unseen level gets 0.

    Parameters:
        log: Return log(1 + count).
    """

    log: bool = False

    _stem: ClassVar[str] = "count"

    def _formula(self, counts: Array, total: float) -> Array:
        return np.log1p(counts) if self.log else counts


@encoder("frequency")
class FrequencyEncoder(CountingEncoder):
    """The level's share of the training rows. Missing counts as a level; an unseen level gets 0."""

    _stem: ClassVar[str] = "frequency"

    def _formula(self, counts: Array, total: float) -> Array:
        return counts / total
