"""Chooses the readings by which a training row is known again, after a change of dtype or a trip through a file."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.encoders.field import Field
from encadvisor.reading import LabelReader, PartReader
from encadvisor.reading.clock import DurationReader
from encadvisor.table import Column, Reader, Table

_MIN_SHARE_OF_LEVELS_READ = 0.9
_LARGEST_EXACT_SINGLE = 2**24
_MISSING_IN_CSV = frozenset(("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None"))


@dataclass(frozen=True)
class SinglePrecision(Reader):
    """Numbers as float32 holds them."""

    def apply(self, column: Column) -> Column:
        return column.with_numbers(column.numbers.clip(-1e38, 1e38).astype(np.float32).astype(float))


def identifying_fields(table: Table, read: Sequence[Field]) -> tuple[list[Field], list[Field]]:
    """One field for each column that is read, and one for each column that tells further rows apart."""
    # The finest reading, so that a date is the same row as text and as a timestamp.
    finest: dict[Hashable, Field] = {}
    for each in dict.fromkeys(read):
        rival = finest.setdefault(each.column, each)
        if rival != each and _fineness(each.of(table)) > _fineness(rival.of(table)):
            finest[each.column] = each
    unread = [name for name in table.names if name not in finest or _is_coarse(finest[name], table)]
    other = [Field(name, _as_after_csv(table[name])) for name in unread if _varies(table[name])]
    return [_as_after_cast(each, table) for each in finest.values()], [_as_after_cast(each, table) for each in other]


def _fineness(column: Column) -> tuple[int, bool]:
    return len(column.levels), column.storage != "text"


def _is_coarse(read: Field, table: Table) -> bool:
    """Whether a reading merges so many levels that the column itself tells more rows apart."""
    if read.reader is None:
        return False
    return len(read.of(table).levels) < _MIN_SHARE_OF_LEVELS_READ * len(table[read.column].levels)


def _varies(column: Column) -> bool:
    return len(column.levels) + bool(column.missing.any()) > 1


def _as_after_csv(column: Column) -> Reader | None:
    """Leaves out what `read_csv` loses: a duration's dtype, the text of a missing value, and a key's zeros."""
    if column.origin.duration:
        return DurationReader()
    if column.storage != "text":
        return None
    blanks = _MISSING_IN_CSV.intersection(column.texts)
    reader = LabelReader(placeholders=tuple(sorted(blanks)), folds=False) if blanks else None
    texts = column.read(reader).texts
    is_padded = all(map(str.isdigit, texts)) and any(text.startswith("0") and text != "0" for text in texts)
    return PartReader("^0*(.+)", source=reader) if is_padded else reader


def _as_after_cast(field: Field, table: Table) -> Field:
    """Large amounts count to single precision, as fractions do. Close keys, which that would merge, do not."""
    column = table[field.column]
    if field.reader or column.storage != "number" or not (np.abs(column.numbers) > _LARGEST_EXACT_SINGLE).any():
        return field
    cast = Field(field.column, SinglePrecision())
    return field if _is_coarse(cast, table) else cast
