"""How much larger a regressor's mean loss may be than the rows at hand show.

Where errors have a long tail, as with prices or claims, most samples lack the few that make up much of the mean. So a
log-normal tail is fitted to the largest losses, and followed beyond them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtri

from encadvisor.arrays import Array

MOST_TIMES = 100.0
"""A mean loss that may be this many times larger cannot be bounded at all."""
_TAIL_SIZES = (0.5, 1, 2, 4)  # times the square root of the number of losses
_FEWEST_IN_A_TAIL = 3
_CAUTION = 1.6  # standard errors added to the tail's slope, at which simulated intervals cover


@dataclass(frozen=True, eq=False)
class Errors:
    """For each validation row: its weight, its loss, the truth less the prediction, and its cluster from 0."""

    weights: Array
    losses: Array
    residuals: Array
    clusters: Array

    def worst_times(self) -> float:
        """How many times larger the true mean loss may be, judged by rows and by clusters."""
        parts, sizes = self.weights * self.losses, np.bincount(self.clusters, self.weights)
        if not 0 < parts.sum() < np.inf:
            return 1.0
        samples = [(parts, self.residuals)]
        if len(sizes) < len(parts):
            # A large cluster has a large total, so each is moved to what it would be at the usual size.
            totals = np.bincount(self.clusters, parts) + (sizes.mean() - sizes) * parts.sum() / sizes.sum()
            samples.append((totals, np.bincount(self.clusters, self.weights * self.residuals)))
        # A skewed target has many middling errors on its short side, which would hide the tail on the other.
        unseen = (
            _unseen(losses[side] / losses.mean(), len(losses))
            for losses, residuals in samples
            for side in (residuals > 0, residuals < 0)
        )
        return float(np.clip(1 + max(unseen), 1, MOST_TIMES))


def _unseen(losses: Array, n_losses: int) -> float:
    """What the tail of these losses may add to the mean of all `n_losses`. The tightest size of tail counts."""
    losses = np.sort(losses[losses > 0])[::-1]
    sizes = {min(int(times * np.sqrt(n_losses)), len(losses) - 1, n_losses // 4) for times in _TAIL_SIZES}
    added = [_added_by_tail(losses[: size + 1], n_losses) for size in sizes if size >= _FEWEST_IN_A_TAIL]
    return min(added, default=0.0)


def _added_by_tail(largest: Array, n_losses: int) -> float:
    """The fitted tail's part of the mean, less that of the losses seen in it. The last of `largest` is its start."""
    size, logs = len(largest) - 1, np.log(largest)
    deviates = -ndtri((np.arange(1, size + 2) - 0.375) / (n_losses + 0.25))
    excess = (logs[:-1] - logs[-1]).mean() * (1 + _CAUTION / np.sqrt(size))
    slope = excess / (deviates[:-1] - deviates[-1]).mean()
    fitted = logs[-1] - slope * deviates[-1] + slope**2 / 2 + log_ndtr(slope + ndtri(size / n_losses))
    return float(np.exp(min(fitted, 2 * np.log(MOST_TIMES))) - largest[:-1].sum() / n_losses)
