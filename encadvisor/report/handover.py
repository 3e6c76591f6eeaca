"""What someone needs in order to use the plan: its code, its speed, and the versions that made it."""

from __future__ import annotations

import platform
import warnings
from dataclasses import dataclass
from importlib.metadata import version
from itertools import cycle, islice
from timeit import repeat
from typing import TYPE_CHECKING

import pandas as pd

from encadvisor import __version__
from encadvisor.errors import ExportError
from encadvisor.export.python import to_python

if TYPE_CHECKING:
    from encadvisor.advice import Advice

BATCH_ROWS = 200
_LIBRARIES = ("scikit-learn", "pandas", "numpy", "scipy", "category_encoders", "optuna")


@dataclass(frozen=True)
class Handover:
    """`code` is None if the plan cannot be written as source, and a time is None if it could not be measured."""

    code: str | None
    seconds_for_one_row: float | None
    seconds_a_row_in_batch: float | None
    versions: dict[str, str]

    @classmethod
    def of(cls, advice: Advice) -> Handover:
        versions = {"encadvisor": __version__, "Python": platform.python_version()}
        versions |= {name: version(name) for name in _LIBRARIES}
        return cls(_code(advice), _seconds_a_row(advice, 1), _seconds_a_row(advice, BATCH_ROWS), versions)


def _code(advice: Advice) -> str | None:
    shareable = {name: each.shareable for name, each in advice.digest.columns.items()}
    reasons = {name: each.reason for name, each in advice.columns.items()}
    try:
        return to_python(advice.transformer, shareable, reasons)
    except ExportError:
        return None


def _seconds_a_row(advice: Advice, n_rows: int) -> float | None:
    """On rows made up of common levels, since no training row is kept."""
    cells = {
        name: list(islice(cycle(sorted(each.shareable) or ["1"]), n_rows))
        for name, each in advice.digest.columns.items()
    }
    rows = pd.DataFrame(cells)
    try:
        with warnings.catch_warnings(action="ignore"):
            return min(repeat(lambda: advice.transformer.transform(rows), number=1, repeat=3)) / n_rows
    except Exception:  # the user's own transformer may refuse such rows, in any way
        return None
