"""What is known of the training rows beyond their columns."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array, Block
from encadvisor.errors import InputError
from encadvisor.leakage.copies import find_copies
from encadvisor.leakage.folds import Folds, inner_folds, ordered_folds
from encadvisor.loss import SQUARED, Loss
from encadvisor.memo import Memo
from encadvisor.profiling import profile_column
from encadvisor.profiling.text.target import with_one_spelling
from encadvisor.program.field import Field
from encadvisor.reading import DateReader
from encadvisor.table import Column, Table, Target, Task
from encadvisor.table.exposure import exposure_in, weighted_by

_MAX_SHARED_BYTES = 2**28
_BEYOND_THE_PAST = 0.7
_ROWS_OF_A_PATTERN = 1000


@dataclass(frozen=True, eq=False)
class Training:
    """The target, weights, groups and times of the training rows. All but `n_rows` are optional.

    `groups` holds codes from 0. So does `copies`, in which the copies of a row have one code.
    `loss` is the model's. `monotone` has 1 or -1 for each column with which its prediction must rise or fall.
    The rows are a `sampled_share` of those that the plan will be fitted on.
    With an `exposure`, the target is the rate for one unit of it, and the weights include it.
    """

    n_rows: int
    known_target: Target | None = None
    weights: Array | None = None
    groups: Array | None = None
    time: Array | None = None
    seed: int = 0
    copies: Array | None = None
    loss: Loss = SQUARED
    monotone: Mapping[Hashable, int] = field(default_factory=dict)
    target_name: Hashable | None = None
    exposure: Array | None = None
    sampled_share: float = 1.0
    _memo: Memo = field(default_factory=lambda: Memo(_MAX_SHARED_BYTES), init=False, repr=False)

    @classmethod
    def of(
        cls,
        table: Table,
        y: Any = None,
        *,
        task: Task = "auto",
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        exposure: Any = None,
        seed: int = 0,
        ignore: Sequence[Hashable] = (),
    ) -> Training:
        """Check what the user passed. Each argument is a column's name or one value a row.

        The columns to `ignore` are no features, so they play no part in telling copies of a row.
        """
        given = None if y is None else table.aligned(y, "y")
        exposed = None if exposure is None else exposure_in(table.aligned(exposure, "exposure"))
        if exposed is not None and task == "classification":
            raise InputError(
                "With exposure=, the target is a count or a total and the model predicts its rate, which a classifier "
                'cannot. Pass a regressor such as PoissonRegressor, or the name "linear" or "boosting".'
            )
        task = task if exposed is None else "regression"
        target = None if given is None else Target.of(with_one_spelling(given), task)
        if target is not None and exposed is not None:
            target = Target(target.values / exposed)
        weights = None if sample_weight is None else _some_weights(table.aligned(sample_weight, "sample_weight"))
        features = table.without([*ignore, *table.names_among(y, sample_weight, exposure)])
        return cls(
            table.n_rows,
            target,
            weighted_by(exposed, weights),
            None if groups is None else _groups(table.aligned(groups, "groups")),
            None if time is None else checked_time(_time_column(time, table)),
            seed,
            find_copies(features, target) if target is not None and groups is None else None,
            target_name=None if given is None else given.name,
            exposure=exposed,
        )

    @property
    def target(self) -> Target:
        if self.known_target is None:
            raise InputError("This encoder requires y to be passed, but the target y is None.")
        return self.known_target

    @cached_property
    def row_weights(self) -> Array:
        """The weights, or ones."""
        return np.ones(self.n_rows) if self.weights is None else self.weights

    @property
    def n_weighted(self) -> int:
        """The rows whose weight is not 0."""
        return self.n_rows if self.weights is None else self.memo("weighted", lambda: int((self.row_weights > 0).sum()))

    @property
    def is_in_time(self) -> bool:
        return self.time is not None

    @property
    def units(self) -> Array | None:
        """Codes of the rows that must stay together: the groups, or else the copies."""
        return self.copies if self.groups is None else self.groups

    @cached_property
    def folds(self) -> Folds:
        return inner_folds(self.n_rows, self.units, self.time, self.seed)

    def in_order(self, slots: Array) -> Training:
        """With folds that each see only earlier ones. Without times, the order is random, and the column's own."""
        if self.is_in_time:
            return self
        pattern = zlib.crc32(pd.factorize(np.asarray(slots[:_ROWS_OF_A_PATTERN]))[0].tobytes())
        ordered = copy(self)
        vars(ordered)["folds"] = self._ordered_folds([self.seed, pattern])
        return ordered

    def _ordered_folds(self, seed: Sequence[int]) -> Folds:
        return ordered_folds(self.n_rows, self.units, seed)

    def all_rows(self, table: Table) -> AllRows:
        """The rows to learn from, of which `table` may be only a sample."""
        return AllRows(table, self)

    def out_of_fold[T](self, read: Callable[[Table], T], known: T, pick: Callable[[T, Array], Block]) -> Any:
        """The training rows' values, `pick(read(rows), their folds)`, where `known` has been read already."""
        return pick(known, self.folds.of_row)

    def follows_time(self, numbers: Array) -> bool:
        """Whether later rows will lie beyond these numbers, as with a date, a year or a running total."""
        if self.time is None:
            return False
        early, late = (numbers[side & ~np.isnan(numbers)] for side in self._early_and_late)
        return bool(
            len(early) and len(late) and np.mean((late < early.min()) | (late > early.max())) > _BEYOND_THE_PAST
        )

    @cached_property
    def _early_and_late(self) -> tuple[Array, Array]:
        assert self.time is not None
        middle, late = np.quantile(self.time, [0.5, 0.85], method="lower")
        return (self.time <= middle) & (self.time < self.time.max()), self.time >= late

    def memo[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Share one piece of work between the encoders that are fitted on these rows."""
        return self._memo(key, compute)

    def take(self, rows: Array) -> Training:
        per_row = {name: getattr(self, name) for name in ("weights", "groups", "time", "copies", "exposure")}
        taken = {name: each[rows] for name, each in per_row.items() if each is not None}
        target = None if self.known_target is None else self.known_target.take(rows)
        return replace(self, n_rows=len(rows), known_target=target, **taken)


class AllRows:
    """A table in memory. `Partitions` answers the same questions by passes over a Dask DataFrame."""

    def __init__(self, table: Table, training: Training) -> None:
        self.table, self.training = table, training

    def in_memory(self, n_rows: int) -> tuple[Table, Training]:
        """At least about so many rows if there are, drawn at random and in their order."""
        return self.table, self.training

    def levels(self, field: Field) -> Column:
        """A column that holds every level of a field."""
        return field.of(self.table)

    def each(self, read: Callable[[Table], Array]) -> Array:
        """What `read` gives each row."""
        return read(self.table)

    def distinct(self, read: Callable[[Table], Array]) -> Array:
        """The distinct whole numbers that `read` gives, sorted."""
        return np.sort(pd.unique(read(self.table)))

    def groups(self) -> tuple[int, Callable[[Table], Array]]:
        """How many groups there are, and what gives each row's code."""
        codes = self.training.groups
        assert codes is not None
        return int(codes.max()) + 1, lambda _: codes

    def matrix(self, reads: Sequence[Callable[[Table], Block]]) -> Any:
        """What each of `reads` gives all rows, side by side. None if the caller has that already."""
        return None


def checked_weights(column: Column) -> Array:
    if not (column.numbers >= 0).all():
        raise InputError("sample_weight must be a number of at least 0 in every row.")
    return column.numbers


def _some_weights(column: Column) -> Array:
    if not (weights := checked_weights(column)).any():
        raise InputError("Every sample_weight is zero. Give at least one row a positive weight.")
    return weights


def _groups(column: Column) -> Array:
    # Rows with no group may still belong together, so they stay together.
    return np.where(column.codes < 0, len(column.levels), column.codes)


def _time_column(time: Any, table: Table) -> Column:
    """A field's reader is that of the first fit. Dates that are now written otherwise are profiled afresh."""
    if not isinstance(time, Field):
        return table.aligned(time, "time")
    rewritten = isinstance(time.reader, DateReader) and time.of(table).missing.all()
    return table[time.column] if rewritten and table[time.column].storage == "text" else time.of(table)


def checked_time(column: Column) -> Array:
    subject = "time" if column.name is None else f"time={column.name!r}"
    if column.storage == "text":
        found = profile_column(column)
        if found.values is None and found.kind != "constant":
            raise InputError(
                f"{subject} must hold dates, numbers or ordered labels. Convert it with pandas.to_datetime."
            )
        if found.override and isinstance(found.values, DateReader):
            _check_day_order(column, found.values, subject)
        column = column.read(found.values) if found.values else column.with_numbers(np.zeros(len(column)))
    if column.missing.any():
        raise InputError(
            f"{subject} is missing or unreadable in {column.missing.sum():,} rows, so their place in time is unknown. "
            "Fill it in or drop those rows."
        )
    return column.numbers


def _check_day_order(column: Column, guessed: DateReader, subject: str) -> None:
    """A wrong guess would train on the future, unless both readings put the rows in the same order."""
    swapped = guessed.swapped()
    first, second = (np.unique(column.read(each).numbers, return_inverse=True)[1] for each in (guessed, swapped))
    if not np.array_equal(first, second):
        raise InputError(
            f"The dates of {subject} may be {guessed.format} or {swapped.format}, which put the rows in different "
            "orders. Convert them with pandas.to_datetime(..., format=...), or declare the column's format, "
            f"such as 'datetime:{swapped.format}'."
        )
