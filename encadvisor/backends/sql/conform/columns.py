"""Each input in the form of the fit."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from sqlglot import exp

from encadvisor.backends.sql.conform.batch import verdict
from encadvisor.backends.sql.conform.dates import Dates, Periods
from encadvisor.backends.sql.conform.labels import check_held, labels
from encadvisor.backends.sql.conform.numbers import Amounts, Durations
from encadvisor.backends.sql.conform.rules import Rules
from encadvisor.backends.sql.conform.stored import Stored, stored
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.readers import read
from encadvisor.backends.sql.syntax import Sql, cast, coalesce, element, is_null, is_set, when
from encadvisor.backends.sql.values import Value
from encadvisor.errors import Inexpressible
from encadvisor.program import Field, Input
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.dates.printed import DurationReader, PeriodReader
from encadvisor.table import Reader


def conformed(query: Query, inputs: Sequence[Input], table: exp.Table) -> dict[Hashable, Value | Inexpressible]:
    """A column whose reader SQL lacks gets the reason, so that the step which reads it can be named."""
    columns: dict[Hashable, Value | Inexpressible] = {}
    groups: dict[Rules, list[Input]] = {}
    cells: dict[Hashable, Stored] = {}
    unread: dict[Hashable, Sql] = {}
    for fitted in inputs:
        check_held(fitted)
        name, rules = fitted.name, _rules(fitted)
        query.topic = Field(name).name
        try:
            if fitted.form == "labels":
                columns[name] = labels(query, fitted) if fitted.storage == "text" else _as_spelt(query, fitted, rules)
                continue
            cells[name] = own = stored(query, fitted, rules)
            unread[name] = (
                query.name(when(is_null(rules.own(own.text)), own.text.sql)) if own.is_spelt else own.text.sql
            )
            groups.setdefault(rules, []).append(fitted)
        except Inexpressible as error:
            columns[name] = error
    if not groups:
        return columns

    query.topic = "verdict"
    batch, choices = verdict(query.dialect, groups, table)
    batch = query.name(query.dialect.only_if(is_set(coalesce(*unread.values())), batch))
    for rules, members in groups.items():
        query.topic = rules.form
        repairs = _repairs(
            query, rules, [unread[each.name] for each in members], [cells[each.name] for each in members]
        )
        for place, fitted in enumerate(members, 1):
            query.topic, name = Field(fitted.name).name, fitted.name
            choice = cast(element(batch, choices[name]), "int") if name in choices else 1
            repaired = coalesce(element(batch, 1), repairs and element(element(repairs, place), choice))
            columns[name] = _column(fitted, rules, cells[name], repaired)
    return columns


def _rules(fitted: Input) -> Rules:
    reader = fitted.reader
    if isinstance(reader, DurationReader | PeriodReader):
        return Durations(None) if isinstance(reader, DurationReader) else Periods(None)
    if isinstance(reader, DateReader):
        return Dates(replace(reader, sentinels=()))
    if isinstance(reader, AmountReader):
        reader = replace(reader, sentinels=())
        # Only text that was numbers at fit can be refused when it comes.
        guesses = fitted.storage != "text" and reader.dimension is not None
        return Amounts(reader.without_guesses() if guesses else reader, guesses)
    if reader is not None:
        return Rules(reader)
    return Dates(DateReader(zone="UTC")) if fitted.storage == "moment" else Amounts(None)


def _as_spelt(query: Query, fitted: Input, rules: Rules) -> Value:
    """Numbers or moments that were only labels, such as those of a column that was empty. No text is repaired."""
    cells = stored(query, fitted, rules)
    assert cells.typed is not None
    number = rules.own(cells.text) if fitted.storage == "moment" else cells.text.numbers
    return replace(cells.typed, sql=query.name(coalesce(cells.typed.sql, number)), stray=cells.text.sql)


def _repairs(query: Query, rules: Rules, texts: Sequence[Sql], cells: Sequence[Stored]) -> Sql | None:
    """For each of these texts, an array of its readings. The SQL stands once, and runs only for rows that need it."""
    inner = Query(query.dialect, nested=True)
    text = Value(inner, inner.entry, "text")
    readings = rules.repairs(text)
    if not all(each.is_spelt for each in cells):
        readings = [coalesce(rules.own(text), each) for each in readings or [None]]
    return query.name(when(is_set(coalesce(*texts)), inner.for_each(texts, readings))) if readings else None


def _column(fitted: Input, rules: Rules, cells: Stored, repaired: Sql) -> Value:
    typed, text, reader = cells.typed, cells.text, rules.reader
    query, stray = text.query, None if fitted.loses_strays else text.sql
    if typed and (fitted.reader is None or reader is None or isinstance(rules, Amounts)):
        keeps_strays = fitted.storage == "number" and not fitted.origin.duration
        return replace(typed, sql=query.name(coalesce(typed.sql, repaired)), stray=stray if keeps_strays else None)

    def reading(by: Reader | None) -> Value:
        own = read(by, typed if typed and not cells.is_spelt else text)
        return own.with_numbers(coalesce(own.sql, repaired), own.storage)

    readings = {reader: reading(reader)}
    if isinstance(fitted.reader, DateReader) and fitted.reader.sentinels and fitted.storage != "moment":
        as_written = replace(fitted.reader, zone=None, sentinels=())
        readings[as_written] = reading(as_written)
    if isinstance(fitted.reader, AmountReader):
        readings[fitted.reader] = read(fitted.reader, readings[reader])
    if typed and not cells.is_spelt:
        number = repaired if fitted.storage == "moment" else text.numbers
        return replace(typed, sql=query.name(coalesce(typed.sql, number)), stray=stray, readings=readings)
    text = text.with_texts(when(is_set(repaired), rules.rewritten(text, repaired), text.sql))
    if not typed:
        return replace(text, readings=readings)
    return replace(typed, sql=text.numbers, stray=text.sql, readings=readings)
