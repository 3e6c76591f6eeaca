"""Encoders that are a table from level to vector."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import Encoder, encoder
from encadvisor.encoders.blocks import Output, check_dense, side_by_side
from encadvisor.encoders.training import Training
from encadvisor.table import Column, Table, Vocabulary

_WIDEST_DENSE_TABLE = 32


@dataclass(eq=False)
class Lookup:
    """`table` has a row for each slot of the vocabulary: the levels, then unseen, then missing.

    Each of `suffixes` is appended to the field's name to name an output.
    """

    vocabulary: Vocabulary
    table: Block
    suffixes: list[str]
    n_categories: int = 0

    def __post_init__(self) -> None:
        if sparse.issparse(self.table):
            narrow = self.table.shape[1] <= _WIDEST_DENSE_TABLE
            self.table = self.table.toarray() if narrow else sparse.csr_matrix(self.table)

    def apply(self, column: Column) -> Block:
        slots = column.slots(self.vocabulary)
        if not isinstance(self.table, np.ndarray):
            return self.table[slots]
        check_dense(len(slots), self.table.shape[1])
        return self.table.take(slots, axis=0)


@encoder()
class LookupEncoder(Encoder):
    """Encodes each field by its own table. A subclass writes `_build`."""

    def _build(self, column: Column, training: Training) -> Lookup:
        raise NotImplementedError

    def _learn_column(self, column: Column, training: Training) -> tuple[Lookup, Block]:
        lookup = self._build(column, training)
        return lookup, lookup.apply(column)

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        learnt = [self._learn_column(field.of(table), training) for field in self.fields_]
        self.lookups_ = [lookup for lookup, _ in learnt]
        outputs = [
            Output(field.name + suffix, (field.column,), lookup.n_categories)
            for field, lookup in zip(self.fields_, self.lookups_, strict=True)
            for suffix in lookup.suffixes
        ]
        return side_by_side([block for _, block in learnt], table.n_rows), outputs

    def _encode(self, table: Table) -> Block:
        blocks = [lookup.apply(field.of(table)) for field, lookup in zip(self.fields_, self.lookups_, strict=True)]
        return side_by_side(blocks, table.n_rows)


def slot_counts(column: Column, weights: Array | None = None) -> Array:
    """Rows, or their total weight, in each slot of the column's own vocabulary."""
    vocabulary = column.vocabulary
    return np.bincount(column.slots(vocabulary), weights, minlength=vocabulary.size).astype(float)


def alphabetical(column: Column) -> Array:
    """The column's level codes, sorted by level."""
    return np.argsort(column.levels, kind="stable")


def most_frequent(column: Column, min_rows: float, at_most: int | None) -> Array:
    """The codes of the commonest levels, sorted by level. Ties go by level too, so row order plays no part."""
    common = np.flatnonzero(column.counts >= min_rows)
    common = common[np.argsort(column.levels[common], kind="stable")]
    return common[np.sort(np.argsort(-column.counts[common], kind="stable")[:at_most])]
