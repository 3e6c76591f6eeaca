"""Hands the weights and the groups to each estimator inside the model that takes them."""

from collections.abc import Mapping
from inspect import signature
from typing import Any

from sklearn import config_context, get_config
from sklearn.metrics import get_scorer
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.models import parts
from encadvisor.models.parts import Part

_WEIGHTS = "sample_weight"
_PASS_ANYTHING_ON = (parts.PIPELINE, parts.SEARCH, parts.THRESHOLD, parts.TRANSFORMED_TARGET)


def fit_routed(model: Part, X: Any, y: Array, training: Training, params: Mapping[str, Any]) -> Any:
    """Fit the model's estimator in place. `params` are for its `fit`, as a user would name them."""
    estimator = model.estimator
    routes, metadata = _arranged(model, training, bool(params))
    splitter = model.params.get("cv") if _splits_by_group(model) and "groups" not in metadata else None
    if splitter is not None:  # not every wrapper passes groups on to its splitter
        estimator.set_params(cv=list(splitter.split(X, y, training.groups)))
    with config_context(enable_metadata_routing=routes):
        estimator.fit(X, y, **metadata, **params)
    return estimator if splitter is None else estimator.set_params(cv=splitter)


def routing_notes(model: Part, training: Training, has_params: bool) -> list[str]:
    """Refuses what cannot be handed over. It sets the model's requests, so give it a copy."""
    _, metadata = _arranged(model, training, has_params)
    if training.weights is None:
        return []
    without = dict.fromkeys(each.name for each in model.learners if not each.accepts(_WEIGHTS))
    if any(name.endswith(_WEIGHTS) for name in metadata):
        return [f"{name} takes no sample weights, so it is fitted without them." for name in without]
    return [f"{next(iter(without), model.name)} takes no sample weights, so only the encoders and the score use them."]


def name_for(learner: Part, parameter: str) -> str:
    """A learner's parameter as the model's `fit` takes it without metadata routing."""
    steps = [each.estimator.steps[-1][0] for each in learner.wrappers if each.is_a(parts.PIPELINE)]
    return "__".join([*steps, parameter])


def _arranged(model: Part, training: Training, has_params: bool) -> tuple[bool, dict[str, Array]]:
    """Whether to fit under metadata routing, and the weights and groups to give."""
    grouped = [part for part in model.everything if _splits_by_group(part)]
    if grouped and training.groups is None:
        raise InputError(f"{grouped[0].name}'s cv splits by group, so it needs groups=.")
    nested = [part for part in grouped if part is not model]
    weighted = [] if training.weights is None else [each for each in model.everything if _uses_weights(each)]
    is_on = has_params and get_config()["enable_metadata_routing"]
    given = {_WEIGHTS: training.weights if weighted else None, "groups": training.groups}
    if (weighted or training.groups is not None) and (is_on or not has_params) and _can_route(model, weighted):
        with config_context(enable_metadata_routing=True):
            if weighted:
                _request_weights(model)
            routing = get_routing_for_object(model.estimator)
            consumed = routing.consumes("fit", [name for name, values in given.items() if values is not None])
            if (consumed or weighted) and _all_routed(nested, weighted):
                return True, {name: given[name] for name in sorted(consumed)}  # type: ignore[misc]
    if nested:
        raise InputError(f"{model.name} cannot pass the groups on to {nested[0].name}'s cv. Make that the outermost.")
    name = _plain_name(model, weighted) if weighted else None
    return is_on, {} if name is None or training.weights is None else {name: training.weights}


def _uses_weights(part: Part) -> bool:
    if part.learns:
        return part.accepts(_WEIGHTS) and _weights_request(part, "fit") is not False
    return part.predicts and part.is_a(parts.CALIBRATION)


def _weights_request(part: Part, method: str) -> bool | str | None:
    """What the user told `set_fit_request` or its like."""
    requests = getattr(part.estimator, "_metadata_request", None)
    return getattr(getattr(requests, method, None), "requests", {}).get(_WEIGHTS)


def _splits_by_group(part: Part) -> bool:
    return "cv" in part.params and bool(get_routing_for_object(part.params["cv"]).consumes("split", ["groups"]))


def _all_routed(grouped: list[Part], weighted: list[Part]) -> bool:
    """Some routers, such as a stack or RANSAC, ask for nothing themselves, and would silently go without."""
    wanted = [(part, "groups") for part in grouped] + [(part, _WEIGHTS) for part in weighted]
    routings = ((get_routing_for_object(part.estimator), name) for part, name in wanted)
    return all(each.consumes("fit", [name]) for each, name in routings if isinstance(each, MetadataRouter))


def _can_route(model: Part, weighted: list[Part]) -> bool:
    """CatBoost, AdaBoost and most wrappers from elsewhere know nothing of routing."""
    wrappers = [part for part in model.everything if part.predicts and not part.learns]
    if not wrappers or not all(has_fit_parameter(each.estimator, _WEIGHTS) for each in weighted):
        return False
    try:
        routings = {part: get_routing_for_object(part.estimator) for part in model.everything}
    except NotImplementedError, RecursionError:  # the second is scikit-learn's own, on a RidgeCV without `scoring`
        return False
    routers = all(isinstance(routings[each], MetadataRouter) for each in wrappers)
    return routers and all(hasattr(each.estimator, "set_fit_request") for each in weighted)


def _request_weights(model: Part) -> None:
    """Where the user has not said: learners and scorers take the weights, and the steps before them do not."""
    for part in model.everything:
        routing = get_routing_for_object(part.estimator)
        for method in ("fit", "score"):
            setter = getattr(part.estimator, f"set_{method}_request", None)
            if setter and _WEIGHTS in signature(setter).parameters and _weights_request(part, method) is None:
                setter(sample_weight=part.predicts or any(each.learns for each in part.wrappers))
        if isinstance(routing, MetadataRouter) and "scoring" in part.params:
            part.estimator.set_params(scoring=_weighted(part.params["scoring"]))


def _weighted(scoring: Any) -> Any:
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        return {name: _weighted(each) for name, each in scoring.items()}
    scorer = get_scorer(scoring)
    if not hasattr(scorer, "_score_func") or scorer.get_metadata_routing().score.requests.get(_WEIGHTS) is not None:
        return scorer
    return scorer.set_score_request(sample_weight=_WEIGHTS in signature(scorer._score_func).parameters)


def _plain_name(model: Part, weighted: list[Part]) -> str | None:
    """The name under which the weights arrive without routing. None if a wrapper from elsewhere takes none."""
    learners = model.learners if any(each.learns for each in weighted) else weighted
    for learner in learners:
        for depth, wrapper in enumerate(learner.wrappers):
            if wrapper.is_a(*_PASS_ANYTHING_ON):
                continue
            takes = wrapper.accepts(_WEIGHTS) or wrapper.is_a(parts.VOTING, parts.STACKING)
            if not wrapper.library:
                return name_for(wrapper, _WEIGHTS) if takes else None
            if not takes or learner not in weighted or any(w.is_a(parts.PIPELINE) for w in learner.wrappers[depth:]):
                raise InputError(
                    f"{wrapper.name} cannot pass sample_weight on to {learner.name} without metadata routing, which "
                    "one of its models or another of their arguments rules out. Unwrap it, or leave the weights out."
                )
    return name_for(weighted[-1], _WEIGHTS)
