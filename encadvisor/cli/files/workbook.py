"""Reads the rows of one sheet of an Excel workbook."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from encadvisor.cli.console import require, say
from encadvisor.cli.files.layout import Row
from encadvisor.errors import InputError, suggest

_ROWS_COMPARED = 200


def sheet_rows(path: Path, name: str | None) -> Iterator[Row]:
    openpyxl = require("openpyxl", "excel")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions, which we do not read
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    except (BadZipFile, KeyError) as error:
        raise InputError(f"{path} is not an Excel workbook, or is damaged.") from error
    with closing(book):
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some writers state them wrongly
        for number, cells in enumerate(_choose(book, name).iter_rows(), 1):
            yield number, [_shown(cell) for cell in cells]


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


def _shown(cell: Any) -> Any:
    """A postcode is often stored as a number, with its leading zeros in the cell's format."""
    if cell.value is None or cell.data_type == "e":
        return ""
    padded = type(cell.value) is int and len(cell.number_format) > 1 and not cell.number_format.strip("0")
    return str(cell.value).zfill(len(cell.number_format)) if padded else cell.value
