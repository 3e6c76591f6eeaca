"""What some rows say of the effect of each cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from encadvisor.arrays import Array
from encadvisor.leakage.training import Training

_MOST_CLASSES = 8
_LONGEST_STEP = 1.5
_DOUBT = 1.5  # standard errors
_TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Evidence:
    """By cell and response: an estimate of the effect, 0 on average, and its precision, or one over its variance."""

    effect: Array
    precision: Array

    def centred(self, effects: Array) -> Array:
        return effects - mean_of(effects, self.precision)

    def shrunk(self, variance: float) -> Array:
        """The effects to expect, if those of all levels have this variance. A level without rows gets the prior."""
        trust = self.precision * variance / (self.precision * variance + 1)
        prior = mean_of(self.effect, trust)
        return self.centred(prior + trust * (self.effect - prior))

    def variance(self) -> float:
        """That of the levels' true effects, from their spread. It is 0 unless that is clearly beyond chance."""
        precision, total = self.precision, np.maximum(self.precision.sum(axis=0), _TINY)
        freedom = max(np.count_nonzero(precision) - precision.shape[1], 1)
        excess = (precision * self.effect**2).sum() - freedom
        if excess < _DOUBT * np.sqrt(2 * freedom):
            return 0.0
        return float(excess / max((total - (precision**2).sum(axis=0) / total).sum(), _TINY))


def mean_of(values: Array, weights: Array) -> Array:
    return (values * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), _TINY)


@dataclass(frozen=True, eq=False)
class Response:
    """The target, a row for each class, and the scale on which effects on it add up. `power` is the Tweedie power."""

    values: Array
    weights: Array
    link: Literal["logit", "log", "identity"]
    power: float = 0.0

    @classmethod
    def of(cls, training: Training) -> Response:
        target, loss, weights = training.target, training.loss, training.row_weights / training.row_weights.mean()
        if target.classes:
            commonest = np.argsort(-np.bincount(target.values), kind="stable")[:_MOST_CLASSES]
            return cls(1.0 * (target.values == (commonest[:, None] if target.width > 1 else [[1]])), weights, "logit")
        if loss.kind == "tweedie" and loss.parameter >= 1 and target.values.min() >= 0 < target.values @ weights:
            return cls(target.values[None] / np.average(target.values, weights=weights), weights, "log", loss.parameter)
        values = (target.without_extremes() if loss.is_robust else target).values
        return cls((values[None] - values.mean()) / (values.std() or 1.0), weights, "identity")

    def take(self, rows: Array) -> Response:
        return Response(self.values[:, rows], self.weights[rows], self.link, self.power)

    @cached_property
    def has_events(self) -> Array:
        """For each row, whether it counts toward each side of an effect. One with a side that is empty is infinite."""
        above = (self.values[0] > 0) | (self.link == "identity") | (len(self.values) > 1)
        return np.array([above, (self.values[0] == 0) | (self.link != "logit") | (len(self.values) > 1)])

    def start(self) -> Array:
        """The score of each row, with no effect yet."""
        mean = mean_of(self.values.T, self.weights[:, None])[:, None]
        if self.link != "identity":
            mean = logit(mean.clip(1e-6, 1 - 1e-6)) if self.link == "logit" else np.log(np.maximum(mean, 1e-6))
        return np.repeat(mean, len(self.weights), axis=1)

    def evidence(self, scores: Array, cells: Array, effects: Array) -> tuple[Evidence, Array]:
        """One Newton step from these scores, which include the cells' `effects`. Also the step of the intercept."""
        slopes, curvatures = self._derivatives(scores)
        slope, curvature = (
            np.column_stack([np.bincount(cells, each, len(effects)) for each in both]) for both in (slopes, curvatures)
        )
        noise = max(np.vdot(slopes, slopes) / max(curvature.sum(), _TINY), 1.0 if self.link == "logit" else 1e-4)
        estimate = effects + slope / np.maximum(curvature, _TINY)
        mean = mean_of(estimate, curvature)
        return Evidence(estimate - mean, curvature / noise), mean

    def bounded(self, step: Array) -> Array:
        """Newton's step overshoots where events are rare."""
        return step if self.link == "identity" else step.clip(-_LONGEST_STEP, _LONGEST_STEP)

    def _derivatives(self, scores: Array) -> tuple[Array, Array]:
        if self.link == "identity":
            return self.weights * (self.values - scores), self.weights[None]
        if self.link == "logit":
            shares = expit(scores)
            return self.weights * (self.values - shares), self.weights * np.maximum(shares * (1 - shares), 1e-4)
        means = np.exp(scores.clip(-30, 30))
        weights = self.weights if self.power == 1 else self.weights * means ** (1 - self.power)
        return weights * (self.values - means), weights * means
