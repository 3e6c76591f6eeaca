"""Reads what a model minimises, in the words of each library."""

import re
from typing import Any

import numpy as np

from encadvisor.errors import InputError
from encadvisor.loss import SQUARED, Loss
from encadvisor.models.parts import TRANSFORMED_TARGET, Part

_PARAMETERS = {
    "lightgbm": ("objective", "objective_type", "app", "application", "loss"),
    "xgboost": ("objective",),
    "catboost": ("objective", "loss_function"),
}
_IMPLIED = {
    "HuberRegressor": "huber",
    "RANSACRegressor": "huber",
    "TheilSenRegressor": "huber",
    "QuantileRegressor": "quantile",
    "PoissonRegressor": "poisson",
    "GammaRegressor": "gamma",
    "TweedieRegressor": "tweedie",
    "AdaBoostRegressor": "squared_error",  # its `loss` only reweights the rows
}
_SPELLINGS = {
    "squared_error": (
        *("regression", "regression_l2", "l2", "mean_squared_error", "mse", "l2_root", "root_mean_squared_error"),
        *("rmse", "reg:squarederror", "reg:linear", "friedman_mse", "squared_epsilon_insensitive"),
        # These estimate a mean too, of a share.
        *("cross_entropy", "xentropy", "binary", "reg:logistic", "binary:logistic"),
    ),
    "absolute_error": ("regression_l1", "l1", "mean_absolute_error", "mae", "reg:absoluteerror"),
    "huber": ("fair", "reg:pseudohubererror", "logcosh", "fairloss"),
    "poisson": ("count:poisson",),
    "gamma": ("reg:gamma",),
    "quantile": ("reg:quantileerror",),
    "tweedie": ("reg:tweedie",),
}
_LOSSES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in (name, *spellings)}
_RELATIVE_ERRORS = ("mape", "mean_absolute_percentage_error")
# The parameters that hold a loss's number, and its default.
_QUANTILES = {"lightgbm": (("alpha",), 0.9), "xgboost": (("quantile_alpha",), 0.5)}
_POWERS = (("power", "tweedie_variance_power", "variance_power"), 1.5)
_OTHER_TASKS = {
    "ranks rows within queries": r"rank|xe_?ndcg|^pairlogit|^query|^lambdamart|^stochasticfilter|^groupquantile",
    "is a survival model": r"^survival|^cox$",
    "predicts several numbers for each row": r"^multi(rmse|quantile|logloss|crossentropy)|withuncertainty$",
}


def objective_of(learner: Part) -> Any:
    """Its name in lower case, or the user's own function or object. None if the model has no choice of it."""
    if learner.library == "sklearn":
        implied = (name for cls in type(learner.estimator).__mro__ if (name := _IMPLIED.get(cls.__name__)))
        given = [*implied, *learner.values("criterion" if learner.family in ("tree", "forest") else "loss")]
    else:
        given = learner.values(*_PARAMETERS.get(learner.library, ()))
    if not given or not isinstance(given[0], str):
        return given[0] if given else None
    return (given[0].partition(":")[0] if learner.library == "catboost" else given[0]).lower()


def check_task(learner: Part) -> None:
    objective = objective_of(learner)
    tasks = [
        task for task, pattern in _OTHER_TASKS.items() if isinstance(objective, str) and re.search(pattern, objective)
    ]
    ranks, survives, several = _OTHER_TASKS
    if learner.is_a("lightgbm.sklearn.LGBMRanker", "xgboost.sklearn.XGBRanker", "catboost.core.CatBoostRanker"):
        tasks.append(ranks)
    if learner.is_a("sksurv.", "lifelines."):
        tasks.append(survives)
    if np.size(learner.params.get("quantile_alpha", 0)) > 1 or learner.name.startswith("MultiTask"):
        tasks.append(several)
    if tasks:
        named = f" with the objective {objective!r}" if isinstance(objective, str) else ""
        raise InputError(
            f"{learner.name}{named} {tasks[0]}, and we can score only one class or amount for each row. "
            "Advise with a plain classifier or regressor, and fit your model on that advice's transformer."
        )


def loss_of(model: Part) -> tuple[Loss, list[str]]:
    """A regressor's loss, and notes on what was assumed. Learners that disagree count as estimating the mean."""
    deciding = [each for each in model.learners if not each.is_recalibrated]
    losses, notes = set(), []
    for learner in deciding:
        objective = objective_of(learner)
        name = _LOSSES.get(objective) if isinstance(objective, str) else None
        if name is None:
            name = "absolute_error" if objective in _RELATIVE_ERRORS else "squared_error"
            if objective is not None and learner.library != "sklearn":
                notes.append(
                    f"We do not know {learner.name}'s objective, so the encoders and the default metric "
                    f"take it as {name.replace('_', ' ')}."
                )
        losses.add(_loss(name, learner))
    return losses.pop() if len(losses) == 1 else SQUARED, notes


def gives_probabilities(model: Part) -> bool:
    """Two of XGBoost's objectives give margins or labels under the name of probabilities."""
    bare = [each for each in model.learners if not each.is_recalibrated]
    gives_others = any(objective_of(each) in ("binary:logitraw", "binary:hinge") for each in bare)
    return hasattr(model.estimator, "predict_proba") and not gives_others


def _loss(name: str, learner: Part) -> Loss:
    if name == "quantile":
        names, default = _QUANTILES.get(learner.library, (("quantile", "alpha"), 0.5))
        level = _number(learner, names, default)
        return Loss("quantile", level) if 0 < level < 1 else SQUARED  # the model will refuse it in its own words
    loss = Loss("tweedie", _number(learner, *_POWERS)) if name == "tweedie" else Loss.of(name)
    is_transformed = any(each.is_a(TRANSFORMED_TARGET) for each in learner.wrappers)
    return SQUARED if loss.kind == "tweedie" and (loss.parameter < 1 or is_transformed) else loss


def _number(learner: Part, names: tuple[str, ...], default: float) -> float:
    """CatBoost writes it into the loss's name, as in "Quantile:alpha=0.9"."""
    if learner.library == "catboost":
        written = dict(re.findall(r"(\w+)=([^;]+)", learner.values(*_PARAMETERS["catboost"])[0]))
        return next((float(written[name]) for name in names if name in written), default)
    given = [value for name in names for value in learner.values(name)]
    return float(np.ravel(given[0])[0]) if given else default
