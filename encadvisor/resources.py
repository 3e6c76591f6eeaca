"""Finds the data folders that ship with the package."""

from pathlib import Path
from typing import Literal


def data_folder(name: Literal["rules", "templates"]) -> Path:
    """The nearest such folder: inside the package when built, beside it in a checkout or an editable install."""
    return next(parent / name for parent in Path(__file__).resolve().parents if (parent / name).is_dir())
