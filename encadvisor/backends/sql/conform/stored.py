"""A column of numbers or dates as the table stores it: in its fitted type, or in any other."""

from dataclasses import dataclass

from encadvisor.backends.sql.conform.rules import Rules
from encadvisor.backends.sql.dialects import Kind
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import (
    Sql,
    call,
    case,
    cast,
    coalesce,
    double,
    epoch,
    finite,
    is_null,
    is_set,
    minus,
    times,
    when,
)
from encadvisor.backends.sql.values import Value
from encadvisor.program import Input
from encadvisor.reading import DateReader
from encadvisor.reading.dates.formats import EPOCH
from encadvisor.reading.dates.moments import DAY


@dataclass(frozen=True)
class Stored:
    """
    Attributes:
        typed: The values that have the fitted type, unless that is text.
        text: The values that must be read as text.
        is_spelt: Whether that holds for the fitted type too, as it does for "31/01/2024" and 20240131.
        counted: A text for each value that counts when the batch is judged.
    """

    typed: Value | None
    text: Value
    is_spelt: bool
    counted: Sql


def stored(query: Query, fitted: Input, rules: Rules) -> Stored:
    column, dialect = source_column(fitted.name), query.dialect
    if fitted.storage == "text":
        text = query.as_fetched(column)
        return Stored(None, Value(query, query.name(text), "text"), True, text)
    casts = _casts(query, fitted)
    number = case((query.has_type(column, *kinds), finite(value)) for kinds, value in casts.items())
    typed = Value(query, query.name(number), fitted.storage, fitted.origin)
    text = when(query.has_type(column, *(kind for kinds in casts for kind in kinds)), None, dialect.text(column))
    if fitted.storage == "moment" or not isinstance(rules.reader, DateReader):
        return Stored(typed, Value(query, query.name(text), "text"), False, text)
    if rules.reader.format != EPOCH:
        text = query.name(coalesce(query.name(text), typed.texts))
        return Stored(typed, Value(query, text, "text"), True, text)
    # A count that is too large to be a date may be one in a finer unit.
    text = query.name(coalesce(query.name(text), when(is_null(rules.own(typed)), typed.spelt)))
    return Stored(typed, Value(query, text, "text"), False, coalesce(text, when(is_set(typed.sql), "0")))


def _casts(query: Query, fitted: Input) -> dict[tuple[Kind, ...], Sql]:
    """The types that need not be read as text, and the number that each gives."""
    column, dialect, origin = source_column(fitted.name), query.dialect, fitted.origin
    if fitted.storage == "moment":
        if origin.timezone:
            return {("zoned",): epoch(dialect.convert(column, "timestamptz"))}
        return {("moment", "zoned"): epoch(dialect.convert(column, "timestamp"))}
    if origin.duration:
        interval = dialect.convert(column, "interval")
        excess = times(double(call("DATE_PART", "year", interval)), (365.25 - dialect.days_in_year) * DAY)
        return {("interval",): minus(epoch(interval), excess), ("number",): dialect.convert(column, "double")}
    return {("boolean",): double(cast(column, "int"))} if origin.boolean else {("number",): double(column)}
