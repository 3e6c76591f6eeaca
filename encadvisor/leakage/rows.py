"""Recognises training rows, so that `transform` can give them their out-of-fold values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.leakage.row_fields import identifying_fields
from encadvisor.leakage.row_hashes import hash_labels, hash_rows, mix
from encadvisor.program.field import Field
from encadvisor.table import Table

NEW = -1
AMBIGUOUS = -2
MIN_UNIQUE_SHARE = 0.9
_ROWS_TO_TRUST = 300
_ROWS_TO_PROBE = 64


@dataclass(eq=False)
class RowMemory:
    """Hashes of the training rows, and none of their values.

    `used` hashes what the encoders read. `whole` adds the `other` columns, such as a dropped key, and serves
    whenever a table still has them. Each field is paired with how it was stored at fit. `left_out` holds the places,
    in the table as it was passed, of any rows that had no target. `used_suffices` says that a new row would hardly
    ever match a training row in `used`, so that one which does is that row, whatever became of the other columns.
    """

    fields: tuple[tuple[Field, str], ...]
    other: tuple[tuple[Field, str], ...]
    used: Array
    whole: Array
    labels: Any = field(repr=False)
    left_out: Array | None = None
    used_suffices: bool = False

    @classmethod
    def of(cls, table: Table, read: Sequence[Field], in_time: bool) -> RowMemory:
        chosen = identifying_fields(table, read)
        fields, other = (tuple((each, each.of(table).storage) for each in part) for part in chosen)
        used = hash_rows(table, fields)
        labels = pd.RangeIndex(table.n_rows) if table.index is None else table.index
        if not other:
            return cls(fields, other, used, used, labels)
        # By the rule of three, under 1% of new rows then match. But in time, the same things come round again.
        suffices = not in_time and table.n_rows >= _ROWS_TO_TRUST and len(pd.unique(used)) == table.n_rows
        return cls(fields, other, used, hash_rows(table, other, used), labels, used_suffices=suffices)

    def find(self, table: Table, *, doubt_labels: bool = False) -> Array:
        """Each row's position in the training table, or NEW, or AMBIGUOUS if several share its label and values.

        With `doubt_labels`, labels count only in a batch of nothing but training rows, some of them alike:
        a short list of levels, numbered from 0, is then never taken for the first training rows.
        """
        used = hash_rows(table, self.fields)
        if not (self.other and all(_comparable(table, *each) for each in self.other)):
            return self._find(table, used, self._by_used, doubt_labels)
        found = self._find(table, hash_rows(table, self.other, used), self._by_whole, doubt_labels)
        if self.used_suffices and (new := found == NEW).any():
            found[new] = np.maximum(self._by_used.by_value.find(used[new]), NEW)
        return found

    def _find(self, table: Table, hashes: Array, known: _Known, doubt_labels: bool) -> Array:
        if np.array_equal(hashes, known.hashes):
            return np.arange(table.n_rows)
        by_value = known.by_value.find(hashes)
        found = np.maximum(by_value, NEW) if known.mostly_unique else np.full(table.n_rows, NEW)
        if self.left_out is not None and table.n_rows == len(known.hashes) + len(self.left_out):
            places = np.delete(np.arange(table.n_rows), self.left_out)
            if np.array_equal(hashes[places], known.hashes):
                found[places] = np.arange(len(places))
                return found
        unsettled, index = np.flatnonzero(by_value != found), table.index
        if not len(unsettled) or (index is None and table.n_rows <= len(known.hashes)):
            return found
        labels = pd.RangeIndex(table.n_rows) if index is None else index

        def by_label(rows: Array) -> Array:
            return known.by_label(self._label_hashes()).find(mix(hashes[rows], hash_labels(labels[rows])))

        # A few rows are enough to show that most batches are not the training rows.
        if doubt_labels and (by_label(unsettled[:_ROWS_TO_PROBE]) == NEW).any():
            return found
        labelled = found.copy()
        labelled[unsettled] = by_label(unsettled)
        trusted = not doubt_labels or ((labelled != NEW).all() and len(pd.unique(hashes)) < len(hashes))
        if index is None:  # positions stand for labels only where every training row is in its place
            trusted = trusted and np.count_nonzero(labelled >= 0) >= len(known.hashes)
        return labelled if trusted else found

    @cached_property
    def _by_used(self) -> _Known:
        return _Known(self.used)

    @cached_property
    def _by_whole(self) -> _Known:
        return _Known(self.whole)

    def _label_hashes(self) -> Array:
        # Hashed at first need, since a string index is slow to hash.
        if isinstance(self.labels, pd.Index):
            self.labels = hash_labels(self.labels)
        return self.labels

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"labels": self._label_hashes()}


def recall(block: Block, out_of_fold: Block, found: Array) -> Block:
    """Replace the rows that `RowMemory.find` knew by their out-of-fold values.

    An ambiguous row gets the mean of them all, or zeros if they are sparse: a twin's values may hold its target.
    """
    recalled = out_of_fold[np.maximum(found, 0)]
    if sparse.issparse(block):
        return sparse.csr_matrix(
            sparse.diags(1.0 * (found >= 0)) @ recalled + sparse.diags(1.0 * (found == NEW)) @ block
        )
    block = np.where((found >= 0)[:, None], recalled, block)
    if (ambiguous := found == AMBIGUOUS).any():
        block[ambiguous] = out_of_fold.mean(axis=0)
    return block


class _Positions:
    """Where each hash is among these: its position, or NEW, or AMBIGUOUS if it is there more than once."""

    def __init__(self, hashes: Array) -> None:
        codes, distinct = pd.factorize(hashes)
        self._hashes = pd.Index(distinct)
        self._position = np.full(len(distinct) + 1, NEW)  # the last is for a hash that is not there
        self._position[codes] = np.arange(len(codes))
        repeated = np.flatnonzero(np.bincount(codes) > 1)
        self._position[repeated] = AMBIGUOUS
        self.n_unique = len(distinct) - len(repeated)

    def find(self, hashes: Array) -> Array:
        return self._position[self._hashes.get_indexer(hashes)]


class _Known:
    """The training rows' hashes, with indexes that are built at first need."""

    def __init__(self, hashes: Array) -> None:
        self.hashes = hashes
        self._by_label: _Positions | None = None

    @cached_property
    def by_value(self) -> _Positions:
        return _Positions(self.hashes)

    @property
    def mostly_unique(self) -> bool:
        return self.by_value.n_unique >= MIN_UNIQUE_SHARE * len(self.hashes)

    def by_label(self, labels: Array) -> _Positions:
        if self._by_label is None:
            self._by_label = _Positions(mix(self.hashes, labels))
        return self._by_label


def _comparable(table: Table, read: Field, storage: str) -> bool:
    """Whether the column is there, and has not changed between a date or a duration and its text."""
    if read.column not in table:
        return False
    column = table[read.column]
    return (column.storage == "moment") == (storage == "moment") and not (column.origin.duration and storage == "text")
