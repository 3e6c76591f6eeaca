"""What someone needs in order to use the plan: its code, its speed, and the versions that made it."""

import platform
import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from importlib.metadata import version
from itertools import cycle, islice
from timeit import repeat
from typing import TYPE_CHECKING

import pandas as pd

from encadvisor import __version__
from encadvisor.errors import ExportError
from encadvisor.export.python import Script, script_of

if TYPE_CHECKING:
    from encadvisor.advice import Advice

BATCH_ROWS = 200
_LIBRARIES = ("scikit-learn", "pandas", "numpy", "scipy", "category_encoders", "optuna")


@dataclass(frozen=True)
class Handover:
    """`code` is None if the plan cannot be written as source, and a time is None if it could not be measured."""

    code: Script | None
    seconds_for_one_row: float | None
    seconds_a_row_in_batch: float | None
    versions: dict[str, str]

    @classmethod
    def of(cls, advice: Advice) -> Handover:
        versions = {"encadvisor": __version__, "Python": platform.python_version()}
        versions |= {name: version(name) for name in _LIBRARIES}
        return cls(_code(advice), _seconds_a_row(advice, 1), _seconds_a_row(advice, BATCH_ROWS), versions)


def _code(advice: Advice) -> Script | None:
    shareable = {name: each.shareable for name, each in advice.digest.columns.items()}
    reasons = {name: each.reason for name, each in advice.columns.items()}
    try:
        return script_of(advice.transformer, shareable, reasons)
    except ExportError:
        return None


def _seconds_a_row(advice: Advice, n_rows: int) -> float | None:
    """On rows made up of common levels, since no training row is kept."""
    rows = pd.DataFrame({name: _made_up(advice, name, n_rows) for name in advice.columns})
    try:
        with warnings.catch_warnings(action="ignore"):
            return min(repeat(lambda: advice.transformer.transform(rows), number=1, repeat=3)) / n_rows
    except Exception:  # the user's own transformer may refuse such rows, in any way
        return None


def _made_up(advice: Advice, name: Hashable, n_rows: int) -> pd.Series:
    found = advice.profile[name]
    if found.kind == "numeric" and found.values is None:
        return pd.Series(range(n_rows), dtype=float)
    levels = sorted(advice.digest.columns[name].shareable) or ["1"]
    return pd.Series(islice(cycle(levels), n_rows), dtype=object)
