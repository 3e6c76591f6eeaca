"""A level's random intercept in a mixed model, fitted on sums by level and not on rows."""

import numpy as np
from scipy.special import expit, log_expit, logit, softmax

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.target.base import CrossFittedEncoder, estimate_smoothing
from encadvisor.leakage.crossfit import LevelSums
from encadvisor.leakage.training import Training

_MAX_STEPS = 40
_TOLERANCE = 1e-4
_VARIANCE_RANGE = (1e-4, 25.0)
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(7)
_LOG_WEIGHTS = np.log(_WEIGHTS) + _NODES**2 / 2


@encoder("glmm")
class GlmmEncoder(CrossFittedEncoder):
    """The level's random intercept, in the target's units or in log-odds. Missing is a level; an unseen one gets 0.

    The common intercept and the variance between levels are estimated, so there is nothing to tune.
    With more than two classes, each is set against the rest.
    """

    def _stem(self) -> str:
        return "glmm"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        if training.target.kind == "regression":
            smoothing = estimate_smoothing(overall, training)
            intercept = np.average(overall.means, weights=overall.weight / (overall.weight + smoothing))
            return seen.shrunk(intercept, smoothing) - intercept
        # In rows of average weight, so that the scale of the weights plays no part.
        row = overall.weight.sum() / training.n_weighted
        trials, successes = overall.weight / row, overall.sums / row
        intercept, variance = training.memo(("glmm", overall), lambda: _fit_logistic(trials, successes))
        effects, _ = _Posterior(seen.weight / row, seen.sums / row).moments(intercept, variance)
        return np.where(seen.weight > 0, effects, 0.0)


class _Posterior:
    """What each level's rows say of its effect on the log-odds, given a normal prior around 0."""

    def __init__(self, trials: Array, successes: Array) -> None:
        self.trials, self.successes = trials, successes
        self.modes = np.zeros(successes.shape)

    def _climb(self, intercept: Array, variance: Array) -> Array:
        """Move `modes` to the peaks by Newton's method, and return the peaks' widths."""
        for _ in range(_MAX_STEPS):
            chance = expit(intercept + self.modes)
            curvature = self.trials * chance * (1 - chance) + 1 / variance
            step = (self.successes - self.trials * chance - self.modes / variance) / curvature
            self.modes += step.clip(-1, 1)  # a full step overshoots on a pure level
            if np.abs(step).max() < _TOLERANCE:
                break
        return curvature**-0.5

    def moments(self, intercept: Array, variance: Array) -> tuple[Array, Array]:
        """Means and variances, by quadrature around the modes. The modes alone would shrink small levels too much."""
        widths = self._climb(intercept, variance)
        effects = self.modes + np.multiply.outer(_NODES, widths)
        log_odds = intercept + effects
        log_density = self.successes * log_odds + self.trials * log_expit(-log_odds) - effects**2 / (2 * variance)
        shares = softmax((log_density.T + _LOG_WEIGHTS).T, axis=0)
        means = (shares * effects).sum(axis=0)
        return means, (shares * (effects - means) ** 2).sum(axis=0)


def _fit_logistic(trials: Array, successes: Array) -> tuple[Array, Array]:
    """Each class's intercept and variance between levels, by maximum likelihood.

    The updates have the fixed point of expectation-maximisation, but divide by the degrees of freedom that the
    effects use and not by the levels, which takes far fewer steps.
    """
    intercept = logit((successes.sum(axis=0) + 0.5) / (trials.sum() + 1))
    variance, posterior = np.ones(len(intercept)), _Posterior(trials, successes)
    for _ in range(_MAX_STEPS):
        effects, doubt = posterior.moments(intercept, variance)
        freedom = np.maximum((1 - doubt / variance).sum(axis=0), _TOLERANCE)
        shift = (effects.sum(axis=0) / freedom).clip(-1, 1)
        previous, variance = variance, ((effects**2).sum(axis=0) / freedom).clip(*_VARIANCE_RANGE)
        intercept = intercept + shift
        if max(np.abs(shift).max(), np.abs(variance - previous).max()) < _TOLERANCE:
            break
    return intercept, variance
