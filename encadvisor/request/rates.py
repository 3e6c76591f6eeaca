"""The model for a target that comes with an exposure."""

from typing import Any

from sklearn.linear_model import PoissonRegressor

from encadvisor.errors import InputError
from encadvisor.models import FAMILIES, Unaided
from encadvisor.models.families import stand_in
from encadvisor.table import Column
from encadvisor.table.exposure import exposure_in


def model_of_rates(model: Any, totals: Column, exposure: Column) -> tuple[Any, list[str]]:
    """A family's name stands for a regressor, even of counts as few as 0 and 1. Returns the model and notes."""
    family = model.model if isinstance(model, Unaided) else model
    if not isinstance(family, str) or family not in FAMILIES:
        return model, []
    if (estimator := stand_in(family, classify=False)) is None:
        raise InputError(f"The {family} family predicts only classes, and exposure= needs a rate. Choose another.")
    whole = exposure_in(exposure).sum()
    if (totals.numbers >= 0).all() and (rate := totals.numbers.sum() / whole):
        if family == "linear":
            # Its default penalty flattens every effect, and its default tolerance stops a fit of small rates at once.
            estimator = PoissonRegressor(alpha=_rounded(1 / whole), tol=_rounded(1e-4 * rate), max_iter=1000)
        elif family == "boosting":
            estimator.set_params(loss="poisson")
    note = f"The model is taken as {' '.join(repr(estimator).split())}."
    return Unaided(estimator) if isinstance(model, Unaided) else estimator, [note]


def _rounded(number: float) -> float:
    return float(f"{number:.1g}")
