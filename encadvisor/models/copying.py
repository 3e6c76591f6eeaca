"""Copies a model unfitted, as `clone` does, also where CatBoost would defeat `clone`."""

from copy import copy
from typing import Any, Self

from sklearn.base import clone

from encadvisor.models.families import library_of
from encadvisor.models.parts import Part, is_estimator


class _Shared:
    """CatBoost's `get_params` copies its values, and `clone` fails unless it gets the same objects back."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class SharedList(_Shared, list[Any]):
    pass


class SharedDict(_Shared, dict[Any, Any]):
    pass


def copied(value: Any) -> Any:
    """A CatBoost model comes out such that a wrapper can clone it, and without the parameters that are None."""
    if type(value) in (list, tuple):
        return type(value)(map(copied, value))
    if type(value) is dict:
        return {name: copied(each) for name, each in value.items()}
    if not is_estimator(value) or all(part.library != "catboost" for part in Part(value).everything):
        return clone(value, safe=False)
    if library_of(value) == "catboost":
        return type(value)(**{name: _shared(each) for name, each in value.get_params().items()})
    wrapper = copy(value)
    vars(wrapper).update(copied(value.get_params(deep=False)))
    return clone(wrapper)


def _shared(value: Any) -> Any:
    if isinstance(value, dict):
        return SharedDict(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    return SharedList(value) if isinstance(value, list) else value
