"""Writes a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from secrets import token_hex
from shutil import copymode


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` if no error is raised. It takes over its permissions too."""
    target = Path(path).resolve()
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise OSError(f"{path} is a device or a pipe, which writing would replace. Give the path of a file.")
    # Beside the target, since a rename is atomic only within one file system.
    draft = target.with_name(f".encadvisor-{token_hex(8)}.tmp")
    try:
        yield draft
        if target.is_file():
            copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):  # the user knows it by the name that they gave
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
