"""Lets a scorer call a model on any resample of rows, at the cost of one prediction."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from encadvisor.arrays import Array
from encadvisor.table import Target


class Replay(BaseEstimator):
    """Stands in for a fitted model. Its `X` is row numbers into `inputs`, and it answers for every class."""

    def __init__(self, model: Any, inputs: Any, classes: tuple[Any, ...]) -> None:
        self.model, self.inputs, self.classes = model, inputs, classes
        self.classes_ = np.array(classes)
        self._outputs: dict[str, Array] = {}

    def predict(self, X: Array) -> Array:
        return self._output("predict")[X]

    @property
    def predict_proba(self) -> Callable[[Array], Array]:
        return self._method("predict_proba")

    @property
    def decision_function(self) -> Callable[[Array], Array]:
        return self._method("decision_function")

    def inputs_of(self, rows: Array) -> Any:
        return self.inputs.iloc[rows] if hasattr(self.inputs, "iloc") else self.inputs[rows]

    def residuals(self, rows: Array, target: Target) -> Array:
        """What the model left unexplained, by whichever output the metric has asked for."""
        if not self.classes:
            guess = self.predict(rows)[:, None]
        elif "predict_proba" in self._outputs:
            guess = self.predict_proba(rows)[:, -target.width :]
        else:
            guess = (self.predict(rows)[:, None] == self.classes_)[:, -target.width :]
        return (target.responses - guess).astype(np.float32)

    def _method(self, name: str) -> Callable[[Array], Array]:
        """Absent, as scorers expect, where the model lacks it."""

        @wraps(getattr(self.model, name))
        def method(X: Array) -> Array:
            return self._output(name)[X]

        return method

    def _output(self, method: str) -> Array:
        if method not in self._outputs:
            try:
                output = np.asarray(getattr(self.model, method)(self.inputs))
            except Exception as error:
                error.add_note(
                    f"{type(self.model).__name__} raised this in {method}, after it was fitted on a part of the "
                    "encoded table's rows. Change its parameters, give it more rows or choose another model."
                )
                raise
            if method == "predict":
                output = output.ravel()
            elif method == "predict_proba" and output.shape[1] < len(self.classes):
                every = np.zeros((len(output), len(self.classes)))
                every[:, np.isin(self.classes_, self.model.classes_)] = output
                output = every
            self._outputs[method] = output
        return self._outputs[method]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.classes else "regressor"
        return tags
