"""Small builders of sqlglot expressions. A missing value is NULL, and every number is a double."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import inf, isfinite, isnan
from typing import Any

from sqlglot import exp

from encadvisor.table.levels import LARGEST_EXACT_INTEGER

type Sql = Any
"""A sqlglot expression. Its operators build more SQL."""

_CONTROL = re.compile(r"([\x00-\x1f\x7f])")
_LONGEST_CHAIN = 32


def literal(value: Any) -> Sql:
    """A text, a number or None as SQL. An expression stays as it is."""
    if isinstance(value, exp.Expression):
        return value
    if isinstance(value, str):
        return _text(value)
    if value is None or isnan(value):
        return exp.Null()
    if not isfinite(value):
        return double(str(float(value)).replace("inf", "Infinity"))
    if isinstance(value, int) or (value == int(value) and abs(value) < LARGEST_EXACT_INTEGER):
        return exp.Literal(this=str(int(value)), is_string=False)
    digits = repr(float(value))  # DuckDB reads a number without an exponent as a decimal, and rounds it twice
    return exp.Literal(this=digits if "e" in digits else f"{digits}e0", is_string=False)


def _text(value: str) -> Sql:
    if len(pieces := _CONTROL.split(value)) == 1:
        return exp.Literal.string(value)
    parts = [call("CHR", ord(piece)) if k % 2 else exp.Literal.string(piece) for k, piece in enumerate(pieces) if piece]
    return concat(*parts)


def call(function: str, *args: Any) -> Sql:
    """A function by its own name, which sqlglot then leaves as it is."""
    return exp.Anonymous(this=function, expressions=[literal(each) for each in args])


def case(branches: Iterable[tuple[Sql, Any]], otherwise: Any = None) -> Sql:
    ifs = [exp.If(this=condition, true=literal(value)) for condition, value in branches]
    default = literal(otherwise)
    return exp.Case(ifs=ifs, default=None if isinstance(default, exp.Null) else default) if ifs else default


def when(condition: Sql, value: Any, otherwise: Any = None) -> Sql:
    return case([(condition, value)], otherwise)


def cast(value: Any, to: str) -> Sql:
    return exp.Cast(this=literal(value), to=exp.DataType.build(to))


def double(value: Any) -> Sql:
    value = literal(value)
    return value if isinstance(value, exp.Cast) and value.is_type("double") else cast(value, "double")


def concat(*texts: Any) -> Sql:
    return exp.Paren(this=_chained([literal(each) for each in texts], lambda a, b: exp.DPipe(this=a, expression=b)))


def coalesce(*values: Any) -> Sql:
    known = [each for each in map(literal, values) if not isinstance(each, exp.Null)]
    return call("COALESCE", *known) if len(known) > 1 else known[0] if known else literal(values[0])


def array(values: Iterable[Any]) -> Sql:
    return exp.Array(expressions=[literal(each) for each in values])


def element(values: Sql, place: Any) -> Sql:
    """Counted from 1."""
    return exp.Bracket(this=values, expressions=[literal(place)], offset=1)


def is_null(value: Sql) -> Sql:
    return exp.Is(this=_operand(value), expression=exp.Null())


def is_set(value: Sql) -> Sql:
    return is_null(value).not_(copy=False)


def flag(condition: Sql) -> Sql:
    return when(condition, 1, 0)


def finite(number: Sql) -> Sql:
    """NULL for an infinity, and for NaN, which both engines sort above it."""
    return when(call("ABS", number) < literal(inf), number)


def epoch(moment: Sql) -> Sql:
    return double(call("DATE_PART", "epoch", moment))  # as EXTRACT, sqlglot logs a warning for a zoned moment


def clip(number: Sql, low: float, high: float) -> Sql:
    """Unlike LEAST and GREATEST, it keeps NULL."""
    return case([(number < literal(low), low), (number > literal(high), high)], number)


def floor(number: Sql) -> Sql:
    return call("FLOOR", number)


def _operand(value: Any) -> Sql:
    value = literal(value)
    return exp.Paren(this=value) if isinstance(value, exp.Binary | exp.Not) else value


def _operator(kind: type[exp.Binary]) -> Callable[[Any, Any], Sql]:
    return lambda left, right: kind(this=_operand(left), expression=_operand(right))


# sqlglot's own operators copy both sides, which is slow for a long table.
plus, minus, times, divided = map(_operator, (exp.Add, exp.Sub, exp.Mul, exp.Div))
_AFFINE = (minus, 0), (divided, 1), (times, 1), (plus, 0)


def modulo(number: Sql, period: Any) -> Sql:
    """With the sign of the period, as in Python. PostgreSQL has no % for doubles."""
    return minus(number, times(floor(divided(number, period)), period))


def affine(number: Sql, *, minus: float = 0, over: float = 1, times: float = 1, plus: float = 0) -> Sql:
    """Apply these in order, leaving out those that change nothing."""
    for (apply, neutral), operand in zip(_AFFINE, (minus, over, times, plus), strict=True):
        number = number if operand == neutral else apply(number, operand)
    return number


def total(terms: Sequence[Sql]) -> Sql:
    return _chained(list(map(_operand, terms)), lambda a, b: exp.Add(this=a, expression=b)) if terms else literal(0)


def _chained(terms: Sequence[Sql], join: Any) -> Sql:
    """A long chain goes in brackets of brackets, since engines limit the depth of an expression."""
    if len(terms) <= _LONGEST_CHAIN:
        return reduce(join, terms)
    runs = (terms[start : start + _LONGEST_CHAIN] for start in range(0, len(terms), _LONGEST_CHAIN))
    return _chained([exp.Paren(this=reduce(join, run)) for run in runs], join)


def interpolate(number: Sql, knots: Sequence[float], values: Sequence[float], missing: Any = None) -> Sql:
    """Straight lines between the knots, flat beyond them, as `numpy.interp`."""
    changes = [k for k in range(len(knots) - 1) if values[k] != values[k + 1]] or [0]
    first, last = changes[0], min(changes[-1] + 1, len(knots) - 1)
    branches = [(is_null(number), missing), (number < literal(knots[first]), values[first])]
    for k in range(first, last):
        if width := knots[k + 1] - knots[k]:
            line = affine(number, minus=knots[k], times=(values[k + 1] - values[k]) / width, plus=values[k])
            branches.append((number < literal(knots[k + 1]), line))
    return double(case(branches, values[last]))
