"""A call's arguments as source text, so that a report can give the call again with more."""

import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from inspect import signature
from typing import Any

_PATHS = ("rules", "storage")  # they may hold a secret


@dataclass(frozen=True)
class Call:
    """Whatever is not a plain name, number or flag stands as a variable, so no value of the table is in it.

    Attributes:
        arguments: Those that were not left at their defaults, each as it would be written.
        columns: The entries of `columns=`, which is not among them.
    """

    arguments: tuple[str, ...]
    columns: tuple[str, ...]

    @classmethod
    def of(cls, function: Callable[..., object], given: Mapping[str, Any]) -> Call:
        arguments = []
        for name, parameter in signature(function).parameters.items():
            value = given[name]
            if name == "columns" or (_is_plain(value) and value == parameter.default):
                continue
            text = literal(value) if _is_plain(value) and name not in _PATHS else name
            arguments.append(f"{name}={text}" if parameter.kind is parameter.KEYWORD_ONLY else text)
        return cls(tuple(arguments), _entries(given["columns"] or {}))


def literal(name: Hashable) -> str:
    return json.dumps(name, ensure_ascii=False) if isinstance(name, str) else repr(name)


def _entries(columns: Mapping[Hashable, Any]) -> tuple[str, ...]:
    if all(_is_plain(name) and _is_plain(wanted) for name, wanted in columns.items()):
        return tuple(f"{literal(name)}: {literal(wanted)}" for name, wanted in columns.items())
    return ("**columns",)


def _is_plain(value: object) -> bool:
    return value is None or type(value) in (str, int, float, bool)
