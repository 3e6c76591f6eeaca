"""Tables from level to value: a CASE, a pair of arrays or a join, by their length."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from math import isfinite, isnan, nan
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import (
    Sql,
    array,
    call,
    case,
    cast,
    coalesce,
    double,
    element,
    is_null,
    literal,
    total,
    when,
)
from encadvisor.backends.sql.values import Value
from encadvisor.encoders.cells import Axis, Bins
from encadvisor.reading.text.label_table import LabelTable
from encadvisor.table import Vocabulary, level_text

_LONGEST_CASE, _LONGEST_ARRAY = 12, 200


def look_up(query: Query, key: Sql, entries: Mapping[Any, Any], otherwise: Any = None) -> Sql:
    """The entry for the key's value, which is a text or a number."""
    held = query.dialect.can_hold
    entries = {level: value for level, value in entries.items() if not isinstance(level, str) or held(level)}
    if len(entries) > _LONGEST_CASE and not any(isinstance(each, float) and isnan(each) for each in entries.values()):
        if len(entries) > _LONGEST_ARRAY and query.may_join(key):
            return coalesce(query.join(key, entries), otherwise)
        return coalesce(element(array(entries.values()), call("ARRAY_POSITION", array(entries), key)), otherwise)
    levels_of: dict[Any, list[Sql]] = {}
    for level, value in entries.items():
        levels_of.setdefault(value, []).append(literal(level))
    branches = ((key.isin(*each) if each[1:] else key.eq(each[0]), value) for value, each in levels_of.items())
    return case(branches, otherwise)


def by_level(value: Value, vocabulary: Vocabulary, table: Block) -> list[Sql]:
    """Each column of a table that has a row for each slot of the vocabulary."""
    key, levels, slots = _keys(value, vocabulary)
    outputs = []
    for column in _columns(table):
        unseen, missing, own = column[vocabulary.unseen], column[vocabulary.missing], column[slots]
        differing = np.flatnonzero(own != unseen)
        entries = dict(zip(levels[differing].tolist(), own[differing].tolist(), strict=True))
        found = look_up(value.query, key, entries, unseen)
        outputs.append(double(found if missing == unseen else when(is_null(value.sql), missing, found)))
    return outputs


def slots(value: Value, axis: Axis) -> Sql:
    """A level's slot; or for bins the count of edges below the number, and one more than the last bin for NULL."""
    if not isinstance(axis, Bins):
        return by_level(value, axis, np.arange(axis.size)[:, None])[0]
    number, edges = value.numbers, axis.edges
    inside = (number <= literal(edge) for edge in edges)
    return case([(is_null(number), len(edges) + 1), *zip(inside, range(len(edges)), strict=True)], len(edges))


def cell(query: Query, slots: Sequence[Sql], sizes: Sequence[int]) -> Sql:
    """Slots as the digits of one whole number, the first slot's highest."""
    digits = [cast(query.name(slot), "bigint") for slot in slots]
    places = np.cumprod([1, *sizes[:0:-1]])[::-1].tolist()
    return query.name(total([digit * place for digit, place in zip(digits, places, strict=True)]))


def by_label(value: Value, entries: Iterable[tuple[str, Any]]) -> Sql:
    """As a reader's `LabelTable`: by the text, or else by the number that it spells. NULL for any other."""
    by_text = dict(entries)
    lookup = LabelTable(by_text.items())
    by_number = lookup.by_number
    if value.storage == "number" and not value.origin.single_precision:
        return look_up(value.query, value.sql, {number: lookup.get(level_text(number)) for number in by_number})
    fallback = look_up(value.query, value.numbers, by_number) if by_number else None
    return look_up(value.query, value.texts, by_text, fallback)


def _keys(value: Value, vocabulary: Vocabulary) -> tuple[Sql, Array, Array]:
    """What to compare, each value of it that the vocabulary knows, and that value's slot."""
    levels, every = vocabulary.levels, np.arange(vocabulary.unseen)
    if not vocabulary.numeric and value.storage == "text":
        return value.sql, levels, every
    if not vocabulary.numeric and value.storage == "moment":
        known = np.array([_microseconds(level) for level in levels], dtype=float)
        microseconds = value.query.name(value.query.dialect.round_half_even(value.sql * 10**6))
        return microseconds, known[~np.isnan(known)], every[~np.isnan(known)]
    numbers = np.array([number for number in vocabulary.slot_by_number if isfinite(number)])
    return value.numbers, numbers, vocabulary.find(numbers)


def _microseconds(level: str) -> float:
    try:
        moment = datetime.fromisoformat(level)
    except ValueError:
        return nan
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)


def _columns(table: Block) -> Iterator[Array]:
    if not sparse.issparse(table):
        yield from table.T
        return
    by_column = sparse.csc_matrix(table)
    for start, stop in zip(by_column.indptr, by_column.indptr[1:], strict=False):
        yield np.bincount(by_column.indices[start:stop], by_column.data[start:stop], table.shape[0])
