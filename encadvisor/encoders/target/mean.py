"""A level's mean target, shrunk toward the overall mean."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.special import expit

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.parameters import check_choice, check_number
from encadvisor.encoders.target.base import CrossFittedEncoder, choose_smoothing
from encadvisor.encoders.target.quantile import quantile_tables
from encadvisor.leakage.crossfit import LevelSums, fold_sums
from encadvisor.leakage.training import AllRows, Training
from encadvisor.loss import SQUARED, Loss
from encadvisor.table import Table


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

    def _rows(self, table: Table, training: Training) -> AllRows:
        """Quantiles do not add up over partitions, so they are the sample's."""
        return AllRows(table, training) if _loss(training).is_robust else training.all_rows(table)

    def _tables(self, slots: Array, n_slots: int, training: Training) -> tuple[Array, Array]:
        """Under a robust loss the level's quantile, and under a Tweedie loss the logarithm of its mean."""
        loss = _loss(training)
        if loss.is_robust:
            tamed = replace(training, known_target=training.target.without_extremes())
            smoothing = choose_smoothing(self.smoothing, fold_sums(slots, n_slots, tamed)[0], tamed)
            return quantile_tables(slots, n_slots, training, loss.quantile, smoothing)
        values, by_fold = super()._tables(slots, n_slots, training)
        if loss.kind == "tweedie" and values.min() >= 0 < (floor := float(training.target.values.mean()) / 1000):
            return np.log(np.maximum(values, floor)), np.log(np.maximum(by_fold, floor))
        return values, by_fold

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_choice("weighting", self.weighting, "count", "sigmoid")
        if self.weighting == "count":
            return seen.shrunk(overall.prior, choose_smoothing(self.smoothing, overall, training))
        check_number("min_samples_leaf", self.min_samples_leaf)
        width = 10 if self.smoothing == "auto" else max(choose_smoothing(self.smoothing, overall, training), 1e-12)
        trust = expit((seen.weight - self.min_samples_leaf) / width) * (seen.weight > 0)
        return overall.prior + trust * (seen.means - overall.prior)


def _loss(training: Training) -> Loss:
    return SQUARED if training.target.classes else training.loss
