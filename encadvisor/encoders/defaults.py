"""What the profiler finds, for an encoder that was given a bare column and no parameters.

In a plan from `advise`, the rules have already settled all of this. No encoder calls the profiler itself.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isnan
from typing import Any, Literal

import numpy as np

from encadvisor.errors import InputError
from encadvisor.profiling import ColumnProfile, profile_column
from encadvisor.program import Field
from encadvisor.reading import LabelReader
from encadvisor.reading.text.items import JSON
from encadvisor.reading.text.parts import Piece
from encadvisor.table import Column, Table
from encadvisor.table.levels import level_number

Reads = Literal["labels", "ordered labels", "amounts", "an amount and labels", "dates", "parts"]
_ITEM_SEPARATORS = (",", ";", "|")
_PART_SEPARATORS = "/|:-_ .,"


def fields_for(reads: Reads, given: Sequence[Field], table: Table, params: Mapping[str, Any]) -> list[Field]:
    if reads == "parts":
        return [part for field in given for part in _parts(field, table, params["separator"], params["max_parts"])]
    if reads == "ordered labels" and params["order"] is None:
        return [_with_spellings_merged(field, table) for field in given]
    if reads == "dates":
        return [field if field.reader else _as_moment(field, table) for field in given]
    n_amounts = {"amounts": len(given), "an amount and labels": 1}.get(reads, 0)
    return [_as_amount(field, table) if k < n_amounts else field for k, field in enumerate(given)]


def detected(parameter: str, column: Column) -> Any:
    """The `period`, `separator`, `order` or `positions` that a column shows, or None."""
    if parameter == "period":
        return profile_column(column, "cyclic").period
    if parameter == "separator":
        if all(text.startswith("[") and text.endswith("]") for text in column.texts):
            return JSON
        # The profiler wants evidence that cells are multi-valued; here the user has said so.
        return profile_column(column, "nominal").separator or max(_ITEM_SEPARATORS, key="".join(column.texts).count)
    if column.origin.declared_order is not None:
        return column.origin.declared_order if parameter == "order" else None
    if column.storage != "text":
        return None if parameter == "order" else np.sort(column.levels)
    if parameter == "order" and not any(isnan(level_number(text)) for text in column.texts):
        return sorted(column.texts, key=level_number)
    return getattr(_profile(column), parameter)


def _profile(column: Column) -> ColumnProfile:
    return column.memo("profile", lambda: profile_column(column))


def _as_amount(field: Field, table: Table) -> Field:
    column = table[field.column]
    if field.reader or column.storage != "text":
        return field
    return replace(field, reader=_profile(column).values or profile_column(column, "numeric").values)


def _as_moment(field: Field, table: Table) -> Field:
    column = table[field.column]
    if column.missing.all():
        return field
    field = replace(field, reader=profile_column(column, "datetime").values)
    if np.isnan(field.of(table).numbers).all():
        raise InputError(
            f"Column {field.column!r} does not read as dates, such as {column.values[0]!r}. "
            "Convert it with pandas.to_datetime."
        )
    return field


def _with_spellings_merged(field: Field, table: Table) -> Field:
    """The profiler's order lists one spelling of each label, which would leave the others off the scale."""
    column = field.of(table)
    if field.reader is None and column.origin.declared_order is None and column.storage == "text":
        found = _profile(column)
        if found.order and found.aliases:
            return replace(field, reader=LabelReader(tuple(sorted(found.aliases.items())), folds=False))
    return field


def _parts(field: Field, table: Table, separator: str | None, at_most: int) -> list[Field]:
    """A column with no parts is read whole."""
    if separator is None and (found := profile_column(table[field.column], "nominal").parts):
        return [Field(field.column, part.reader, part.name) for part in found]
    column = field.of(table)
    texts = column.texts if column.storage == "text" or separator else []
    shared = (mark for mark in _PART_SEPARATORS if 2 * sum(mark in text for text in texts) > len(texts))
    if (separator := separator or next(shared, None)) is None:
        return [field]
    n_parts = min(at_most, 1 + max((text.count(separator) for text in texts), default=0))
    return [Field(field.column, Piece(field.reader, separator, k, at_most), f"part{k + 1}") for k in range(n_parts)]
