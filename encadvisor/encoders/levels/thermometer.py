"""An order as a row of 0/1 steps."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import check_dense
from encadvisor.encoders.levels.order import OrderEncoder, median_rank
from encadvisor.encoders.lookup import Coder, Lookup
from encadvisor.leakage.training import Training
from encadvisor.table import Column


@dataclass(eq=False)
class Steps:
    """One output a threshold: 1 where the number reaches it. NaN counts as `median`."""

    thresholds: Array
    median: float
    suffixes: list[str]
    n_categories: ClassVar[int] = 0

    def apply(self, column: Column) -> Array:
        check_dense(len(column), len(self.thresholds))
        filled = np.where(np.isnan(column.numbers), self.median, column.numbers)
        return (filled[:, None] >= self.thresholds).astype(float)


@encoder("thermometer")
class ThermometerEncoder(OrderEncoder):
    """One 0/1 output for each step up the order: whether the level is at least that high. Missing, and a level off
    the scale, get the median's outputs. An unseen number falls between the thresholds.
    """

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return n_levels

    def _build(self, column: Column, training: Training) -> Coder:
        vocabulary = self._ordered_vocabulary(column)
        n_levels = vocabulary.unseen
        check_dense(max(len(column), n_levels), n_levels)
        median = int(median_rank(column, vocabulary))
        suffixes = [f">={label}" for label in vocabulary.labels[1:]]
        if n_levels and vocabulary.numeric and (np.diff(vocabulary.levels) > 0).all():
            # Halfway, so that a step does not hang on the last digit of a float32.
            thresholds = vocabulary.levels[:-1] / 2 + vocabulary.levels[1:] / 2
            return Steps(thresholds, float(vocabulary.levels[median]), suffixes)
        ranks = np.append(np.arange(n_levels), [median, median])
        return Lookup(vocabulary, (ranks[:, None] >= np.arange(1, n_levels)).astype(float), suffixes)
