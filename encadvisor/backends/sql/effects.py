"""The additive model in SQL."""

from collections import Counter
from functools import singledispatch

from encadvisor.arrays import Array
from encadvisor.backends.sql.fields import Fields
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import (
    Inexpressible,
    Sql,
    affine,
    call,
    clip,
    double,
    floor,
    interpolate,
    literal,
    modulo,
    total,
)
from encadvisor.backends.sql.tables import by_level, cell, look_up, slots
from encadvisor.encoders.effects import EffectsEncoder
from encadvisor.encoders.effects.crosses import Cross
from encadvisor.encoders.effects.link import Link
from encadvisor.encoders.effects.shapes import Curve, Levels, Spelling

_LARGEST_EXPONENT = 700  # beyond it, EXP is an error in PostgreSQL


def encode_effects(encoder: EffectsEncoder, fields: Fields) -> list[Sql]:
    query, uses = fields.query, Counter(k for members in encoder.sums_ for k in members)
    terms = {}
    for k, count in uses.items():
        effect = encoder.effects_[k]
        outputs = _apply(effect.shape, effect.values - effect.offset, fields)
        terms[k] = [query.name(each) for each in outputs] if count > 1 else outputs
    responses = range(encoder.width_)
    sums = [[total([terms[k][response] for k in members]) for response in responses] for members in encoder.sums_]
    if encoder.joint:
        query.topic = "joint"
        sums[-1] = [_joint(encoder, query, each, response) for response, each in enumerate(sums[-1])]
    if step := encoder.step:
        sums = [[affine(floor(affine(each, over=step, plus=0.5)), times=step) for each in row] for row in sums]
    if encoder.joint:
        sums[-1] = [affine(each, times=encoder.joint_weight) for each in sums[-1]]
    return [each for row in sums for each in row]


def _joint(encoder: EffectsEncoder, query: Query, effects: Sql, response: int) -> Sql:
    joint = affine(effects, plus=encoder.base_[response])
    if encoder.joint_as == "sum":
        return joint
    predicted = _predict(encoder.link_, query, joint, response)
    return affine(predicted, minus=encoder.target_mean_[response], over=encoder.target_spread_)


def _predict(link: Link, query: Query, joint: Sql, response: int) -> Sql:
    scaled = query.name(affine(joint, times=link.spread, plus=link.center[response]))
    if link.kind == "logit":
        return literal(1) / (call("EXP", clip(-scaled, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)) + 1)
    scaled = clip(scaled, link.low, link.high)
    inverses = {
        "identity": scaled,
        "root": call("POWER", scaled, 2),
        "log": affine(call("EXP", scaled), minus=link.shift),
    }
    return inverses[link.kind]


@singledispatch
def _apply(shape: object, values: Array, fields: Fields) -> list[Sql]:
    """One expression a response, from values by slot and response."""
    raise Inexpressible(f"its {type(shape).__name__} term has no SQL form")


@_apply.register
def _spelling(shape: Spelling, values: Array, fields: Fields) -> list[Sql]:
    raise Inexpressible(f"it reads the character n-grams of column {shape.field.column!r}")


@_apply.register
def _levels(shape: Levels, values: Array, fields: Fields) -> list[Sql]:
    return by_level(fields[shape.field], shape.vocabulary, values)


@_apply.register
def _curve(shape: Curve, values: Array, fields: Fields) -> list[Sql]:
    number, knots = fields[shape.field].numbers, shape.knots.tolist()
    number = fields.query.name(modulo(number, shape.period)) if shape.period else number
    return [interpolate(number, knots, each[: len(knots)], each[len(knots)]) for each in values.T.tolist()]


@_apply.register
def _cross(shape: Cross, values: Array, fields: Fields) -> list[Sql]:
    key = cell(
        fields.query, [slots(fields[each.field], each.axis) for each in shape.keys], [each.size for each in shape.keys]
    )
    return [
        double(look_up(fields.query, key, dict(zip(shape.cells.tolist(), seen, strict=True)), unseen))
        for *seen, unseen in values.T.tolist()
    ]
