"""Encoders that are a table from level to vector."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import Encoder, encoder
from encadvisor.encoders.blocks import Output, compact, side_by_side, take_rows
from encadvisor.leakage.training import Training
from encadvisor.table import Column, Table, Vocabulary


class Coder(Protocol):
    """What is learnt from one field: a `Lookup`, or other plain data where unseen levels get values of their own."""

    @property
    def suffixes(self) -> list[str]: ...

    @property
    def n_categories(self) -> int: ...

    def apply(self, column: Column) -> Block: ...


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
        self.table = compact(self.table)

    def apply(self, column: Column) -> Block:
        return take_rows(self.table, column.slots(self.vocabulary))


@encoder()
class LookupEncoder(Encoder):
    """Encodes each field by its own table. A subclass writes `_build`."""

    def _build(self, column: Column, training: Training) -> Coder:
        raise NotImplementedError

    def _learn_column(self, column: Column, training: Training) -> tuple[Coder, Block]:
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
