"""Boosted trees. The usual converters round these thresholds to float32, or take no categories.

Rounded, two timestamps a minute apart are one number, and a row takes the wrong branch.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.base import is_classifier

from encadvisor.backends.onnx import Tensor
from encadvisor.backends.onnx.layers import expit
from encadvisor.backends.onnx.trees import Fork, Tree, summed
from encadvisor.errors import Inexpressible

_LIGHTGBM_LINKS = {
    "logit": ("binary", "multiclassova", "cross_entropy"),
    "softmax": ("multiclass",),
    "log": ("poisson", "gamma", "tweedie"),
}
_XGBOOST_LINKS = {
    "logit": ("binary:logistic", "reg:logistic"),
    "softmax": ("multi:softprob", "multi:softmax"),
    "log": ("count:poisson", "reg:gamma", "reg:tweedie"),
}
_HISTOGRAM_LINKS = {"logit": ("LogitLink",), "softmax": ("MultinomialLogit",), "log": ("LogLink",)}


def _link(name: str, links: Mapping[str, tuple[str, ...]]) -> str:
    return next((link for link, names in links.items() if name in names), "identity")


def _predicted(model: Any, scores: Tensor, link: str, width: int) -> Tensor:
    if link == "softmax":
        return scores.op("Softmax", axis=1)
    values = expit(scores) if link == "logit" else scores.op("Exp") if link == "log" else scores
    return (values.like(1) - values).op("Concat", values, axis=1) if is_classifier(model) and width == 1 else values


def lightgbm(model: Any, features: Tensor) -> Tensor:
    dumped = model.booster_.dump_model()  # up to the best round

    def tree(node: dict[str, Any]) -> Tree:
        if "leaf_coeff" in node or node.get("missing_type") == "Zero":
            raise Inexpressible("it has linear_tree or zero_as_missing")
        if "leaf_value" in node:
            return float(node["leaf_value"])
        test, children = node["threshold"], (tree(node["left_child"]), tree(node["right_child"]))
        if node["decision_type"] == "==":
            return Fork(node["split_feature"], list(map(float, str(test).split("||"))), *children)
        # Where it saw no missing value, it takes one as 0.
        nan_is_yes = node["default_left"] if node["missing_type"] == "NaN" else test >= 0
        return Fork(node["split_feature"], test, *children, nan_is_yes)

    width, trees = dumped["num_tree_per_iteration"], [tree(each["tree_structure"]) for each in dumped["tree_info"]]
    scores = summed(features, ((each, number % width) for number, each in enumerate(trees)), width)
    objective, *options = dumped.get("objective", "custom").split()
    factor = float(next((each.partition(":")[2] for each in options if each.startswith("sigmoid:")), 1))
    scores = scores * (factor * width / len(trees) if dumped["average_output"] else factor)
    scores = scores * scores.op("Abs") if "sqrt" in options else scores
    return _predicted(model, scores, _link(objective, _LIGHTGBM_LINKS), width)


def xgboost(model: Any, features: Tensor) -> Tensor:
    booster = model.get_booster()
    if model.booster == "gblinear" or model.multi_strategy == "multi_output_tree" or not np.isnan(model.missing):
        raise Inexpressible("it has booster='gblinear', multi_strategy or missing=")
    booster = booster[: booster.best_iteration + 1] if hasattr(booster, "best_iteration") else booster
    learner = json.loads(booster.save_raw("json"))["learner"]
    ensemble = learner["gradient_booster"].get("gbtree", learner["gradient_booster"])["model"]
    weights = learner["gradient_booster"].get("weight_drop") or ensemble.get("weight_drop")

    def tree(arrays: dict[str, Any], weight: float, node: int = 0) -> Tree:
        left, right, value = (arrays[key][node] for key in ("left_children", "right_children", "split_conditions"))
        if left < 0:
            return float(np.float32(value)) * weight
        feature, nan_is_left = arrays["split_indices"][node], bool(arrays["default_left"][node])
        left, right = tree(arrays, weight, left), tree(arrays, weight, right)
        if not arrays["split_type"][node]:  # it asks for less than the threshold
            return Fork(feature, np.nextafter(float(np.float32(value)), -np.inf), left, right, nan_is_left)
        place = arrays["categories_nodes"].index(node)
        start, size = arrays["categories_segments"][place], arrays["categories_sizes"][place]
        return Fork(feature, list(map(float, arrays["categories"][start : start + size])), right, left, not nan_is_left)

    trees = [tree(each, weights[k] if weights else 1.0) for k, each in enumerate(ensemble["trees"])]
    link, width = _link(learner["objective"]["name"], _XGBOOST_LINKS), max(ensemble["tree_info"]) + 1
    base = np.array(json.loads(learner["learner_model_param"]["base_score"]), dtype=float)
    scores = summed(features.cast(np.float32).cast(float), zip(trees, ensemble["tree_info"], strict=True), width)
    scores = scores + (logit(base) if link == "logit" else np.log(base) if link == "log" else base)
    return _predicted(model, scores, link, width)


def histogram(model: Any, features: Tensor) -> Tensor:
    """scikit-learn's. It moves categories to the front, numbers those that it saw, and takes others as missing."""
    is_category = np.zeros(model.n_features_in_, bool) if model.is_categorical_ is None else model.is_categorical_
    order = np.argsort(~is_category, kind="stable").tolist()
    seen = model._preprocessor.named_transformers_["encoder"].categories_ if is_category.any() else []

    def tree(predictor: Any, place: int = 0) -> Tree:
        node = predictor.nodes[place]
        if node["is_leaf"]:
            return float(node["value"])
        left, right = tree(predictor, node["left"]), tree(predictor, node["right"])
        feature, nan_is_left = order[node["feature_idx"]], bool(node["missing_go_to_left"])
        if not node["is_categorical"]:
            return Fork(feature, float(node["num_threshold"]), left, right, nan_is_left)
        codes = seen[node["feature_idx"]].astype(float)
        bits = np.unpackbits(predictor.raw_left_cat_bitsets[node["bitset_idx"]].view(np.uint8), bitorder="little")
        apart = codes[(bits[: len(codes)] != nan_is_left) & ~np.isnan(codes)]
        return Fork(feature, apart.tolist(), *((right, left) if nan_is_left else (left, right)))

    width = model.n_trees_per_iteration_
    trees = ((tree(each), k) for predictors in model._predictors for k, each in enumerate(predictors))
    scores = summed(features, trees, width) + model._baseline_prediction
    return _predicted(model, scores, _link(type(model._loss.link).__name__, _HISTOGRAM_LINKS), width)
