"""What a `LookupEncoder` learnt from one field, in SQL."""

from functools import singledispatch

from encadvisor.backends.sql.calendar import date_part
from encadvisor.backends.sql.syntax import Inexpressible, Sql, affine, call, coalesce, double, flag, is_null, literal
from encadvisor.backends.sql.tables import by_level, look_up
from encadvisor.backends.sql.values import Value
from encadvisor.encoders.levels.thermometer import Steps
from encadvisor.encoders.lookup import Lookup
from encadvisor.encoders.numbers.calendar import YEAR, Calendar
from encadvisor.encoders.text.multihot import Items
from encadvisor.reading.dates.parts import FIRST
from encadvisor.reading.text.items import JSON


@singledispatch
def apply_coder(coder: object, value: Value) -> list[Sql]:
    raise Inexpressible("it computes values for levels that it has not seen")


@apply_coder.register
def _lookup(coder: Lookup, value: Value) -> list[Sql]:
    return by_level(value, coder.vocabulary, coder.table)


@apply_coder.register
def _steps(coder: Steps, value: Value) -> list[Sql]:
    return [flag(coalesce(value.numbers, coder.median) >= literal(each)) for each in coder.thresholds]


@apply_coder.register
def _calendar(coder: Calendar, value: Value) -> list[Sql]:
    query, seconds = value.query, value.numbers
    outputs = [] if coder.middle is None else [coalesce(affine(seconds, minus=coder.middle, over=YEAR), 0)]
    for part, table in coder.tables:
        place = query.name(date_part(query, seconds, part))
        for column in table.T.tolist():
            entries = {key: each for key, each in enumerate(column, FIRST[part]) if each}
            outputs.append(double(look_up(query, place, entries, 0)))
    return outputs


@apply_coder.register
def _items(coder: Items, value: Value) -> list[Sql]:
    if coder.separator == JSON:
        raise Inexpressible("it parses lists in brackets")
    dialect = value.query.dialect
    items = value.query.name(dialect.items(value.texts, coder.separator))
    outputs = [
        flag(call("ARRAY_POSITION", items, item) > 0) if dialect.can_hold(item) else literal(0)
        for item in coder.known.labels
    ]
    return outputs + [flag(is_null(value.sql))] * (len(coder.suffixes) - len(outputs))
