"""A column of labels, spelt as Python spells the values that it fetches from the same table."""

from math import isfinite

from encadvisor.backends.sql.conform.respelling import respelt
from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import Sql, call, case, coalesce, concat, when
from encadvisor.backends.sql.tables import look_up
from encadvisor.backends.sql.values import Value
from encadvisor.errors import ExportError
from encadvisor.program import Input
from encadvisor.table import Vocabulary, level_text

_SPELT_ALIKE = {None, "list", "time", "UUID", "date", "datetime", "Timestamp", "Interval"}
"""The Python types whose text SQL can match. A database prints others, such as a dict or bytes, in its own way."""

_ITEM = r"""(?:"((?:[^"\\]|\\["\\nrt])*)"|'([^'"\\]*)'|(0|-?[1-9][0-9]*))"""
_LIST = rf"^\[ *(?:{_ITEM} *(?:, *{_ITEM} *)*)?\]$"


def check_held(fitted: Input) -> None:
    if (held := fitted.origin.held) not in _SPELT_ALIKE:
        way_on = (
            "Decode it to text, such as with Series.str.decode('utf-8'),"
            if held == "bytes"
            else "Cast it to text in the query that fetches the training rows,"
        )
        raise ExportError(
            f"SQL cannot read column {fitted.name!r}, which held {held} values at fit. {way_on} and fit again."
        )


def labels(query: Query, fitted: Input) -> Value:
    column, held = source_column(fitted.name), fitted.origin.held
    text = query.as_fetched(column)
    if held == "list":
        text = _list(query, fitted)
    elif held == "time":
        text = when(query.has_type(column, "time"), _time(text), text)
    elif fitted.labels and fitted.labels.slot_by_number:
        text = _maybe_number(query, column, fitted.labels)
    value = Value(query, query.name(text), "text", fitted.origin)
    return respelt(fitted.respeller, value) if fitted.respeller else value


def _time(text: Sql) -> Sql:
    """Python gives a fraction six digits, and an offset its minutes."""
    padded = call("REGEXP_REPLACE", text, r"\.([0-9]+)", r".\1~00000")
    padded = call("REGEXP_REPLACE", call("REPLACE", padded, "~", ""), r"(\.[0-9]{6})[0-9]*", r"\1")
    return call("REGEXP_REPLACE", padded, "([-+][0-9]{2})$", r"\1:00")


def _list(query: Query, fitted: Input) -> Sql:
    """An array, or a list in JSON or as Python prints it. A list that SQL cannot respell fails the query."""
    dialect, column = query.dialect, source_column(fitted.name)
    text = query.name(
        when(query.has_type(column, "array"), dialect.text(call("TO_JSON", column)), query.as_fetched(column))
    )
    is_json = query.name(query.has_type(column, "json"))
    items = call("REGEXP_REPLACE", text, dialect.pattern(rf"[\[,] *{_ITEM} *"), r', "\1\2\3"', "g")
    message = concat(
        f"Column {fitted.name!r} held lists at fit, but SQL reads only lists of texts or whole numbers, not ",
        call("LEFT", text, 40),
        ". Join each list into one text, and fit again.",
    )
    is_other = call("LEFT", text, 1).eq("[").or_(is_json.and_(call("LEFT", text, 1).eq("{")))
    branches = [
        (dialect.matches(text, r"^\[ *\]$"), "[]"),
        (dialect.matches(text, _LIST), concat("[", call("SUBSTR", items, 3))),
        (is_other, dialect.text(dialect.fail(message))),
    ]
    return case(branches, text)


def _maybe_number(query: Query, column: Sql, known: Vocabulary) -> Sql:
    """Where the table has made numbers of the labels, 10.0 is "10" and 1.5 may be "1.50"."""
    is_number, text = query.name(query.has_type(column, "number")), query.name(query.as_fetched(column))
    shortest = query.name(when(is_number, call("REGEXP_REPLACE", text, r"\.0*$|(\.[0-9]*[1-9])0+$", r"\1")))
    spelt = {
        level_text(number): known.levels[slot] for number, slot in known.slot_by_number.items() if isfinite(number)
    }
    otherwise = {plain: label for plain, label in spelt.items() if label.startswith(plain) and label != plain}
    return coalesce(look_up(query, shortest, otherwise), shortest, text)
