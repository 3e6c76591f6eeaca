"""The elementwise functions in SQL. PostgreSQL raises where a result overflows or underflows, so those are guarded."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf, isnan

from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import (
    Sql,
    affine,
    call,
    case,
    clip,
    coalesce,
    divided,
    double,
    flag,
    floor,
    is_null,
    literal,
    minus,
    modulo,
    plus,
    times,
    when,
)
from encadvisor.program.operations import SOFT_LIMIT, Binary, Unary

_LEAST_EXPONENT, _GREATEST_EXPONENT = -708.0, 709.78
_LEAST_ROOT, _GREATEST_ROOT = 1e-154, 1.34e154
_NEGLIGIBLE, _SATURATED = 1e-9, 1e10  # beyond these, `squash` changes no digit


@dataclass(frozen=True)
class Scalar:
    """One double a row."""

    sql: Sql
    may_be_null: bool = True

    def named(self, query: Query) -> Scalar:
        return replace(self, sql=query.name(self.sql))


def applied(query: Query, function: Unary | Binary, number: Scalar, operand: Scalar | float | None = None) -> Scalar:
    if operand is None:
        if function == "is_missing":
            return Scalar(double(flag(is_null(number.sql)) if number.may_be_null else 0), False)
        return replace(number, sql=_UNARY[function](query.name(number.sql) if function in _REPEAT else number.sql))
    if isinstance(operand, float) and operand == _NEUTRAL.get(function):
        return number
    other = Scalar(literal(operand), isnan(operand)) if isinstance(operand, float) else operand
    if function == "fill":
        return Scalar(coalesce(number.sql, other.sql), other.may_be_null) if number.may_be_null else number
    if isinstance(operand, float) and isnan(operand):
        return Scalar(double(None))
    may_be_null = number.may_be_null or other.may_be_null
    if function in ("add", "subtract", "multiply"):
        return Scalar(_ARITHMETIC[function](number.sql, other.sql), may_be_null)
    if function in ("at_least", "at_most") and not may_be_null:
        return Scalar(call("GREATEST" if function == "at_least" else "LEAST", number.sql, other.sql), False)
    if isinstance(operand, float) and (operand or function in ("at_least", "at_most")):
        return replace(number, sql=_with_constant(query, function, number.sql, operand))
    return Scalar(_BINARY[function](query.name(number.sql), query.name(double(other.sql))))


def _with_constant(query: Query, function: Unary | Binary, number: Sql, constant: float) -> Sql:
    if function in ("divide", "ratio"):
        return divided(number, constant)
    number = query.name(number)
    if function == "modulo":
        return modulo(number, constant)
    return when(number < literal(constant) if function == "at_least" else number > literal(constant), constant, number)


def _square(x: Sql) -> Sql:
    size = call("ABS", x)
    return case([(size < literal(_LEAST_ROOT), 0), (size > literal(_GREATEST_ROOT), inf)], times(x, x))


def _exp(x: Sql) -> Sql:
    return case([(x < literal(_LEAST_EXPONENT), 0), (x > literal(_GREATEST_EXPONENT), inf)], call("EXP", x))


def _expit(x: Sql) -> Sql:
    return divided(1, plus(call("EXP", clip(-x, _LEAST_EXPONENT, -_LEAST_EXPONENT)), 1))


def _squash(z: Sql) -> Sql:
    size = call("ABS", z)
    extremes = [(size < literal(_NEGLIGIBLE), z), (size > literal(_SATURATED), times(call("SIGN", z), SOFT_LIMIT))]
    return case(extremes, divided(z, call("SQRT", affine(times(z, z), over=SOFT_LIMIT**2, plus=1))))


def _bump(x: Sql) -> Sql:
    distance = call("ABS", x)
    top, foot = minus(0.75, times(x, x)), divided(call("POWER", minus(1.5, distance), 2), 2)
    return case([(distance >= literal(1.5), 0), (distance < literal(0.5), top)], foot)


_UNARY: dict[Unary | Binary, Callable[[Sql], Sql]] = {
    "floor": floor,
    "sin": lambda x: call("SIN", x),
    "square": _square,
    "exp": _exp,
    "expit": _expit,
    "squash": _squash,
    "bump": _bump,
}
_REPEAT = {"square", "exp", "expit", "squash", "bump"}
_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "divide": 1, "ratio": 1, "at_least": -inf, "at_most": inf}
_ARITHMETIC = {"add": plus, "subtract": minus, "multiply": times}
_BINARY: dict[Unary | Binary, Callable[[Sql, Sql], Sql]] = {
    "divide": lambda x, y: when(y.eq(0), times(call("NULLIF", call("SIGN", x), 0), inf), divided(x, y)),
    "ratio": lambda x, y: when(y.eq(0), 1, divided(x, y)),
    "modulo": lambda x, y: modulo(x, call("NULLIF", y, 0)),
    "at_least": lambda x, y: case([(x < y, y), (x >= y, x)]),
    "at_most": lambda x, y: case([(x > y, y), (x <= y, x)]),
}
