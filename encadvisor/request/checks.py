"""The limits of `advise`, and the errors for input that no plan can serve."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np

from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.models import Model
from encadvisor.models.limits import check_magnitude
from encadvisor.profiling import anonymity
from encadvisor.table import Column, Table, Target

MIN_ROWS = 8
MAX_COLUMNS = 20_000
MAX_CLASSES = 1000
MAX_CELL_CHARACTERS = 1_000_000

TINY_CLASSES = "These classes have too few rows to be learnt or scored well"
"""Starts the note that names them, which a report leaves out."""
TINY_CLASS_ROWS = anonymity.MIN_ROWS
"""The same, so that a report counts exactly the classes whose names it leaves out."""
_MANY_CLASSES = 20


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


def check_flags(**flags: Any) -> None:
    for name, value in flags.items():
        if isinstance(value, str):  # "no" and "False" would count as true
            raise InputError(f"{name} must be True or False, got {value!r}.")


def check_size(table: Table, target: Column) -> None:
    if table.n_rows < MIN_ROWS:
        value = "a target" if target.name is None else f"a value of the target {target.name!r}"
        raise InputError(
            f"Only {table.n_rows} rows (n_samples = {table.n_rows}) have {value}. "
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
                "Shorten it, or take the column out of the table."
            )


def check_amounts(column: Column, model: Model) -> None:
    """A regressor's target must be numbers throughout."""
    _check_not_dates(column)
    if words := _words_in(column):
        raise InputError(
            f"{model.name} is a regressor, but the target is not numeric. {words} Use a classifier if it holds classes."
        )


def check_target(column: Column, training: Training, model: Model, has_gaps: bool) -> list[str]:
    """Returns notes on what is doubtful but can be fitted."""
    target = training.target
    check_magnitude(target.values, _subject(column))
    if np.ptp(target.values[training.row_weights > 0]) == 0:
        where = " in the rows with a sample_weight above 0" if np.ptp(target.values) else ""
        way = "If its empty cells mean no, fill them in." if has_gaps and not where else "Check it."
        raise InputError(
            f"{_subject(column)} is constant (one class or one value){where}, so there is nothing to predict. {way}"
        )
    return _check_classes(column, target, model) if target.classes else []


def _check_classes(column: Column, target: Target, model: Model) -> list[str]:
    _check_not_dates(column)
    counts = np.bincount(target.values)
    hardly_repeat = len(counts) > 2 and np.count_nonzero(counts > 1) < 2
    too_many = len(counts) > min(MAX_CLASSES, max(_MANY_CLASSES, len(column) / 2))
    if too_many or hardly_repeat or any(isinstance(each, float) for each in target.classes):
        raise InputError(
            f"{_subject(column)} has {len(counts):,} distinct values that look continuous or like keys, but "
            f"{model.name} is a classifier. Use a regressor, or turn the values into at most {MAX_CLASSES:,} "
            f"labelled classes that repeat. {_words_in(column)}".rstrip()
        )
    notes = []
    tiny = [f"{label!r} ({n})" for label, n in zip(target.classes, counts, strict=True) if n < TINY_CLASS_ROWS]
    if tiny:
        notes.append(f"{TINY_CLASSES}: {', '.join(tiny[:_MANY_CLASSES])}.")
    if len({text.strip().casefold() for text in column.texts}) < len(counts):
        notes.append("Some short classes differ only in case, and are kept apart. Merge any that are one.")
    return notes


def _check_not_dates(column: Column) -> None:
    if column.storage == "moment":
        raise InputError(
            f"{_subject(column)} holds dates. Subtract a start to predict a duration, or turn them into text labels."
        )


def _words_in(column: Column) -> str:
    """A sentence on the text that keeps a column from being numbers, or "" if there is none."""
    rows = np.flatnonzero(np.isnan(column.numbers))
    if not len(rows):
        return ""
    example = column.texts[column.codes[rows[0]]][:40]
    found = f"{_subject(column)} holds text such as {example!r} in {len(rows):,} of {len(column):,} rows."
    if len(rows) == len(column):
        return found
    return f"{found} If that marks gaps among amounts, convert it with pandas.to_numeric(..., errors='coerce')."


def _subject(column: Column) -> str:
    return "The target" if column.name is None else f"The target {column.name!r}"
