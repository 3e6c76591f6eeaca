"""The user's estimator, and what we need to know of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from encadvisor.arrays import Array
from encadvisor.errors import InputError, suggest
from encadvisor.leakage.training import Training
from encadvisor.models.families import FAMILIES, TREES, Family, class_names, family_of, stand_in
from encadvisor.models.relabelled import Relabelled
from encadvisor.models.seeding import seed_estimator
from encadvisor.program import Output
from encadvisor.table import Column
from encadvisor.table.target import holds_classes

_PASS_FRAMES_ON = ("sklearn.pipeline.", "sklearn.model_selection.", "sklearn.calibration.", "sklearn.compose.")
_CLASS_WEIGHTS = ("class_weight", "class_weights", "auto_class_weights", "is_unbalance", "unbalance")
_PASS_WEIGHTS_ON = ("sklearn.pipeline.", "sklearn.model_selection._search", "sklearn.compose.")


@dataclass(frozen=True)
class Unaided:
    """A model that the user will fit, so that we cannot set its options to suit the plan."""

    model: Any


@dataclass(frozen=True, eq=False)
class Model:
    """An unfitted, seeded clone of the user's estimator.

    Attributes:
        name: The class of the estimator that does the learning, inside any pipeline or wrapper.
        path: That estimator's prefix in `set_params`.
        native: Whether it can be given categories to split on.
        discrete: Whether it takes only counts or codes, as most naive Bayes models do.
        notes: What was assumed about it.
    """

    estimator: Any
    name: str
    library: str
    path: str
    family: Family
    classify: bool
    takes_nan: bool
    takes_sparse: bool
    native: bool
    discrete: bool
    notes: tuple[str, ...]

    @classmethod
    def of(cls, model: Any, target: Column, seed: int) -> Model:
        notes = []
        aided = not isinstance(model, Unaided)
        model = model if aided else model.model
        if isinstance(model, str):
            model = _named(model, target)
            task = "classes" if is_classifier(model) else "an amount"
            notes.append(f"The target is taken as {task}, and the model as {' '.join(repr(model).split())}.")
        if isinstance(model, type) or not (hasattr(model, "fit") and hasattr(model, "get_params")):
            raise InputError(f"model must be an estimator, such as Ridge(), or a family name, got {model!r}.")
        if not hasattr(model, "__sklearn_tags__"):
            raise InputError(f"{type(model).__name__} must inherit from BaseEstimator, or no Pipeline can end in it.")
        estimator = clone(model)
        layers = _layers(estimator)
        path, core = layers[-1]
        family, library = family_of(core), class_names(core)[0].partition(".")[0]
        if family == "unknown":
            notes.append(f"{type(core).__name__} is not a model that we know, so it gets dense, imputed, scaled input.")
        seed_estimator(estimator, seed)
        # A step before the model, or a wrapper that makes arrays, may not take what the model itself takes.
        direct = all(
            class_names(layer)[0].startswith(_PASS_FRAMES_ON) and len(getattr(layer, "steps", ())) < 2
            for _, layer in layers[:-1]
        )
        takes = get_tags(core).input_tags if direct and family != "unknown" else None
        return cls(
            estimator,
            type(core).__name__,
            library,
            path,
            family,
            _classifies(estimator, target),
            takes_nan=bool(takes and takes.allow_nan and family in TREES),
            takes_sparse=bool(takes and takes.sparse and family == "linear" and library == "sklearn"),
            native=direct and family != "linear" and _splits_on_categories(core, library, aided),
            discrete=family == "naive_bayes" and not any(name.endswith(".GaussianNB") for name in class_names(core)),
            notes=tuple(notes),
        )

    def spread_over(self, n_threads: int) -> AbstractContextManager[Any]:
        """Lets a fit use spare threads, if it comes out the same on any number of them, as a forest does."""
        spreads = self.family == "forest" and n_threads > 1
        return parallel_config(backend="threading", n_jobs=n_threads) if spreads else nullcontext()

    def fitted(self, X: Any, training: Training, outputs: Sequence[Output], one_thread: bool = False) -> Any:
        """A clone, fitted. If it refuses inputs that never vary, a constant model takes its place."""
        if self.family in ("naive_bayes", "neighbors") and not any(output.columns for output in outputs):
            return self.constant(training)  # these would divide by zero, or pick any rows
        y, weights = _labels(training), training.weights if self.takes_weights else None
        estimator = clone(self.estimator).set_params(**self._settings(X, one_thread))
        if self.library == "xgboost" and self.classify:
            classes = np.unique(y).tolist()
            estimator = estimator if classes == list(range(len(classes))) else Relabelled(estimator)
        fit_params = {} if weights is None else {self._weight_parameter(): weights}
        if self.family == "boosting" and self.library == "sklearn":
            X = _with_empty_columns_filled(X, weights)
        try:
            return estimator.fit(X, y, **fit_params)
        except Exception as error:
            if _never_varies(X):
                return self.constant(training)
            error.add_note(
                f"{self.name} raised this when it was fitted on the encoded table ({X.shape[0]:,} rows, "
                f"{X.shape[1]:,} outputs). Change its parameters or choose another model. It gets no raw columns, "
                "and its inputs can be collinear; construct=False gives fewer of them."
            )
            raise

    @property
    def reweights_classes(self) -> bool:
        """Whether it is told to favour some classes, which makes its probabilities wrong on purpose."""
        layers = [layer for _, layer in _layers(self.estimator)]
        if any(class_names(layer)[0].startswith("sklearn.calibration.") for layer in layers):
            return False
        params = layers[-1].get_params(deep=False)
        is_set = any(str(params.get(name)).lower() not in ("none", "false") for name in _CLASS_WEIGHTS)
        return is_set or params.get("scale_pos_weight") not in (None, 1)

    @property
    def takes_weights(self) -> bool:
        layers = [layer for _, layer in _layers(self.estimator)]
        return all(
            has_fit_parameter(layer, "sample_weight") or class_names(layer)[0].startswith(_PASS_WEIGHTS_ON)
            for layer in layers
        )

    def constant(self, training: Training) -> Any:
        """A fitted model that reads no input."""
        constant = DummyClassifier() if self.classify else DummyRegressor()
        return constant.fit(np.ones((training.n_rows, 1)), _labels(training), sample_weight=training.weights)

    def _settings(self, X: Any, one_thread: bool) -> dict[str, Any]:
        """Parameters that tell the model of any `category` columns, and keep it from logging or writing files."""
        categories = X.select_dtypes("category").columns.tolist() if hasattr(X, "select_dtypes") else []
        given = _layers(self.estimator)[-1][1].get_params().keys()
        own: dict[str, Any] = {}
        if self.library == "catboost":
            own["allow_writing_files"] = False
            if categories:
                own["cat_features"] = tuple(categories)
            if one_thread:
                own["thread_count"] = 1
            if not {"verbose", "silent", "logging_level"} & given:
                own["verbose"] = False
        elif self.library == "xgboost" and categories:
            own["enable_categorical"] = True
        elif self.library == "lightgbm" and not {"verbose", "verbosity"} & given:
            own["verbose"] = -1
        settings = {self.path + name: value for name, value in own.items()}
        if one_thread:
            unset_means_all = self.library in ("lightgbm", "xgboost")
            for name, value in self.estimator.get_params().items():
                if name.split("__")[-1] == "n_jobs" and (unset_means_all or value is not None):
                    settings[name] = 1
        return settings

    def _weight_parameter(self) -> str:
        steps = [layer.steps[-1][0] for _, layer in _layers(self.estimator) if isinstance(layer, Pipeline)]
        return "__".join([*steps, "sample_weight"])


def _labels(training: Training) -> Array:
    labels = training.target.labels
    return labels.astype(object) if labels.dtype.kind == "U" else labels


def _named(family: Any, target: Column) -> Any:
    if family not in FAMILIES:
        raise InputError(f"There is no model family {family!r}. {suggest(family, FAMILIES)}")
    if (estimator := stand_in(family, holds_classes(target))) is None:
        raise InputError(
            f"The {family} family predicts only classes, but the target holds amounts. "
            "Choose another family, or pass a classifier if the values are classes."
        )
    return estimator


def _with_empty_columns_filled(X: Any, weights: Array | None) -> Any:
    """scikit-learn 1.9 cannot bin a column with no value, as one that starts late has in an early fold."""
    if not isinstance(X, np.ndarray | pd.DataFrame):
        return X
    empty = np.asarray(pd.isna(X))[slice(None) if weights is None else weights > 0].all(axis=0)
    if not empty.any():
        return X
    if isinstance(X, pd.DataFrame):
        return X.assign(**dict.fromkeys(X.loc[:, empty].select_dtypes("number"), 0.0))
    return np.where(empty, 0.0, X)


def _never_varies(X: Any) -> bool:
    return isinstance(X, np.ndarray) and bool((X[0] == X).all())


def _layers(estimator: Any) -> list[tuple[str, Any]]:
    """The estimator and those nested in it, down to the one that learns, each with its `set_params` prefix."""
    layers = [("", estimator)]
    while True:
        path, outer = layers[-1]
        if isinstance(outer, Pipeline):
            inside = [outer.steps[-1]]
        else:
            inside = [(name, getattr(outer, name, None)) for name in ("estimator", "regressor")]
        wraps = family_of(outer) == "unknown" or class_names(outer)[0].startswith("sklearn.ensemble._bagging")
        found = [(f"{path}{name}__", inner) for name, inner in inside if wraps and hasattr(inner, "fit")]
        if not found:
            return layers
        layers.append(found[0])


def _classifies(estimator: Any, target: Column) -> bool:
    if is_classifier(estimator) or is_regressor(estimator):
        return is_classifier(estimator)
    if get_tags(estimator).estimator_type is not None or not hasattr(estimator, "predict"):
        raise InputError(f"model must be a classifier or a regressor, and {type(estimator).__name__} is neither.")
    return hasattr(estimator, "predict_proba") or holds_classes(target)


def _splits_on_categories(core: Any, library: str, aided: bool) -> bool:
    if library == "xgboost":
        return core.tree_method != "exact" and (aided or core.enable_categorical)
    if library == "catboost":
        return aided
    return library == "lightgbm" or getattr(core, "categorical_features", None) == "from_dtype"
