"""Knows the rows of a table in partitions again, in a bounded size, and gives them their out-of-fold values.

Every row whose hash is below a limit is a witness: it is known for certain whether that one was trained on. In a table
of up to `MOST_WITNESSES` rows all are. In a larger one, the witnesses in a batch speak for its other rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array, Block
from encadvisor.errors import TrainingRowsError
from encadvisor.leakage.edits import without_each_band
from encadvisor.leakage.row_hashes import Stored, hash_cells, hash_labels, hash_rows, mix
from encadvisor.leakage.rows import EDITED, UNLABELLED, WAYS_ON, TrainingTable, is_beyond_chance, none_is_unseen
from encadvisor.leakage.seats import ByFold, Seating
from encadvisor.leakage.sketch import Sketch, Tally
from encadvisor.program.operations import Operation
from encadvisor.table import Table

MOST_WITNESSES = 2**22
_BY_CHANCE = 0.01
_ENOUGH_WITNESSES = 5
_MOSTLY = 0.8


@dataclass(frozen=True, eq=False)
class Witnesses:
    """The training rows' distinct `hashes` up to `limit`, sorted. A new row is among them by this `chance`."""

    limit: np.uint64
    hashes: Array
    chance: float = 0.0

    def ask(self, hashes: Array) -> tuple[Array, Array]:
        """For each row, whether it is a witness, and whether it is one that was trained on."""
        asked, found = hashes <= self.limit, np.zeros(len(hashes), dtype=bool)
        if len(self.hashes):
            found[asked] = self.hashes.take(self.hashes.searchsorted(hashes[asked]), mode="clip") == hashes[asked]
        return asked, found


@dataclass(frozen=True, eq=False)
class RowHasher:
    """Hashes rows by their values and, where those repeat and are no copies, by their index labels too."""

    fields: tuple[Stored, ...]
    by_label: bool

    def __call__(self, table: Table) -> Array:
        return self.named(hash_rows(table, self.fields), table.index)

    def named(self, values: Array, index: pd.Index | None) -> Array:
        if not self.by_label:
            return values
        return mix(values, hash_labels(pd.RangeIndex(len(values)) if index is None else index).astype(np.uint64))

    def by_band(self, table: Table) -> tuple[Array, list[Array]]:
        """The hashes of the values, and the same without each band of fields that a user may have edited."""
        cells = list(hash_cells(table, self.fields))
        values, dates = sum(cells[1:], cells[0]), np.array([storage == "moment" for _, storage in self.fields])
        return values, without_each_band(cells, values, dates) if len(cells) > 1 else []


@dataclass(frozen=True, eq=False)
class KnownRows:
    """What a survey of all partitions leaves to know their rows by.

    Attributes:
        named, values: Witnesses by the `hasher`, and by their values alone.
        bands: By the number of a band, witnesses by the other fields, where those still tell the rows apart.
        lone_share: The share of rows whose values came once.
    """

    hasher: RowHasher
    sketch: Sketch
    named: Witnesses
    values: Witnesses
    bands: Mapping[int, Witnesses]
    lone_share: float


@dataclass(frozen=True, eq=False)
class PartitionedRows:
    """`latest` is the last time of the training rows. Any later row is new."""

    known: KnownRows
    seating: Seating
    latest: float
    by_fold: Mapping[Operation, ByFold]

    def sketched(self) -> TrainingTable:
        return TrainingTable(self.known.hasher.fields, self.known.sketch)

    def out_of_fold(self, table: Table) -> tuple[Array, dict[Operation, Block]]:
        """Which rows are training rows, and if any is, what each operation gives all rows as such."""
        found, hashes, others = self._find(table)
        self.check(others)
        if not found.any():
            return found, {}
        if absent := [name for name in self.seating.columns if name not in table]:
            raise TrainingRowsError(
                f"These are training rows, but without the column {absent[0]!r} their folds are unknown, so they "
                f"cannot be given their out-of-fold values. {WAYS_ON}use advice.pipeline, or set_params(as_new=True)."
            )
        return found, self.in_seats(table, self.seating.seats(table, lambda _: hashes))

    def in_seats(self, table: Table, seats: Array) -> dict[Operation, Block]:
        return {operation: values(table, seats) for operation, values in self.by_fold.items()}

    @property
    def needs_all_partitions(self) -> bool:
        """Whether training rows may show only in a large part of the table, as when they have lost their labels."""
        return self.known.hasher.by_label

    def tally(self, table: Table) -> Tally:
        """Of the rows that pass for new ones."""
        return self._find(table)[2]

    def check(self, tally: Tally) -> None:
        if self.known.hasher.by_label and self.known.sketch.knows(tally):
            raise TrainingRowsError(UNLABELLED)

    def _find(self, table: Table) -> tuple[Array, Array, Tally]:
        known, time = self.known, self.seating.time
        values, bands = known.hasher.by_band(table)
        hashes, possible = known.hasher.named(values, table.index), np.ones(table.n_rows, dtype=bool)
        if time is not None and time.column in table:
            possible = ~(time.of(table).numbers > self.latest)
        asked, found = (each & possible for each in known.named.ask(hashes))
        n_asked, n_found = int(asked.sum()), int(found.sum())
        if n_found == n_asked >= _ENOUGH_WITNESSES or is_beyond_chance(
            n_found, known.named.chance * n_asked, _BY_CHANCE
        ):
            # A row that is no witness may be a training row. If it is new, the values of a fold do it little harm.
            found |= possible & ~asked
        else:
            found[:] = False
        left = possible & ~found
        self._check_edits([each[left] for each in bands])
        if known.hasher.by_label:
            asked, seen = known.values.ask(values[left])
            if seen[asked].all() and none_is_unseen(values[left][asked], known.lone_share):
                raise TrainingRowsError(UNLABELLED)
        return found, hashes, Tally.of(values[left])

    def _check_edits(self, bands: Sequence[Any]) -> None:
        for band, witnesses in self.known.bands.items():
            asked, found = witnesses.ask(bands[band])
            if found.sum() >= max(_ENOUGH_WITNESSES, _MOSTLY * asked.sum()):
                raise TrainingRowsError(EDITED)
