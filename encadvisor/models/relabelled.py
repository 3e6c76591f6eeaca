"""Lets a classifier that accepts only the labels 0, 1, ... work with any."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone


class Relabelled(ClassifierMixin, BaseEstimator):
    """Fits `estimator` on class numbers, and predicts the original labels."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator).fit(X, numbers, **params)
        return self

    def predict(self, X: Any) -> Any:
        return self.classes_[self.estimator_.predict(X)]

    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)
