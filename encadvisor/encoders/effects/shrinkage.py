"""Estimates how far to shrink each part of the model, by maximum likelihood."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.effects.link import Link
from encadvisor.encoders.effects.ridge import Ridge

_SIMULATIONS = 6
_MAX_SIGNAL = 1e4
_MAX_LOG_ODDS_SIGNAL = 30.0


def tune(ridge: Ridge, link: Link, responses: Array, sums: Array, random: np.random.Generator, rounds: int) -> Array:
    """Set `ridge.variances`, starting from these sums of effects, and return the last round's coefficients.

    Data simulated from the current variances show how large each part's fitted coefficients should be.
    A part whose real ones are larger gets more variance. This needs only solves, so it suits any size.
    """
    n_rows, width = responses.shape
    weights = ridge.weights[:, None]
    n_simulations = width * -(-_SIMULATIONS // width)
    signs = random.choice([-1.0, 1.0], (len(ridge.part_of), n_simulations))
    noise = random.choice([-1.0, 1.0], (n_rows, n_simulations))
    fitted = None
    for _ in range(rounds):
        residuals, variances, damped = link.linearize(responses, sums)
        precision = np.tile(np.broadcast_to(weights * variances, responses.shape), n_simulations // width)
        if link.by_likelihood:
            ridge.expect(precision.mean(axis=1))
        variance = ridge.variances[ridge.part_of]
        simulated = ridge.predict(signs * np.sqrt(variance)[:, None]) + noise / np.sqrt(np.maximum(precision, 1e-300))
        working = np.hstack([sums + residuals / damped, simulated])
        solve_with = np.hstack([np.broadcast_to(weights * damped, responses.shape), precision])
        fitted = ridge.solve(working, solve_with, fitted, tolerance=1e-2)
        predicted = ridge.predict(fitted if link.by_likelihood else fitted[:, :width])
        sums = predicted[:, :width]
        if link.by_likelihood:
            # Classes leave smaller residuals than the simulated noise does. Unless that is allowed for,
            # a term of many thin levels seems to explain less than nothing, and is shrunk away.
            left = (solve_with * (working - predicted)) ** 2
            noise_variance = max(left[:, :width].mean() / left[:, width:].mean(), 1e-12)
        else:
            noise_variance = max((weights * responses * (responses - sums)).sum() / np.count_nonzero(weights), 1e-12)
        observed = ridge.by_part((fitted[:, :width] ** 2).mean(axis=1)) / noise_variance
        expected = ridge.by_part((fitted[:, width:] ** 2).mean(axis=1))
        # Coefficients that the data barely inform respond little to their variance, so step further there.
        trust = 1 - 1 / (1 + ridge.information * variance)
        response = ridge.by_part(trust**2) / np.maximum(ridge.by_part(trust), 1e-300)
        change = 1 + (observed / np.maximum(expected, 1e-300) - 1) / np.maximum(response, 1e-3)
        cap = (_MAX_LOG_ODDS_SIGNAL if link.by_likelihood else _MAX_SIGNAL) / ridge.reach
        ridge.variances = np.minimum(ridge.variances * change.clip(0.3, 5.0), cap)
    assert fitted is not None
    return fitted[:, :width]
