"""A level's random intercept in a mixed model, fitted on sums by level and not on rows."""

import numpy as np
from scipy.special import expit, logit

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.crossfit import CrossFittedEncoder, LevelSums, estimate_smoothing
from encadvisor.encoders.training import Training

_MAX_STEPS = 60
_TOLERANCE = 1e-6
_VARIANCE_RANGE = (1e-4, 25.0)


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
        row = overall.weight.sum() / np.count_nonzero(training.row_weights)
        intercept, variance, effects = training.memo(
            ("glmm", overall), lambda: _fit_logistic(overall.weight / row, overall.sums / row)
        )
        if seen is overall:
            return effects
        trials, successes = seen.weight / row, seen.sums / row
        effects = np.zeros(successes.shape)
        for _ in range(_MAX_STEPS):
            step, _ = _newton_step(trials, successes, intercept, variance, effects)
            effects += step
            if np.abs(step).max() < _TOLERANCE:
                break
        return effects


def _newton_step(
    trials: Array, successes: Array, intercept: Array, variance: Array, effects: Array
) -> tuple[Array, Array]:
    """A step toward each effect's posterior mode, and how far the level's rows outweigh the prior, from 0 to 1."""
    chance = expit(intercept + effects)
    information = trials * chance * (1 - chance)
    curvature = information + 1 / variance
    step = (successes - trials * chance - effects / variance) / curvature
    return step.clip(-1, 1), information / curvature  # a full step overshoots on a pure level


def _fit_logistic(trials: Array, successes: Array) -> tuple[Array, Array, Array]:
    """Each class's intercept and variance between levels, and the effects, by Schall's iteration."""
    intercept = logit((successes.sum(axis=0) + 0.5) / (trials.sum() + 1))
    variance, effects = np.ones(len(intercept)), np.zeros(successes.shape)
    for _ in range(_MAX_STEPS):
        step, trust = _newton_step(trials, successes, intercept, variance, effects)
        effects += step
        # What the effects share belongs to the intercept.
        freedom = np.maximum(trust.sum(axis=0), _TOLERANCE)
        shift = (effects.sum(axis=0) / freedom).clip(-1, 1)
        intercept, effects = intercept + shift, effects - shift * trust
        previous, variance = variance, ((effects**2).sum(axis=0) / freedom).clip(*_VARIANCE_RANGE)
        if max(np.abs(step).max(), np.abs(variance - previous).max()) < _TOLERANCE:
            break
    return intercept, variance, effects
