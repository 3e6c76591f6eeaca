"""Opens a file of any format as tables."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pandas as pd

from encadvisor.cli.files.delimited import DelimitedFile
from encadvisor.cli.files.formats import format_of
from encadvisor.cli.files.layout import Layout, RowFlags
from encadvisor.cli.files.records import arff_tables, json_tables, parquet_tables, stata_tables
from encadvisor.cli.files.sifting import Spacing
from encadvisor.cli.files.workbook import sheet_rows
from encadvisor.errors import InputError
from encadvisor.table import Table

_READERS = {"parquet": parquet_tables, "json lines": json_tables, "stata": stata_tables, "arff": arff_tables}


class Source:
    """FILE, read as the flags say. `delimiter` is None unless it is delimited text."""

    def __init__(self, arguments: Namespace, expected: Sequence[str] = ()) -> None:
        path: Path = arguments.file
        self.path, self.delimiter, self._layout = path, None, None
        self._format = format_of(path)
        flags = RowFlags.of(arguments)
        if self._format == "workbook":
            self._layout = Layout(sheet_rows(path, arguments.sheet), str(path), flags, "workbook", expected)
        elif self._format == "text" or (self._format == "arff" and arguments.delimiter):
            text = DelimitedFile(path, arguments.encoding, arguments.delimiter, flags.skips)
            self.delimiter = text.delimiter
            spacing: Spacing = "spaces" if text.delimiter == " " else "delimiters"
            self._layout = Layout(text.rows(), str(path), flags, spacing, expected)
        elif flags != RowFlags():
            raise InputError(f"{path} names its own columns. The flags for headers and rows are for text and .xlsx.")

    def tables(
        self, batch_rows: int | None = None, wants_percent: Callable[[str], bool] = lambda name: False
    ) -> Iterator[Table]:
        """The row numbers run on across batches, since a training row that repeats is known by its number.

        `wants_percent` tells in which columns a workbook's percentage is "15%", and not the stored 0.15.
        """
        start, layout = 0, self._layout
        tables = layout.tables(batch_rows, wants_percent) if layout else _READERS[self._format](self.path, batch_rows)
        for table in tables:
            table.index = pd.RangeIndex(start, start := start + table.n_rows)
            yield table

    def table(self) -> Table:
        tables = list(self.tables())
        if not tables or not tables[0].n_rows:
            way = " If that line is data, give --no-header." if self._layout else ""
            raise InputError(f"{self.path} has a header, but no rows.{way}")
        return tables[0]
