"""The classic ways to shrink a level's mean target."""

from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.parameters import check_choice, check_number
from encadvisor.encoders.target.base import CrossFittedEncoder, estimate_smoothing
from encadvisor.leakage.crossfit import LevelSums
from encadvisor.leakage.training import Training


@encoder("m_estimate")
class MEstimateEncoder(CrossFittedEncoder):
    """The level's mean target, after adding `m` rows at the prior. Missing is a level; an unseen one gets the prior.

    Parameters:
        m: The weight of the prior, in rows.
    """

    m: float = 1.0

    def _stem(self) -> str:
        return "m_estimate"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_number("m", self.m)
        return seen.shrunk(overall.prior, self.m)


@encoder("leave_one_out")
class LeaveOneOutEncoder(CrossFittedEncoder):
    """The level's plain mean target, from other rows. Missing is a level; an unseen one gets the prior.

    Leaving out only the row itself would let a tree read the row's target back from the result.
    """

    def _stem(self) -> str:
        return "leave_one_out"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        return seen.shrunk(overall.prior, 0)


@encoder("james_stein")
class JamesSteinEncoder(CrossFittedEncoder):
    """The level's mean target, shrunk by its share of noise. Missing is a level; an unseen one gets the prior.

    With K levels the shrinkage is (K - 3) / (K - 1) times that share, so three levels or fewer are not shrunk.

    Parameters:
        variance: "pooled" takes the noise of a level's mean from the variance within all levels and its own rows.
            "level" takes the level's own variance whatever its rows, as category_encoders does.
    """

    variance: Literal["pooled", "level"] = "pooled"

    def _stem(self) -> str:
        return "james_stein"

    def _needs_squares(self) -> bool:
        return self.variance == "level"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_choice("variance", self.variance, "pooled", "level")
        if self.variance == "pooled":
            smoothing = estimate_smoothing(overall, training)
            noise_share = smoothing / (seen.weight + smoothing)
        else:
            own = seen.variances
            noise_share = own / np.maximum(own + overall.total.variances, np.finfo(float).tiny)
        n_levels = max(3, int(np.count_nonzero(overall.weight)))
        trust = (1 - noise_share * (n_levels - 3) / (n_levels - 1)) * (seen.weight > 0)
        return overall.prior + trust * (seen.means - overall.prior)
