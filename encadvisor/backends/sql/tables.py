"""Tables from level to value: a CASE, a pair of arrays or a join, by their length."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from math import isfinite, isnan, nan
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import Sql, array, call, case, coalesce, element, is_null, literal, when
from encadvisor.backends.sql.values import Value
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


def by_slot(query: Query, key: Sql, levels: Array, numbers: Array, otherwise: float) -> Sql:
    """The number of the key's level. Levels whose number is `otherwise` are left out."""
    differing = np.flatnonzero(_differ(numbers, otherwise))
    entries = dict(zip(levels[differing].tolist(), numbers[differing].tolist(), strict=True))
    return look_up(query, key, entries, otherwise)


def by_level(value: Value, vocabulary: Vocabulary, numbers: Array) -> Sql:
    """`numbers` has one for each slot of the vocabulary."""
    key, levels, slots = _keys(value, vocabulary)
    unseen, missing = numbers[vocabulary.unseen], numbers[vocabulary.missing]
    found = by_slot(value.query, key, levels, numbers[slots], unseen)
    return when(value.is_missing, missing, found) if _differ(missing, unseen) else found


def by_bin(number: Sql, edges: Array, numbers: Array) -> Sql:
    """`numbers` has one for each bin, and a last one for NULL. Neighbours with equal numbers share a branch."""
    branches = [(number <= literal(edges[k]), numbers[k]) for k in np.flatnonzero(_differ(numbers[:-2], numbers[1:-1]))]
    last, missing = numbers[-2:]
    return case([*branches, (is_null(number), missing)] if _differ(last, missing) else branches, last)


def _differ(first: Any, second: Any) -> Any:
    return (first != second) & ~(np.isnan(first) & np.isnan(second))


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
