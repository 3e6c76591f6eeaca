"""A metric as people quote it."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from encadvisor.report.distribution import Interval

if TYPE_CHECKING:
    from encadvisor.search.score import Score

Standing = Literal["better", "within noise", "worse", "the same"]
_SQUARED = "neg_mean_squared_error"
_RMSE = ("RMSE", "the root mean squared error, in the units of {}")
_DEVIANCE = "how far the predictions are from {}, by the model's own loss"
# Each metric's name and what it means, with a place for the target's name.
_METRICS = {
    "mean_squared_error": _RMSE,
    "root_mean_squared_error": _RMSE,
    "mean_absolute_error": ("mean absolute error", "the average size of an error, in the units of {}"),
    "median_absolute_error": ("median absolute error", "the size of a middling error, in the units of {}"),
    "mean_pinball_loss": ("pinball loss", "the average error of the predicted quantile, in the units of {}"),
    "mean_poisson_deviance": ("mean Poisson deviance", _DEVIANCE),
    "mean_gamma_deviance": ("mean Gamma deviance", _DEVIANCE),
    "mean_tweedie_deviance": ("mean Tweedie deviance", _DEVIANCE),
    "r2": ("R²", "the share of the variation in {} that the model explains"),
    "log_loss": ("log loss", "how far the predicted chances of {} are from what happened, where 0 is perfect"),
    "brier_score": ("Brier score", "the squared error of the predicted chances of {}, where 0 is perfect"),
    "accuracy": ("accuracy", "the share of rows for which {} is predicted rightly"),
    "balanced_accuracy": ("balanced accuracy", "the share of right predictions, averaged over the classes of {}"),
    "roc_auc": ("ROC AUC", "how well the model ranks rows by {}, where 0.5 is chance and 1 is perfect"),
    "f1": ("F1", "the balance of precision and recall for {}, where 1 is perfect"),
}


def standing_of(gain: Interval) -> Standing:
    if gain == (0, 0, 0):
        return "the same"
    return "better" if gain.low > 0 else "worse" if gain.high < 0 else "within noise"


@dataclass(frozen=True)
class Measure:
    """A loss is positive, and lower is then better. A mean squared error `is_rooted`, to be in the target's units."""

    name: str
    is_loss: bool
    is_rooted: bool = False
    definition: str = ""

    @classmethod
    def of(cls, metric: str) -> Measure:
        bare = metric.removeprefix("neg_")
        name, definition = _METRICS.get(bare, (bare.replace("_", " "), ""))
        if name == _RMSE[0] and bare == metric:  # a scorer that makes it a gain is the user's own affair
            return cls(bare.replace("_", " "), False)
        return cls(name, bare != metric, metric == _SQUARED, definition)

    @property
    def title(self) -> str:
        return self.name[:1].upper() + self.name[1:]

    @property
    def spoken(self) -> str:
        return f"typical error ({self.name})" if self.name == _RMSE[0] else self.name

    @property
    def direction(self) -> str:
        return f"{'lower' if self.is_loss else 'higher'} is better"

    def meaning(self, target: str) -> str:
        """Empty for a metric that we do not know."""
        return self.definition and f"{self.title} is {self.definition.format(target)}."

    def quoted(self, value: float) -> float:
        if self.is_rooted:
            return 0.0 if value > 0 else math.sqrt(-value)
        return self.signed(value)

    def signed(self, value: float) -> float:
        """A quoted score turned so that higher is better, or turned back."""
        return -value if self.is_loss else value

    def interval(self, score: Score) -> Interval:
        return Interval(self.quoted(score.value), *sorted([self.quoted(score.low), self.quoted(score.high)]))

    def gain(self, gain: Interval, over: float) -> Interval:
        """A paired gain over a score, as the difference of the two quoted scores.

        A difference of squares over the sum of their roots is the difference of the roots. The interval is divided
        alike, so it holds 0 exactly when the original does.
        """
        roots = self.quoted(over) + self.quoted(over + gain.value) if self.is_rooted else 1.0
        return Interval(*(each / (roots or 1.0) for each in gain))

    def fall(self, fall: float, score: float) -> float:
        """How much worse the quoted score gets when the metric falls from `score` by so much."""
        return self.quoted(score - fall) - self.quoted(score) if self.is_rooted else fall
