"""The user's columns, and the ways in which a model's parameter can name them."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from encadvisor.errors import InputError, suggest

_SHOWN = 8


@dataclass(frozen=True)
class Features:
    """The columns in their order, without the target and the weights. `amounts` are those to take as plain numbers.

    Each method reads one form of a parameter, which `subject` names in an error.
    """

    names: tuple[Hashable, ...]
    amounts: tuple[Hashable, ...] = ()

    def one(self, key: Any, subject: str) -> Hashable:
        """A whole number is a position, and so is its text unless a column has that name."""
        if not isinstance(key, Integral):
            by_text = {str(name): name for name in self.names}
            if str(key) in by_text:
                return by_text[str(key)]
            if not str(key).isdecimal():
                raise InputError(f"{subject} names {key!r}, which is not a feature. {suggest(key, self.names)}")
        if not 0 <= int(key) < len(self.names):
            raise InputError(f"{subject} names position {key}, but {self._listed()}.")
        return self.names[int(key)]

    def some(self, value: Any, subject: str) -> list[Hashable]:
        """From names, positions or a mask, or from text such as "0,2" or "name:city,zip"."""
        keys = _items(value.removeprefix("name:")) if isinstance(value, str) else np.ravel(np.array(value, object))
        if len(keys) and all(isinstance(key, bool | np.bool_) for key in keys):
            return [name for name, chosen in self.each(list(keys), subject).items() if chosen]
        return [self.one(key, subject) for key in keys]

    def each(self, value: Any, subject: str, may_be_short: bool = False) -> dict[Hashable, Any]:
        """A value for each column: from a list or a dict, or from text such as "(1,0,-1)" or "income:1,2:-1"."""
        if isinstance(value, str):
            items = _items(value)
            pairs = [item.rpartition(":") for item in items if ":" in item]
            value = {key.strip(): number for key, _, number in pairs} if pairs else items
        if isinstance(value, Mapping):
            return {self.one(key, subject): each for key, each in value.items()}
        values = np.ravel(value).tolist()
        if len(values) > len(self.names) or (len(values) < len(self.names) and not may_be_short):
            raise InputError(f"{subject} has {len(values)} values, one for each column, but {self._listed()}.")
        return dict(zip(self.names, values, strict=False))

    def groups(self, value: Any, subject: str) -> list[frozenset[Hashable]]:
        """From a list of lists, or from text such as "[[0,1],[2]]"."""
        groups = re.findall(r"\[([^\[\]]*)\]", value) if isinstance(value, str) else value
        if not len(groups) or any(np.isscalar(each) and not isinstance(value, str) for each in groups):
            raise InputError(f"{subject} must list groups of columns, such as [[0, 1], [2]], got {value!r}.")
        return [frozenset(self.some(each if isinstance(each, str) else list(each), subject)) for each in groups]

    def _listed(self) -> str:
        more = ", ..." if len(self.names) > _SHOWN else ""
        return f"the table has {len(self.names)} features: {', '.join(map(repr, self.names[:_SHOWN]))}{more}"


def _items(text: str) -> list[str]:
    return [item for piece in text.strip("()[] ").split(",") if (item := piece.strip(" '\""))]
