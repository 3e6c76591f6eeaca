"""A level as one of a fixed number of buckets."""

from typing import ClassVar

import numpy as np

from encadvisor.backends.numpy.blocks import indicators
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Hash,
    LookUp,
    Operation,
)
from encadvisor.table import Table

_MAX_BUCKETS = 2**16


@encoder("hashing")
class HashingEncoder(FieldEncoder):
    """One 0/1 output a bucket, chosen by a hash of the level. An unseen level is hashed too; missing gets zeros.

    Parameters:
        n_components: The buckets of each column.
        sparse_output: Return a sparse matrix.
    """

    n_components: int = 8
    sparse_output: bool = False

    operations: ClassVar[tuple[type[Operation], ...]] = (Hash,)

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return self.n_components

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_whole("n_components", self.n_components, 1, _MAX_BUCKETS)
        width = int(self.n_components)
        operation = LookUp(Hash(field, width), indicators(np.append(np.arange(width), -1), width))
        return Learnt(operation, outputs_of([field], [f"_hash{bucket + 1}" for bucket in range(width)]))
