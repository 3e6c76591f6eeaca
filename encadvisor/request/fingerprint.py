"""Tells whether a stored search was made for the same question."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Real
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from encadvisor.leakage.training import Training
from encadvisor.models import Model
from encadvisor.recommend import Overrides
from encadvisor.table import Table

_SCORES_SINCE = "0.4.0"
"""The last release that changed what a trial scores. Studies from before it cannot be resumed."""


def fingerprint(table: Table, training: Training, model: Model, overrides: Overrides, options: Sequence[Any]) -> str:
    digest = hashlib.sha256()
    for column in map(table.__getitem__, table.names):
        digest.update(ascii([column.name, *column.texts] if column.storage == "text" else column.name).encode())
        digest.update((column.codes if column.storage == "text" else column.numbers).tobytes())
    for values in (training.target.values, training.weights, training.groups, training.time):
        digest.update(b"-" if values is None else values.tobytes())
    estimators = [model.estimator, *overrides.forced.values(), *overrides.joined.values()]
    params = [_stable(each.get_params()) for each in estimators if hasattr(each, "get_params")]
    options = [*options, dict(training.monotone)]
    digest.update(ascii([_SCORES_SINCE, model.name, params, overrides.declared, training.seed, *options]).encode())
    return digest.hexdigest()


def scoring_as_values(scoring: Any) -> list[Any]:
    """What a metric's name leaves open: a scorer's function, sign and arguments."""
    if scoring is None or isinstance(scoring, str):
        return []
    parts = [getattr(scoring, name, None) for name in ("_score_func", "_sign", "_kwargs", "_response_method")]
    return [_stable([scoring, *parts])]


def _stable(value: Any) -> Any:
    """A parameter as plain values, whose text is the same in any process. Other objects count by their name."""
    if isinstance(value, str | Real | None):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _stable(value.tolist())
    if isinstance(value, list | tuple):
        items = map(_stable, value)
        return list(items) if isinstance(value, list) else tuple(items)
    if isinstance(value, Mapping):
        return [(_stable(key), _stable(value[key])) for key in sorted(value, key=str)]
    if hasattr(value, "get_params") and not isinstance(value, type):
        return type(value).__name__, _stable(value.get_params(deep=False))
    if isinstance(value, partial):
        return _stable([value.func, value.args, value.keywords])
    if isinstance(value, FunctionType):
        return _stable([value.__name__, value.__code__, value.__defaults__])
    if isinstance(value, CodeType):
        return _stable([value.co_code.hex(), value.co_names, value.co_consts])
    return getattr(value, "__name__", type(value).__name__)
