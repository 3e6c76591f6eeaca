"""Reads the formats that name their columns and store types, so that there is no table to find in them."""

import io
import json
import struct
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.io import arff

from encadvisor.cli.console import require
from encadvisor.cli.files.formats import opened
from encadvisor.errors import InputError
from encadvisor.table import Table

# pandas and Dask store an index that has no name as a column.
_STORED_INDEX = ("__index_level_", "__null_dask_index__")


def parquet_tables(path: Path, batch_rows: int | None) -> Iterator[Table]:
    parquet = require("pyarrow.parquet", "parquet")
    with opened(path) as source:
        try:
            file = parquet.ParquetFile(source)
        except ValueError as error:
            raise InputError(f"{path} is not a Parquet file, or is damaged.") from error
        names = [name for name in file.schema_arrow.names if not name.startswith(_STORED_INDEX)]
        batched = batch_rows and file.metadata.num_rows
        yield from map(Table.of, file.iter_batches(batch_rows, columns=names) if batched else [file.read(names)])


def json_tables(path: Path, batch_rows: int | None) -> Iterator[Table]:
    """A record may leave keys out, so batches get the keys of the whole file. As objects, long integers stay exact."""
    names = list(dict.fromkeys(key for record in _json_records(path) for key in record)) if batch_rows else None
    records = _json_records(path)
    if not (batch := list(islice(records, batch_rows))):
        raise InputError(f"{path} is empty.")
    while batch:
        yield Table.of(pd.DataFrame(batch, columns=names, dtype=object))
        batch = list(islice(records, batch_rows))


def _json_records(path: Path) -> Iterator[dict[str, Any]]:
    with opened(path) as file:
        for number, line in enumerate(file, 1):
            try:
                record = json.loads(line) if line.strip() else None
            except ValueError:
                record = line
            if isinstance(record, dict):
                yield record
            elif record is not None:
                raise InputError(f"{path}, line {number}: not a JSON object. JSON Lines has one on each line.")


def stata_tables(path: Path, batch_rows: int | None) -> Iterator[Table]:
    """Values are read as their labels. Stata numbers any labels, so the numbers are no order."""
    try:
        with (
            opened(path) as file,
            pd.read_stata(file, order_categoricals=False, chunksize=batch_rows or 2**31) as frames,
        ):
            while (frame := _next_quietly(frames)) is not None:
                yield Table.of(frame.astype(dict.fromkeys(frame.select_dtypes("category"), object)).replace("", None))
    except (ValueError, struct.error) as error:
        raise InputError(f"{path} cannot be read as a Stata file. Export it as CSV. {error}") from error


def _next_quietly(frames: Iterator[pd.DataFrame]) -> pd.DataFrame | None:
    with warnings.catch_warnings(action="ignore"):  # that batches may differ in their categories
        return next(frames, None)


def arff_tables(path: Path, batch_rows: int | None) -> Iterator[Table]:
    """SciPy reads the whole file at once."""
    try:
        with opened(path) as file:
            values, _ = arff.loadarff(io.TextIOWrapper(file, encoding="utf-8-sig"))
    except (arff.ArffError, NotImplementedError, ValueError, IndexError, StopIteration) as error:
        raise InputError(
            f"{path} is an ARFF file that SciPy cannot read, as with string attributes, sparse rows or labels beyond "
            f"ASCII ({error}). Save it as CSV, or read the rows under its @data line with --delimiter , --no-header "
            "and --skip-rows."
        ) from error
    frame = pd.DataFrame(values)
    labels = {name: frame[name].str.decode("ascii").replace("?", None) for name in frame.select_dtypes(object)}
    frame, n_rows = frame.assign(**labels), max(len(frame), 1)
    for start in range(0, n_rows, batch_rows or n_rows):
        yield Table.of(frame[start : start + (batch_rows or n_rows)])
