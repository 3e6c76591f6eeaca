"""Reads the rows of one sheet of an Excel workbook."""

import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from encadvisor.cli.console import require, say
from encadvisor.cli.files.percentages import Percentage
from encadvisor.cli.files.sifting import Row
from encadvisor.errors import InputError, suggest

_ROWS_COMPARED = 200
_PADDED_FORMAT = re.compile(r"0[0 -]*0")
_LITERAL_IN_FORMAT = re.compile(r'"[^"]*"|[\\_*].')


def sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    with _open(path, data_only=True) as book:
        sheet = _choose(book, name)
        with closing(_formula_rows(path, sheet.title)) as written:
            is_told = False
            for number, cells in enumerate(sheet.iter_rows(), 1):
                blanks = [] if is_told else [cell.coordinate for cell in cells if _may_be_formula(cell)]
                formulas = next((each for row, each in written if row == number), ()) if blanks else ()
                if lost := [each for each in blanks if each in formulas]:
                    is_told = True
                    say(
                        f"{path}: formulas with no saved result count as missing (the first in {lost[0]}). "
                        "To compute them, open the workbook in a spreadsheet and save it."
                    )
                yield number, [_value(cell) for cell in cells]


@contextmanager
def _open(path: Path, data_only: bool) -> Iterator[Any]:
    openpyxl = require("openpyxl", "excel")
    with path.open("rb") as file:  # by its path, openpyxl would refuse a workbook with another ending
        try:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
                book = openpyxl.load_workbook(file, read_only=True, data_only=data_only)
        except (BadZipFile, KeyError) as error:
            raise InputError(f"{path} is not an Excel workbook, or is damaged.") from error
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some writers state them wrongly
        yield book


def _formula_rows(path: Path, title: str) -> Generator[tuple[int, set[str]]]:
    """Where each row has formulas. openpyxl gives them or their results, so this is a second reading, if asked for."""
    with _open(path, data_only=False) as book:
        for number, cells in enumerate(book[title].iter_rows(), 1):
            yield number, {cell.coordinate for cell in cells if cell.data_type == "f"}


def _may_be_formula(cell: Any) -> bool:
    """A cell that is in the file but has no value. A formula whose result is "" has the type of a text."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "coordinate")


def _choose(book: Any, name: str | None) -> Any:
    if name is not None:
        if name not in book.sheetnames:
            raise InputError(f"The workbook has no sheet {name!r}. {suggest(name, book.sheetnames)}")
        return book[name]
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    fullest = max(visible, key=_filled_cells)
    if len(visible) > 1:
        say(f"Reading the sheet {fullest.title!r}, of {len(visible)}. For another, give --sheet.")
    return fullest


def _filled_cells(sheet: Any) -> int:
    return sum(cell is not None for row in islice(sheet.iter_rows(values_only=True), _ROWS_COMPARED) for cell in row)


def _value(cell: Any) -> Any:
    """The cell's value, with what only its format tells: a postcode's leading zeros, or that it is a percentage."""
    value = cell.value
    if value is None or cell.data_type == "e":
        return ""
    if type(value) is str:  # a workbook stores a carriage return as "_x000D_"
        return require("openpyxl.utils.escape", "excel").unescape(value) if "_x" in value else value
    if type(value) is datetime and value.year == 1900 and not set("dy") & set(cell.number_format.lower()):
        return value.time()  # a time of day that ran past midnight
    if type(value) not in (int, float) or (shown := cell.number_format) == "General":
        return value
    if "%" in _LITERAL_IN_FORMAT.sub("", shown):
        return Percentage(value)
    if type(value) is int and _PADDED_FORMAT.fullmatch(shown := shown.replace("\\", "")):
        digits = str(value).zfill(shown.count("0"))
        return shown.replace("0", "{}").format(*digits) if len(digits) == shown.count("0") else digits
    return value
