"""Copies a model unfitted, as `clone` does, also where CatBoost would defeat `clone`."""

from copy import copy
from typing import Any, Self

from sklearn.base import clone

from encadvisor.models.column_parameters import names_for
from encadvisor.models.parts import Part, is_estimator

_LOGGED = ("custom_metric", "custom_loss")


class _Shared:
    """CatBoost's `get_params` copies its values, and `clone` fails unless it gets the same objects back."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class SharedList(_Shared, list[Any]):
    pass


class SharedDict(_Shared, dict[Any, Any]):
    pass


def copied(value: Any, is_wrapped: bool = False) -> Any:
    """A booster comes out without the parameters that `set_params` turned off, and such that a wrapper can clone it."""
    if type(value) in (list, tuple):
        return type(value)(copied(each, is_wrapped) for each in value)
    if type(value) is dict:
        return {name: copied(each, is_wrapped) for name, each in value.items()}
    if not is_estimator(value) or not any(map(needs_rebuilding, (whole := Part(value)).everything)):
        return clone(value, safe=False)
    if needs_rebuilding(whole):
        # CatBoost rewrites these lists, so no wrapper could clone it. They only add to its log.
        logs = [name for name in _LOGGED if is_wrapped and not isinstance(whole.params.get(name), str)]
        params = {name: each for name, each in whole.params.items() if name not in logs}
        return type(value)(**{name: _shared(each) for name, each in params.items()})
    wrapper = copy(value)
    vars(wrapper).update(copied(value.get_params(deep=False), is_wrapped=True))
    return clone(wrapper)


def needs_rebuilding(part: Part) -> bool:
    """LightGBM warns of a parameter for categories even if it is None."""
    if part.library == "lightgbm":
        return any(getattr(part.estimator, name, "") is None for name in names_for(part, "categorical"))
    return part.library == "catboost"


def _shared(value: Any) -> Any:
    if isinstance(value, dict):
        return SharedDict(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    return SharedList(value) if isinstance(value, list) else value
