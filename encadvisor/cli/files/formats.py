"""Tells a file's format by its first bytes, since endings lie: many an .xls file is a web page, or plain text."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Literal
from zipfile import BadZipFile, ZipFile

from encadvisor.errors import InputError

Format = Literal["text", "workbook", "parquet", "json lines", "stata", "arff"]

PARQUET = (".parquet", ".pq")
_ZIP = b"PK\x03\x04"
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_BY_ENDING: dict[str, Format] = {
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    **dict.fromkeys(PARQUET, "parquet"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json lines"),
    ".dta": "stata",
    ".arff": "arff",
}
_READ: dict[bytes, Format] = {
    rb"PAR1\x15": "parquet",
    rb"<stata_dta>": "stata",
    rb"\{\s*\".*\}\s*\n\s*\{": "json lines",
    rb"(?i)(\s*%.*\n)*\s*@relation\s": "arff",
}
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": ("an Excel 97-2003 workbook, or one with a password", ".xls"),
    rb"(?is)\s*(<!--.*?-->\s*)?<(!doctype html|html|head|meta|table|div)\b": ("a web page (HTML)", ".html"),
    rb"\s*<\?xml": ("an XML document", ".xml"),
    rb"\s*(\[\s*[\[{]\s*[-\"\d]|\{\s*[\"}])": ("one JSON document, not JSON Lines", ".json"),
    rb"%PDF": ("a PDF document", ".pdf"),
    rb"\$FL[23]@": ("an SPSS file", ".sav"),
    rb"\0{12}\xc2\xea\x81\x60": ("a SAS data set", ".sas7bdat"),
    rb"HEADER RECORD\*{7}": ("a SAS transport file", ".xpt"),
    rb"(RD[ABX]\d\n)?X\n\0\0\0": ("saved by R", ".rds and .RData"),
    rb"SQLite format 3": ("an SQLite database", ".sqlite"),
    rb"ARROW1\0": ("a Feather (Arrow) file", ".feather"),
    rb"\x89HDF": ("an HDF5 file", ".h5"),
    rb"Obj\x01": ("an Avro file", ".avro"),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", ".mat"),
    rb"\x93NUMPY": ("a NumPy array", ".npy"),
    rb"\x80[\x02-\x05]": ("a Python pickle", ".pkl"),
    rb"\x28\xb5\x2f\xfd": ("compressed with Zstandard", ".zst"),
    rb"7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar *\0": ("an archive", ".7z, .rar and .tar"),
}
_REFUSED_ZIPS = {
    "xl/workbook.bin": ("a binary Excel workbook", ".xlsb"),
    "META-INF/manifest.xml": ("an OpenDocument file", ".ods"),
    "Index/Document.iwa": ("an Apple Numbers file", ".numbers"),
    "word/document.xml": ("a Word document", ".docx"),
}


def format_of(path: Path) -> Format:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file." if path.exists() else f"{path}: no such file.")
    members = _members(path)
    if "xl/workbook.xml" in members:
        with ZipFile(path) as archive:
            if b'xmlns="http://purl.oclc.org/ooxml/' in archive.read("xl/workbook.xml"):
                raise InputError(
                    f"{path} is a Strict Open XML workbook, which is not read. Save it as an Excel Workbook."
                )
        return "workbook"
    if refused := next(filter(None, map(_REFUSED_ZIPS.get, members)), None):
        raise _refusal(path, *refused)
    by_ending = _BY_ENDING.get(Path(re.sub(r"\.(gz|bz2|xz|zip)$", "", path.name.lower())).suffix, "text")
    if members and by_ending == "workbook":
        return "workbook"
    with opened(path) as file:
        start = file.read(2**16).removeprefix(b"\xef\xbb\xbf")
    for pattern, found in _READ.items():
        if re.match(pattern, start):
            return found
    for pattern, (name, ending) in _REFUSED.items():
        if re.match(pattern, start) and (ending, by_ending) != (".json", "json lines"):
            raise _refusal(path, name, ending)
    return by_ending


def _refusal(path: Path, name: str, ending: str) -> InputError:
    return InputError(f"{path} is {name}, and {ending} files are not read. Save it as .csv, .parquet or .xlsx.")


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it is compressed."""
    try:
        if members := _members(path):
            if len(members) > 1:
                raise InputError(f"{path} is a zip archive of {len(members)} files. Unpack it, and give one of them.")
            with ZipFile(path) as archive, archive.open(members[0]) as file:
                yield file
        else:
            with _opener(path)(path, "rb") as file:
                yield file
    except (EOFError, BadZipFile, gzip.BadGzipFile, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path} is cut short or damaged: {error}") from error


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(8)


def _opener(path: Path) -> Callable[..., Any]:
    start = _start(path)
    return next((opener for magic, opener in _COMPRESSED.items() if re.match(magic, start)), open)


def _members(path: Path) -> list[str]:
    """The files in a zip archive, without those that macOS adds."""
    if not _start(path).startswith(_ZIP):
        return []
    try:
        with ZipFile(path) as archive:
            return [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
    except BadZipFile as error:
        raise InputError(f"{path} is a zip archive or a workbook that is cut short or damaged.") from error
