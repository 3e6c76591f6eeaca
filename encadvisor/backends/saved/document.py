"""The JSON document of a saved file: its format's number, the shared objects, and the content that refers to them."""

import re
from typing import Any

from encadvisor import __version__
from encadvisor.backends.saved.archive import DAMAGED, FOREIGN
from encadvisor.backends.saved.kinds import Kind, Loading, Saving, check_known, require
from encadvisor.backends.saved.tables import OBJECT
from encadvisor.errors import ExportError
from encadvisor.program import Program
from encadvisor.program.operations import Slots, Values
from encadvisor.reading import CompoundReader

FORMAT = "encadvisor"
FORMAT_VERSION = 2
"""Once it is released, any change to the tables raises it, and older files get a converter."""
_KEYS = ("format", "version", "written_by", "objects", "content")
_ANY_WIDTH_UP_TO = 2**20  # values that are wider still come from a table, which has a byte for each


def as_document(kind: Kind, content: Any) -> tuple[dict[str, Any], bytearray]:
    """The document and the bytes of its arrays."""
    file = Saving()
    values = FORMAT, FORMAT_VERSION, __version__, file.objects, kind.write(content, file)
    return dict(zip(_KEYS, values, strict=True)), file.arrays


def version_of(document: Any) -> int:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ExportError(FOREIGN)
    if type(version := document.get("version")) is not int or version < 1:
        raise ExportError(DAMAGED)
    if version > FORMAT_VERSION:
        raise ExportError(
            f"it has the newer format {version}, and encadvisor {__version__} reads up to {FORMAT_VERSION}. "
            "Upgrade encadvisor"
        )
    return version


def content_of(kind: Kind, document: dict[str, Any], arrays: bytes | bytearray) -> Any:
    check_known(document, _KEYS)
    require(type(document["written_by"]) is str and type(document["objects"]) is list)
    file = Loading(arrays)
    widest = max(len(arrays), _ANY_WIDTH_UP_TO)
    for entry in document["objects"]:
        built = file.add(OBJECT.read, entry)
        require(not isinstance(built, Values) or built.width <= widest)
        require(not isinstance(built, CompoundReader) or re.compile(built.pattern).groups == len(built.weights))
    return kind.read(document["content"], file)


def check_program(program: Program) -> None:
    """What a fit makes sure of, and a file may not."""
    schema, outputs = program.schema, program.outputs
    columns = set(schema.columns)
    require(len(columns) == len(schema.columns) and columns.issuperset(schema.inputs))
    require(len({each.name for each in outputs}) == len(outputs))
    require(columns.issuperset(name for each in outputs for name in each.columns))
    if counts := {each.n_categories for each in outputs} - {0}:
        require(counts <= {each.size for each in program.operations if isinstance(each, Slots)})
