"""Turns a split of the model's own score into one of the prediction, in the target's units or in log-odds."""

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from encadvisor.arrays import Array
from encadvisor.attribution.scores import Split

_CERTAIN = 1e-6
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def log_odds(probabilities: Array) -> Array:
    """A probability of exactly 0 or 1 has no log-odds, and counts as one in a million from that."""
    return logit(np.select([probabilities <= 0, probabilities >= 1], [_CERTAIN, 1 - _CERTAIN], probabilities))


def in_log_odds(split: Split) -> Split:
    """From a split of probabilities. Log-odds rise with them, so all of a row's shares are scaled alike."""
    base, chance = log_odds(split.base), expit(log_odds(split.base))
    moved = split.amounts.sum(axis=1)
    changes = log_odds((split.base + moved).round(14)) - base
    slopes = np.broadcast_to(1 / (chance * (1 - chance)), moved.shape).copy()
    np.divide(changes, moved, out=slopes, where=np.abs(moved) > 1e-9)
    return Split(split.amounts * slopes[:, None], base)


def against_the_rest(split: Split) -> Split:
    """From a split of the scores under a softmax, to each class's log-odds.

    The rest of the classes count by their average probability along the way from the base to the row.
    """
    moved, amounts = split.amounts.sum(axis=1), np.empty_like(split.amounts)
    scores = np.vstack([split.base, split.scores])
    odds = np.empty_like(scores)
    way = split.base + (_NODES[:, None, None] + 1) / 2 * moved
    for own in range(len(split.base)):
        rest = np.arange(len(split.base)) != own
        says = np.tensordot(_WEIGHTS / 2, softmax(way[:, :, rest], axis=2), 1)
        amounts[:, :, own] = split.amounts[:, :, own] - np.einsum("rck,rk->rc", split.amounts[:, :, rest], says)
        odds[:, own] = scores[:, own] - logsumexp(scores[:, rest], axis=1)
    return settled(Split(amounts, odds[0]), odds[1:])


def settled(split: Split, scores: Array) -> Split:
    """Without what rounding leaves between the split and these scores."""
    return Split(split.shares.settled(scores - split.base).by_column(split.amounts.shape[1]), split.base)
