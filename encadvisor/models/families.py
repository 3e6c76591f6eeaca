"""The model families: how to recognise one, and the estimator that its name stands for."""

from importlib import import_module
from typing import Any, Literal, get_args

from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

Family = Literal["linear", "tree", "forest", "boosting", "neighbors", "svm", "neural", "naive_bayes", "unknown"]
FAMILIES: tuple[Family, ...] = get_args(Family)[:-1]
TREES: tuple[Family, ...] = ("tree", "forest", "boosting")
EXTRAPOLATING: tuple[Family, ...] = ("linear", "neural", "svm", "unknown")
UNSCALED: tuple[Family, ...] = (*TREES, "naive_bayes")
"""The families to which a number's scale makes no difference."""

BOOSTERS = ("lightgbm", "xgboost", "catboost")

# The first prefix of a class's full name, or of a base class's, decides.
_BY_PREFIX: dict[str, Family] = {
    "sklearn.linear_model.": "linear",
    "sklearn.discriminant_analysis.Linear": "linear",
    "sklearn.cross_decomposition.": "linear",
    "sklearn.svm._classes.Linear": "linear",
    "sklearn.svm.": "svm",
    "sklearn.kernel_ridge.": "svm",
    "sklearn.gaussian_process.": "svm",
    "sklearn.tree.": "tree",
    "sklearn.ensemble._forest.": "forest",
    "sklearn.ensemble._bagging.": "forest",
    "sklearn.ensemble._gb.": "boosting",
    "sklearn.ensemble._hist_gradient_boosting.": "boosting",
    "sklearn.ensemble._weight_boosting.": "boosting",
    "sklearn.neighbors.": "neighbors",
    "sklearn.neural_network.": "neural",
    "sklearn.naive_bayes.": "naive_bayes",
    "xgboost.sklearn.XGBRF": "forest",
    "lightgbm.": "boosting",
    "xgboost.": "boosting",
    "catboost.": "boosting",
}

# Module, classifier, regressor, parameters.
_STAND_INS: dict[Family, tuple[str, str, str | None, dict[str, Any]]] = {
    "linear": ("linear_model", "LogisticRegression", "Ridge", {"max_iter": 1000}),
    "tree": ("tree", "DecisionTreeClassifier", "DecisionTreeRegressor", {"min_samples_leaf": 20}),
    "forest": (
        "ensemble",
        "RandomForestClassifier",
        "RandomForestRegressor",
        {"min_samples_leaf": 3, "max_features": "sqrt"},
    ),
    "boosting": (
        "ensemble",
        "HistGradientBoostingClassifier",
        "HistGradientBoostingRegressor",
        {"early_stopping": False},
    ),
    "neighbors": ("neighbors", "KNeighborsClassifier", "KNeighborsRegressor", {}),
    "svm": ("svm", "SVC", "SVR", {}),
    "neural": ("neural_network", "MLPClassifier", "MLPRegressor", {}),
    "naive_bayes": ("naive_bayes", "GaussianNB", None, {}),
}
# Their default margin, penalty and step size suit only a target of about unit size.
_NEED_STANDARD_TARGET = ("svm", "neural")


def class_names(estimator: Any) -> list[str]:
    """The full names of an estimator's class and its bases, so that optional libraries need no import."""
    return [f"{cls.__module__}.{cls.__name__}" for cls in type(estimator).__mro__]


def library_of(estimator: Any) -> str:
    """The library whose parameters it has, also as a subclass. "" for a model of the user's own."""
    roots = [name.partition(".")[0] for name in class_names(estimator)]
    if booster := next((root for root in roots if root in BOOSTERS), None):
        return booster
    return "sklearn" if roots[0] == "sklearn" or family_of(estimator) != "unknown" else ""


def family_of(estimator: Any) -> Family:
    if getattr(estimator, "booster", None) == "gblinear":
        return "linear"
    matches = (
        family for name in class_names(estimator) for prefix, family in _BY_PREFIX.items() if name.startswith(prefix)
    )
    return next(matches, "unknown")


def stand_in(family: Family, classify: bool) -> Any | None:
    """The estimator that a family's name stands for, or None if the family has none for this task."""
    module, classifier, regressor, params = _STAND_INS[family]
    name = classifier if classify else regressor
    estimator = getattr(import_module(f"sklearn.{module}"), name)(**params) if name else None
    return _on_standard_target(estimator) if family in _NEED_STANDARD_TARGET and not classify else estimator


def _on_standard_target(regressor: Any) -> Any:
    if has_fit_parameter(regressor, "sample_weight"):
        with config_context(enable_metadata_routing=True):  # for users who have it on
            regressor.set_fit_request(sample_weight=True)
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)
