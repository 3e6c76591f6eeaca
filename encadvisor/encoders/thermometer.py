"""An order as a row of 0/1 steps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import check_dense
from encadvisor.encoders.codes import median_rank, ordered_vocabulary
from encadvisor.encoders.lookup import Coder, Lookup, LookupEncoder
from encadvisor.encoders.training import Training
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
        return (np.where(np.isnan(column.numbers), self.median, column.numbers)[:, None] >= self.thresholds).astype(
            float
        )


@encoder("thermometer")
class ThermometerEncoder(LookupEncoder):
    """One 0/1 output for each step up the order: whether the level is at least that high. Missing, and a level off
    the scale, get the median's outputs. An unseen number falls between the thresholds.

    Parameters:
        order: The levels from low to high. By default the order that the profiler finds, or else sorted.
    """

    order: Sequence[Any] | None = None

    def _build(self, column: Column, training: Training) -> Coder:
        vocabulary = ordered_vocabulary(column, self.order)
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
