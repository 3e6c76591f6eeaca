"""Finds the table among a file's rows: its header, and the columns that are in use."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any
from unicodedata import normalize

import numpy as np

from encadvisor.cli.console import say
from encadvisor.cli.files.margins import is_filled, is_totals, is_units
from encadvisor.cli.files.percentages import in_one_form
from encadvisor.errors import InputError
from encadvisor.table import Column, Table, level_text, to_column

Row = tuple[int, list[Any]]
"""A line's or row's number from 1, and its cells. An empty cell is ""."""

_ROWS_SURVEYED = 200


class Layout:
    """`ragged` says whether it is usual for a row to end at its last value, as in a workbook."""

    def __init__(self, rows: Iterator[Row], where: str, header_row: int | None, ragged: bool) -> None:
        self._where, self._ragged = where, ragged
        rows = (row for row in rows if row[0] >= (header_row or 1) and any(map(is_filled, row[1])))
        first = list(islice(rows, _ROWS_SURVEYED))
        if not first:
            raise InputError(f"{where} is empty" + (f" from line {header_row} on." if header_row else "."))
        place = 0 if header_row else _header_place([cells for _, cells in first], ragged)
        number, header = first[place]
        if place:
            say(f"{where}: line {number} is taken as the header. If that is wrong, give --header-row.")
        used = _used_columns([cells for _, cells in first[place:]])
        self._width = max(used) + 1 if ragged else len(header)
        self._places = self._name_columns(number, header, used)
        body = self._without_units(first[place + 1 :])
        self._rows = self._even(self._without_totals(chain(body, rows)))

    def tables(self, batch_rows: int | None, wants_percent: Callable[[str], bool]) -> Iterator[Table]:
        """At least one table, even if there are no rows."""
        rows = list(islice(self._rows, batch_rows))
        while True:
            cells = np.array(rows, dtype=object).reshape(len(rows), self._width)
            named = {name: in_one_form(cells[:, place], wants_percent(name)) for name, place in self._places.items()}
            yield Table.of_columns([_column(name, each) for name, each in named.items()], len(rows))
            if not (rows := list(islice(self._rows, batch_rows))):
                return

    def _name_columns(self, number: int, header: list[Any], used: set[int]) -> dict[str, int]:
        places: dict[str, int] = {}
        for position, cell in enumerate(_at_width(header, self._width)):
            if position in used:
                name = (_clean(level_text(cell)) or "").strip() or f"Unnamed: {position}"
                if name in places:
                    raise InputError(f"{self._where}, line {number}: two columns are named {name!r}. Rename one.")
                places[name] = position
        return places

    def _without_units(self, rows: list[Row]) -> list[Row]:
        if rows and is_units(rows[0][1], [cells for _, cells in rows[1:]]):
            say(f"{self._where}: line {rows[0][0]} holds units, and is skipped.")
            return rows[1:]
        return rows

    def _without_totals(self, rows: Iterator[Row]) -> Iterator[Row]:
        """A spreadsheet's sums under the table would pass for one huge row."""
        for row, following in pairwise(chain(rows, [None])):
            assert row is not None
            if following is None and is_totals(row[1], self._width):
                say(f"{self._where}: line {row[0]} holds totals, and is skipped.")
            else:
                yield row

    def _even(self, rows: Iterator[Row]) -> Iterator[list[Any]]:
        """Every row at the header's width."""
        odd: Counter[str] = Counter()
        first: dict[str, int] = {}
        for number, cells in rows:
            if len(cells) > self._width and any(map(is_filled, cells[self._width :])):
                raise InputError(
                    f"{self._where}, line {number}: {len(cells)} cells, but the header has {self._width}. "
                    "Quote the cells that hold the delimiter, or give --delimiter or --header-row."
                )
            if len(cells) < self._width and not self._ragged:
                is_remark = len(cells) == 1 and self._width > 2
                fate = "with no delimiter are skipped" if is_remark else "with too few cells end in missing values"
                odd[fate] += 1
                first.setdefault(fate, number)
                if is_remark:
                    continue
            yield _at_width(cells, self._width)
        for fate, count in odd.items():
            say(f"{self._where}: lines {fate} ({count:,}, the first at line {first[fate]}).")


def _at_width(cells: list[Any], width: int) -> list[Any]:
    return cells if len(cells) == width else (cells + [""] * width)[:width]


def _used_columns(rows: Sequence[list[Any]]) -> set[int]:
    return {position for cells in rows for position, cell in enumerate(cells) if is_filled(cell)}


def _header_place(rows: Sequence[list[Any]], ragged: bool) -> int:
    """The first row that spans the table and names most of its columns. The first may be an index, with no name."""
    filled = Counter(position for cells in rows for position in _used_columns([cells]))
    used = {position for position, count in filled.items() if count > len(rows) / 2} or set(filled)
    for place, cells in enumerate(rows):
        named = _used_columns([cells]) & used
        spans = len(cells) > max(used) if not ragged else max(used) in named
        if spans and named and len(named | ({0} & used)) > len(used) / 2:
            return place
    return 0


def _column(name: str, cells: Any) -> Column:
    column = to_column(name, np.where(cells == "", None, cells))
    if column.storage != "text" or (clean := [_clean(text) for text in column.texts]) == column.texts:
        return column
    return column.with_texts(clean)


def _clean(text: str) -> str | None:
    """macOS stores an accent apart from its letter."""
    return normalize("NFC", text) if text.strip() else None
