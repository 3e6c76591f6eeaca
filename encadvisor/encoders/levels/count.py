"""How common a level is."""

import numpy as np

from encadvisor.encoders.base import encoder
from encadvisor.encoders.lookup import Lookup, LookupEncoder, slot_counts
from encadvisor.leakage.training import Training
from encadvisor.table import Column


@encoder("count")
class CountEncoder(LookupEncoder):
    """The level's training rows, or their total weight. Missing counts as a level; an unseen level gets 0.

    Parameters:
        log: Return log(1 + count).
    """

    log: bool = False

    def _build(self, column: Column, training: Training) -> Lookup:
        counts = slot_counts(column, training.weights)[:, None]
        return Lookup(column.vocabulary, np.log1p(counts) if self.log else counts, ["_count"])


@encoder("frequency")
class FrequencyEncoder(LookupEncoder):
    """The level's share of the training rows. Missing counts as a level; an unseen level gets 0."""

    def _build(self, column: Column, training: Training) -> Lookup:
        counts = slot_counts(column, training.weights)[:, None]
        return Lookup(column.vocabulary, counts / counts.sum(), ["_frequency"])
