"""Chooses the readings by which a training row is known again, after a change of dtype or a trip through a file."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from encadvisor.leakage.row_hashes import Stored, hash_rows
from encadvisor.program.field import Field
from encadvisor.reading import LabelReader, RankReader
from encadvisor.reading.dates.moments import WhichSentinel
from encadvisor.reading.dates.printed import DurationReader
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.numbers.precision import SinglePrecision
from encadvisor.reading.text.parsed import AsParsed, changes_when_parsed, parsed
from encadvisor.table import Column, Table

_MIN_SHARE_OF_LEVELS_READ = 0.9
_LARGEST_EXACT_SINGLE = 2**24


def identifying_fields(table: Table, read: Sequence[Field]) -> tuple[tuple[Stored, ...], tuple[Stored, ...]]:
    """The fields for the columns that are read, and one for each column that tells further rows apart."""
    # The finest reading, so that a date is the same row as text and as a timestamp.
    finest: dict[Hashable, Field] = {}
    for each in dict.fromkeys(read):
        rival = finest.setdefault(each.column, each)
        if rival != each and _fineness(each.of(table)) > _fineness(rival.of(table)):
            finest[each.column] = each
    unread = [name for name in table.names if name not in finest or _is_coarse(finest[name], table)]
    other = [Field(name) for name in unread if _varies(table[name])]
    # The finest reading of dates may still take a gap and 9999-12-31 for the same.
    which = (each for each in read if isinstance(each.reader, WhichSentinel | WhichSentinelAmount))
    used = list(dict.fromkeys([*finest.values(), *which]))
    exact = [_as_after_csv(each, table) for each in (*used, *other)]
    cast = [_as_after_cast(each, table) for each in exact]
    chosen = exact if cast == exact or _n_distinct_rows(table, cast) < _n_distinct_rows(table, exact) else cast
    stored = tuple((each, each.of(table).storage) for each in chosen)
    return stored[: len(used)], stored[len(used) :]


def _fineness(column: Column) -> tuple[int, bool]:
    return len(column.levels), column.storage != "text"


def _is_coarse(read: Field, table: Table) -> bool:
    """Whether a reading merges so many levels that the column itself tells more rows apart."""
    if read.reader is None:
        return False
    return len(read.of(table).levels) < _MIN_SHARE_OF_LEVELS_READ * len(table[read.column].levels)


def _varies(column: Column) -> bool:
    return len(column.levels) + bool(column.missing.any()) > 1


def _as_after_csv(field: Field, table: Table) -> Field:
    """A reading that survives `read_csv`, unless that would make two labels one."""
    column, reader = table[field.column], field.reader
    if reader is None and column.origin.duration:
        return Field(field.column, DurationReader())
    if column.storage != "text" or not isinstance(reader, LabelReader | RankReader | None):
        return field
    labels = reader if isinstance(reader, LabelReader) else None
    if not changes_when_parsed(texts := column.read(labels).texts):
        return field
    kept = [text for text in map(parsed, texts) if text is not None]
    return Field(field.column, AsParsed(labels)) if len(set(kept)) == len(kept) else field


def _as_after_cast(field: Field, table: Table) -> Field:
    """Large amounts count to single precision, as fractions do. Close keys, which that would merge, do not."""
    column = table[field.column]
    if field.reader or column.storage != "number" or not (np.abs(column.numbers) > _LARGEST_EXACT_SINGLE).any():
        return field
    cast = Field(field.column, SinglePrecision())
    return field if _is_coarse(cast, table) else cast


def _n_distinct_rows(table: Table, fields: Sequence[Field]) -> int:
    return len(pd.unique(hash_rows(table, [(each, each.of(table).storage) for each in fields])))
