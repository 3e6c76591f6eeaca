"""Opens a file of any format as tables."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from encadvisor.cli.console import require
from encadvisor.cli.files.delimited import DelimitedFile
from encadvisor.cli.files.layout import Layout
from encadvisor.cli.files.workbook import sheet_rows
from encadvisor.errors import InputError
from encadvisor.table import Table

PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xlsx", ".xlsm")
_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".xml", ".zip", ".gz", ".bz2", ".xz")


class Source:
    """FILE, read as the flags say. `delimiter` is None unless it is delimited text."""

    def __init__(self, arguments: Namespace) -> None:
        path: Path = arguments.file
        self.path, self.delimiter, self._layout = path, None, None
        suffix = path.suffix.lower()
        if not path.is_file():
            raise InputError(f"{path} is not a regular file." if path.exists() else f"{path}: no such file.")
        if suffix in _OTHER_FORMATS:
            raise InputError(f"{path}: {suffix} files are not read. Save or unpack it as .csv, .parquet or .xlsx.")
        if suffix in _WORKBOOKS:
            self._layout = Layout(sheet_rows(path, arguments.sheet), str(path), arguments.header_row, ragged=True)
        elif suffix not in PARQUET:
            text = DelimitedFile(path, arguments.encoding, arguments.delimiter)
            self.delimiter = text.delimiter
            self._layout = Layout(text.rows(), str(path), arguments.header_row, ragged=False)

    def tables(
        self, batch_rows: int | None = None, wants_percent: Callable[[str], bool] = lambda name: False
    ) -> Iterator[Table]:
        """The row numbers run on across batches, since a training row that repeats is known by its number.

        `wants_percent` tells in which columns a workbook's percentage is "15%", and not the stored 0.15.
        """
        start, layout = 0, self._layout
        for table in layout.tables(batch_rows, wants_percent) if layout else _parquet_tables(self.path, batch_rows):
            table.index = pd.RangeIndex(start, start := start + table.n_rows)
            yield table

    def table(self) -> Table:
        (whole,) = self.tables()
        if not whole.n_rows:
            raise InputError(f"{self.path} has a header, but no rows.")
        return whole


def _parquet_tables(path: Path, batch_rows: int | None) -> Iterator[Table]:
    parquet = require("pyarrow.parquet", "parquet")
    try:
        file = parquet.ParquetFile(path)
    except ValueError as error:
        raise InputError(f"{path} is not a Parquet file, or is damaged.") from error
    with file:
        # pandas stores an index that has no name as a column.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        batched = batch_rows and file.metadata.num_rows
        yield from map(Table.of, file.iter_batches(batch_rows, columns=names) if batched else [file.read(names)])
