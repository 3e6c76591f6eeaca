"""Points at the rows of a frame that are not data, as `pandas.read_csv` leaves them in it. None is removed."""

import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.errors import InputError
from encadvisor.profiling.result import Suspicion
from encadvisor.profiling.rows.body import SAMPLED_ROWS, Cells
from encadvisor.profiling.rows.glance import is_plainly_data
from encadvisor.profiling.rows.header import Header, find_header, header_end
from encadvisor.profiling.rows.strays import StrayFinder, cells_of
from encadvisor.profiling.rows.wording import ROLES, ranges
from encadvisor.table import Table, level_text
from encadvisor.table.intake import is_partitioned

_UNNAMED = re.compile(r"Unnamed: \d+(_level_\d+)?")
_NUMBERED = re.compile(r"(.+)\.\d+")
_MOST_COLUMNS = 60
_MOST_RANGES = 8


def find_stray_rows(table: Table) -> tuple[Suspicion, ...]:
    """Rows go by their place from 0, and no cell is quoted, so that the result holds nothing private."""
    names = table.names[:_MOST_COLUMNS]
    if table.n_rows < 3 or len(names) < 2 or not table.named:
        return ()
    by_place = table.select(names).renamed(range(len(names)))
    if is_plainly_data(by_place, _as_written(names)):
        return ()
    rows = [_as_written(names), *(cells_of(by_place, row) for row in range(min(table.n_rows, SAMPLED_ROWS)))]
    if not any(map(any, rows)):
        return ()
    header = _header(rows, names)
    if header.start:  # once the file is read again, its rows have other numbers
        return tuple(_on_the_header(header))
    first = max(header.stop - 1, 0)
    body = by_place.take(np.arange(first, table.n_rows)) if first else by_place
    strays = StrayFinder(rows[first + 1 :], rows[header.start : header.stop]).find(body, is_last=True)
    roles: dict[str, list[int]] = {"above": list(range(first))} if first else {}
    for stray in strays:
        if stray.role == "other table":
            roles[stray.role] = list(range(first + stray.row, table.n_rows))
            break
        is_filled_beyond = stray.role in ("note", "empty") and _is_filled_beyond(table, first + stray.row)
        if stray.is_certain and not is_filled_beyond:
            roles.setdefault(stray.role, []).append(first + stray.row)
    return (*_on_the_header(header), *_on_the_rows(roles, table))


@contextmanager
def pointing_at_stray_rows(df: Any) -> Iterator[tuple[Any, tuple[Suspicion, ...]]]:
    """Gives the frame, read once, and its suspicions. They are added to any refusal, which such rows may have caused.

    The command line has left them out of its table already, and a sample of partitions has other row numbers.
    """
    suspicions = () if isinstance(df, Table) or is_partitioned(df) else find_stray_rows(df := Table.of(df))
    try:
        yield df, suspicions
    except InputError as error:
        if not suspicions:
            raise
        raise InputError(" ".join([str(error), *(f"{each.message} {each.remedy}" for each in suspicions)])) from error


def _header(rows: Sequence[Cells], names: Sequence[Hashable]) -> Header:
    """Among `rows`, whose first is the frame's names. Names that a program chose are the header."""
    if not all(isinstance(name, str) for name in names):
        return Header(0, header_end(rows, 0))
    found = find_header(rows, is_ragged=True)
    is_sure = found.doubt is None and (found.start < found.stop or found.start == 0)
    return found if is_sure else Header(0, 1)


def _as_written(names: Sequence[Hashable]) -> list[str]:
    """pandas gives a blank name as "Unnamed: 2", and a repeated one as "price.1"."""
    texts = [level_text(name).strip() for name in names]
    numbered = [_NUMBERED.fullmatch(text) for text in texts]
    texts = [each[1] if each and each[1] in texts else text for text, each in zip(texts, numbered, strict=True)]
    return ["" if _UNNAMED.fullmatch(text) else text for text in texts]


def _is_filled_beyond(table: Table, row: int) -> bool:
    return any(cells_of(table.select(table.names[_MOST_COLUMNS:]), row))


def _on_the_header(header: Header) -> Iterator[Suspicion]:
    if header.stop == 0:
        message = "The column names look like a row of data. If the file has no header, read it again."
        yield Suspicion("rows", None, message, "df=pandas.read_csv(path, header=None)")
    elif header.start > 0:
        message = (
            f"The column names look like a title, and row {header.start - 1} like the header. "
            "If so, read the file again from there."
        )
        yield Suspicion("rows", None, message, f"df=pandas.read_csv(path, header={header.start})")


def _on_the_rows(roles: dict[str, list[int]], table: Table) -> Iterator[Suspicion]:
    if not roles.keys() - {"empty"}:
        return
    found = "; ".join(f"{ranges(rows, _MOST_RANGES)} ({ROLES[role]})" for role, rows in roles.items())
    message = (
        f"These rows, counted from 0, do not look like data: {found}. They change how columns are read, and what is "
        "learned. If they are not records, leave them out."
    )
    rows = sorted(row for each in roles.values() for row in each)
    if table.index is not None and table.index.equals(pd.RangeIndex(table.n_rows)):
        remedy = f"df=df.drop(index={rows})"
    elif table.index is not None:
        remedy = f"df=df.iloc[numpy.delete(numpy.arange(len(df)), {rows})]"
    else:
        remedy = f"df=df.filter(~numpy.isin(numpy.arange(len(df)), {rows}))"
    yield Suspicion("rows", None, message, remedy)
