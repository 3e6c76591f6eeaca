"""Chooses the readings by which a training row is known again, after a change of dtype or a trip through a file."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.encoders.field import Field
from encadvisor.reading.printed import DurationReader
from encadvisor.table import Column, Reader, Table, level_text

_MIN_SHARE_OF_LEVELS_READ = 0.9
_LARGEST_EXACT_SINGLE = 2**24
_NUMBER_IN_CSV = re.compile(r" *[-+]?([0-9]{1,40}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})? *")
_WORDS_IN_CSV: dict[str, str | None] = {
    **dict.fromkeys(("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None")),
    **{text: text.title() for text in ("true", "TRUE", "false", "FALSE")},
}


@dataclass(frozen=True)
class SinglePrecision(Reader):
    """Numbers as float32 holds them."""

    def apply(self, column: Column) -> Column:
        return column.with_numbers(column.numbers.clip(-1e38, 1e38).astype(np.float32).astype(float))


@dataclass(frozen=True)
class AsParsed(Reader):
    """Each text without what `read_csv` may lose: "007" is "7", "TRUE" is "True", and "N/A" is missing."""

    def apply(self, column: Column) -> Column:
        return column.with_texts(list(map(_parsed, column.texts)))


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
    if column.origin.duration:
        return DurationReader()
    return AsParsed() if column.storage == "text" and any(_parsed(text) != text for text in column.texts) else None


def _parsed(text: str) -> str | None:
    if text.isdigit():
        return text.lstrip("0") or "0"
    if text in _WORDS_IN_CSV:
        return _WORDS_IN_CSV[text]
    if not _NUMBER_IN_CSV.fullmatch(text):
        return text
    return str(int(text)) if text.strip(" +-").isdigit() else level_text(float(text))


def _as_after_cast(field: Field, table: Table) -> Field:
    """Large amounts count to single precision, as fractions do, unless that would make any two of them one."""
    column = table[field.column]
    if field.reader or column.storage != "number" or not (np.abs(column.numbers) > _LARGEST_EXACT_SINGLE).any():
        return field
    cast = Field(field.column, SinglePrecision())
    return cast if len(cast.of(table).levels) == len(column.levels) else field
