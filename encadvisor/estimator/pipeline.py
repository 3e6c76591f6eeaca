"""The pipeline that `advise` returns."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if

from encadvisor.estimator.transformer import EncodingTransformer


def _served(name: str) -> Any:
    inherited: Callable[..., Any] = getattr(Pipeline, name)

    @wraps(inherited)
    def method(self: AdvisedPipeline, *args: Any, **params: Any) -> Any:
        steps = [
            (title, step.serving() if isinstance(step, EncodingTransformer) else step) for title, step in self.steps
        ]
        with config_context(transform_output="default"):
            return getattr(Pipeline(steps), name)(*args, **params)

    return available_if(lambda self: hasattr(self.steps[-1][1], name))(method)


class AdvisedPipeline(Pipeline):
    """A `Pipeline` that predicts for every row as for a new one, so a record has one answer.

    Fitting it gives the model out-of-fold values. A pickle of it holds nothing about single training rows.
    """

    predict = _served("predict")
    predict_proba = _served("predict_proba")
    predict_log_proba = _served("predict_log_proba")
    decision_function = _served("decision_function")
    score_samples = _served("score_samples")
    score = _served("score")

    def fit(self, X: Any, y: Any = None, **params: Any) -> AdvisedPipeline:
        with config_context(transform_output="default"):
            return super().fit(X, y, **params)

    def __getstate__(self) -> dict[str, Any]:
        steps = [
            (name, step.without_rows() if isinstance(step, EncodingTransformer) else step) for name, step in self.steps
        ]
        return {**super().__getstate__(), "steps": steps}
