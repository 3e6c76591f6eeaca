"""Passes on the rows of a file that are data, and names each of the others."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal
from unicodedata import is_normalized, normalize

import numpy as np

from encadvisor.arrays import Array
from encadvisor.cli.console import say
from encadvisor.errors import InputError
from encadvisor.profiling.rows.strays import Stray, StrayFinder
from encadvisor.profiling.rows.wording import ROLES, ranges
from encadvisor.table import Column, Table, level_text, to_column

Row = tuple[int, list[Any]]
"""A line's or row's number from 1, and its cells. An empty cell is ""."""

Spacing = Literal["delimiters", "spaces", "workbook"]
"""A workbook's row ends at its last value. A line that is split at spaces cannot show which cell it lacks."""

# Rows are judged in blocks of one size, so that the batches' size changes nothing.
_ROWS_A_BLOCK = 5000
_CELLS_A_BLOCK = 500_000
_MOST_RANGES = 10


def texts_of(cells: Iterable[Any]) -> list[str]:
    return [(cell if type(cell) is str else level_text(cell)).strip() for cell in cells]


def column_of(name: Hashable, cells: Any, spacing: Spacing) -> Column:
    """Blank cells are missing. A text's accents are joined to their letters, since macOS stores them apart."""
    column = to_column(name, np.where(cells == "", None, cells) if spacing == "workbook" else cells)
    if column.storage != "text" or (all(map(str.strip, column.texts)) and is_normalized("NFC", "".join(column.texts))):
        return column
    return column.with_texts([normalize("NFC", text) if text.strip() else None for text in column.texts])


def lines_named(numbers: Sequence[int], singular: str, plural: str) -> str:
    return f"line {numbers[0]} {singular}" if len(numbers) == 1 else f"lines {ranges(numbers)} {plural}"


def say_skipped(where: str, lines: Sequence[int], what: str) -> None:
    holding, are = lines_named(lines, "holds", "hold"), "is" if len(lines) == 1 else "are"
    say(f"{where}: {holding} {what}, and {are} skipped. If that is wrong, give --all-rows.")


class Sifter:
    """`places` are the columns that are read. With no `finder`, every row with a delimiter or a value is data."""

    def __init__(self, where: str, width: int, places: list[int], spacing: Spacing, finder: StrayFinder | None) -> None:
        self._where, self._width, self._spacing, self._finder = where, width, spacing, finder
        self._unread = sorted(set(range(width)) - set(places))
        self._tallies: dict[str, tuple[int, list[int]]] = {}

    def batches(self, rows: Iterator[Row], batch_rows: int | None) -> Iterator[Array]:
        """Arrays of cells, rows by columns. There is at least one."""
        held, is_first = [np.empty((0, self._width), dtype=object)], True
        for block in self._blocks(rows):
            held.append(block)
            if batch_rows and sum(map(len, held)) >= batch_rows:
                cells = np.concatenate(held)
                n_whole = len(cells) - len(cells) % batch_rows
                yield from (cells[start : start + batch_rows] for start in range(0, n_whole, batch_rows))
                held, is_first = [cells[n_whole:]], False
        for fate, (count, first) in self._tallies.items():
            more = f" and {count - len(first):,} more" if count > len(first) else ""
            lines = f"{'line' if count == 1 else 'lines'} {ranges(first)}{more}"
            say(f"{self._where}: {fate.format(lines)}")
        if len(cells := np.concatenate(held)) or is_first:
            yield cells

    def _blocks(self, rows: Iterator[Row]) -> Iterator[Array]:
        size = max(100, min(_ROWS_A_BLOCK, _CELLS_A_BLOCK // self._width))
        following = list(islice(rows, 1))
        while following:
            block = following + list(islice(rows, size - 1))
            following = list(islice(rows, 1))
            yield from self._sifted(block, is_last=not following)

    def _sifted(self, block: list[Row], is_last: bool) -> Iterator[Array]:
        """The block's data. If a row stops the reading, the data above it come first."""
        numbers, rows = np.array([number for number, _ in block]), [cells for _, cells in block]
        lengths = np.fromiter(map(len, rows), int, len(rows))
        is_short, faults = np.zeros(len(rows), dtype=bool), {}
        for row in np.flatnonzero(lengths != self._width).tolist():
            texts = texts_of(rows[row])
            is_long = any(texts[self._width :])
            if is_long or (self._spacing == "spaces" and len(texts) < self._width and any(texts)):
                faults[row] = self._uneven(int(numbers[row]), len(texts))
                rows[row] = [" ".join(texts)] if self._is_prose(rows[row]) else rows[row]
            is_short[row] = len(rows[row]) < self._width and self._spacing != "workbook"
            rows[row] = [*rows[row], *[""] * self._width][: self._width]
        cells = np.array(rows, dtype=object).reshape(len(rows), self._width)
        strays = list(self._strays(cells, lengths, is_short, is_last))
        is_kept = np.ones(len(rows), dtype=bool)
        is_kept[[stray.row for stray in strays if stray.is_certain]] = False
        faults = {row: fault for row, fault in faults.items() if is_kept[row]}
        faults |= {each.row: self._other_table(int(numbers[each.row])) for each in strays if each.role == "other table"}
        is_kept[min(faults, default=len(rows)) :] = False
        last_kept = np.flatnonzero(is_kept).max(initial=-1) if is_last else len(rows)
        shown = (each for each in strays if each.role != "empty" or each.row < last_kept)
        self._report([each for each in shown if each.row < min(faults, default=len(rows))], numbers, cells)
        self._tally("too few cells end in missing values, in {}.", numbers[is_short & is_kept].tolist())
        if self._unread:
            is_lost = (cells[:, self._unread] != "").any(axis=1) & is_kept
            self._tally("a column with no name is left out, but has values in {}. Name it.", numbers[is_lost].tolist())
        yield cells if is_kept.all() else cells[is_kept]
        if faults:
            raise faults[min(faults)]

    def _is_prose(self, cells: list[Any]) -> bool:
        """Whether a line is a remark that was cut up, and not a record with a cell too many or too few."""
        if self._spacing == "workbook" or self._finder is None or self._finder.could_be_record(texts_of(cells)):
            return False
        return self._spacing == "spaces" or cells[0].startswith("#") or all(each[:1] in " " for each in cells[1:])

    def _strays(self, cells: Array, lengths: Array, is_short: Array, is_last: bool) -> Iterator[Stray]:
        if self._finder is None:
            is_empty = (cells == "").all(axis=1) & ((lengths < self._width) | (self._spacing == "workbook"))
            return (Stray(row, "empty") for row in np.flatnonzero(is_empty).tolist())
        table = Table(range(self._width), len(cells), lambda place: column_of(place, cells[:, place], self._spacing))
        return self._finder.find(table, is_last, is_short)

    def _report(self, strays: list[Stray], numbers: Array, cells: Array) -> None:
        """Each block names its own, so that nothing is kept of them."""
        for role, is_certain in dict.fromkeys((each.role, each.is_certain) for each in strays):
            rows = [each.row for each in strays if (each.role, each.is_certain) == (role, is_certain)]
            lines = numbers[rows].tolist()
            if role == "empty":
                self._tally("empty rows are skipped, in {}.", lines)
            elif is_certain:
                first = next(filter(None, texts_of(cells[rows[0]])))[:40]
                say_skipped(self._where, lines, f"{ROLES[role]} ({first!r})")
            else:
                self._tally(
                    f"rows that seem to hold {ROLES[role]} are kept, in {{}}. To drop them, give --skip-rows.", lines
                )

    def _tally(self, fate: str, lines: list[int]) -> None:
        if lines:
            count, first = self._tallies.get(fate, (0, []))
            self._tallies[fate] = count + len(lines), (first + lines)[:_MOST_RANGES]

    def _uneven(self, line: int, n_cells: int) -> InputError:
        return InputError(
            f"{self._where}, line {line}: {n_cells} cells, but the header has {self._width}. "
            "Quote the cells that hold the delimiter, or give --delimiter, --header-row or --skip-rows."
        )

    def _other_table(self, line: int) -> InputError:
        return InputError(
            f"{self._where}: another table seems to start at line {line}. Give --skip-rows {line}- for the first, "
            f"--header-row {line} for the second, or --all-rows if they are one."
        )
