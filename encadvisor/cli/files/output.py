"""Writes tables, and checks where results go before any work is done."""

import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import W_OK, access
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from encadvisor.atomic import replacing
from encadvisor.cli.console import require
from encadvisor.cli.files.formats import PARQUET
from encadvisor.errors import InputError
from encadvisor.table.levels import PLAIN_NUMBER

STDOUT = Path("-")
_DELIMITERS = {".csv": ",", ".txt": ",", ".tsv": "\t"}
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None] = ()) -> None:
    """`outputs` maps each flag to its path. None may be an input, another output, or impossible to write."""
    taken = {path: "the input" for path in inputs if path}
    for flag, path in outputs.items():
        if path is None:
            continue
        for other, owner in taken.items():
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise InputError(f"{flag} {path} would overwrite {owner}. Give another path.")
        if path.exists() and not path.is_file():
            raise InputError(f"{flag} {path} is a folder or a device. Give a file's path.")
        if not path.parent.is_dir() or not access(path.parent, W_OK):
            raise InputError(f"{flag} {path}: the folder {path.parent} does not exist, or cannot be written to.")
        taken[path] = f"the file of {flag}"


def write_frames(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """One frame at a time. The file appears only once it is whole."""
    suffix = path.suffix.lower()
    if path == STDOUT:
        _write_text(frames, sys.stdout, ",")
    elif suffix in PARQUET:
        with replacing(path) as draft:
            _write_parquet(frames, draft)
    elif suffix in _DELIMITERS:
        with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            _write_text(frames, file, _DELIMITERS[suffix])
    else:
        raise InputError(f"Cannot tell which format {path} should have. End it in .csv, .tsv, .txt or .parquet.")


def _write_text(frames: Iterable[pd.DataFrame], file: TextIO, delimiter: str) -> None:
    for number, frame in enumerate(frames):
        texts = [name for name in frame if frame[name].dtype.kind == "O" and frame[name].dtype != "category"]
        frame = frame.assign(**{name: frame[name].map(_defused) for name in texts})
        header = False if number else [_defused(name) for name in frame]
        frame.to_csv(file, sep=delimiter, header=header, index=False, lineterminator="\n")


def _write_parquet(frames: Iterable[pd.DataFrame], path: Path) -> None:
    arrow, parquet = require("pyarrow", "parquet"), require("pyarrow.parquet", "parquet")
    with ExitStack() as stack:
        writer = None
        for frame in frames:
            table = arrow.Table.from_pandas(frame, preserve_index=False)
            writer = writer or stack.enter_context(parquet.ParquetWriter(path, table.schema))
            writer.write_table(table)


def _defused(cell: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a text as a formula."""
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not PLAIN_NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
