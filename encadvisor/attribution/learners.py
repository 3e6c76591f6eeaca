"""Finds the learner whose score can be split exactly by output: a linear model, or one of the three boosters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.models import parts
from encadvisor.models.parts import Part, only_rescales
from encadvisor.models.relabelled import Relabelled

_FITTED_INSIDE = {
    parts.SEARCH: "best_estimator_",
    parts.THRESHOLD: "estimator_",
    parts.TRANSFORMED_TARGET: "regressor_",
}
_LINEAR_LEAVES = ("linear_tree", "linear_trees")


@dataclass(frozen=True, eq=False)
class Learner:
    """A fitted model, and the steps before it, each of which keeps every output in its place."""

    part: Part
    scalers: tuple[Any, ...] = ()

    @classmethod
    def inside(cls, model: Any) -> Learner:
        """Without the wrappers whose prediction is a function of one learner's score."""
        part = Part(model)
        if isinstance(model, Relabelled):
            return cls.inside(model.estimator_)
        if name := next((name for kind, name in _FITTED_INSIDE.items() if part.is_a(kind)), None):
            return cls.inside(getattr(model, name))
        if part.is_a(parts.PIPELINE):
            *scalers, last = (step for _, step in model.steps if step not in (None, "passthrough"))
            if all(only_rescales(Part(step)) and _keeps_every_input(step) for step in scalers):
                inner = cls.inside(last)
                return cls(inner.part, (*scalers, *inner.scalers))
        return cls(part)

    @property
    def is_linear(self) -> bool:
        return self.part.family == "linear" and hasattr(self.part.estimator, "coef_")

    @property
    def is_booster(self) -> bool:
        has_linear_leaves = any(self.part.values(*_LINEAR_LEAVES)) if self.part.library == "lightgbm" else False
        return self.part.library in _TREE_SHAP and self.part.family != "linear" and not has_linear_leaves

    def line(self, as_inputs: Callable[[Array], Any], width: int) -> tuple[Array, Array]:
        """A linear model's slopes, as outputs by scores, and its intercepts, on the outputs' own scale."""
        model = self.part.estimator
        slopes = model.coef_.toarray() if sparse.issparse(model.coef_) else np.asarray(model.coef_, dtype=float)
        slopes = slopes.reshape(-1, width).T
        ends = self._scaled(as_inputs(np.arange(2.0)[:, None].repeat(width, axis=1)))
        zero, one = ends.toarray() if sparse.issparse(ends) else np.asarray(ends, dtype=float)
        return slopes * (one - zero)[:, None], zero @ slopes + np.ravel(getattr(model, "intercept_", 0.0))

    def tree_shap(self, inputs: Any) -> tuple[Array, Array]:
        """The library's own values, as rows by scores by outputs, and the base of each score."""
        values = _TREE_SHAP[self.part.library](self.part.estimator, self._scaled(inputs))
        values = np.asarray(values, dtype=float).reshape(inputs.shape[0], -1, inputs.shape[1] + 1)
        return values[:, :, :-1], values[0, :, -1]

    def _scaled(self, inputs: Any) -> Any:
        for scaler in self.scalers:
            inputs = scaler.transform(inputs)
        return inputs


def _keeps_every_input(scaler: Any) -> bool:
    """An imputer drops an input that is always missing."""
    return len(scaler.get_feature_names_out()) == scaler.n_features_in_


def _lightgbm(model: Any, inputs: Any) -> Any:
    return model.predict(inputs, pred_contrib=True)


def _xgboost(model: Any, inputs: Any) -> Any:
    from xgboost import DMatrix

    rows = DMatrix(inputs, missing=model.missing, feature_types=model.feature_types, enable_categorical=True)
    rounds = (0, getattr(model, "best_iteration", -1) + 1)  # as `predict` does after early stopping
    return model.get_booster().predict(rows, pred_contribs=True, iteration_range=rounds)


def _catboost(model: Any, inputs: Any) -> Any:
    from catboost import Pool

    rows = Pool(inputs, cat_features=model.get_cat_feature_indices(), text_features=model.get_text_feature_indices())
    return model.get_feature_importance(rows, type="ShapValues")


_TREE_SHAP = {"lightgbm": _lightgbm, "xgboost": _xgboost, "catboost": _catboost}
