"""A position in a cycle, such that the end meets the start."""

from typing import Any, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.numbers.amounts import AmountEncoder
from encadvisor.encoders.parameters import check_choice, check_number, check_whole
from encadvisor.profiling import profile_column
from encadvisor.program.field import Field
from encadvisor.table import Table


def harmonics(turns: Array, n_harmonics: int) -> Array:
    """Sine and cosine of each multiple of the angle, pair by pair. `turns` is 1 for a whole cycle."""
    angles = 2 * np.pi * turns[:, None] * np.arange(1, n_harmonics + 1)
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(turns), 2 * n_harmonics)


def harmonic_suffixes(n_harmonics: int) -> list[str]:
    return [f"_{wave}{k}" for k in range(1, n_harmonics + 1) for wave in ("sin", "cos")]


@encoder("cyclic")
class CyclicEncoder(AmountEncoder):
    """Harmonics or periodic splines of a position in a cycle. Missing gets zeros.

    Parameters:
        period: The cycle's length. By default the one that the profiler finds.
        basis: "harmonics" for sines and cosines, or "splines" for evenly spaced quadratic bumps.
        n_harmonics: Pairs of sine and cosine.
        n_splines: Bumps around the cycle, at least 3.
    """

    period: float | None = None
    basis: Literal["harmonics", "splines"] = "harmonics"
    n_harmonics: int = 1
    n_splines: int = 8

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return 2 * self.n_harmonics if self.basis == "harmonics" else self.n_splines

    def _fit_numbers(self, numbers: Array, field: Field, table: Table) -> tuple[Any, list[str]]:
        period = self.period
        if period is None:
            period = profile_column(table[field.column], "cyclic").period
        check_number("period", period, positive=True)
        check_choice("basis", self.basis, "harmonics", "splines")
        if self.basis == "harmonics":
            check_whole("n_harmonics", self.n_harmonics)
            return period, harmonic_suffixes(self.n_harmonics)
        check_whole("n_splines", self.n_splines, 3)
        return period, [f"_spline{k}" for k in range(1, self.n_splines + 1)]

    def _apply(self, numbers: Array, state: Any) -> Array:
        turns = numbers / state
        if self.basis == "harmonics":
            values = harmonics(turns, self.n_harmonics)
        else:
            count = self.n_splines
            distance = np.abs((turns[:, None] * count - np.arange(count) + count / 2) % count - count / 2)
            values = np.where(distance < 0.5, 0.75 - distance**2, np.maximum(1.5 - distance, 0) ** 2 / 2)
        return np.where(np.isnan(values), 0.0, values)
