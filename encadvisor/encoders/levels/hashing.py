"""A level as one of a fixed number of buckets."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from encadvisor.arrays import Block
from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import indicators, take_rows
from encadvisor.encoders.lookup import LookupEncoder
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.table import Column
from encadvisor.table.levels import plainest_text

_MAX_BUCKETS = 2**16
_CELLS_AT_ONCE = 2**20


@dataclass(eq=False)
class Buckets:
    """A level's bucket is the MD5 of its plainest text, modulo the number of `suffixes`."""

    suffixes: list[str]
    n_categories: ClassVar[int] = 0

    def apply(self, column: Column) -> Block:
        from category_encoders import HashingEncoder

        width = len(self.suffixes)
        texts = [plainest_text(text).encode(errors="replace").decode() for text in column.texts]
        levels, step = np.array(texts, dtype=object)[:, None], _CELLS_AT_ONCE // width
        buckets = [
            HashingEncoder.hash_chunk("md5", levels[start : start + step], width).argmax(axis=1)
            for start in range(0, len(levels), step)
        ]
        return take_rows(indicators(np.concatenate([*buckets, [-1]]), width), column.codes)


@encoder("hashing")
class HashingEncoder(LookupEncoder):
    """One 0/1 output a bucket, chosen by a hash of the level. An unseen level is hashed too; missing gets zeros.

    Parameters:
        n_components: The buckets of each column.
        sparse_output: Return a sparse matrix.
    """

    n_components: int = 8
    sparse_output: bool = False

    portable: ClassVar[bool] = False

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.n_components or n_levels)

    def _build(self, column: Column, training: Training) -> Buckets:
        check_whole("n_components", self.n_components, 1, _MAX_BUCKETS)
        return Buckets([f"_hash{bucket + 1}" for bucket in range(self.n_components)])
