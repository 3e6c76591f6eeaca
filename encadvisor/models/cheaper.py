"""A cheaper copy of a model of many trees, with which plans are compared."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Any

from encadvisor.models.copying import copied
from encadvisor.models.model import Model
from encadvisor.models.parts import Part

_TREES = ("n_estimators", "iterations", "max_iter", "num_iterations", "num_boost_round", "num_trees")
_RATES = ("learning_rate", "eta")
# Each library's own number of trees, and its rate. CatBoost sets its rate by the number of trees.
_DEFAULTS: dict[str, tuple[str, int, float | None]] = {
    "catboost": ("iterations", 1000, None),
    "xgboost": ("n_estimators", 100, 0.3),
}
_FEWEST_BOOSTED, _FEWEST_IN_A_FOREST = 50, 20
_HIGHEST_RATE = 0.2
_SLOW_FROM = 400


@dataclass(frozen=True, eq=False)
class Cheaper:
    """`is_needed_for_baselines` says that the real model is too slow to be fitted on each of them."""

    model: Model
    n_trees: int
    is_needed_for_baselines: bool


def cheaper(model: Model) -> Cheaper | None:
    """With fewer trees and, for boosting, a rate that is higher by as much. It depends on no timing."""
    learners = Part(model.estimator).learners
    if len(learners) != 1 or model.family not in ("boosting", "forest"):
        return None
    (learner,) = learners
    params = {name: value for name, value in learner.params.items() if value is not None}
    name, n_trees, rate = _DEFAULTS.get(learner.library, ("", 0, None))
    name, n_trees = next(((each, params[each]) for each in _TREES if each in params), (name, n_trees))
    rate_name, rate = next(((each, params[each]) for each in _RATES if each in params), (_RATES[0], rate))
    if name in learner.grid or rate_name in learner.grid or learner.is_a("sklearn.ensemble._weight_boosting"):
        return None
    settings: dict[str, Any] = {}
    if model.family == "forest":
        fewer = max(_FEWEST_IN_A_FOREST, min(n_trees // 3, 2 * _FEWEST_IN_A_FOREST))
    elif rate is None:
        fewer = max(_FEWEST_BOOSTED, n_trees // 16)
        settings[rate_name] = _HIGHEST_RATE
    else:
        fewer = max(_FEWEST_BOOSTED, ceil(n_trees * rate / _HIGHEST_RATE))
        settings[rate_name] = rate * n_trees / fewer
    if 1.3 * fewer > n_trees:
        return None
    settings[name] = fewer
    estimator = copied(model.estimator).set_params(**{learner.path + key: value for key, value in settings.items()})
    return Cheaper(replace(model, estimator=estimator), fewer, n_trees >= _SLOW_FROM and n_trees >= 3 * fewer)
