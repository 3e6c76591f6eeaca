"""Folds for a table in partitions. A row's fold follows from the row itself, so nothing is kept for each row."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.leakage.folds import N_TIME_BLOCKS, Folds, inner_folds, ordered_folds, time_blocks
from encadvisor.leakage.row_hashes import Stored, hash_rows, mix
from encadvisor.leakage.training import Training
from encadvisor.program import Field
from encadvisor.table import Table
from encadvisor.table.chunks import by_chunk, looked_up

_BUCKETS = 4096


@dataclass(frozen=True, eq=False)
class Seating:
    """A row's seat is its block of time, and a bucket that its group, or else its own hash, falls in.

    `edges` holds the first time of each block but the first.
    """

    groups: Stored | None
    time: Field | None
    edges: Array
    seed: int

    @classmethod
    def of(cls, groups: Stored | None, time: Field | None, sample: Training) -> Seating:
        edges = np.empty(0)
        if sample.time is not None:
            times = np.sort(sample.time)
            edges = times[1:][np.diff(time_blocks(times, N_TIME_BLOCKS)) > 0]
        return cls(groups, time, edges, sample.seed)

    @property
    def columns(self) -> list[Hashable]:
        return [each.column for each in (self.groups and self.groups[0], self.time) if each]

    @property
    def size(self) -> int:
        return _BUCKETS * (len(self.edges) + 1)

    def seats(self, table: Table, hashes: Callable[[Table], Array]) -> Array:
        """`hashes` tells the rows apart."""
        blocks = 0 if self.time is None else self.edges.searchsorted(self.time.of(table).numbers, side="right")
        if self.groups is None and self.time is not None:
            return np.asarray(blocks) * _BUCKETS
        units = hashes(table) if self.groups is None else hash_rows(table, [self.groups])
        return blocks * _BUCKETS + (mix(np.array([self.seed], np.uint64), units) % _BUCKETS).astype(np.intp)


@dataclass(frozen=True, eq=False)
class ByFold:
    """What an operation gives training rows, wherever they are: `pick(read(rows), their folds)`."""

    fold_of_seat: Array
    read: Callable[[Table], Any]
    pick: Callable[[Any, Array], Block]

    def __call__(self, table: Table, seats: Array) -> Block:
        return self.pick(self.read(table), self.fold_of_seat[seats])


@dataclass(frozen=True, eq=False)
class _SeatedFolds(Folds):
    of_seat: Array = field(kw_only=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class SeatedTraining(Training):
    """All rows of a table in partitions, as Dask arrays, or a sample of them, with the same folds.

    Attributes:
        sampled_seats: Those of the sample, which show the large groups.
        partitions: For the sample, the `AllRows` of the whole table.
    """

    seating: Seating
    seats: Array
    sampled_seats: Array
    partitions: Any = None

    @cached_property
    def row_weights(self) -> Array:
        return by_chunk(_ones, self.seats) if self.weights is None else self.weights

    @cached_property
    def folds(self) -> Folds:
        buckets, blocks = self._to_deal
        if self.seating.time is None:
            return self._seated(inner_folds(len(buckets), buckets, None, self.seed))
        # Any group may have rows in any block, so each is taken to span them all.
        groups = None if self.seating.groups is None else buckets
        return self._seated(inner_folds(len(buckets), groups, blocks, self.seed))

    def _ordered_folds(self, seed: Sequence[int]) -> Folds:
        buckets, _ = self._to_deal
        return self._seated(ordered_folds(len(buckets), buckets, seed))

    @property
    def is_in_time(self) -> bool:
        return self.seating.time is not None

    def all_rows(self, table: Table) -> Any:
        return self.partitions or super().all_rows(table)

    def out_of_fold[T](self, read: Callable[[Table], T], known: T, pick: Callable[[T, Array], Block]) -> ByFold:
        assert isinstance(self.folds, _SeatedFolds)
        return ByFold(self.folds.of_seat, read, pick)

    def take(self, rows: Array) -> Training:
        taken: Any = super().take(rows)
        return replace(taken, seats=self.seats[rows], partitions=None)

    @property
    def _to_deal(self) -> tuple[Array, Array]:
        """Every seat as if it were a row, and then the sample's rows, so that a few large groups part evenly."""
        blocks, buckets = np.divmod(np.append(np.arange(self.seating.size), self.sampled_seats), _BUCKETS)
        return buckets, blocks

    def _seated(self, dealt: Folds) -> Folds:
        of_seat = dealt.of_row[: self.seating.size].copy()
        return _SeatedFolds(looked_up(of_seat, self.seats), dealt.sees, dealt.forward, of_seat=of_seat)


def _ones(seats: Array) -> Array:
    return np.ones(len(seats))
