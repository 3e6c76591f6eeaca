"""The scale on which effects add up: log-odds for classes, and for an amount itself, its root or its logarithm."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from encadvisor.arrays import Array
from encadvisor.program.operations import (
    Values,
)
from encadvisor.table import Target

_LONGEST_STEP = 4.0
_ROWS_AT_BOUND = 5
_PRICE_OF_BOUND = 1.5


@dataclass(eq=False)
class Link:
    """A sum of effects `s` predicts the inverse of `center + spread * s`, clipped to [low, high] for an amount."""

    kind: Literal["identity", "root", "log", "logit"]
    center: Array
    spread: float = 1.0
    low: float = -np.inf
    high: float = np.inf
    shift: float = 0.0

    @classmethod
    def candidates(cls, target: Target, weights: Array) -> list[Link]:
        """The links that suit this target, the plainest first."""
        if target.classes:
            return [cls("logit", logit(np.average(target.responses, axis=0, weights=weights).clip(1e-6, 1 - 1e-6)))]
        values = target.responses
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

    def tightened(self, responses: Array, sums: Array, weights: Array) -> Link:
        """Bounded by what several rows reach, unless that spoils this fit. A row that is extreme in all overshoots."""
        if self.kind == "logit":
            return self
        rank = min(_ROWS_AT_BOUND, 1 + len(responses) // 200)
        low, high = np.sort(self.standardize(responses), axis=None)[[rank - 1, -rank]] * self.spread + self.center
        tight = replace(self, low=float(low), high=float(high))
        error, tight_error = (weights @ (each.predict(sums) - responses)[:, 0] ** 2 for each in (self, tight))
        return tight if tight_error < _PRICE_OF_BOUND * error else self

    def standardize(self, responses: Array) -> Array:
        """What the sum of effects is fitted to. Classes stay 0 or 1."""
        if self.kind == "logit":
            return responses
        if self.kind != "identity":
            responses = np.sqrt(responses) if self.kind == "root" else np.log(responses + self.shift)
        return (responses - self.center) / self.spread

    def predict(self, sums: Array) -> Array:
        """The target, or each class's chance. `sums` may hold several fits side by side."""
        scaled = sums * self.spread + np.resize(self.center, sums.shape[1])
        if self.kind == "logit":
            return expit(scaled)
        scaled = scaled.clip(self.low, self.high)
        return scaled if self.kind == "identity" else scaled**2 if self.kind == "root" else np.exp(scaled) - self.shift

    def prediction(self, sums: Values) -> Values:
        """`predict`, as operations."""
        scaled = sums.then("multiply", self.spread).then("add", self.center)
        if self.kind == "logit":
            return scaled.then("expit")
        scaled = scaled.then("at_least", self.low).then("at_most", self.high)
        if self.kind == "log":
            return scaled.then("exp").then("subtract", self.shift)
        return scaled.then("square") if self.kind == "root" else scaled

    def linearize(self, responses: Array, sums: Array) -> tuple[Array, Array, Array]:
        """For a Newton step from these sums: the residuals, their variances, and the weights to solve with."""
        if self.kind != "logit":
            return responses - sums, np.ones((1, 1)), np.ones((1, 1))
        chance = self.predict(sums)
        residuals, variances = responses - chance, np.maximum(chance * (1 - chance), 1e-4)
        # A surprising row would otherwise throw the step far past the optimum, which these weights leave as it is.
        return residuals, variances, np.maximum(variances, np.abs(residuals) / _LONGEST_STEP)
