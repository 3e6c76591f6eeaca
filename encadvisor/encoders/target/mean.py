"""A level's mean target, shrunk toward the overall mean."""

from typing import Literal

from scipy.special import expit

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.parameters import check_choice, check_number
from encadvisor.encoders.target.base import CrossFittedEncoder, choose_smoothing
from encadvisor.leakage.crossfit import LevelSums
from encadvisor.leakage.training import Training


@encoder("target")
class TargetEncoder(CrossFittedEncoder):
    """The level's mean target, or class shares, shrunk toward the prior. Missing is a level, and an unseen level gets
    the prior.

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
        check_choice("weighting", self.weighting, "count", "sigmoid")
        if self.weighting == "count":
            return seen.shrunk(overall.prior, choose_smoothing(self.smoothing, overall, training))
        check_number("min_samples_leaf", self.min_samples_leaf)
        width = 10 if self.smoothing == "auto" else max(choose_smoothing(self.smoothing, overall, training), 1e-12)
        trust = expit((seen.weight - self.min_samples_leaf) / width) * (seen.weight > 0)
        return overall.prior + trust * (seen.means - overall.prior)
