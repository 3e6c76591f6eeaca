"""Reads the rows of delimited text. chardet finds the encoding, and CleverCSV the delimiter."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import chardet
from clevercsv import Detector

from encadvisor.cli.console import say
from encadvisor.cli.files.layout import Row
from encadvisor.errors import InputError

_DELIMITERS = [",", ";", "\t", "|"]
_SNIFFED_LINES = 200
_SNIFFED_SIZE = 2**16
_LONGEST_CELL = 2**24
_END = "\uffff"  # a non-character
_NOT_ASCII_WORD = re.compile(r"\w*[^\x00-\x7f]\w*")


class DelimitedFile:
    def __init__(self, path: Path, encoding: str | None, delimiter: str | None) -> None:
        self.path = path
        self.encoding = encoding or _find_encoding(path)
        # The sniffer refuses the NULs with which fixed-width exports pad their cells.
        start = "".join(islice(self._lines(), _SNIFFED_LINES))[:_SNIFFED_SIZE].replace("\0", "")
        dialect = Detector().detect(start, delimiters=[delimiter] if delimiter else _DELIMITERS)
        if dialect is None and delimiter is None:
            raise InputError(f"{path}: cannot tell what separates the cells. Give --delimiter.")
        self.delimiter = delimiter or (dialect and dialect.delimiter) or ","
        self._quote = "'" if dialect and dialect.quotechar == "'" and '"' not in start else '"'
        self._escape = "\\" if dialect and dialect.escapechar == "\\" and '\\"' in start else None
        # Spaces belong to the values, as in pandas, unless every line puts one after the delimiter.
        split = [line for line in start.splitlines() if self.delimiter in line]
        self._spaced = all(line.partition(self.delimiter)[2].startswith(" ") for line in split[:-1] or split)

    def rows(self) -> Iterator[Row]:
        csv.field_size_limit(_LONGEST_CELL)
        reader = csv.reader(
            chain(self._lines(), [_END]),
            delimiter=self.delimiter,
            quotechar=self._quote,
            escapechar=self._escape,
            skipinitialspace=self._spaced,
        )
        line = 1
        # Strict parsing would also refuse a harmless '"big" one'. An open quote shows by swallowing the end mark.
        with suppress(csv.Error):
            for cells in reader:
                if cells == [_END]:
                    return
                if not (cells and cells[-1].endswith(_END)):
                    yield line, cells
                    line = reader.line_num + 1
        raise InputError(f"{self.path}, line {line}: a quoted cell is not closed. Mend its quotes.")

    def _lines(self) -> Iterator[str]:
        try:
            with self.path.open(encoding=self.encoding, newline="") as file:
                yield file.readline().removeprefix("\ufeff")
                yield from file
        except UnicodeError as error:
            raise InputError(f"{self.path} is not {self.encoding} text throughout. Give --encoding.") from error


def _find_encoding(path: Path) -> str:
    """From the file's start and the lines that are not ASCII, which may come late."""
    with path.open("rb") as file:
        sample = bytearray(file.read(1024) + file.readline(_SNIFFED_SIZE))
        while len(sample) < _SNIFFED_SIZE and (lines := file.readlines(_SNIFFED_SIZE)):
            sample += b"".join(line for line in lines if not line.isascii() or b"\0" in line)
    encoding = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not text. Give delimited text, .parquet or .xlsx, or name its --encoding.")
    if not encoding.lower().startswith("utf") and (word := _NOT_ASCII_WORD.search(sample.decode(encoding, "ignore"))):
        say(f"{path} is read as {encoding}, which gives {word[0][:40]!r}. If that is wrong, give --encoding.")
    return encoding
