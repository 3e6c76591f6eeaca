"""A level's odds of a class. With more than two classes, each is set against the rest."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.parameters import check_number
from encadvisor.encoders.target.base import CrossFittedEncoder
from encadvisor.errors import InputError
from encadvisor.leakage.crossfit import LevelSums
from encadvisor.leakage.training import Training

_NEAR_CERTAIN = 1 - 1e-12


def _check_classes(name: str, training: Training) -> None:
    if training.target.kind == "regression":
        raise InputError(f"The {name} encoder needs a target of classes, but this one is an amount. Use 'target'.")


@encoder("woe")
class WeightOfEvidenceEncoder(CrossFittedEncoder):
    """The log of the level's share of a class over its share of the rest. Missing is a level; an unseen one gets 0.

    Parameters:
        regularization: Rows added to the level on each side, which keeps a pure level finite.
    """

    regularization: float = 1.0

    def _stem(self) -> str:
        return "woe"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_number("regularization", self.regularization, positive=True)
        _check_classes("woe", training)

        def log_odds(rows: LevelSums, added: float) -> Array:
            return np.log((rows.sums + added) / (np.maximum(rows.weight - rows.sums, 0) + added))

        evidence = log_odds(seen, self.regularization) - log_odds(seen.total, 2 * self.regularization)
        return np.where(seen.weight > 0, evidence, 0.0)


@encoder("probability_ratio")
class ProbabilityRatioEncoder(CrossFittedEncoder):
    """The level's odds of a class, p / (1 - p). Missing is a level; an unseen one gets the prior's odds.

    Parameters:
        m: Rows added to the level at the prior, which keeps a pure level finite.
    """

    m: float = 1.0

    def _stem(self) -> str:
        return "probability_ratio"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_number("m", self.m, positive=True)
        _check_classes("probability_ratio", training)
        share = np.minimum(seen.shrunk(overall.prior, self.m), _NEAR_CERTAIN)
        return share / (1 - share)
