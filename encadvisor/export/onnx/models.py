"""A fitted model in ONNX: by sklearn-onnx or its own library, unless those would round its thresholds."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from encadvisor.backends.onnx import Tensor
from encadvisor.backends.onnx.graph import ML, OPSETS
from encadvisor.errors import Inexpressible
from encadvisor.export.onnx import boosters
from encadvisor.models import parts
from encadvisor.models.families import TREES
from encadvisor.models.parts import Part
from encadvisor.models.relabelled import Relabelled

with warnings.catch_warnings(action="ignore"):  # it imports a module that scikit-learn has retired
    import skl2onnx

_HISTOGRAM_BOOSTING = "sklearn.ensemble._hist_gradient_boosting."


@dataclass(frozen=True)
class Answer:
    """A classifier's `prediction` is the place of the class."""

    prediction: Tensor
    probabilities: Tensor | None = None

    @classmethod
    def of(cls, model: Any, values: Tensor) -> Answer:
        """From a regressor's predictions, or a classifier's probabilities."""
        if not is_classifier(model):
            return cls(values)
        return cls(values.op("ArgMax", axis=1, keepdims=0, dtype=np.int64), values)


def written(model: Any, features: Tensor, width: int, precision: type) -> Answer:
    part = Part(model)
    if isinstance(model, Relabelled):
        return written(model.estimator_, features, width, precision)
    if part.is_a(parts.SEARCH):
        return written(model.best_estimator_, features, width, precision)
    if part.is_a(parts.PIPELINE) and len(model) == 1:
        return written(model[0], features, width, precision)
    if part.is_a(parts.TRANSFORMED_TARGET):
        return Answer(_on_target(written(model.regressor_, features, width, precision).prediction, model.transformer_))
    if part.library == "lightgbm":
        return Answer.of(model, boosters.lightgbm(model, features))
    if part.library == "xgboost":
        return Answer.of(model, boosters.xgboost(model, features))
    if part.library == "catboost":
        return _by_catboost(model, features)
    if part.is_a(_HISTOGRAM_BOOSTING):
        return Answer.of(model, boosters.histogram(model, features))
    for each in part.learners:
        if each.library in ("lightgbm", "xgboost", "catboost") or each.is_a(_HISTOGRAM_BOOSTING):
            raise Inexpressible(f"it wraps a {each.name}, which can be written only by itself")
    # scikit-learn's own trees compare in float32.
    has_trees = any(each.family in TREES for each in part.learners)
    return _by_converter(model, features, width, np.float32 if has_trees else precision)


def _on_target(values: Tensor, transformer: Any) -> Tensor:
    if isinstance(transformer, StandardScaler):
        return values * (transformer.scale_ if transformer.with_std else 1) + (
            transformer.mean_ if transformer.with_mean else 0
        )
    if isinstance(transformer, FunctionTransformer) and transformer.inverse_func in (np.exp, np.expm1):
        return values.op("Exp") - float(transformer.inverse_func is np.expm1)
    raise Inexpressible("it transforms its target by other means than StandardScaler, np.log or np.log1p")


def _by_catboost(model: Any, features: Tensor) -> Answer:
    if model.get_cat_feature_indices() or model.get_text_feature_indices():
        raise Inexpressible(
            "it cannot export its splits on categories, which columns={name: 'target'} for each such column avoids"
        )
    with _converting():
        converted = import_module("catboost.utils").convert_to_onnx_object(model)
    trees = converted.graph.node[0]
    (values,) = features.graph.include(converted, features.cast(np.float32), trees.output[-1:])
    return Answer.of(model, values.cast(float))


def _by_converter(model: Any, features: Tensor, width: int, precision: type) -> Answer:
    if "classes_" in vars(model):  # it takes only some dtypes of label
        model = copy(model)
        model.classes_ = np.arange(len(model.classes_))
    with _converting():
        converted = skl2onnx.to_onnx(
            model, np.zeros((1, width), precision), target_opset={"": OPSETS[""], ML: OPSETS[ML] - 1}
        )
    # The class and its probabilities come last as a list of dicts, so they are taken from before that.
    zipped = [node.input[0] for node in converted.graph.node if node.op_type == "ZipMap"]
    wanted = [converted.graph.output[0].name, *zipped]
    first, *shares = features.graph.include(converted, features.cast(precision), wanted)
    if not is_classifier(model):
        return Answer(first.cast(float))
    if not hasattr(model, "predict_proba"):
        return Answer(first.cast(np.int64).op("Reshape", [-1]))
    answer = Answer.of(model, shares[0].cast(float))
    # A support vector machine's class need not be its likeliest.
    return Answer(first.cast(np.int64), answer.probabilities) if Part(model).family == "svm" else answer


@contextmanager
def _converting() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:  # the converters' errors share no class
        reason = str(error).strip().partition("\n")[0].partition(". ")[0][:200]
        raise Inexpressible(f"its converter refuses it ({reason})") from error
