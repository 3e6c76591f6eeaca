"""Knows the training rows again, so that `transform` can give them their out-of-fold values.

1. A row is hashed by its values. Where rows repeat, its index label or its place tells it from the others.
2. A batch's matches count only if they are too many for chance.
3. A row that matches gets the values that it had at fit.
4. If the other rows are plainly training rows too, but were edited or lost their labels, the batch is refused.
5. Otherwise they are new.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import pdtrc

from encadvisor.arrays import Array, Block
from encadvisor.errors import TrainingRowsError
from encadvisor.leakage.edits import Edits
from encadvisor.leakage.row_fields import identifying_fields
from encadvisor.leakage.row_hashes import Stored, hash_cells, hash_labels, hash_rows, mix
from encadvisor.leakage.sketch import Sketch, Tally
from encadvisor.program import Field
from encadvisor.table import Table

NEW = -1
_NAME_BY_CHANCE, _VALUES_BY_CHANCE = 0.01, 0.0001
_PLAINLY = 1e-6
_ROWS_TO_PROBE = 512
Naming = Literal["label", "place", None]
WAYS_ON = "To train a model on them, call fit_transform(rows, y). To predict for them, "
UNLABELLED = (
    "These are the training rows, but some of them repeat and have lost their index, so they cannot be "
    f"given their out-of-fold values. {WAYS_ON}use advice.pipeline, or set_params(as_new=True)."
)
EDITED = (
    "These are the training rows, but a column has been changed since the fit, so they cannot be given "
    f"their out-of-fold values. {WAYS_ON}use advice.pipeline, or set_params(as_new=True)."
)


@dataclass(frozen=True, eq=False)
class TrainingTable:
    """What a saved plan knows of its training rows: a sketch, and the fields by which they are hashed."""

    fields: tuple[Stored, ...]
    sketch: Sketch

    needs_all_partitions = True

    def tally(self, table: Table) -> Tally:
        return Tally.of(hash_rows(table, self.fields))

    def find(self, table: Table) -> Array:
        """Every row is new, or else the batch is refused."""
        if table.n_rows >= self.sketch.fewest_rows:
            self.check(self.tally(table))
        return np.full(table.n_rows, NEW)

    def check(self, tally: Tally) -> None:
        if self.sketch.knows(tally):
            raise TrainingRowsError(
                "These rows hold much of the table that this plan was fitted on. It no longer has their out-of-fold "
                f"values, and its own values have seen their targets. {WAYS_ON}use load(path, as_new=True)."
            )

    def sketched(self) -> TrainingTable:
        return self


@dataclass(eq=False)
class TrainingRows:
    """Hashes of the training rows, and what the cross-fitted steps gave them. It holds none of their own values.

    Attributes:
        used: Hashes of the `fields` that the plan reads.
        whole: The same with the `other` columns, such as a dropped key. They serve whenever a table still has them.
        labels: The index, which is replaced by its hashes at first need.
        places: Where each row was in the table as it was passed, if some rows were left out.
        out_of_fold: The rows' values, by the step's position.
        latest: The column that orders the rows in time, and its last value. Any later row is new.
    """

    fields: tuple[Stored, ...]
    other: tuple[Stored, ...]
    used: Array
    whole: Array
    labels: Any = field(repr=False)
    places: Array | None
    out_of_fold: Mapping[int, Block]
    edits: Edits | None = None
    latest: tuple[Stored, float] | None = None

    @classmethod
    def of(
        cls, table: Table, read: Sequence[Field], out_of_fold: Mapping[int, Block], places: Array | None = None
    ) -> TrainingRows:
        fields, other = identifying_fields(table, read)
        cells = list(hash_cells(table, fields))
        used = sum(cells[1:], cells[0])
        labels = pd.RangeIndex(table.n_rows) if table.index is None else table.index
        whole = hash_rows(table, other, used) if other else used
        return cls(fields, other, used, whole, labels, places, out_of_fold, Edits.of(fields, cells, used))

    def ordered_by(self, time: Field, table: Table) -> TrainingRows:
        column = time.of(table)
        return replace(self, latest=((time, table[time.column].storage), float(column.numbers.max())))

    def sketched(self) -> TrainingTable:
        return TrainingTable(self.fields, self._sketch)

    @cached_property
    def columns(self) -> list[Hashable]:
        """Those that `find` may read."""
        latest = [] if self.latest is None else [self.latest[0]]
        return list(dict.fromkeys(read.column for read, _ in (*self.fields, *self.other, *latest)))

    def holds(self, used: np.uint64) -> bool:
        """Whether any training row has this hash. If none has, a single row is new."""
        return used in self._marks(False, None)

    def find(self, table: Table, used: Array | None = None) -> Array:
        """Each row's position among the training rows, or NEW. A single row's hash may be given as `used`."""
        if self.latest is None or not _is_comparable(table, *self.latest[0]):
            return self._find(table, used)
        (time, _), last = self.latest
        rows, found = np.flatnonzero(~(time.of(table).numbers > last)), np.full(table.n_rows, NEW)
        if len(rows):
            found[rows] = self._find(table if len(rows) == table.n_rows else table.take(rows), used)
        return found

    def _find(self, table: Table, used: Array | None) -> Array:
        cells = list(hash_cells(table, self.fields)) if used is None else [used]
        used = sum(cells[1:], cells[0])
        has_other = bool(self.other) and all(_is_comparable(table, *each) for each in self.other)
        hashes = hash_rows(table, self.other, used) if has_other else used
        if np.array_equal(hashes, self.whole if has_other else self.used):
            return np.arange(table.n_rows)

        found = np.full(table.n_rows, NEW)
        equals = self._marks(False, None).counts_of(used)
        is_list = equals.any() and self._is_list_of_levels(used)
        for naming in self._namings(table) if equals.any() and not is_list else ():
            self._match_by_name(table, hashes, has_other, naming, equals, found)
        unnamed = np.flatnonzero(found == NEW)
        for with_other in dict.fromkeys([has_other, False] if equals.any() else []):
            self._match_by_value(hashes if with_other else used, with_other, found)

        left = np.flatnonzero(found == NEW)
        if equals[left].any() and not is_list and self._are_training_rows(used[unnamed], equals[unnamed]):
            raise TrainingRowsError(UNLABELLED)
        if self.edits and len(left) and self._were_edited(table, cells, used, left):
            raise TrainingRowsError(EDITED)
        return found

    def _namings(self, table: Table) -> Iterator[Naming]:
        if table.index is not None:
            yield "label"
        yield "place"

    def _match_by_name(
        self, table: Table, hashes: Array, has_other: bool, naming: Naming, equals: Array, found: Array
    ) -> None:
        """A new row matches by chance as often as a training row taken at random equals it."""
        index, n_known = table.index if naming == "label" else pd.RangeIndex(table.n_rows), len(self.used)
        assert index is not None
        rows = np.flatnonzero((found == NEW) & (equals > 0))
        for tried in (rows[:: 1 + len(rows) // _ROWS_TO_PROBE], rows):  # a few rows show that most batches are new
            matches = self._marks(has_other, naming).find(
                mix(hashes[tried], hash_labels(index[tried]).astype(np.uint64))
            )
            if not is_beyond_chance(int((matches != NEW).sum()), equals[tried].sum() / n_known, _NAME_BY_CHANCE):
                return
        found[rows] = matches

    def _match_by_value(self, hashes: Array, with_other: bool, found: Array) -> None:
        marks, rows = self._marks(with_other, None), np.flatnonzero(found == NEW)
        matches = marks.find(hashes[rows])
        at_most = 2 * marks.chance * len(rows)  # twice, since that chance is itself an estimate
        if is_beyond_chance(int((matches != NEW).sum()), at_most, _VALUES_BY_CHANCE):
            found[rows] = matches

    def _is_list_of_levels(self, used: Array) -> bool:
        """A column's levels in the order of their first rows would match the first labels."""
        repeats = len(self.fields) == 1 and 2 * self._marks(False, None).n_distinct < len(self.used)
        return repeats and len(pd.unique(used)) == len(used)

    def _are_training_rows(self, used: Array, equals: Array) -> bool:
        """By their sketch, or because none is unseen."""
        if equals.all() and none_is_unseen(used, self._marks(False, None).lone_share):
            return True
        return self._sketch.knows(Tally.of(used))

    def _were_edited(self, table: Table, cells: Sequence[Array], used: Array, left: Array) -> bool:
        assert self.edits is not None
        if table.n_rows < self._sketch.fewest_rows:
            return False
        probed = left[:: 1 + len(left) // _ROWS_TO_PROBE]
        index = pd.RangeIndex(table.n_rows) if table.index is None else table.index
        namesakes = self._by_label.find(hash_labels(index[probed]))
        return self.edits.show_in(cells, used, left, probed[namesakes != NEW], namesakes[namesakes != NEW])

    def _marks(self, with_other: bool, naming: Naming) -> _Marks:
        if (with_other, naming) not in self._made:
            hashes = self.whole if with_other else self.used
            if naming == "label":
                hashes = mix(hashes, self._label_hashes().astype(np.uint64))
            elif naming == "place":
                places = pd.RangeIndex(len(hashes)) if self.places is None else pd.Index(self.places)
                hashes = mix(hashes, hash_labels(places).astype(np.uint64))
            self._made[with_other, naming] = _Marks(hashes, self._checksums)
        return self._made[with_other, naming]

    @cached_property
    def _made(self) -> dict[tuple[bool, Naming], _Marks]:
        return {}

    @cached_property
    def _by_label(self) -> _Marks:
        return _Marks(self._label_hashes(), self._checksums)

    @cached_property
    def _sketch(self) -> Sketch:
        return Sketch.of(self.used)

    @cached_property
    def _checksums(self) -> Array:
        """Equal for rows with equal out-of-fold values."""
        total = np.zeros(len(self.used))
        for block in self.out_of_fold.values():
            weights = np.sqrt(np.arange(2, block.shape[1] + 2))
            total += block @ weights if sparse.issparse(block) else np.nansum(block * weights, axis=1)
        return total

    def _label_hashes(self) -> Array:
        if isinstance(self.labels, pd.Index):  # an index of strings is slow to hash
            self.labels = hash_labels(self.labels)
        return self.labels

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__} | {"labels": self._label_hashes()}


def recalled(block: Block, out_of_fold: Block, found: Array) -> Block:
    """A step's values, with those of the rows that were found replaced by their out-of-fold values."""
    known = out_of_fold[np.maximum(found, 0)]
    if not sparse.issparse(block):
        return np.where((found != NEW)[:, None], known, block)
    return sparse.csr_matrix(sparse.diags(1.0 * (found != NEW)) @ known + sparse.diags(1.0 * (found == NEW)) @ block)


class _Marks:
    """Finds a training row by a hash, if all the rows with that hash have the same out-of-fold values."""

    def __init__(self, hashes: Array, checksums: Array) -> None:
        codes, distinct = pd.factorize(hashes)
        self._hashes, self.n_distinct = pd.Index(distinct), len(distinct)
        # The last entries are for a hash that is not there.
        self._counts = np.bincount(codes, minlength=len(distinct) + 1)
        self._position = np.full(len(distinct) + 1, NEW)
        self._position[codes] = np.arange(len(codes))
        differing = np.bincount(codes, checksums != checksums[self._position[codes]], len(distinct) + 1) > 0
        self._position[differing] = NEW
        self.lone_share = np.count_nonzero(self._counts == 1) / len(hashes)
        # A new row equals a row that came once about as often as rows came twice.
        self.chance = 2 * np.count_nonzero(differing & (self._counts == 2)) / len(hashes)
        self.chance += self._counts[(self._counts > 1) & ~differing].sum() / len(hashes) * differing.any()

    def find(self, hashes: Array) -> Array:
        return self._position[self._places(hashes)]

    def __contains__(self, hashed: np.uint64) -> bool:
        return hashed in self._hashes

    def counts_of(self, hashes: Array) -> Array:
        return self._counts[self._places(hashes)]

    def _places(self, hashes: Array) -> Array:
        if len(hashes) == 1:  # the general way takes long to get ready
            return np.array([self._hashes.get_loc(hashes[0]) if hashes[0] in self else -1])
        return self._hashes.get_indexer(hashes)


def none_is_unseen(hashes: Array, lone_share: float) -> bool:
    """Whether it tells that all these rows were seen. New rows are unseen as often as training rows came once."""
    return (1 - lone_share) ** len(pd.unique(hashes)) < _PLAINLY


def is_beyond_chance(n_matches: int, expected: float, risk: float) -> bool:
    return n_matches > 1.6 * expected and bool(pdtrc(n_matches - 1, expected) < risk or not expected)


def _is_comparable(table: Table, read: Field, storage: str) -> bool:
    """Whether the column is there, and has not changed between a date or a duration and its text."""
    if read.column not in table:
        return False
    column = table[read.column]
    return (column.storage == "moment") == (storage == "moment") and not (column.origin.duration and storage == "text")
