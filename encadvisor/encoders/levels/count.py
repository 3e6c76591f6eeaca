"""How common a level is."""

from typing import ClassVar

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.lookup import slot_counts
from encadvisor.leakage.crossfit import weight_out_of_fold
from encadvisor.leakage.training import Training
from encadvisor.program import Field
from encadvisor.program.operations import Find, LookUp
from encadvisor.table import Table


@encoder()
class CountingEncoder(FieldEncoder):
    """A new row is not among the rows that were counted. So the training rows are counted out of fold."""

    _stem: ClassVar[str]

    def _formula(self, counts: Array, total: float) -> Array:
        raise NotImplementedError

    def is_cross_fitted(self, training: Training) -> bool:
        return any(each is not None for each in (training.known_target, training.groups, training.time))

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        column = field.of(table)
        counts = slot_counts(column, training.weights)
        operation = LookUp(Find(field, column.vocabulary), self._formula(counts, counts.sum())[:, None])
        outputs = outputs_of([field], [f"_{self._stem}"])
        if not self.is_cross_fitted(training):
            return Learnt(operation, outputs)
        others = weight_out_of_fold(column.slots(column.vocabulary), len(counts), training)
        return Learnt(operation, outputs, {operation: self._formula(others, counts.sum())[:, None]})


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
