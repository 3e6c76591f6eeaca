"""Reads the rows of delimited text. chardet finds the encoding, and CleverCSV the delimiter."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import chardet
from clevercsv import Detector

from encadvisor.cli.console import say
from encadvisor.cli.files.formats import opened
from encadvisor.cli.files.sifting import Row
from encadvisor.cli.files.spaced import aligned_rows, is_aligned, is_spaced
from encadvisor.errors import InputError

_DELIMITERS = [",", ";", "\t", "|"]
_SNIFFED_LINES = 200
_SNIFFED_SIZE = 2**16
_LONGEST_CELL = 2**24
_END = "\uffff"  # a non-character
# In any code page. A character of GB18030 may have digits among its bytes.
_NOT_ASCII_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff](?:[@-\xff]|\d[\x81-\xfe]\d)*")
_SNIFFED_WORDS = 5000


class DelimitedFile:
    """`delimiter` is " " for any run of spaces and tabs. `skips` tells the lines that the user left out."""

    def __init__(self, path: Path, encoding: str | None, delimiter: str | None, skips: Callable[[int], bool]) -> None:
        self.path, self._skips = path, skips
        self.encoding = encoding or _find_encoding(path)
        lines = [line for number, line in enumerate(islice(self._lines(), 5 * _SNIFFED_LINES), 1) if not skips(number)]
        lines = [line for line in lines if not line.startswith("#")] or lines
        # The sniffer refuses the NULs with which fixed-width exports pad their cells.
        start = "".join(lines[:_SNIFFED_LINES])[:_SNIFFED_SIZE].replace("\0", "")
        dialect = Detector().detect(start, delimiters=[delimiter] if delimiter else _DELIMITERS)
        found = (dialect and dialect.delimiter) or ""
        if delimiter is None and is_spaced(start.splitlines(), found):
            delimiter = " "
            say(f"{path}: the cells are taken to be separated by spaces. If that is wrong, give --delimiter.")
        if dialect is None and delimiter is None:
            raise InputError(f"{path}: cannot tell what separates the cells. Give --delimiter.")
        self.delimiter = delimiter or found or ","
        self._is_aligned = self.delimiter == " " and is_aligned(lines)
        self._quote = "'" if dialect and dialect.quotechar == "'" and '"' not in start else '"'
        self._escape = "\\" if dialect and dialect.escapechar == "\\" and '\\"' in start else None
        # Spaces belong to the values, as in pandas, unless every line puts one after the delimiter.
        split = [line for line in start.splitlines() if self.delimiter in line]
        self._spaced = all(line.partition(self.delimiter)[2].startswith(" ") for line in split[:-1] or split)

    def rows(self) -> Iterator[Row]:
        lines = self._lines()
        if self._is_aligned:
            yield from aligned_rows(lines, self._skips)
            return
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        csv.field_size_limit(_LONGEST_CELL)
        reader = csv.reader(
            chain(lines, [_END]),
            delimiter=self.delimiter,
            quotechar=self._quote,
            escapechar=self._escape,
            skipinitialspace=self._spaced or self.delimiter == " ",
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
            with opened(self.path) as source, io.TextIOWrapper(source, encoding=self.encoding, newline="") as file:
                yield file.readline().removeprefix("\ufeff")
                yield from file
        except UnicodeError as error:
            raise InputError(f"{self.path} is not {self.encoding} text throughout. Give --encoding.") from error


def _find_encoding(path: Path) -> str:
    """chardet is shown each word that is not ASCII, once. Among figures and repeats, it takes "£5" for Thai."""
    with opened(path) as file:
        start = file.read(_SNIFFED_SIZE) + file.readline(_SNIFFED_SIZE)
        blocks = chain([start], iter(lambda: file.read(_SNIFFED_SIZE) + file.readline(_SNIFFED_SIZE), b""))
        lines = (line for block in blocks if not block.isascii() for line in block.splitlines() if not line.isascii())
        found = chain.from_iterable(map(_NOT_ASCII_WORD.findall, lines))
        words = list(dict.fromkeys(islice(found, _SNIFFED_WORDS)))
    sample = start * (b"\0" in start) + b" ".join(words)  # NULs show UTF-16, or that it is not text
    encoding = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if encoding is None:
        raise InputError(f"{path} is not text. Give delimited text, .parquet or .xlsx, or name its --encoding.")
    if words and not encoding.lower().startswith("utf"):
        word = words[0].decode(encoding, "ignore")[:40]
        say(f"{path} is read as {encoding}, which gives {word!r}. If that is wrong, give --encoding.")
    return encoding
