"""`conform`."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from encadvisor.errors import InputError
from encadvisor.program.conform.dates import rewrite_dates
from encadvisor.program.conform.numbers import rewrite_numbers
from encadvisor.program.schema import Input, Schema
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.dates.printed import DurationReader, PeriodReader
from encadvisor.reading.text.items import list_items
from encadvisor.reading.vocabulary import is_off_scale
from encadvisor.table import Column, Reader, Table, level_text
from encadvisor.table.levels import level_number

ENOUGH_TO_JUDGE = 10
"""With fewer values than this, a column that cannot be read may be only a few strays."""
_MOST_STRAYS = 20
_ON_UTC = DateReader(zone="UTC")


@dataclass(frozen=True)
class Unreadable:
    """The cells of one column that are missing only because they cannot be read."""

    count: int
    example: str


@dataclass(frozen=True, eq=False)
class Conformed:
    table: Table
    unreadable: dict[Hashable, Unreadable]


def matched(schema: Schema, table: Table, owner: str = "the plan") -> Table:
    """The table under the names of the fit. Columns go by name where both have names, and otherwise by position."""
    if not (table.named and schema.named):
        if len(table.names) != len(schema.columns):
            raise InputError(
                f"X has {len(table.names)} features, but {owner} is expecting {len(schema.columns)} features as input."
            )
        return table.renamed(schema.columns)
    if absent := [name for name in schema.inputs if name not in table]:
        raise InputError(f"The table is missing columns that were used at fit: {', '.join(map(repr, absent))}.")
    return table


def conform(schema: Schema, table: Table, *, strict: bool = True) -> Conformed:
    """A `matched` table in the forms of the fit. Unless `strict`, nothing is refused."""
    changed, unreadable = {}, {}
    for name, fitted in schema.inputs.items():
        given = table[name]
        if fitted.form == "labels":
            column = _labels(fitted, given)
        else:
            column, unread = _measured(fitted, given, strict)
            if strays := _new_strays(fitted, unread):
                unreadable[name] = Unreadable(sum(strays.values()), next(iter(strays))[:40])
                if strict:
                    _check_mostly_read(fitted, given, unreadable[name])
        if column is not given:
            changed[name] = column
    return Conformed(table.replaced(changed) if changed else table, unreadable)


def with_strays(fitted: Input, column: Column) -> Input:
    """An input that knows the unreadable texts which recur in its training column."""
    unread = Counter(_measured(fitted, column, strict=False)[1] if fitted.form in ("numbers", "dates") else {})
    return replace(fitted, strays=tuple(text for text, count in unread.most_common(_MOST_STRAYS) if count > 1))


def _labels(fitted: Input, column: Column) -> Column:
    if fitted.origin.held == "list" and column.storage == "text" and column.origin.held is None:
        # Dask and CSV files hold a list as Python prints it.
        column = column.with_texts([level_text(list_items(text)) if text[:1] == "[" else text for text in column.texts])
    return fitted.respeller.apply(column) if fitted.respeller else column


def _measured(fitted: Input, column: Column, strict: bool) -> tuple[Column, dict[str, int]]:
    """A column of numbers or dates, and the rows of each text in it that still cannot be read."""
    of_dates = fitted.form == "dates"
    if column.storage == ("moment" if of_dates else "number"):
        return column, {}
    if column.storage == "moment":
        unread = dict(zip(column.texts, column.counts.tolist(), strict=True))
        return column.with_texts([None if fitted.loses_strays else text for text in column.texts]), unread
    reader = fitted.reader or (_ON_UTC if of_dates else None)
    if unread := _unread(column, reader):
        if of_dates:
            dates = reader if isinstance(reader, DateReader) else _ON_UTC
            rewritten = rewrite_dates(column, unread, dates, strict)
            if fitted.storage == "moment":  # a look-up knows a whole day by its date alone
                rewritten = {text: iso.removesuffix(" 00:00:00") for text, iso in rewritten.items()}
        else:
            rewritten = rewrite_numbers(column, unread, reader, strict)
        unread = {text: count for text, count in unread.items() if text not in rewritten}
        # A number is no stray among numbers, even where the reader makes nothing of it.
        lost = [text for text in unread if fitted.loses_strays and (of_dates or not np.isfinite(level_number(text)))]
        if changes := dict.fromkeys(lost) | rewritten:
            column = column.with_texts([changes.get(text, text) for text in column.texts])
    if reader is _ON_UTC or isinstance(reader, DurationReader | PeriodReader):  # no field has a reader for this text
        read = column.read(reader)
        column = Column(column.name, read.storage, numbers=read.numbers, origin=fitted.origin)
    return column, unread


def _unread(column: Column, reader: Reader | None) -> dict[str, int]:
    """A placeholder such as -999 is read, although it then counts as missing."""
    if not (lost := np.isnan(column.read(reader).numbers)).any() or not (lost & ~column.missing).any():
        return {}
    if isinstance(reader, DateReader) and reader.sentinels:
        lost = np.isnan(reader.as_written(column).numbers)
    elif isinstance(reader, AmountReader) and reader.sentinels:
        lost = np.isnan(column.read(replace(reader, sentinels=())).numbers)
    codes, counts = np.unique(column.codes[lost], return_counts=True)
    return {column.texts[code]: count for code, count in zip(codes.tolist(), counts.tolist(), strict=True) if code >= 0}


def _new_strays(fitted: Input, unread: dict[str, int]) -> dict[str, int]:
    """Without the words for a missing value, such as "unknown"."""
    if not unread or fitted.form == "codes":
        return {}
    return {text: count for text, count in unread.items() if text not in fitted.strays and not is_off_scale(text)}


def _check_mostly_read(fitted: Input, column: Column, unreadable: Unreadable) -> None:
    n_values = int(np.count_nonzero(~column.missing))
    if n_values >= ENOUGH_TO_JUDGE and 2 * unreadable.count > n_values:
        flag = f" On the command line, give --column '{fitted.name}=datetime:FORMAT'." if fitted.form == "dates" else ""
        raise InputError(
            f"Column {fitted.name!r} held {fitted.form} at fit, but {unreadable.count:,} of its {n_values:,} values "
            f"here cannot be read, such as {unreadable.example!r}. Convert them to {fitted.form}.{flag}"
        )
