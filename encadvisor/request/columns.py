"""Joins what the model's parameters say of the columns with what `columns=` says."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from encadvisor.models import Features, Model
from encadvisor.recommend import Overrides
from encadvisor.table import Column, Table


def features_of(table: Table, overrides: Overrides) -> Features:
    free = [name for name in table.names if name not in overrides.forced]
    amounts = [
        name for name in free if overrides.declared.get(name, "numeric") == "numeric" and _is_amount(table[name])
    ]
    return Features(tuple(table.names), tuple(amounts))


def as_the_model_reads(overrides: Overrides, model: Model, table: Table) -> Overrides:
    """Numbers that it calls categories are not amounts, and monotone ones are not codes. `columns=` has the last word.

    Other text keeps our reading, since CatBoost must be told of every column of text, dates and prices too.
    """
    kinds: dict[Hashable, str] = {
        **{name: "numeric" for name in model.monotone.directions if _is_amount(table[name])},
        **{name: "nominal" for name in model.columns_named("categorical") if _spells_numbers(table[name])},
        **dict.fromkeys(model.columns_named("text"), "text"),
    }
    declared = {name: kinds[name] for name in table.names if name in kinds} | overrides.declared
    ignored = model.ignored_columns
    dropped = {name: "drop" for name in table.names if name in ignored}
    return replace(overrides, declared=declared, forced=overrides.forced | dropped)


def _is_amount(column: Column) -> bool:
    return column.storage == "number" and not column.origin.categorical and not column.missing.all()


def _spells_numbers(column: Column) -> bool:
    return column.storage != "moment" and not np.isnan(column.numbers[~column.missing]).any()
