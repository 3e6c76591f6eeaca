"""A position in a cycle, such that the end meets the start."""

from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import Learnt, encoder, outputs_of
from encadvisor.encoders.numbers.amounts import AmountEncoder
from encadvisor.encoders.parameters import check_choice, check_number, check_whole
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Number,
)
from encadvisor.table import Table


def harmonics(turns: Array, n_harmonics: int) -> Array:
    """Sine and cosine of each multiple of the angle, pair by pair. `turns` is 1 for a whole cycle."""
    angles = 2 * np.pi * turns[:, None] * np.arange(1, n_harmonics + 1)
    return np.stack([np.sin(angles), np.cos(angles)], axis=2).reshape(len(turns), 2 * n_harmonics)


def harmonic_suffixes(n_harmonics: int) -> list[str]:
    return [f"_{wave}{k}" for k in range(1, n_harmonics + 1) for wave in ("sin", "cos")]


_ROUNDER = 4096.0
"""Adding it rounds to 12 decimals. A tree would split sin(π) from 0, by digits in which each machine differs."""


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

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        period = self._parameter("period", table[field.column])
        check_number("period", period, positive=True)
        check_choice("basis", self.basis, "harmonics", "splines")
        turns = Number(field).then("divide", period)
        if self.basis == "harmonics":
            check_whole("n_harmonics", self.n_harmonics)
            # A cosine is a sine a quarter of a turn ahead.
            angles = turns.then("multiply", 2 * np.pi * np.repeat(np.arange(1, self.n_harmonics + 1), 2))
            values = angles.then("add", np.tile([0, np.pi / 2], self.n_harmonics)).then("sin")
            values = values.then("add", _ROUNDER).then("subtract", _ROUNDER)
            suffixes = harmonic_suffixes(self.n_harmonics)
        else:
            check_whole("n_splines", count := self.n_splines, 3)
            around = turns.then("multiply", count).then("add", count / 2 - np.arange(count)).then("modulo", count)
            values, suffixes = (
                around.then("subtract", count / 2).then("bump"),
                [f"_spline{k + 1}" for k in range(count)],
            )
        return Learnt(values.then("fill", 0.0), outputs_of([field], suffixes))
