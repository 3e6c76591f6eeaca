"""Reads later amounts and dates that come in another form than at fit, and warns of a column that cannot be read."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from encadvisor.program.field import Field
from encadvisor.reading import AmountReader, ClockReader, CompoundReader, DateReader
from encadvisor.reading.dates.formats import EPOCH
from encadvisor.reading.dates.moments import WhichSentinel, serial_date
from encadvisor.reading.dates.parts import DatePart
from encadvisor.reading.dates.printed import DurationReader, PeriodReader
from encadvisor.reading.vocabulary import is_off_scale
from encadvisor.reading.words import half_width
from encadvisor.table import Column, Reader, Table, level_text

_ENOUGH_TO_JUDGE = 10


def measures_of(table: Table, fields: Sequence[Field]) -> dict[Hashable, Reader | None]:
    """The reader of each column that is read as amounts or times, or None for one that is stored as numbers."""
    readers: dict[Hashable, Reader | None] = {}
    for field in fields:
        if table[field.column].origin.duration:
            readers[field.column] = DurationReader()
        elif frequency := table[field.column].origin.frequency:
            readers[field.column] = PeriodReader(frequency)
        elif isinstance(reader := _reader_of(field), AmountReader | ClockReader | CompoundReader | DateReader):
            readers[field.column] = reader
        elif table[field.column].storage == "number":
            readers.setdefault(field.column, None)
    return {name: reader for name, reader in readers.items() if not table[name].read(reader).missing.all()}


def open_to_serials(
    table: Table, fields: Sequence[Field], measures: Mapping[Hashable, Reader | None]
) -> list[Hashable]:
    """The columns read only as dates. One that held a stray serial number at fit must go on reading it as missing."""
    mixed = {field.column for field in fields if _reader_of(field) != measures.get(field.column)}
    return [
        name
        for name, reader in measures.items()
        if isinstance(reader, DateReader) and reader.format != EPOCH and name not in mixed
        if not any(map(serial_date, _unread(table[name], reader)))
    ]


def as_measured(column: Column, reader: Reader | None, serials: bool) -> Column:
    """The column with " 2" and "+3" as plain numbers, or with serial numbers as dates, where the reader needs that."""
    of_dates = isinstance(reader, DateReader | PeriodReader)
    if column.storage == ("moment" if of_dates else "number"):
        return column
    if isinstance(reader, DurationReader | PeriodReader) and not column.read(reader).missing.all():
        return column.read(reader)
    if not (unread := _unread(column, reader)):
        return column
    respell = serial_date if serials else _plain_number if reader is None else None
    if respell and (spelt := {text: new for text in unread if (new := respell(text))}):
        return column.with_texts([spelt.get(text, text) for text in column.texts])
    if example := wholly_unread(column, reader):
        kind = "dates" if of_dates else "numbers"
        warnings.warn(
            f"Column {column.name!r} held {kind} at fit, but none of its values here can be read, such as "
            f"{example[:40]!r}. They count as missing, or as unseen levels. "
            f"Convert them to {kind}, or write them as they were at fit.",
            stacklevel=2,
        )
    return column


def wholly_unread(column: Column, reader: Reader | None) -> str | None:
    """One value of a column of which nothing can be read, if it has enough of them and they do not all mean missing."""
    if not np.isnan(read_keeping_sentinels(column, reader).numbers).all() or column.counts.sum() < _ENOUGH_TO_JUDGE:
        return None
    return next((text for text in column.texts if not is_off_scale(text)), None)


def read_keeping_sentinels(column: Column, reader: Reader | None) -> Column:
    """For telling what cannot be read from what is read as missing on purpose."""
    if isinstance(reader, DateReader) and reader.sentinels:
        return reader.as_written(column)
    return column.read(replace(reader, sentinel=None) if isinstance(reader, AmountReader) else reader)


def _reader_of(field: Field) -> Reader | None:
    if isinstance(field.reader, WhichSentinel):
        return field.reader.dates
    return field.reader.moment if isinstance(field.reader, DatePart) else field.reader


def _unread(column: Column, reader: Reader | None) -> list[str]:
    lost = np.isnan(column.read(reader).numbers)
    if not lost.any():
        return []
    return [column.texts[code] for code in np.unique(column.codes[lost]).tolist() if code >= 0]


def _plain_number(text: str) -> str | None:
    try:
        number = float(half_width(text))
    except ValueError:
        return None
    return level_text(number) if isfinite(number) and "_" not in text else None
