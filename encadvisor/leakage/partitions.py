"""All rows of a table in partitions, as the encoders learn from them."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from itertools import batched
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.leakage.copies import find_copies
from encadvisor.leakage.row_fields import identifying_fields
from encadvisor.leakage.row_hashes import Stored, hash_rows
from encadvisor.leakage.seats import ByFold, SeatedTraining, Seating
from encadvisor.leakage.survey import survey
from encadvisor.leakage.training import AllRows, Training, checked_time, checked_weights
from encadvisor.leakage.witnesses import PartitionedRows
from encadvisor.profiling import profile_column
from encadvisor.profiling.text.target import merged_spellings
from encadvisor.program import Field, Schema
from encadvisor.program.conform import conform
from encadvisor.program.operations import Operation
from encadvisor.reading import LabelReader
from encadvisor.table import Column, Reader, Table, Vocabulary
from encadvisor.table.chunks import ChunkedMatrix, as_array, kept_chunks, mapped, reduced, tally
from encadvisor.table.column import Storage
from encadvisor.table.counts import Counts
from encadvisor.table.exposure import exposure_in, weighted_by
from encadvisor.table.partitions import Source

ROWS_OF_A_CHUNK = 500_000
MOST_LEVELS = 2**22
_MOST_GROUPS = 2**22


class Partitions(AllRows):
    """It reads the frame once, and keeps the columns that the plan needs for as long as it lives.

    `sample` is what the encoders get beside the sample's table. Its `all_rows` leads back here.
    """

    def __init__(self, source: Source, schema: Schema, read: Sequence[Field], sample: Training) -> None:
        self._schema = schema
        self.table = _table(schema, source.sample)
        self._roles = roles = _Roles.of(source, self.table, sample)
        self._read(source, roles)
        self._levels: dict[Field, Column] = {}

        targets = self.each(roles.targets)
        used, _ = identifying_fields(self.table.select(schema.inputs), read)
        self._known = survey(self._total, roles.targets, len(targets), used, self.table)
        self._latest: float = np.inf if roles.time is None else self._total(roles.latest, _last)

        self._seating = Seating.of(roles.groups, roles.time, sample)
        seats = partial(self._seating.seats, hashes=self._known.hasher)
        given = {each.name: getattr(sample, each.name) for each in fields(Training) if each.init}
        sampled_seats = seats(self.table)
        seated = SeatedTraining(**given, seating=self._seating, seats=sampled_seats, sampled_seats=sampled_seats)
        if roles.groups is not None:
            buckets = partial(_group_buckets, roles.groups)
            held = np.flatnonzero(tally(self.each(buckets), None, _MOST_GROUPS))
            self._n_groups, self._group_codes = len(held), partial(_group_codes, roles.groups, held)
        self.training = replace(
            seated,
            n_rows=len(targets),
            known_target=sample.known_target and replace(sample.known_target, values=targets),
            weights=None if sample.weights is None else self.each(roles.row_weights),
            groups=None if roles.groups is None else self.each(self._group_codes),
            time=None,
            copies=None,
            exposure=None,
            seats=self.each(seats),
        )
        self._seated = replace(seated, groups=None if roles.groups is None else self._group_codes(self.table))

    @property
    def sample(self) -> SeatedTraining:
        return replace(self._seated, partitions=self)

    def training_rows(self, by_fold: Mapping[Operation, ByFold]) -> PartitionedRows:
        return PartitionedRows(self._known, self._seating, self._latest, by_fold)

    def in_memory(self, n_rows: int) -> tuple[Table, SeatedTraining]:
        if n_rows <= self.table.n_rows:
            return self.table, self.sample
        import dask

        roles, sample = self._roles, self.sample
        seeds = [(sample.seed, number) for number in range(len(self._parts))]
        parts = mapped(partial(roles.drawn, n_rows / self.training.n_rows), self._parts, seeds)
        table = _table(self._schema, pd.concat(dask.compute(*parts)))
        target = replace(sample.target, values=roles.targets(table))
        return table, replace(
            sample,
            n_rows=table.n_rows,
            known_target=target,
            weights=None if sample.weights is None else roles.row_weights(table),
            exposure=roles.exposures(table),
            groups=None if roles.groups is None else self._group_codes(table),
            time=None if roles.time is None else roles.time.of(table).numbers,
            copies=find_copies(table.select(self._schema.inputs), target) if roles.groups is None else None,
            seats=self._seating.seats(table, self._known.hasher),
        )

    def groups(self) -> tuple[int, Callable[[Table], Array]]:
        return self._n_groups, self._group_codes

    def levels(self, field: Field) -> Column:
        if field not in self._levels:
            self._levels[field] = self._all_levels(field)
        return self._levels[field]

    def each(self, read: Callable[[Table], Array]) -> Any:
        return as_array(kept_chunks(self._mapped(read)), self._lengths, read(self.table.take(np.arange(1))))

    def distinct(self, read: Callable[[Table], Array]) -> Array:
        return np.sort(self._commonest(partial(_counts_of, read)))

    def matrix(self, reads: Sequence[Callable[[Table], sparse.csr_matrix]]) -> ChunkedMatrix:
        return ChunkedMatrix(kept_chunks(self._mapped(partial(_side_by_side, reads))), self._lengths)

    def _read(self, source: Source, roles: _Roles) -> None:
        """Small partitions are joined, since each costs a vector of all levels in every pass."""
        import dask

        columns = list(dict.fromkeys([*self._schema.inputs, *source.roles.values()]))
        parts = source.frame[columns].to_delayed()
        runs = batched(parts, max(1, ROWS_OF_A_CHUNK * len(parts) // source.n_rows), strict=False)
        parts = kept_chunks(mapped(roles.usable, [list(run) for run in runs]))
        lengths = dask.compute(*mapped(len, parts))
        self._parts = [part for part, length in zip(parts, lengths, strict=True) if length]
        self._lengths = [length for length in lengths if length]

    def _mapped(self, function: Callable[[Table], Any]) -> list[Any]:
        return mapped(partial(_applied, function, self._schema), self._parts)

    def _total[T](self, function: Callable[[Table], T], combine: Callable[[list[T]], T]) -> T:
        return reduced(self._mapped(function), combine)

    def _commonest(self, count: Callable[[Table], Counts]) -> Array:
        return self._total(count, partial(Counts.merged, at_most=MOST_LEVELS)).keys

    def _all_levels(self, field: Field) -> Column:
        if isinstance(field.reader, LabelReader) and self.table[field.column].storage == "text":
            return self.levels(Field(field.column)).read(field.reader)
        like = field.of(self.table)
        levels = self._commonest(partial(_level_counts, field, like.storage))
        return Column(like.name, like.storage, factors=(np.arange(len(levels)), levels), origin=like.origin)


@dataclass(frozen=True, eq=False)
class _Roles:
    """Reads the target, weights, groups and time of any partition as those of the sample were read."""

    target: Field | None
    classes: Vocabulary | None
    weights: Hashable | None
    groups: Stored | None
    time: Field | None
    exposure: Hashable | None
    average_exposure: float | None

    @classmethod
    def of(cls, source: Source, table: Table, sample: Training) -> _Roles:
        y, groups, time = (source.roles.get(role) for role in ("y", "groups", "time"))
        labels = () if y is None else sample.target.classes
        spelling: Reader | None = None
        if labels and table[y].storage == "text":
            spelling = LabelReader(tuple(merged_spellings(table[y]).items()), known=labels)
        dates = source.time_reader
        if time is not None and dates is None and table[time].storage == "text":
            dates = profile_column(table[time]).values
        return cls(
            None if y is None else Field(y, spelling),
            Vocabulary.of(labels) if labels else None,
            source.roles.get("sample_weight"),
            None if groups is None else (Field(groups), table[groups].storage),
            None if time is None else Field(time, dates),
            source.roles.get("exposure"),
            None if sample.exposure is None else float(sample.exposure.mean()),
        )

    def usable(self, parts: list[pd.DataFrame]) -> pd.DataFrame:
        """The rows that have a target, and among classes one that the model knows."""
        part = pd.concat(parts)
        if self.target is None:
            return part
        column = self.target.of(Table.of(part))
        return part[
            ~np.isnan(column.numbers) if self.classes is None else column.slots(self.classes) < self.classes.unseen
        ]

    def drawn(self, share: float, part: pd.DataFrame, seed: Sequence[int]) -> pd.DataFrame:
        """Random rows, and one of each class, so that none is lost."""
        is_drawn = np.random.default_rng(seed).random(len(part)) < share
        if self.classes is not None:
            is_drawn[np.unique(self.targets(Table.of(part)), return_index=True)[1]] = True
        return part[is_drawn]

    def targets(self, table: Table) -> Array:
        if self.target is None:
            return np.zeros(table.n_rows)
        column, exposures = self.target.of(table), self.exposures(table)
        if self.classes is not None:
            return column.slots(self.classes)
        return column.numbers if exposures is None else column.numbers / exposures

    def exposures(self, table: Table) -> Array | None:
        return None if self.exposure is None else exposure_in(table[self.exposure])

    def row_weights(self, table: Table) -> Any:
        weights = None if self.weights is None else checked_weights(table[self.weights])
        return weighted_by(self.exposures(table), weights, self.average_exposure)

    def latest(self, table: Table) -> float:
        assert self.time is not None
        return float(checked_time(self.time.of(table)).max())


def _table(schema: Schema, part: pd.DataFrame) -> Table:
    """Each column is conformed only if it is read."""
    table = Table.of(part)

    def fetch(name: Hashable) -> Column:
        return conform(schema.select([name]), table, strict=False).table[name]

    return Table(table.names, table.n_rows, fetch, table.index)


def _applied[T](function: Callable[[Table], T], schema: Schema, part: pd.DataFrame) -> T:
    return function(_table(schema, part))


def _last(times: list[float]) -> float:
    return max(times)


def _counts_of(read: Callable[[Table], Array], table: Table) -> Counts:
    return Counts.of(read(table))


def _level_counts(field: Field, storage: Storage, table: Table) -> Counts:
    """Stored as in the sample, though a partition may hold as numbers what the others hold as text."""
    column = field.of(table)
    if storage == "text":
        return Counts(np.array(column.texts, dtype=object), column.counts)
    column = column.with_numbers(column.numbers) if column.storage == "text" else column
    return Counts(column.levels, column.counts)


def _side_by_side(reads: Sequence[Callable[[Table], sparse.csr_matrix]], table: Table) -> sparse.csr_matrix:
    return sparse.hstack([read(table) for read in reads], format="csr")


def _group_buckets(groups: Stored, table: Table) -> Array:
    """Beyond a million groups or so, some come to share a bucket, and count as one."""
    return (hash_rows(table, [groups]) % _MOST_GROUPS).astype(np.intp)


def _group_codes(groups: Stored, held: Array, table: Table) -> Array:
    return held.searchsorted(_group_buckets(groups, table)).clip(max=len(held) - 1)
