"""`save` and `load`."""

from os import PathLike
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from encadvisor import __version__
from encadvisor.backends.saved.archive import DAMAGED, FOREIGN, read_archive, write_archive
from encadvisor.backends.saved.reader import Reader
from encadvisor.backends.saved.writer import Writer
from encadvisor.errors import ExportError
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.classes import check_names, describe_step

FORMAT = "encadvisor"
FORMAT_VERSION = 1
"""Raise it when an earlier release would misread a new file, and keep reading the old ones."""


def save(transformer: EncodingTransformer, path: str | PathLike[str]) -> None:
    """Write a fitted transformer as a data file, atomically."""
    check_is_fitted(transformer)
    writer = Writer()
    check_names([*transformer.columns_in_, *transformer.ignore], writer.write)
    parts: list[tuple[str, Any]] = [(describe_step(name, step), step) for name, step, _ in transformer.transformers_]
    for what, part in [*parts, ("the transformer", transformer)]:
        try:
            writer.write(part)
        except ExportError as error:
            raise ExportError(
                f"Cannot save {what}: {error}. Use encoders of the catalogue and columns by name, or use pickle."
            ) from None
    document = {"format": FORMAT, "version": FORMAT_VERSION, "written_by": __version__, "objects": writer.objects}
    try:
        write_archive(Path(path), document, writer.arrays)
    except ExportError as error:
        raise ExportError(f"Cannot save the plan: {error}.") from None


def load(path: str | PathLike[str]) -> EncodingTransformer:
    """The fitted transformer that `Advice.save` wrote. No code from the file is run."""
    try:
        return _build(*read_archive(Path(path)))
    except ExportError as error:
        raise ExportError(f"Cannot load {path}: {error}.") from error.__cause__


def _build(document: Any, arrays: bytes) -> EncodingTransformer:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ExportError(FOREIGN)
    if not isinstance(version := document.get("version"), int) or version < 1:
        raise ExportError(DAMAGED)
    if version > FORMAT_VERSION:
        raise ExportError(
            f"it has the newer format {version}, and encadvisor {__version__} reads up to {FORMAT_VERSION}. "
            "Upgrade encadvisor"
        )
    reader = Reader(arrays)
    try:
        *_, transformer = map(reader.add, document["objects"])
        whole = isinstance(transformer, EncodingTransformer) and transformer.__sklearn_is_fitted__()
        if not (whole and all(step.__sklearn_is_fitted__() for _, step, _ in transformer.transformers_)):
            raise ValueError("no fitted transformer")
    except ExportError:
        raise
    except Exception as error:  # a malformed value fails in its own way in each constructor
        raise ExportError(DAMAGED) from error
    return transformer
