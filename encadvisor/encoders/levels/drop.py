"""Leaves a column out."""

import numpy as np

from encadvisor.encoders.base import Encoder, Learnt, encoder
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Constant,
)
from encadvisor.table import Table


@encoder("drop")
class DropEncoder(Encoder):
    """No output at all, so missing and unseen levels do not matter, and later tables need not have the column."""

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return 0

    def _choose_fields(self, table: Table) -> list[Field]:
        return []

    def _learn(self, table: Table, training: Training) -> Learnt:
        return Learnt(Constant(np.empty(0)), [])
