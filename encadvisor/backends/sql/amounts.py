"""What an `AmountEncoder` makes of one number, in SQL."""

from functools import singledispatch
from itertools import pairwise
from math import tau
from typing import Any

from encadvisor.backends.sql.syntax import (
    Inexpressible,
    Sql,
    affine,
    call,
    case,
    coalesce,
    flag,
    interpolate,
    literal,
    modulo,
)
from encadvisor.backends.sql.values import Value
from encadvisor.encoders.numbers.amounts import BinsEncoder, NumberEncoder, PiecewiseEncoder
from encadvisor.encoders.numbers.cyclic import CyclicEncoder


@singledispatch
def apply_amount(encoder: object, value: Value, state: Any) -> list[Sql]:
    raise Inexpressible("it has no SQL form")


@apply_amount.register
def _number(encoder: NumberEncoder, value: Value, state: Any) -> list[Sql]:
    return [value.numbers]


@apply_amount.register
def _ramps(encoder: PiecewiseEncoder, value: Value, state: Any) -> list[Sql]:
    knots, median = state
    filled = value.query.name(coalesce(value.numbers, median))
    return [interpolate(filled, ends, (0, 1)) for ends in pairwise(knots)]


@apply_amount.register
def _bins(encoder: BinsEncoder, value: Value, state: Any) -> list[Sql]:
    number = value.numbers
    return [flag((number > literal(low)).and_(number <= literal(high))) for low, high in pairwise(state)]


@apply_amount.register
def _cycle(encoder: CyclicEncoder, value: Value, state: Any) -> list[Sql]:
    turns = value.query.name(affine(value.numbers, over=state))
    if encoder.basis == "harmonics":
        angles = (affine(turns * literal(tau), times=k + 1) for k in range(encoder.n_harmonics))
        return [coalesce(call(wave, angle), 0) for angle in angles for wave in ("SIN", "COS")]
    count, bumps = encoder.n_splines, []
    for k in range(count):
        around = modulo(affine(turns * count, minus=k, plus=count / 2), count)
        distance = value.query.name(call("ABS", affine(around, minus=count / 2)))
        top, foot = literal(0.75) - distance * distance, call("POWER", literal(1.5) - distance, 2) / 2
        bumps.append(case([(distance < literal(0.5), top), (distance < literal(1.5), foot)], 0))
    return bumps
