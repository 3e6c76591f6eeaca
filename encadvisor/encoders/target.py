"""A level's mean target, shrunk toward the overall mean."""

from typing import Literal

import numpy as np
from scipy.special import expit

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.crossfit import CrossFittedEncoder, LevelSums, estimate_smoothing
from encadvisor.encoders.training import Training
from encadvisor.errors import InputError


@encoder("target")
class TargetEncoder(CrossFittedEncoder):
    """The level's mean target, or class shares, shrunk toward the prior. An unseen level gets the prior.

    Parameters:
        smoothing: The weight of the prior, in rows; "auto" estimates it. With "sigmoid", the curve's width.
        weighting: "count" trusts a level of n rows by n / (n + smoothing), and
            "sigmoid" by sigmoid((n - min_samples_leaf) / smoothing), where "auto" is 10.
        min_samples_leaf: The rows at which "sigmoid" trusts a level by half.
    """

    smoothing: float | Literal["auto"] = "auto"
    weighting: Literal["count", "sigmoid"] = "count"
    min_samples_leaf: float = 20

    def _stem(self) -> str:
        return "target"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        if self.smoothing != "auto" and not (isinstance(self.smoothing, int | float) and self.smoothing >= 0):
            raise InputError(f"smoothing must be 'auto' or a number of at least 0, got {self.smoothing!r}.")
        if self.weighting == "sigmoid":
            width = 10 if self.smoothing == "auto" else max(self.smoothing, 1e-12)
            trust = expit((seen.weight - self.min_samples_leaf) / width) * (seen.weight > 0)
        elif self.weighting == "count":
            smoothing = self.smoothing
            if smoothing == "auto":
                smoothing = training.memo(overall, lambda: estimate_smoothing(overall, training))
            trust = seen.weight / np.where(seen.weight > 0, seen.weight + smoothing, 1)
        else:
            raise InputError(f"weighting must be 'count' or 'sigmoid', got {self.weighting!r}.")
        return overall.prior + trust * (seen.means - overall.prior)
