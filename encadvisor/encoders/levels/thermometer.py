"""An order as a row of 0/1 steps."""

from typing import ClassVar

import numpy as np

from encadvisor.backends.numpy.blocks import check_dense
from encadvisor.encoders.base import Learnt, encoder, outputs_of
from encadvisor.encoders.levels.order import OrderEncoder, median_rank
from encadvisor.encoders.lookup import Lookup
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import Bin, LookUp
from encadvisor.table import Table


@encoder("thermometer")
class ThermometerEncoder(OrderEncoder):
    """One 0/1 output for each step up the order: whether the level is at least that high. Missing, and a level off
    the scale, get the median's outputs. An unseen number falls between the thresholds.
    """

    keeps_order: ClassVar[bool] = True

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return n_levels

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        column = field.of(table)
        vocabulary = self._ordered_vocabulary(column)
        n_levels = vocabulary.unseen
        check_dense(max(len(column), n_levels), n_levels)
        median = int(median_rank(column, vocabulary))
        suffixes = [f">={label}" for label in vocabulary.labels[1:]]
        steps = (np.append(np.arange(n_levels), [median, median])[:, None] >= np.arange(1, n_levels)).astype(float)
        if n_levels and vocabulary.numeric and (np.diff(vocabulary.levels) > 0).all():
            # Halfway, so that a step does not hang on the last digit of a float32.
            halfway = vocabulary.levels[:-1] / 2 + vocabulary.levels[1:] / 2
            return Learnt(LookUp(Bin(field, np.nextafter(halfway, -np.inf)), steps[:-1]), outputs_of([field], suffixes))
        return Lookup(vocabulary, steps, suffixes).of(field)
