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
            self._outputs[method] = output.ravel() if method == "predict" else self._by_class(output, method)
        return self._outputs[method]

    def _by_class(self, output: Array, method: str) -> Array:
        """In the order of our classes. The model may have its own, or lack a class."""
        own = np.asarray(getattr(self.model, "classes_", self.classes)).tolist()
        if own == list(self.classes):
            return output
        places = np.array([self.classes.index(label) for label in own])
        if output.ndim == 1:
            return output if places[0] < places[-1] else -output
        every = np.full((len(output), len(self.classes)), 0.0 if method == "predict_proba" else output.min() - 1)
        every[:, places] = output
        return every

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.classes else "regressor"
        return tags
