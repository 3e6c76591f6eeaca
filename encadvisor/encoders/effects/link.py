"""The scale on which effects add up, and how far a fit on that scale is from the target."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from encadvisor.arrays import Array
from encadvisor.loss import SQUARED, Loss
from encadvisor.program.operations import Values
from encadvisor.table import Target

_LONGEST_STEP = 4.0
_ROWS_AT_BOUND = 5
_PRICE_OF_BOUND = 1.5
_LOG_RANGE = 12.0
_HUBER_REACH, _QUANTILE_REACH = 1.345, 0.2  # in robust standard deviations of the residuals


@dataclass(eq=False)
class Link:
    """A sum of effects `s` predicts the inverse of `center + spread * s`, clipped to [low, high] for an amount.

    Classes add up in log-odds. An amount adds up as itself, as its root or as its logarithm. Under a Tweedie loss it is
    the "rate", the logarithm of its mean, that adds up, so zeros need no shift.
    """

    kind: Literal["identity", "root", "log", "logit", "rate"]
    center: Array
    spread: float = 1.0
    low: float = -np.inf
    high: float = np.inf
    shift: float = 0.0
    loss: Loss = SQUARED
    reach: float = np.inf
    """Under a robust loss, a residual beyond this counts no more than one of this size."""

    @classmethod
    def candidates(cls, target: Target, weights: Array, loss: Loss) -> list[Link]:
        """The links that suit this target, the plainest first."""
        values = target.responses
        mean = np.average(values, axis=0, weights=weights)
        if target.classes:
            return [cls("logit", logit(mean.clip(1e-6, 1 - 1e-6)))]
        if loss.kind == "tweedie" and values.min() >= 0 < mean[0]:
            center = np.log(mean)
            return [cls("rate", center, low=float(center[0] - _LOG_RANGE), high=float(np.log(values.max())), loss=loss)]
        links = [cls("identity", np.zeros(1))]
        if values.min() >= 0 and values.max() > 0:
            links += [cls("root", np.zeros(1)), cls("log", np.zeros(1), shift=float(values.mean()) / 100)]
        elif np.ptp(values) > 0:
            links.append(cls("log", np.zeros(1), shift=float(values.std() / 4 - values.min())))
        for link in links:
            scaled = link.standardize(values)
            link.center = np.average(scaled, axis=0, weights=weights)
            link.spread = float(np.sqrt(np.average((scaled - link.center)[:, 0] ** 2, weights=weights))) or 1.0
            link.low, link.high = float(scaled.min()), float(scaled.max())
        return links

    @property
    def by_likelihood(self) -> bool:
        """Whether a row's weight depends on its prediction, so that a fit takes several Newton steps."""
        return self.kind in ("logit", "rate")

    def tightened(self, responses: Array, sums: Array, weights: Array) -> Link:
        """Bounded by what several rows reach, unless that spoils this fit. A row that is extreme in all overshoots."""
        if self.by_likelihood:
            return self
        rank = min(_ROWS_AT_BOUND, 1 + len(responses) // 200)
        low, high = np.sort(self.standardize(responses), axis=None)[[rank - 1, -rank]] * self.spread + self.center
        tight = replace(self, low=float(low), high=float(high))
        error, tight_error = (weights @ (each.predict(sums) - responses)[:, 0] ** 2 for each in (self, tight))
        return tight if tight_error < _PRICE_OF_BOUND * error else self

    def made_robust(self, loss: Loss, residuals: Array) -> Link:
        """For a robust loss, given the residuals of a plain fit."""
        deviation = 1.4826 * float(np.median(np.abs(residuals - np.median(residuals))))
        reach = (_HUBER_REACH if loss.kind == "huber" else _QUANTILE_REACH) * max(
            deviation, 0.1 * residuals.std(), 1e-6
        )
        return replace(self, loss=loss, reach=reach)

    def standardize(self, responses: Array) -> Array:
        """What the sum of effects is fitted to. Classes stay 0 or 1, and a rate is counted in its means."""
        if self.by_likelihood:
            return responses if self.kind == "logit" else responses / np.exp(self.center)
        if self.kind != "identity":
            positive = np.maximum(responses + self.shift, 0)  # a wild target may lie below those that set the shift
            responses = np.sqrt(positive) if self.kind == "root" else np.log(np.maximum(positive, 1e-300))
        return (responses - self.center) / self.spread

    def predict(self, sums: Array) -> Array:
        """The target, or each class's chance. `sums` may hold several fits side by side."""
        scaled = sums * self.spread + np.resize(self.center, sums.shape[1])
        if self.kind == "logit":
            return expit(scaled)
        scaled = scaled.clip(self.low, self.high)
        return scaled if self.kind == "identity" else scaled**2 if self.kind == "root" else np.exp(scaled) - self.shift

    @property
    def slope(self) -> Array:
        """The rise of an amount for each unit of the sum, around its middle."""
        return np.diff(self.predict(np.array([[-0.5], [0.5]])), axis=0)[0]

    def straightened(self, effect: Array) -> Array:
        """An effect on the scale of the model that gets it. A straight line in an amount bends under its root."""
        return self.predict(effect) / np.maximum(self.slope, 1e-300) if self.kind in ("root", "log") else effect

    def prediction(self, sums: Values) -> Values:
        """`predict`, as operations."""
        scaled = sums.then("multiply", self.spread).then("add", self.center)
        if self.kind == "logit":
            return scaled.then("expit")
        scaled = scaled.then("at_least", self.low).then("at_most", self.high)
        if self.kind in ("log", "rate"):
            return scaled.then("exp").then("subtract", self.shift)
        return scaled.then("square") if self.kind == "root" else scaled

    def linearize(self, responses: Array, sums: Array) -> tuple[Array, Array, Array]:
        """For a Newton step from these sums: the residuals, their variances, and the weights to solve with."""
        if not self.by_likelihood:
            return responses - sums, np.ones((1, 1)), np.ones((1, 1))
        if self.kind == "logit":
            chance = self.predict(sums)
            residuals, variances = responses - chance, np.maximum(chance * (1 - chance), 1e-4)
            # A surprising row would otherwise throw the step far past the optimum, which these weights leave as it is.
            return residuals, variances, np.maximum(variances, np.abs(residuals) / _LONGEST_STEP)
        rate, power = self.standardize(self.predict(sums)), self.loss.parameter
        residuals, variances = (responses - rate) * rate ** (1 - power), np.maximum(rate ** (2 - power), 1e-4)
        return residuals, variances, variances

    def robust_weights(self, residuals: Array, widened: float = 1.0) -> Array:
        """The weights under which least squares has the robust loss's slope at these residuals."""
        sides = np.where(residuals > 0, 2 * self.loss.quantile, 2 - 2 * self.loss.quantile)
        return sides / np.maximum(np.abs(residuals) / (widened * self.reach), 1)
