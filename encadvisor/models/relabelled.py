"""Lets a classifier that accepts only the labels 0, 1, ... work with any."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from encadvisor.arrays import Array


class Relabelled(ClassifierMixin, BaseEstimator):
    """Fits `estimator` on class numbers, and predicts the original labels.

    It passes on the estimator's other attributes and its parameters, such as `get_booster` or `max_depth`.
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    @classmethod
    def around(cls, fitted: Any, classes: Array) -> Self:
        relabelled = cls(fitted)
        relabelled.classes_, relabelled.estimator_ = classes, fitted
        return relabelled

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, numbers, **with_class_numbers(params, self.classes_))
        return self

    def predict(self, X: Any, **params: Any) -> Any:
        return self.classes_[self.estimator_.predict(X, **params)]

    def predict_proba(self, X: Any, **params: Any) -> Any:
        return self.estimator_.predict_proba(X, **params)

    def set_params(self, **params: Any) -> Self:
        self.estimator = params.pop("estimator", self.estimator)
        own = self.estimator.get_params()
        self.estimator.set_params(**{n if n in own else n.removeprefix("estimator__"): v for n, v in params.items()})
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "estimator_" not in vars(self):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return getattr(self.estimator_, name)


def with_class_numbers(fit_params: Mapping[str, Any], classes: Array) -> dict[str, Any]:
    numbers = {label: number for number, label in enumerate(classes)}
    return {
        name: [(X, [numbers[label] for label in y]) for X, y in value]
        if name.endswith("__eval_set") or name == "eval_set"
        else value
        for name, value in fit_params.items()
    }
