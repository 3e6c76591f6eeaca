"""Checks of an encoder's parameters, with errors that state the rule and the value."""

from collections.abc import Sequence
from math import inf
from numbers import Integral, Real
from typing import Any

from encadvisor.errors import InputError
from encadvisor.program import Field


def check_whole(name: str, value: Any, at_least: int = 1, at_most: float = inf, *, optional: bool = False) -> None:
    if optional and value is None:
        return
    if not (isinstance(value, Integral) and at_least <= int(value) <= at_most):
        rule = f"a whole number {_range(at_least, at_most)}{', or None' if optional else ''}"
        raise InputError(f"{name} must be {rule}, got {value!r}.")


def check_number(name: str, value: Any, at_most: float = inf, *, positive: bool = False) -> None:
    number = float(value) if isinstance(value, Real) else -1.0
    if not 0 <= number <= at_most or number == inf or (positive and number == 0):
        raise InputError(f"{name} must be a number {'above 0' if positive else _range(0, at_most)}, got {value!r}.")


def check_choice(name: str, value: Any, *choices: str | None) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}, got {value!r}.")


def check_pooling(min_rows: Any, max_levels: Any) -> None:
    check_number("min_rows", min_rows)
    check_whole("max_levels", max_levels, 0, optional=True)


def check_separator(value: Any) -> None:
    if value is not None and not (isinstance(value, str) and value):
        raise InputError(f"separator must be a text of at least one character, or None, got {value!r}.")


def _range(at_least: float, at_most: float) -> str:
    return f"of at least {at_least}" if at_most == inf else f"from {at_least} to {at_most:,}"


def check_fields(fields: Sequence[Field], counts: Sequence[int], rule: str) -> None:
    if len(fields) not in counts:
        raise InputError(f"{rule}, got {len(fields)} feature(s): {', '.join(field.name for field in fields[:10])}.")
