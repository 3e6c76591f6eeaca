"""Chooses the readings by which a training row is known again, after a change of dtype or a trip through a file."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.encoders.field import Field
from encadvisor.reading import LabelReader, RankReader
from encadvisor.reading.parsed import AsParsed, changes_when_parsed
from encadvisor.reading.printed import DurationReader
from encadvisor.table import Column, Reader, Table

_MIN_SHARE_OF_LEVELS_READ = 0.9
_LARGEST_EXACT_SINGLE = 2**24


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
    other = [Field(name) for name in unread if _varies(table[name])]
    return [_lasting(each, table) for each in finest.values()], [_lasting(each, table) for each in other]


def _fineness(column: Column) -> tuple[int, bool]:
    return len(column.levels), column.storage != "text"


def _is_coarse(read: Field, table: Table) -> bool:
    """Whether a reading merges so many levels that the column itself tells more rows apart."""
    if read.reader is None:
        return False
    return len(read.of(table).levels) < _MIN_SHARE_OF_LEVELS_READ * len(table[read.column].levels)


def _varies(column: Column) -> bool:
    return len(column.levels) + bool(column.missing.any()) > 1


def _lasting(field: Field, table: Table) -> Field:
    """A reading that survives `read_csv` and a cast to float32, unless it would make two values one."""
    column, reader = table[field.column], field.reader
    lasting: Reader
    if column.storage == "text" and isinstance(reader, LabelReader | RankReader | None):
        lasting = AsParsed(reader if isinstance(reader, LabelReader) else None)
        before = column.read(lasting.source)
        if not changes_when_parsed(before.texts):
            return field
    elif reader is None and column.origin.duration:
        before, lasting = column, DurationReader()
    elif reader is None and column.storage == "number" and (np.abs(column.numbers) > _LARGEST_EXACT_SINGLE).any():
        before, lasting = column, SinglePrecision()  # fractions count to single precision in any case
    else:
        return field
    after = column.read(lasting)
    n_kept = np.count_nonzero(np.bincount(before.codes[~after.missing]))
    return Field(field.column, lasting) if len(after.levels) == n_kept else field
