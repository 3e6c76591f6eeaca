"""Spells a file's numbers one way, so that a plan fitted on one form of a file reads the others."""

from collections.abc import Collection, Hashable, Mapping

import numpy as np

from encadvisor.errors import InputError
from encadvisor.profiling import profile_column
from encadvisor.profiling.evidence import Evidence, name_hints
from encadvisor.profiling.numbers.dotted import find_dotted_codes
from encadvisor.reading import AmountReader
from encadvisor.reading.numbers.amounts import CLOSING_MINUS, shown_decimal_mark, split_amount, with_other_mark
from encadvisor.table import Column, Table, level_text
from encadvisor.table.column import Origin
from encadvisor.table.levels import LARGEST_EXACT_INTEGER, PLAIN_NUMBER

_MARKS = ".,"
_LEVELS_COMPARED = 2000
# By delimiter. A point is in doubt only among semicolons, the delimiter of those who write a decimal comma.
_DOUBTED_MARKS = {",": "", None: "", ";": ".,"}


class DecimalMarks:
    """The decimal mark of each column of amounts in one file. What a batch shows holds for the later ones."""

    def __init__(self, given: str | None, delimiter: str | None) -> None:
        self._given, self._delimiter = given, delimiter
        self._shown: dict[Hashable, str] = {}

    def of(self, table: Table, numeric: Collection[Hashable] = ()) -> dict[Hashable, str]:
        """For the columns known to be `numeric`, and those that the profiler finds to be."""
        texts = [table[name] for name in table.names if table[name].storage == "text"]
        amounts = [each for each in texts if each.name in numeric or each.name in self._shown or _holds_amounts(each)]
        if self._given:
            return {column.name: self._given for column in amounts}
        marked = {each.name: [text for text in each.texts if "," in text or "." in text] for each in amounts}
        for name, examples in marked.items():
            if mark := shown_decimal_mark(examples[:_LEVELS_COMPARED], _split):
                self._shown.setdefault(name, mark)
        return {name: self._shown.get(name) or self._of_file(name, examples) for name, examples in marked.items()}

    def _of_file(self, name: Hashable, examples: list[str]) -> str:
        """For a column that reads as well either way, such as one of 1.234 and 5.678."""
        if len(shown := set(self._shown.values())) == 1:
            return shown.pop()
        doubted = _DOUBTED_MARKS.get(self._delimiter, ",")
        for text in examples:
            readings = {split[0] for mark in _MARKS if (split := _split(text, mark))}
            if len(readings) > 1 and set(text) & set(doubted):
                low, high = map(level_text, sorted(readings))
                raise InputError(
                    f"Column {name!r} holds {text!r}, which may be {low} or {high}. Give --decimal ',' or --decimal '.'"
                )
        return "."


def typed(table: Table, marks: Mapping[Hashable, str], as_text: Collection[Hashable]) -> Table:
    """Columns of nothing but numbers, or true and false, stored as such; other amounts with a decimal point."""
    columns = {}
    for name in table.names:
        column = table[name]
        if name in marks:
            numbers = without_grouping(column, marks[name])
            is_exact = _is_plain(numbers) and np.nanmax(np.abs(numbers.numbers)) < LARGEST_EXACT_INTEGER
            stored = is_exact and name not in as_text
            columns[name] = column.with_numbers(numbers.numbers) if stored else with_mark(column, marks[name], ".")
        elif column.storage == "text" and all(text.lower() in ("true", "false") for text in column.texts):
            columns[name] = Column(name, "number", numbers=column.numbers, origin=Origin(boolean=True))
    return table.replaced(columns)


def with_amounts(table: Table, names: list[Hashable]) -> Table:
    """`advise` takes a target or weights as they are, so "$1,200" and "n/a" are read for it here."""
    texts = [table[name] for name in names if name is not None and name in table and table[name].storage == "text"]
    found = {column: profile_column(column) for column in texts}
    return table.replaced(
        {
            column.name: column.read(each.values)
            for column, each in found.items()
            if each.kind == "numeric" and isinstance(each.values, AmountReader)
        }
    )


def with_mark(column: Column, mark: str, wanted: str) -> Column:
    """The same amounts, units and all, under another decimal mark."""
    if mark == wanted:
        return column
    return column.with_texts([with_other_mark(text) if _split(text, mark) else text for text in column.texts])


def without_grouping(column: Column, mark: str) -> Column:
    """Each bare number as Python spells it."""
    if mark == "." and _is_plain(column):
        return column

    def plain(text: str) -> str:
        if (text.isdigit() and text.isascii()) or not (split := _split(text, mark)):
            return text
        number, before, after = split
        return text if before + after else level_text(number)

    return column.with_texts([plain(text) for text in column.texts])


def is_amount(text: str) -> bool:
    return any(_split(text, mark) for mark in _MARKS)


def _is_plain(column: Column) -> bool:
    return all(map(PLAIN_NUMBER.fullmatch, column.texts))


def _holds_amounts(column: Column) -> bool:
    if len(column.levels) and find_dotted_codes(Evidence(column, name_hints(column.name))):  # 345.1 is not 345.10
        return False
    if _is_plain(column):
        return len(column.levels) > 0
    first = column.texts[:40]
    if sum(map(is_amount, first)) < len(first) / 2:
        return False  # spares most columns the profiler
    if len(column.levels) == 1:
        return True
    return isinstance(profile_column(column).values, AmountReader)


def _split(text: str, mark: str) -> tuple[float, str, str] | None:
    """Under the wrong mark, the end of "12,3" would pass for a unit, like that of "12 m3"."""
    split = split_amount(text, mark)
    if split and split[2] == CLOSING_MINUS:
        return -split[0], split[1], ""
    return None if split and split[2].startswith(tuple(_MARKS)) else split
