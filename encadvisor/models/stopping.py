"""Early stopping, on rows held back by the same rule as our folds."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.leakage.sides import validation_masks
from encadvisor.leakage.training import Training
from encadvisor.models.families import BOOSTERS
from encadvisor.models.parts import Part

VALIDATION_ROWS = ("eval_set", "eval_X", "X_val")
"""The parameters of `fit` in which a user hands over rows to stop on."""
_SHARE = 1 / 7
_ROWS_FOR_AUTO = 10_000  # beyond which scikit-learn's histogram boosting stops early unasked
_SWITCHES = {
    "lightgbm": ("early_stopping_round", "early_stopping_rounds", "early_stopping", "n_iter_no_change"),
    "xgboost": ("early_stopping_rounds",),
    "catboost": ("early_stopping_rounds", "od_wait", "od_pval", "od_type", "use_best_model", "eval_fraction"),
}


def stopping_learner(model: Part, training: Training, fit_params: Mapping[str, Any]) -> Part | None:
    """The learner for which we hold rows back, if any."""
    given = {name.rpartition("__")[2]: value for name, value in fit_params.items() if value is not None}
    if given.keys() & VALIDATION_ROWS:
        return None
    for learner in model.learners:
        if _needs_rows(learner, given):
            if obstacle := _obstacle(learner, model):
                raise InputError(
                    f"{learner.name} stops early, but the rows to stop on cannot be passed through {obstacle}. "
                    "Take the model out of it, or fix the number of rounds."
                )
            return learner
        if _splits_wrongly(learner, training) and learner.accepts("X_val") and not _obstacle(learner, model):
            return learner
    return None


def stopping_notes(model: Part, training: Training) -> list[str]:
    if (learner := stopping_learner(model, training, {})) is not None:
        how = (
            "the latest"
            if training.time is not None
            else "whole groups,"
            if training.groups is not None
            else "a random"
        )
        return [f"{learner.name} stops early on {how} {_share(learner):.0%} of its rows, and learns from the others."]
    return [
        f"{each.name} stops early on a random split of its own, which ignores the groups and the time."
        for each in model.learners
        if _splits_wrongly(each, training) and (training.groups is not None or training.time is not None)
    ]


def held_back(learner: Part, training: Training) -> tuple[Array, Array]:
    """The rows to learn from, which hold every class, and the rows to stop on."""
    n_parts, target = max(2, round(1 / _share(learner))), training.target
    # A fold of the search can be left with one group or one moment, and then only single rows can be held back.
    for rule in (training, replace(training, groups=None, time=None)):
        for learn, stop in validation_masks(rule, n_parts, (1, n_parts), salt=5):
            if target.classes:
                lacking = ~np.isin(target.values, target.values[learn])
                lacking = lacking if rule.units is None else np.isin(rule.units, rule.units[lacking])
                learn, stop = learn | lacking, stop & ~lacking
            if training.row_weights[stop].any() and np.count_nonzero(training.row_weights[learn]) > 1:
                return np.flatnonzero(learn), np.flatnonzero(stop)
    raise InputError(f"{learner.name} stops early, and no rows can be spared for that. Fix the number of rounds.")


def stopping_settings(learner: Part) -> dict[str, Any]:
    """Turn off a split of the learner's own."""
    if learner.library == "sklearn":
        return {"early_stopping": True}
    return {"eval_fraction": None} if "eval_fraction" in learner.params else {}


def stopping_params(learner: Part, X: Any, y: Array, weights: Array | None) -> dict[str, Any]:
    """These rows as the learner's `fit` takes them."""
    if learner.library == "sklearn":
        return {"X_val": X, "y_val": y, "sample_weight_val": weights}
    if learner.library == "catboost":
        categories = X.select_dtypes("category").columns.tolist() if hasattr(X, "select_dtypes") else None
        return {"eval_set": import_module("catboost").Pool(X, y, weight=weights, cat_features=categories or None)}
    if learner.library == "xgboost":
        return {
            "eval_set": [(X, y)],
            "verbose": False,
            "sample_weight_eval_set": None if weights is None else [weights],
        }
    if (favoured := learner.params.get("class_weight")) is not None:  # else the first round would look the best
        weights = compute_sample_weight(favoured, y) * (1 if weights is None else weights)
    return {"eval_set": [(X, y)], "eval_sample_weight": None if weights is None else [weights]}


def _needs_rows(learner: Part, fit_params: Mapping[str, Any]) -> bool:
    """A subclass whose `fit` takes no `eval_set` holds its own rows back."""
    if learner.library not in BOOSTERS:
        return False
    switches = [*learner.values(*_SWITCHES[learner.library]), fit_params.get("early_stopping_rounds")]
    callbacks = [*learner.params.get("callbacks", ()), *fit_params.get("callbacks", ())]
    stops = any(switches) or any("EarlyStopping" in type(each).__name__ for each in callbacks)
    return stops and learner.accepts("eval_set")


def _splits_wrongly(learner: Part, training: Training) -> bool:
    """Whether it stops on scikit-learn's own random split, where rows belong together or follow each other."""
    if learner.library != "sklearn" or "validation_fraction" not in learner.params:
        return False
    stops = learner.params.get("early_stopping", "n_iter_no_change" in learner.params)
    stops = training.n_rows > _ROWS_FOR_AUTO if stops == "auto" else stops
    return bool(stops) and (training.units is not None or training.time is not None)


def _obstacle(learner: Part, model: Part) -> str | None:
    names = (each.name for each in learner.wrappers if not each.passes_rows_as_they_are)
    return next(names, model.name if len(model.learners) > 1 else None)


def _share(learner: Part) -> float:
    share = learner.params.get("validation_fraction", learner.params.get("eval_fraction"))
    return share if isinstance(share, float) else _SHARE
