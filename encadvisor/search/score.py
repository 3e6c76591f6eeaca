"""A score with its uncertainty."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from encadvisor.arrays import Array
from encadvisor.search.tails import MOST_TIMES, Errors

_LONG_TAILED = 2.5  # how many times further than usual the mean loss's interval must reach


@dataclass(frozen=True)
class Score:
    """A metric's value and its 95% interval. Higher is better, as in scikit-learn.

    A `rough` interval makes no claim of 95%: a few huge errors rule the score, and the truth may well be worse.
    """

    metric: str
    value: float
    low: float
    high: float
    rough: bool = False

    def __str__(self) -> str:
        return f"{self.value:.4g} ({'roughly ' * self.rough}{self.low:.4g} to {self.high:.4g})"


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value whose standard error is the length of `deviations`.

    There is one deviation for each cluster of rows, or each resample. Two plans scored on the same rows
    share them, so subtracting one estimate from another gives the paired comparison. A regressor has `errors`.
    """

    value: float
    deviations: Array
    errors: Errors | None = None

    @classmethod
    def of_mean(cls, scores: Array, weights: Array, clusters: Array, errors: Errors | None = None) -> Estimate:
        share = weights / (weights.sum() or 1)
        value = float(share @ scores)
        deviations = np.bincount(clusters, share * (scores - value))
        return cls(value, deviations * np.sqrt(len(deviations) / max(1, len(deviations) - 1)), errors)

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.deviations - other.deviations, self.errors)

    @property
    def error(self) -> float:
        return float(np.linalg.norm(self.deviations))

    def evidence(self, above: float = 0.0) -> float:
        """How far the value lies above a bound, as a normal deviate that allows for few clusters."""
        if not self.error:
            return float(np.sign(self.value - above) * 8)
        return float(np.clip(ndtri(stdtr(self._freedom, (self.value - above) / self.error)), -8, 8))

    def score(self, metric: str, widen: float = 1.0) -> Score:
        """With an interval that reaches equally far both ways, which is only rough for errors with a long tail."""
        reach = self._reach * widen
        rough = self.errors is not None and self._has_long_tail(self.errors)
        return Score(metric, self.value, self.value - reach, self.value + reach, rough)

    def score_of_mean_loss(self, metric: str, widen: float = 1.0, is_root: bool = False) -> Score:
        """With the worse end moved out for skew, and for errors larger than any that were seen."""
        reach, skewed = self._reach * widen, self._skewed_low(widen)
        times = self.errors.worst_times() if self.errors else 1.0
        if is_root:  # the skew and the tail are those of the squares
            lows = -float(np.sqrt(self.value * (2 * skewed - self.value))), self.value * float(np.sqrt(times))
        else:
            lows = skewed, self.value * times
        return Score(metric, self.value, float(min(self.value - reach, *lows)), self.value + reach, times >= MOST_TIMES)

    @classmethod
    def _has_long_tail(cls, errors: Errors) -> bool:
        mean = cls.of_mean(-errors.losses, errors.weights, errors.clusters, errors)
        return mean.value - mean.score_of_mean_loss("").low > _LONG_TAILED * mean._reach

    @property
    def _reach(self) -> float:
        return float(stdtrit(self._freedom, 0.975)) * self.error

    def _skewed_low(self, widen: float) -> float:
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
