"""A score with its uncertainty."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from encadvisor.arrays import Array


@dataclass(frozen=True)
class Score:
    """A metric's value and its 95% interval. Higher is better, as in scikit-learn."""

    metric: str
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.4g} ({self.low:.4g} to {self.high:.4g})"


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value whose standard error is the length of `deviations`.

    There is one deviation for each cluster of rows, or each resample. Two plans scored on the same rows
    share them, so subtracting one estimate from another gives the paired comparison.
    """

    value: float
    deviations: Array

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.deviations - other.deviations)

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.deviations))

    def evidence(self, above: float = 0.0) -> float:
        """How far the value lies above a bound, as a normal deviate that allows for few clusters."""
        if not self.error:
            return float(np.sign(self.value - above) * 8)
        return float(np.clip(ndtri(stdtr(self._freedom, (self.value - above) / self.error)), -8, 8))

    def score(self, metric: str, widen: float = 1.0) -> Score:
        reach = float(stdtrit(self._freedom, 0.975)) * self.error * widen
        return Score(metric, self.value, self.value - reach, self.value + reach)

    def skewed_low(self, widen: float = 1.0) -> float:
        """The interval's lower end by Hall's transformation (1992), for a mean of losses with a long tail.

        Rows that happen to lack the worst losses understate both their mean and their spread.
        """
        skew = -float(((self.deviations / (self.error or 1)) ** 3).sum())
        if skew < 1e-6:
            return self.value
        reach = 3 / skew * (1 - np.cbrt(1 - skew * (ndtri(0.975) + skew / 6)))
        return float(self.value - reach * self.error * widen)

    @property
    def _freedom(self) -> int:
        return max(1, len(self.deviations) - 1)
