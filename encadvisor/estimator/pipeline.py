"""The pipeline that `advise` returns."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import available_if

from encadvisor.estimator.transformer import EncodingTransformer
from encadvisor.profiling.text.target import lacks_target, merged_spellings, stand_ins, with_one_spelling
from encadvisor.table import to_column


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


def _with_clean_target(X: Any, y: Any, params: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """So that a refit on the raw labels has the classes that `advise` found."""
    if np.ndim(y) != 1 or (target := to_column(None, y)).storage != "text":
        return X, y, params
    if merged_spellings(target):
        clean = with_one_spelling(target)
        y = pd.Series(
            np.array([*clean.texts, None], dtype=object)[clean.codes],
            y.index if isinstance(y, pd.Series) else None,
            name=getattr(y, "name", None),
        )
    if stand_ins(target):
        rows = np.flatnonzero(~lacks_target(target))
        per_row = [name for name, value in params.items() if hasattr(value, "__len__") and len(value) == len(target)]
        return (
            _safe_indexing(X, rows),
            _safe_indexing(y, rows),
            params | {name: _safe_indexing(params[name], rows) for name in per_row},
        )
    return X, y, params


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
        X, y, params = _with_clean_target(X, y, params)
        with config_context(transform_output="default"):
            return super().fit(X, y, **params)

    def __getstate__(self) -> dict[str, Any]:
        steps = [
            (name, step.without_rows() if isinstance(step, EncodingTransformer) else step) for name, step in self.steps
        ]
        return {**super().__getstate__(), "steps": steps}
