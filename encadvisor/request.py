"""Checks the arguments of `advise`, before any work starts."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.encoders import Field
from encadvisor.encoders.training import Training
from encadvisor.errors import InputError
from encadvisor.models import UNSCALED, Model
from encadvisor.profiling import profile_column
from encadvisor.recommend import Overrides
from encadvisor.table import Column, Table
from encadvisor.table.intake import is_partitioned
from encadvisor.table.partitions import draw_sample

MIN_ROWS = 8
MAX_COLUMNS = 20_000
MAX_CLASSES = 1000
MAX_CELL_CHARACTERS = 1_000_000
# Trees work in single precision, and a squared error must not overflow.
MAX_MAGNITUDE = float(np.finfo(np.float32).max)


@dataclass(frozen=True, eq=False)
class Request:
    """The features and what is known of their rows, less the rows that have no target.

    Attributes:
        named: The column behind each of y, groups, time and sample_weight that was given as a name.
        group_columns: The features that say which group a row is in.
        has_target: For each row as the user passed it, whether it is here.
    """

    table: Table
    training: Training
    model: Model
    overrides: Overrides
    target_name: Hashable | None
    named: dict[str, Any]
    group_columns: tuple[Hashable, ...]
    has_target: Array
    notes: tuple[str, ...]

    @classmethod
    def of(cls, df: Any, model: Any, columns: Any, seed: int, **per_row: Any) -> Request:
        notes = []
        if is_partitioned(df):
            df, per_row, how = draw_sample(df, per_row, seed)
            notes.append(how)
        whole = Table.of(df)
        if per_row["y"] is None:
            raise InputError("advise requires y to be passed, but the target y is None.")
        given = {role: whole.aligned(values, role) for role, values in per_row.items() if values is not None}
        named: dict[str, Any] = {
            role: column.name for role, column in given.items() if column.name in whole and whole[column.name] is column
        }
        for role in ("groups", "time", "sample_weight"):
            if given.get(role) is given["y"]:
                raise InputError(f"{role}={named[role]!r} is the target. Give another column, or leave {role} out.")
        notes += given["y"].origin.notes
        has_target = ~given["y"].missing
        if _is_copy_of_column(given["y"], whole) and "y" not in named:
            named["y"] = given["y"].name
            notes.append(f"The table also holds the target, {named['y']!r}, which is not used as a feature.")
        table = whole.select(
            name for name in whole.names if name not in (named.get("y", cls), named.get("sample_weight", cls))
        )
        if not has_target.all():
            rows = np.flatnonzero(has_target)
            notes.append(f"{table.n_rows - len(rows):,} rows have no target, and are left out of fitting.")
            table, given = table.take(rows), {role: column.take(rows) for role, column in given.items()}
            if table.index is None:  # so that the rows are known again in the table as it was passed
                table.index = pd.Index(rows)
        _check_size(table)
        overrides = Overrides.of(columns, table.names)
        if "time" in named and named["time"] in overrides.declared:
            named["time"] = Field(
                named["time"], profile_column(given["time"], overrides.declared[named["time"]]).values
            )
            given["time"] = named["time"].of(table)
        target = given.pop("y")
        known = Model.of(model, target, seed)
        training = Training.of(
            table, target, task="classification" if known.classify else "regression", seed=seed, **given
        )
        notes += [*known.notes, *_check_target(training, known, target.name)]
        if known.family in UNSCALED:  # the others get their numbers scaled
            for name in table.names:
                if table[name].storage == "number" and name not in overrides.forced:
                    _check_magnitude(table[name].numbers, f"Column {name!r}")
        if training.weights is not None and not known.takes_weights:
            notes.append(f"{known.name} takes no sample weights, so only the encoders and the score use them.")
        groups = () if training.groups is None else _group_columns(table, given["groups"])
        return cls(table, training, known, overrides, target.name, named, groups, has_target, tuple(notes))

    def transformer_options(self) -> dict[str, Any]:
        """What a clone of the transformer needs in order to refit with the same kind of folds."""
        training = self.training
        return {
            "task": "classification" if self.model.classify else "regression",
            **{role: self.named[role] for role in ("groups", "time", "sample_weight") if role in self.named},
            "required": tuple(
                role for role in ("groups", "time") if getattr(training, role) is not None and role not in self.named
            ),
            "ignore": tuple(self.named[role] for role in ("y", "sample_weight") if role in self.named),
            "random_state": training.seed,
        }

    def fingerprint(self, *options: Any) -> str:
        """Changes with any cell, target, model parameter or option."""
        digest, training = hashlib.sha256(), self.training
        for column in map(self.table.__getitem__, self.table.names):
            digest.update(ascii([column.name, *column.texts] if column.storage == "text" else column.name).encode())
            digest.update((column.codes if column.storage == "text" else column.numbers).tobytes())
        for values in (training.target.values, training.weights, training.groups, training.time):
            digest.update(b"-" if values is None else values.tobytes())
        encoders = [*self.overrides.forced.values(), *self.overrides.joined.values()]
        params = [_plain_params(each) for each in (self.model.estimator, *encoders) if hasattr(each, "get_params")]
        digest.update(ascii([self.model.name, params, self.overrides.declared, training.seed, *options]).encode())
        return digest.hexdigest()


def check_options(n_trials: Any, time_budget: Any, n_jobs: Any, random_state: Any) -> None:
    checks: list[tuple[str, Any, type, Callable[[Any], bool], str]] = [
        ("n_trials", n_trials, Integral, lambda n: n >= 0, "a whole number of at least 0"),
        ("time_budget", time_budget, Real, lambda seconds: seconds > 0, "a positive number of seconds"),
        ("n_jobs", n_jobs, Integral, lambda n: n != 0, "a whole number other than 0"),
        ("random_state", random_state, Integral, lambda seed: 0 <= seed < 2**32, "a whole number from 0"),
    ]
    for name, value, kind, in_range, rule in checks:
        if value is not None and not (isinstance(value, kind) and in_range(value)):
            raise InputError(f"{name} must be {rule}, got {value!r}.")


def _plain_params(estimator: Any) -> list[tuple[str, Any]]:
    """Those whose text is the same in any process."""

    def is_plain(value: Any) -> bool:
        return all(map(is_plain, value)) if isinstance(value, list | tuple) else isinstance(value, str | Real | None)

    return sorted((name, value) for name, value in estimator.get_params().items() if is_plain(value))


def _is_copy_of_column(column: Column, table: Table) -> bool:
    return column.name is not None and column.name in table and np.array_equal(table[column.name].codes, column.codes)


def _group_columns(table: Table, groups: Column) -> tuple[Hashable, ...]:
    """By their values, since groups may come as an array."""
    codes = pd.factorize(groups.codes)[0]
    same = (name for name in table.names if len(table[name].levels) == len(groups.levels))
    return tuple(
        name
        for name in same
        if name == groups.name
        or (groups.name not in table and np.array_equal(pd.factorize(table[name].codes)[0], codes))
    )


def _check_size(table: Table) -> None:
    if table.n_rows < MIN_ROWS:
        raise InputError(
            f"Only {table.n_rows} rows (n_samples = {table.n_rows}) have a target. "
            f"At least {MIN_ROWS} are needed to validate a plan."
        )
    if not table.names:
        raise InputError("The table has no columns besides the target.")
    if len(table.names) > MAX_COLUMNS:
        raise InputError(f"The table has {len(table.names):,} columns, and the limit is {MAX_COLUMNS:,}. Select some.")
    for column in map(table.__getitem__, table.names):
        if column.storage == "text" and max(map(len, column.levels), default=0) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"Column {column.name!r} has a cell of over {MAX_CELL_CHARACTERS:,} characters, the limit. "
                "Shorten or drop it."
            )


def _check_magnitude(numbers: Array, subject: str) -> None:
    if (np.abs(numbers) > MAX_MAGNITUDE).any():
        raise InputError(f"{subject} holds numbers beyond {MAX_MAGNITUDE:.1e}, the limit. Rescale it, or take its log.")


def _check_target(training: Training, model: Model, name: Hashable | None) -> list[str]:
    target, subject = training.target, "The target" if name is None else f"The target {name!r}"
    _check_magnitude(target.values, subject)
    if np.ptp(target.values[training.row_weights > 0]) == 0:
        where = " in the rows with a sample_weight above 0" if np.ptp(target.values) else ""
        raise InputError(
            f"{subject} is constant (one class or one value){where}, so there is nothing to predict. Check it."
        )
    if not target.classes:
        return []
    counts = np.bincount(target.values)
    hardly_repeat = len(counts) > 2 and np.count_nonzero(counts > 1) < 2
    if len(counts) > MAX_CLASSES or hardly_repeat or any(isinstance(each, float) for each in target.classes):
        raise InputError(
            f"{subject} has {len(counts):,} distinct values that look continuous or like keys, but {model.name} is a "
            f"classifier. Use a regressor, or turn the values into at most {MAX_CLASSES:,} labelled classes."
        )
    tiny = [f"{label!r} ({count})" for label, count in zip(target.classes, counts, strict=True) if count < 5]
    return [f"These classes have too few rows to be learnt or scored well: {', '.join(tiny[:20])}."] if tiny else []
