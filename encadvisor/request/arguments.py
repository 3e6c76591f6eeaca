"""The arguments of `advise` as one checked value."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.encoders import Field
from encadvisor.errors import InputError
from encadvisor.leakage.copies import FEW_REPEATS
from encadvisor.leakage.training import Training
from encadvisor.models import Model, check_model
from encadvisor.profiling.profiler import time_reader
from encadvisor.profiling.text.target import lacks_target, merged_spellings, stand_ins, with_one_spelling
from encadvisor.recommend import Overrides
from encadvisor.request.checks import TINY_CLASS_ROWS, check_amounts, check_size, check_target
from encadvisor.request.columns import as_the_model_reads, features_of
from encadvisor.request.fingerprint import fingerprint
from encadvisor.request.rates import model_of_rates
from encadvisor.table import Column, Table, Task
from encadvisor.table.intake import is_partitioned
from encadvisor.table.partitions import Source, draw_sample

PER_ROW = ("groups", "time", "sample_weight", "exposure")
_NOT_FEATURES = ("y", "sample_weight", "exposure")
_MOST_LISTED = 10


@dataclass(frozen=True, eq=False)
class Request:
    """The features and what is known of their rows, less the rows that have no target.

    Attributes:
        named: The column behind each of y, groups, time, sample_weight and exposure that was given as a name.
        group_columns: The features that say which group a row is in.
        has_target: For each row as the user passed it, whether it is here.
        source: The Dask DataFrame of which these rows are a sample.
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
    source: Source | None = None

    @classmethod
    def of(cls, df: Any, model: Any, columns: Any, seed: int, monotone: Any = None, **per_row: Any) -> Request:
        check_model(model)
        notes, source, share = [], None, 1.0
        if is_partitioned(df):
            drawn = draw_sample(df, per_row, seed)
            df, per_row, source, share = drawn.rows, drawn.per_row, drawn.source, drawn.share
            notes.append(drawn.note)
        whole = Table.of(df)
        given, named = _by_role(whole, per_row)
        notes += [f"In the target: {note}" for note in given["y"].origin.notes]
        if "y" not in named and _restates(given["y"], whole):
            named["y"] = given["y"].name
            notes.append(
                f"The table also holds the target, {named['y']!r}, which is not used as a feature. "
                "If it is another column, rename y."
            )
        table = whole.without([named[role] for role in _NOT_FEATURES if role in named])
        if not table.named and table.names != whole.names[: len(table.names)]:
            raise InputError(
                "An array's columns go by position, so the target or the weights cannot be taken from among them. "
                "Pass them apart, as in advise(data[:, 1:], data[:, 0], ...), or pass a data frame."
            )

        notes += _cleaning_notes(given["y"])
        has_target = ~lacks_target(given["y"])
        if not has_target.all():
            rows = np.flatnonzero(has_target)
            notes.append(f"{_rows_have(table.n_rows - len(rows))} no target. Such rows are left out of fitting.")
            table, given = table.take(rows), {role: column.take(rows) for role, column in given.items()}
            source = source and replace(source, sample=source.sample.iloc[rows])
        target = with_one_spelling(given.pop("y"))
        check_size(table, target)

        overrides = Overrides.of(columns, table.names)
        as_declared = overrides.declared.get(named["time"]) if "time" in named else None
        if "time" in given and (reader := time_reader(given["time"], as_declared, table, overrides.declared)):
            given["time"] = given["time"].read(reader)
            source = source and replace(source, time_reader=reader)
            if "time" in named:  # so that a clone reads any part of the rows in the same way
                named["time"] = Field(named["time"], reader)
        if "exposure" in given:
            model, on_model = model_of_rates(model, target, given["exposure"])
            notes += [*on_model, "Predictions and scores are of the rate for one unit of exposure."]
        known = Model.of(model, target, seed, features_of(table, overrides), monotone)
        overrides = as_the_model_reads(overrides, known, table)
        if not known.classify:
            check_amounts(target, known)
        training = Training.of(table, target, task=_task(known), seed=seed, ignore=(), **given)
        training = replace(training, loss=known.loss, monotone=known.monotone.directions, sampled_share=share)
        notes += [*known.notes, *check_target(target, training, known, has_gaps=not has_target.all())]
        notes += known.check(training)

        if (
            training.copies is not None
            and (copies := table.n_rows - len(np.unique(training.copies))) > FEW_REPEATS * table.n_rows
        ):
            notes.append(f"{copies:,} rows are copies of others. A row and its copies always share a fold.")
        if "groups" in given and (ungrouped := int(given["groups"].missing.sum())):
            notes.append(f"{_rows_have(ungrouped)} no group. All such rows count as one group.")
        groups = _group_columns(table, given["groups"]) if "groups" in given else ()
        return cls(table, training, known, overrides, target.name, named, groups, has_target, tuple(notes), source)

    @property
    def is_grouped_by_a_column(self) -> bool:
        """Whether the first of `group_columns` gives the same groups. A series may only share its name."""
        groups = self.training.groups
        if groups is None or not self.group_columns:
            return False
        return np.array_equal(pd.factorize(self.table[self.group_columns[0]].codes)[0], pd.factorize(groups)[0])

    def transformer_options(self) -> dict[str, Any]:
        """What a clone of the transformer needs in order to refit with the same kind of folds."""
        training = self.training
        return {
            "task": _task(self.model),
            **{role: name for role, name in self.named.items() if role != "y"},
            "required": tuple(
                role
                for role in ("groups", "time", "exposure")
                if getattr(training, role) is not None and role not in self.named
            ),
            "ignore": tuple(self.named[role] for role in _NOT_FEATURES if role in self.named),
            "loss": str(training.loss),
            "monotone": dict(training.monotone) or None,
            "random_state": training.seed,
        }

    def fingerprint(self, *options: Any) -> str:
        """Changes with any cell, target, model parameter or option."""
        return fingerprint(self.table, self.training, self.model, self.overrides, options)


def _by_role(table: Table, per_row: dict[str, Any]) -> tuple[dict[str, Column], dict[str, Any]]:
    """Each given argument as a column, and the names of those that are the table's own."""
    if per_row["y"] is None:
        raise InputError("advise requires y to be passed, but the target y is None.")
    given = {role: table.aligned(values, role) for role, values in per_row.items() if values is not None}
    named = {role: each.name for role, each in given.items() if each.name in table and table[each.name] is each}
    for role in PER_ROW:
        if given.get(role) is given["y"]:
            raise InputError(f"{role}={named[role]!r} is the target. Give another column, or leave {role} out.")
    if "exposure" in given and given["exposure"] is given.get("sample_weight"):
        raise InputError("exposure= already weights the rows. Leave sample_weight out, or it would count twice.")
    return given, named


def _restates(target: Column, table: Table) -> bool:
    """Whether the target may be the column of its name again, perhaps relabelled or put through a function."""
    if target.name is None or target.name not in table:
        return False
    namesake = table[target.name]
    if np.array_equal(~target.missing, positive := namesake.numbers > 0):  # as a logarithm leaves it
        target, namesake = (each.take(np.flatnonzero(positive)) for each in (target, namesake))
    if not np.array_equal(target.codes, namesake.codes):
        return False
    if not table.named:  # an array's first column is called 0, and so is a column vector: the name is no evidence
        return np.array_equal(target.levels, namesake.levels)
    if len(target.levels) < len(target) or "text" in (target.storage, namesake.storage):
        return True
    # Any two columns without repeats pair one to one, such as today's price and tomorrow's. So we ask for a
    # curve that turns at most once, as a square does.
    rises = np.diff(target.numbers[np.argsort(namesake.numbers)]) > 0
    return bool(np.count_nonzero(np.diff(rises)) <= 1)


def _cleaning_notes(target: Column) -> list[str]:
    notes = []
    if marks := [text for text in stand_ins(target) if text.strip()]:
        notes.append(f"In the target, {' and '.join(map(repr, marks))} is read as missing. Rename it if it is a class.")
    if merged := merged_spellings(target):
        clean = with_one_spelling(target)
        rows = dict(zip(clean.texts, clean.counts.tolist(), strict=True))
        # A report shows this note, and names no class that has only a few rows.
        named = [f"{each!r} as {label!r}" for each, label in merged.items() if rows[label] >= TINY_CLASS_ROWS]
        named = named[:_MOST_LISTED]
        listed = ", ".join(named + [f"{len(merged) - len(named):,} not listed"] * (len(merged) > len(named)))
        notes.append(
            f"Spellings of one class are merged in the target: {listed}. Rename any that are different classes."
        )
    return notes


def _rows_have(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"


def _task(model: Model) -> Task:
    return "classification" if model.classify else "regression"


def _group_columns(table: Table, groups: Column) -> tuple[Hashable, ...]:
    """By name, or else by their values, since groups may come as an array."""
    alike = [name for name in table.names if len(table[name].levels) == len(groups.levels)]
    if groups.name in table:
        return tuple(name for name in alike if name == groups.name)
    codes = pd.factorize(groups.codes)[0]
    return tuple(name for name in alike if np.array_equal(pd.factorize(table[name].codes)[0], codes))
