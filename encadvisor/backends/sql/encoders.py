"""Each kind of encoder's `_encode` in SQL: one expression an output."""

from collections.abc import Sequence
from functools import singledispatch

from encadvisor.backends.sql.amounts import apply_amount
from encadvisor.backends.sql.coders import apply_coder
from encadvisor.backends.sql.effects import encode_effects
from encadvisor.backends.sql.fields import Fields
from encadvisor.backends.sql.syntax import Inexpressible, Sql, coalesce, when
from encadvisor.backends.sql.tables import cell, slots
from encadvisor.backends.sql.values import Value
from encadvisor.encoders import Encoder, Field
from encadvisor.encoders.cells import Axis
from encadvisor.encoders.effects import EffectsEncoder
from encadvisor.encoders.levels.drop import DropEncoder
from encadvisor.encoders.lookup import LookupEncoder
from encadvisor.encoders.numbers.amounts import AmountEncoder
from encadvisor.encoders.numbers.relative import RelativeEncoder
from encadvisor.encoders.target.cross import CellEncoder
from encadvisor.encoders.target.hierarchy import HierarchyEncoder


@singledispatch
def encode(encoder: Encoder, fields: Fields) -> list[Sql]:
    raise Inexpressible("it has no SQL form")


encode.register(EffectsEncoder, encode_effects)


@encode.register
def _nothing(encoder: DropEncoder, fields: Fields) -> list[Sql]:
    return []


@encode.register
def _lookups(encoder: LookupEncoder, fields: Fields) -> list[Sql]:
    pairs = zip(encoder.fields_, encoder.lookups_, strict=True)
    return [output for field, coder in pairs for output in apply_coder(coder, fields[field])]


@encode.register
def _amounts(encoder: AmountEncoder, fields: Fields) -> list[Sql]:
    pairs = zip(encoder.fields_, encoder.states_, strict=True)
    return [output for field, state in pairs for output in apply_amount(encoder, fields[field], state)]


@encode.register
def _cells(encoder: CellEncoder, fields: Fields) -> list[Sql]:
    return apply_coder(encoder.lookup_, _cell(encoder.fields_, encoder.axes_, fields))


@encode.register
def _hierarchy(encoder: HierarchyEncoder, fields: Fields) -> list[Sql]:
    parents = apply_coder(encoder.parent_, fields[encoder.fields_[1]])
    offsets = apply_coder(encoder.offset_, _cell(encoder.fields_, encoder.axes_, fields))
    return [parent + offset for parent, offset in zip(parents, offsets, strict=True)]


@encode.register
def _relative(encoder: RelativeEncoder, fields: Fields) -> list[Sql]:
    mean = fields.query.name(apply_coder(encoder.means_, fields[encoder.fields_[1]])[0])
    number = coalesce(fields[encoder.fields_[0]].numbers, mean)
    return [number - mean if encoder.how == "difference" else when(mean.eq(0), 1, number / mean)]


def _cell(read: Sequence[Field], axes: Sequence[Axis], fields: Fields) -> Value:
    digits = [slots(fields[field], axis) for field, axis in zip(read, axes, strict=True)]
    return Value(fields.query, cell(fields.query, digits, [axis.size for axis in axes]), "number")
