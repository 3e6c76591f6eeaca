"""Encoders that are a table from level to vector."""

from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy.blocks import compact
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.leakage.training import Training
from encadvisor.program import Field
from encadvisor.program.operations import Find, LookUp
from encadvisor.table import Column, Table, Vocabulary


@dataclass(frozen=True, eq=False)
class Lookup:
    """`table` has a row for each slot of the vocabulary: the levels, then unseen, then missing.

    Each of `suffixes` is appended to the field's name to name an output.
    """

    vocabulary: Vocabulary
    table: Block
    suffixes: list[str]
    n_categories: int = 0

    def of(self, field: Field) -> Learnt:
        operation = LookUp(Find(field, self.vocabulary), compact(self.table))
        return Learnt(operation, outputs_of([field], self.suffixes, n_categories=self.n_categories))


@encoder()
class LookupEncoder(FieldEncoder):
    """Encodes each field by its own table. A subclass writes `_build`."""

    def _build(self, column: Column, training: Training) -> Lookup:
        raise NotImplementedError

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        return self._build(field.of(table), training).of(field)


def slot_counts(column: Column, weights: Array | None = None) -> Array:
    """Rows, or their total weight, in each slot of the column's own vocabulary."""
    vocabulary = column.vocabulary
    return np.bincount(column.slots(vocabulary), weights, minlength=vocabulary.size).astype(float)


def sorted_vocabulary(column: Column) -> Vocabulary:
    return Vocabulary(column.vocabulary.levels[np.argsort(column.levels, kind="stable")])


def leftover_outputs(column: Column, vocabulary: Vocabulary) -> dict[int, str]:
    """Suffixes for the unseen and the missing slot, where training rows fall in them."""
    leftovers = {}
    if (column.level_slots(vocabulary) == vocabulary.unseen).any():
        leftovers[vocabulary.unseen] = "_other"
    if column.missing.any():
        leftovers[vocabulary.missing] = "_missing"
    return leftovers


def most_frequent(column: Column, min_rows: float, at_most: int | None, counts: Array | None = None) -> Array:
    """The codes of the commonest levels, sorted by level. Ties go by level too, so row order plays no part."""
    counts = column.counts if counts is None else counts
    common = np.flatnonzero(counts >= min_rows)
    common = common[np.argsort(column.levels[common], kind="stable")]
    return common[np.sort(np.argsort(-counts[common], kind="stable")[:at_most])]
