"""Finds the table among a file's rows: its header, its names and the columns that are in use."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from statistics import mode
from unicodedata import normalize

from encadvisor.cli.console import say
from encadvisor.cli.files.names import distinct_names, joined_names, naming_rows
from encadvisor.cli.files.percentages import in_one_form
from encadvisor.cli.files.sifting import Row, Sifter, Spacing, column_of, lines_named, say_skipped, texts_of
from encadvisor.errors import InputError
from encadvisor.profiling.rows.body import Cells
from encadvisor.profiling.rows.header import Header, find_header, header_end, unit_rows
from encadvisor.profiling.rows.strays import StrayFinder
from encadvisor.table import Table

_ROWS_SURVEYED = 600


@dataclass(frozen=True)
class RowFlags:
    """What the user said about the rows, which count from 1."""

    header_row: range | None = None
    no_header: bool = False
    skip_rows: Sequence[range] = ()
    all_rows: bool = False

    @classmethod
    def of(cls, arguments: Namespace) -> RowFlags:
        given = {name: value for name, value in vars(arguments).items() if name in cls.__annotations__ and value}
        return cls(**given)

    def skips(self, number: int) -> bool:
        is_above = self.header_row is not None and number < self.header_row.start
        return is_above or any(number in each for each in self.skip_rows)


class Layout:
    """`expected` holds a plan's columns, which name those of a file that has no header."""

    def __init__(
        self, rows: Iterator[Row], where: str, flags: RowFlags, spacing: Spacing, expected: Sequence[str] = ()
    ) -> None:
        self._where, self._spacing, self._expected = where, spacing, list(expected)
        if flags.header_row or flags.skip_rows:
            rows = (row for row in rows if not flags.skips(row[0]))
        head = list(islice(rows, _ROWS_SURVEYED))
        self._numbers, texts = [number for number, _ in head], [texts_of(cells) for _, cells in head]
        if not any(map(any, texts)):
            raise InputError(f"{where} is empty" + ("." if flags == RowFlags() else ", but for the rows left out."))
        texts = _with_titles_whole(texts) if spacing == "spaces" else texts
        header = self._header(texts, flags, spacing)
        named = [row for row in range(header.start, header.stop) if any(texts[row])]
        width = _width(texts, header, spacing)
        if len(named) == 1 and spacing != "workbook":
            texts[named[0]] = _lined_up(texts[named[0]], width)
        sample = [cells for cells in texts[header.stop :] if not any(cells[width:])]
        texts = [[*cells[:width], *[""] * (width - len(cells))] for cells in texts]
        places = [place for place in range(width) if any(cells[place] for cells in texts[header.start :])]
        places = places if named else list(range(width if width == len(expected) else places[-1] + 1))
        units = unit_rows(texts, named)
        naming = self._naming_rows(texts, [row for row in named if row not in units or flags.header_row], places, flags)
        stop = naming[-1] + 1 if naming and flags.all_rows else header.stop
        self._mention_skipped([row for row in range(stop) if any(texts[row])], naming, units)
        self._places = dict(zip(self._names([texts[row] for row in naming], places), places, strict=True))
        finder = None if flags.all_rows else StrayFinder(sample, [texts[row] for row in named])
        self._sifter = Sifter(where, width, places, spacing, finder)
        self._rows = chain(head[stop:], rows)

    def tables(self, batch_rows: int | None, wants_percent: Callable[[str], bool]) -> Iterator[Table]:
        """At least one table, even if there are no rows."""
        for cells in self._sifter.batches(self._rows, batch_rows):
            named = {name: cells[:, place] for name, place in self._places.items()}
            if self._spacing == "workbook":
                named = {name: in_one_form(each, wants_percent(name)) for name, each in named.items()}
            yield Table.of_columns([column_of(name, each, self._spacing) for name, each in named.items()], len(cells))

    def _header(self, texts: Sequence[Cells], flags: RowFlags, spacing: Spacing) -> Header:
        first = next(row for row, cells in enumerate(texts) if any(cells))
        if flags.no_header:
            return Header(first, first)
        if flags.header_row:
            last = max(
                row for row, number in enumerate(self._numbers) if number < flags.header_row.stop or row == first
            )
            return Header(first, header_end(texts, last))
        found = find_header(texts, is_ragged=spacing == "workbook")
        line = self._numbers[found.start]
        if found.doubt == "may be data":
            raise InputError(
                f"{self._where}: cannot tell whether line {line} is the header or data. "
                f"Give --header-row {line} or --no-header."
            )
        if found.doubt == "follows a table":
            raise InputError(
                f"{self._where} seems to hold two tables, the second from line {line}. "
                f"Give --header-row {line} for that one, or --skip-rows {line}- for the first."
            )
        if found.doubt == "has numbers":
            say(f"{self._where}: line {line} is taken as the header. If its numbers are data, give --no-header.")
        if found.start == found.stop:
            say(f"{self._where} has no header: line {line} looks like data. If it is one, give --header-row {line}.")
        return found

    def _naming_rows(self, texts: Sequence[Cells], header: list[int], places: list[int], flags: RowFlags) -> list[int]:
        if flags.header_row:
            return [row for row in header if self._numbers[row] in flags.header_row] or header[:1]
        return [header[each] for each in naming_rows([texts[row] for row in header], places)]

    def _mention_skipped(self, rows: list[int], naming: list[int], units: list[int]) -> None:
        """`rows` are all those above the body."""
        above = [row for row in rows if not naming or row < naming[0]]
        if naming and (above or len(naming) > 1):
            skipped = f", and {self._lines(above, 'is', 'are')} skipped" if above else ""
            taken = self._lines(naming, "is taken", "are joined")
            say(f"{self._where}: {taken} as the header{skipped}. If that is wrong, give --header-row.")
        elif above:
            say(f"{self._where}: above the data, {self._lines(above, 'is', 'are')} skipped.")
        below = [row for row in rows if row not in above and row not in naming]
        for what, are_units in (("units", True), ("more of the header", False)):
            if lines := [self._numbers[row] for row in below if (row in units) == are_units]:
                say_skipped(self._where, lines, what)

    def _names(self, header: Sequence[Cells], places: list[int]) -> list[str]:
        if not header:
            return self._names_by_position(places)
        given = [normalize("NFC", name) for name in joined_names(header, places)]
        names = distinct_names(given, places)
        if changed := [repr(name) for name, own in zip(names, given, strict=True) if own and name != own]:
            say(f"{self._where}: repeated names get a number: {', '.join(changed[:5])}{', ...' * (len(changed) > 5)}.")
        return names

    def _names_by_position(self, places: list[int]) -> list[str]:
        expected, numbered = self._expected, [f"column_{place + 1}" for place in places]
        if len(expected) == len(places):
            return expected
        if not set(expected) <= set(numbered):  # else the plan was fitted on such a file, with its target
            listed = ", ".join(map(repr, expected[:8])) + ", ..." * (len(expected) > 8)
            raise InputError(
                f"{self._where} has no header, so its columns go by position. It has {len(places)}, and the plan has "
                f"{len(expected)}: {listed}. Add a header, or give just those columns in that order."
            )
        return numbered

    def _lines(self, rows: list[int], singular: str, plural: str) -> str:
        return lines_named([self._numbers[row] for row in rows], singular, plural)


def _with_titles_whole(texts: list[list[str]]) -> list[list[str]]:
    """A line that was split at spaces into more cells than the table has would pass for its header."""
    usual = mode(map(len, filter(any, texts)))
    return [[" ".join(cells)] if len(cells) - (cells[:1] == ["#"]) > usual else cells for cells in texts]


def _width(texts: Sequence[Cells], header: Header, spacing: Spacing) -> int:
    rows = [cells for cells in texts[header.start :] if any(cells)]
    if spacing == "workbook":
        return 1 + max(place for cells in rows for place, text in enumerate(cells) if text)
    named = max((len(cells) for cells in texts[header.start : header.stop]), default=len(rows[0]))
    below = [cells for cells in texts[header.stop :] if len(cells) > 1]
    if below and abs(len(below[0]) - named) == 1 and all(len(cells) == len(below[0]) for cells in below):
        has_row_names = len(below[0]) > named > 1 and len({cells[0] for cells in below}) == len(below) > 1
        if (has_row_names and any(cells[-1] for cells in below)) or rows[0][0] == "#":
            return len(below[0])
    return named


def _lined_up(names: Cells, width: int) -> list[str]:
    """R writes no name over its row names, and NumPy puts "#" before the header."""
    return [*[""] * (width - len(names)), *names][-width:]
