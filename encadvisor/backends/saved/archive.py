"""The container: a ZIP file of one JSON document and the bytes of its arrays."""

import json
import os
import zlib
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from encadvisor.atomic import replacing
from encadvisor.errors import ExportError

DOCUMENT, ARRAYS = "plan.json", "arrays.bin"
MAX_BYTES = {DOCUMENT: 2**30, ARRAYS: 2**33}
# We store without compression. These allow for a file that another tool has packed again.
_MAX_EXPANSION, _ANY_EXPANSION_UP_TO = 20, 2**24
_SIGNATURE = b"PK\x03\x04"
FOREIGN = "it is not a saved encadvisor plan"
DAMAGED = "it is truncated or damaged"


def write_archive(path: Path, document: Any, arrays: bytes | bytearray) -> None:
    """Replace the file in one step, so that a reader never sees half of it."""
    members = {DOCUMENT: json.dumps(document, allow_nan=False, separators=(",", ":")).encode(), ARRAYS: arrays}
    for name, content in members.items():
        _check_size(len(content), MAX_BYTES[name])
    try:
        with replacing(path) as draft, draft.open("xb") as file:
            with ZipFile(file, "w") as archive:
                for name, content in members.items():
                    archive.writestr(ZipInfo(name), content)  # undated, so that equal plans give equal files
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # and not the draft's name


def read_archive(path: Path) -> tuple[Any, bytes]:
    with path.open("rb") as file:
        start, size = file.read(len(_SIGNATURE)), os.fstat(file.fileno()).st_size
        if start != _SIGNATURE:
            raise ExportError(DAMAGED if _SIGNATURE.startswith(start) else FOREIGN)
        _check_size(size, sum(MAX_BYTES.values()))
        try:
            document, arrays = _members(file, max(_ANY_EXPANSION_UP_TO, _MAX_EXPANSION * size))
            return json.loads(document), arrays
        except ExportError:
            raise
        except (BadZipFile, EOFError, OSError, OverflowError, RuntimeError, ValueError, zlib.error) as error:
            raise ExportError(DAMAGED) from error


def _members(file: IO[bytes], most_bytes: int) -> tuple[bytes, bytes]:
    with ZipFile(file) as archive:
        present = {member.filename: member for member in archive.infolist()}
        if DOCUMENT not in present:
            raise ExportError(FOREIGN)

        def read(name: str) -> bytes:
            if (member := present.get(name)) is None:
                return b""  # the document's version is checked first, and says more
            _check_size(member.file_size, min(MAX_BYTES[name], most_bytes))
            if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others cannot be read up to a size
                raise ExportError(FOREIGN)
            with archive.open(member) as stream:
                return stream.read(member.file_size)

        return read(DOCUMENT), read(ARRAYS)


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise ExportError(f"it is too large, at {size:,} bytes where the limit is {limit:,}")
