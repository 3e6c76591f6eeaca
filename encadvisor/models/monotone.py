"""Keeps a prediction from falling, or from rising, with a column."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.pipeline import Pipeline

from encadvisor.arrays import Array
from encadvisor.errors import InputError, suggest
from encadvisor.models import parts
from encadvisor.models.column_parameters import ColumnParameter, names_for
from encadvisor.models.families import BOOSTERS
from encadvisor.models.features import Features
from encadvisor.models.objectives import loss_of
from encadvisor.models.parts import Part

_KEEP_ORDER = (
    *(parts.SEARCH, parts.THRESHOLD, parts.PIPELINE, parts.CALIBRATION, parts.TRANSFORMED_TARGET),
    *(parts.VOTING, parts.BAGGING, parts.ONE_VS_REST),
)
_FITTED_MEMBERS = ("best_estimator_", "regressor_", "estimators_", "calibrated_classifiers_", "estimator_")


@dataclass(frozen=True, eq=False)
class Monotone:
    """The direction of each monotone column. For two classes, it is that of the second in sorted order.

    Attributes:
        asked: The columns of `monotone=`, which the whole model must keep. The others come from its parameters.
        parameters: The constraints to set, in the place of the model's own.
        by_signs: Whether a linear learner keeps the asked columns by the signs of its coefficients.
    """

    directions: dict[Hashable, int]
    asked: tuple[Hashable, ...]
    parameters: tuple[ColumnParameter, ...]
    by_signs: bool

    @classmethod
    def of(cls, model: Part, given: Any, own: Sequence[ColumnParameter], features: Features) -> Monotone:
        asked = _checked(given, features)
        directions, parameters = dict(asked), []
        for part in model.everything:
            mine = [each for each in own if each.path == part.path and each.meaning in ("monotone", "positive")]
            columns = [name for each in mine for name in each.value]
            if columns or (asked and part.learns):
                _check_can_keep(part, is_asked=bool(asked) and part.learns)
            sign = _sign_of_second_class(part)
            for each in mine:
                for name, direction in each.value.items():
                    if directions.setdefault(name, direction * sign) != direction * sign:
                        raise InputError(f"Column {name!r} is to both rise and fall. Check {each.subject}.")
            names = [each.name for each in mine if each.meaning == "monotone"]
            if asked and part.learns and part.family != "linear":
                columns, names = [*columns, *asked], names or list(names_for(part, "monotone")[:1])
            signs = dict.fromkeys(columns, sign)
            parameters += [ColumnParameter(part.path, part.library, "monotone", n, "monotone", signs) for n in names]
        by_signs = bool(asked) and any(each.family == "linear" for each in model.learners)
        return cls(directions, tuple(asked), tuple(parameters), by_signs)


def with_right_signs(fit: Callable[[Any], Any], X: Any, directions: Sequence[int]) -> Any:
    """Fit again with zeros for each input whose coefficient has the wrong sign, until none has."""
    kept = np.ones(X.shape[1], dtype=bool)
    while True:
        fitted = fit(X if kept.all() else X @ sparse.diags(kept * 1.0) if sparse.issparse(X) else X * kept)
        linear = list(_with_coefficients(fitted))
        wrong = kept & np.any([np.ravel(each.coef_) * directions < 0 for each in linear], axis=0)
        if not wrong.any():
            break
        kept &= ~wrong
    for each in linear:
        if "coef_" in vars(each):  # rounding leaves a trace, and later rows have no zeros there
            each.coef_ = each.coef_ * kept
    return fitted


def _with_coefficients(fitted: Any) -> Iterator[Any]:
    members = next((vars(fitted)[name] for name in _FITTED_MEMBERS if name in vars(fitted)), None)
    if isinstance(fitted, Pipeline) or hasattr(fitted, "calibrators"):
        members = fitted[-1] if isinstance(fitted, Pipeline) else fitted.estimator
    if members is None:
        yield from [fitted] if hasattr(fitted, "coef_") else []
    else:
        for each in members if isinstance(members, list) else [members]:
            yield from _with_coefficients(each)


def _checked(given: Any, features: Features) -> dict[Hashable, int]:
    if not isinstance(given, Mapping | None):
        raise InputError(f'monotone must be a dict, such as {{"income": 1}}, got {type(given).__name__}.')
    for name, direction in (given or {}).items():
        if name not in features.names:
            raise InputError(f"monotone= names {name!r}, which is not a feature. {suggest(name, features.names)}")
        if not np.isscalar(direction) or direction not in (1, 0, -1):
            raise InputError(f"monotone[{name!r}] must be 1 to rise or -1 to fall, got {direction!r}.")
    return {name: int(direction) for name, direction in (given or {}).items() if direction}


def _sign_of_second_class(part: Part) -> int:
    """CatBoost can be given its two classes in the other order."""
    order = part.params.get("class_names", part.params.get("class_weights")) if part.library == "catboost" else None
    is_listed = order is not None and ("class_names" in part.params or isinstance(order, Mapping))
    return -1 if is_listed and list(order or ()) != sorted(order or ()) else 1


def _check_can_keep(part: Part, is_asked: bool) -> None:
    """A constraint of the model's own need only hold as well as it does on raw columns."""
    if any(each.is_a(parts.TRANSFORMED_TARGET) and not _target_keeps_order(each) for each in part.wrappers):
        reason: str | None = "the transformation of its target may turn the order round"
    elif is_asked:
        reason = _objection_to_wrappers(part) or _objection_to_learner(part)
    else:
        reason = _objection_to_loss(part) if part.library == "lightgbm" else None
    if reason:
        raise InputError(f"{part.name} cannot keep a column monotone: {reason}. Change it, or drop the constraint.")


def _objection_to_wrappers(learner: Part) -> str | None:
    for each in learner.wrappers:
        if not each.is_a(*_KEEP_ORDER):
            return f"{each.name} may turn its predictions round"
        if each.is_a(parts.CALIBRATION) and each.values("method") != ["isotonic"]:
            return f"{each.name} may turn its predictions round, unless it has method='isotonic'"
    return f"its inputs come from {learner.behind}" if learner.behind else None


def _objection_to_learner(learner: Part) -> str | None:
    if learner.family == "linear":
        other = next((each for each in learner.inside if each.family != "linear"), None)
        return f"it holds a {other.name}" if other else None
    if learner.library not in BOOSTERS and "monotonic_cst" not in learner.estimator.get_params(deep=False):
        return "it has no such constraint, as linear models, trees, forests and histogram boosting do"
    if any(learner.values("linear_tree", "linear_trees")):
        return "linear_tree ignores the constraint"
    if set(learner.values("grow_policy")) - {"SymmetricTree"} and learner.library == "catboost":
        return "its grow_policy takes no constraint"
    return None if learner.library == "catboost" else _objection_to_loss(learner)


def _objection_to_loss(learner: Part) -> str | None:
    """These libraries set each leaf to a quantile after the tree is grown, whatever the constraint."""
    breaks = learner.family == "boosting" and loss_of(Part(learner.estimator))[0].kind == "quantile"
    return "under a quantile or absolute loss its leaves ignore the constraint" if breaks else None


def _target_keeps_order(wrapper: Part) -> bool:
    if "transformer" in wrapper.params:
        return type(wrapper.params["transformer"]).__name__.endswith(
            ("Scaler", "PowerTransformer", "QuantileTransformer")
        )
    values: Array = np.ravel(wrapper.params.get("func", np.asarray)(np.array([[0.25], [0.5]])))
    return bool(values[0] < values[1])
