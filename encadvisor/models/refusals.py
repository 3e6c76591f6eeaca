"""The models whose meaning we cannot keep, found before any fit."""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import PredefinedSplit

from encadvisor.errors import InputError
from encadvisor.models.objectives import check_task, objective_of
from encadvisor.models.parts import Part, is_estimator


def check_usable(model: object) -> None:
    if not is_estimator(model):
        raise InputError(f"model must be an estimator, such as Ridge(), or a family name, got {model!r}.")
    if type(model).__module__ == "catboost.core" and type(model).__name__ == "CatBoost":
        raise InputError("The class CatBoost cannot be cloned. Use CatBoostClassifier or CatBoostRegressor.")
    whole = Part(model)
    if not hasattr(model, "__sklearn_tags__"):
        raise InputError(f"{whole.name} must inherit from BaseEstimator, or no Pipeline can end in it.")
    for learner in whole.learners:
        check_task(learner)
    for part in whole.everything:
        for objection in _objections(part):
            raise InputError(objection)


def _objections(part: Part) -> Iterator[str]:
    name, params, cv = part.name, part.params, part.params.get("cv")
    if part.is_a("sklearn.frozen.") or (isinstance(cv, str) and cv == "prefit"):
        yield f"{name} holds a model that is already fitted, on other inputs than ours. Pass it unfitted."
    if isinstance(cv, PredefinedSplit) or (hasattr(cv, "__iter__") and not isinstance(cv, str)):
        yield f"{name}'s cv lists rows, and each of our folds has other rows. Give it a splitter, such as KFold."
    if part.is_a("sklearn.multioutput."):
        yield f"{name} predicts several targets, and we take one. Pass the estimator inside it."
    if part.is_a("lightgbm.sklearn.LGBMClassifier") and callable(objective_of(part)):
        yield (
            f"With a function as its objective, {name} gives raw scores, and neither classes nor probabilities. "
            "Advise with a built-in objective, and fit your model on that advice's transformer."
        )
    if part.is_a("sklearn.compose._column_transformer.") and part.behind is None:
        for step, _, columns in params["transformers"]:
            if not callable(columns):
                yield (
                    f"{name}'s step {step!r} selects raw columns, and the model gets encoded ones. Pass the model "
                    "without it, and give any transformer that you want in columns=."
                )
    for parameter in _sized_to_the_inputs(part) if part.library == "sklearn" else ():
        yield f"{name}'s {parameter} is made for the raw columns, and the model gets encoded ones. Leave it out."


def _sized_to_the_inputs(part: Part) -> Iterator[str]:
    params = part.params
    yield from (
        name for name in ("kernel", "metric") if isinstance(params.get(name), str) and params[name] == "precomputed"
    )
    yield from (name for name in ("precompute", "min_categories") if np.ndim(params.get(name, 0)))
    if any(map(np.ndim, params.get("metric_params", {}).values())):
        yield "metric_params"
    if any(each.n_elements > 1 for each in getattr(params.get("kernel"), "hyperparameters", ())):
        yield "kernel"
