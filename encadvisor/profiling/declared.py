"""Reads a column as the kind, or in the order, that the user declared."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor, isfinite
from typing import Any

import numpy as np

from encadvisor.errors import InputError, suggest
from encadvisor.profiling.dates.cycles import find_clock, find_named_cycle, find_packed_clock
from encadvisor.profiling.dates.moments import (
    dates_by,
    find_number_dates,
    find_text_dates,
    stored_dates,
    years_as_dates,
)
from encadvisor.profiling.dates.numbered_cycles import find_numbered_cycle, numbered_cycle
from encadvisor.profiling.detection import as_numbers, in_own_spelling, number_ordering, scale_behind
from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.numbers.amounts import find_amounts, read_amounts
from encadvisor.profiling.numbers.compounds import find_compounds
from encadvisor.profiling.numbers.frames import find_framed_amounts
from encadvisor.profiling.order.search import find_order, ranked
from encadvisor.profiling.result import KINDS, ColumnProfile
from encadvisor.profiling.text.strings import find_separator
from encadvisor.reading import CycleReader, DateReader
from encadvisor.reading.dates.formats import EPOCH, SERIAL_DAYS, format_pattern
from encadvisor.reading.dates.names import locales_for
from encadvisor.reading.text.label_table import LabelTable
from encadvisor.reading.text.labels import fold
from encadvisor.reading.vocabulary import is_off_scale
from encadvisor.table import level_text
from encadvisor.table.levels import level_number

_LONGEST_PERIOD = 1e9
_DIGITS = re.compile(r"([0-9]{1,30})")


def read_as_declared(evidence: Evidence, declared: str | Sequence[Any]) -> ColumnProfile:
    if not isinstance(declared, str):
        return _in_listed_order(evidence, list(declared))
    word, _, detail = declared.partition(":")
    kind = next((kind for kind in KINDS if kind == word), None)
    if kind is None:
        raise _refusal(evidence, declared, f"there is no such kind. {suggest(word, KINDS)}")
    if detail and kind not in ("datetime", "cyclic"):
        raise _refusal(evidence, declared, 'only "datetime" takes a format and only "cyclic" a period.')
    if kind in ("nominal", "text", "identifier", "constant"):
        listed = kind == "nominal" and evidence.column.storage == "text" and evidence.n_levels > 0
        return evidence.verdict(kind, f"Declared {kind}.", separator=find_separator(evidence) if listed else None)
    if evidence.n_levels == 0:
        raise _refusal(evidence, declared, "every value is missing.")
    if kind == "datetime":
        found = _dates(evidence, declared, detail)
    elif kind == "cyclic":
        found = _cycle(evidence, declared, detail)
    else:
        found = _amounts(evidence) if kind == "numeric" else _order(evidence)
    confidence = found.confidence if found.override else 1.0
    return replace(found, reason=f"Declared {kind}. {found.reason}".strip(), confidence=confidence, alternative=None)


def _refusal(evidence: Evidence, declared: object, why: str) -> InputError:
    return InputError(f"Column {evidence.column.name!r} cannot be read as {declared!r}: {why}")


def _amounts(evidence: Evidence) -> ColumnProfile:
    if evidence.column.storage == "moment":
        return evidence.verdict("numeric", "Read as seconds since 1970.", values=stored_dates(evidence).values)
    if numbers := as_numbers(evidence):
        return in_own_spelling(numbers.verdict("numeric", ""), evidence)
    if found := find_compounds(evidence) or _framed(evidence) or read_amounts(evidence):
        return found
    raise _refusal(
        evidence, "numeric", 'none of its values is a number. Give a list of its values in order, or "nominal".'
    )


def _framed(evidence: Evidence) -> ColumnProfile | None:
    found = None if find_amounts(evidence) else find_framed_amounts(evidence)
    return found and evidence.verdict("numeric", "Numbers among fixed words.", values=found.values)


def _order(evidence: Evidence) -> ColumnProfile:
    column = evidence.column
    if (stated := column.origin.declared_order) is not None:
        return _in_listed_order(evidence, list(stated))
    if column.storage == "moment":
        return ranked(evidence, sorted(column.values), "In the order of time", None)
    if column.storage == "number" or np.isfinite([level_number(text) for text in column.texts]).all():
        order = sorted(column.values, key=lambda value: level_number(level_text(value)))
        return ranked(evidence, order, "In the order of its numbers", number_ordering(order))
    if found := find_order(evidence, insist=True):
        return found
    if (cycle := find_named_cycle(evidence) or find_clock(evidence)) and cycle.order:
        return ranked(evidence, cycle.order, "In the order of the calendar, clock or compass", None)
    if measured := find_text_dates(evidence) or read_amounts(evidence):
        per_level = np.full(evidence.n_levels + 1, np.nan)
        per_level[column.codes] = column.read(measured.values).numbers
        if np.isfinite(per_level[:-1]).all():
            return ranked(evidence, [column.texts[level] for level in per_level[:-1].argsort()], "By value", None)
    labels = [text for text in column.texts if not is_off_scale(text)] or column.texts
    return ranked(
        evidence, sorted(labels, key=_natural), "No scale fits, so the labels are in natural sort order", None
    )


def _natural(text: str) -> tuple[list[Any], str]:
    return [int(piece) if place % 2 else piece for place, piece in enumerate(_DIGITS.split(fold(text)))], text


def _in_listed_order(evidence: Evidence, listed: list[Any]) -> ColumnProfile:
    column = evidence.column
    own = dict(zip(column.texts, column.values, strict=True))
    exact = LabelTable([*own.items(), *((variant, own[label]) for variant, label in evidence.aliases.items())])
    named = set(map(level_text, listed))
    folded = {fold(text): value for text, value in own.items() if text not in named}

    def own_value(text: str) -> Any:
        value = exact.get(text)
        return folded.get(fold(text)) if value is None else value

    matches = [own_value(level_text(value)) for value in listed]
    if all(match is None for match in matches):
        hint = suggest(listed[0], column.texts[:1000]) if listed and own else ""
        raise _refusal(evidence, listed, f"the list holds none of its values. {hint}".strip())
    order = [value if match is None else match for value, match in zip(listed, matches, strict=True)]
    if len(set(map(level_text, order))) < len(order):
        raise _refusal(evidence, listed, "the list holds a value twice.")
    return ranked(evidence, order, "In the order that was declared", scale_behind(evidence, order))


def _cycle(evidence: Evidence, declared: str, detail: str) -> ColumnProfile:
    period = level_number(detail) if detail else None
    if period is not None and not (isfinite(period) and period > 0):
        raise _refusal(evidence, declared, 'the period must be a positive number, as in "cyclic:24".')
    if numbers := as_numbers(evidence):
        found = None if period else find_numbered_cycle(numbers, insist=True) or find_packed_clock(numbers, insist=True)
        what = "With the period given" if period else "Judging by its range"
        return in_own_spelling(found or numbered_cycle(numbers, period or _period_of(numbers), what), evidence)
    found = None
    if evidence.column.storage == "text":
        found = find_clock(evidence) or find_named_cycle(evidence, insist=True)
    if found is None and (stated := evidence.column.origin.declared_order):
        reader = CycleReader(tuple((level_text(value), float(place)) for place, value in enumerate(stated)))
        reason = "In the order of its dtype."
        return evidence.verdict("cyclic", reason, order=list(stated), period=period or len(stated), values=reader)
    if found is None:
        why = "its values are not numbers, clock times, or names of months, weekdays, seasons or compass points."
        raise _refusal(evidence, declared, f"{why} Give it an ordered dtype, or number its values.")
    if period and period != found.period:
        raise _refusal(evidence, declared, f'its labels make a cycle of {found.period:g}. Declare it "cyclic".')
    return found


def _period_of(evidence: Evidence) -> float:
    """The range and one more step, so that the last value lies next to the first."""
    levels = np.sort(evidence.column.levels)
    if np.abs(levels).max() > _LONGEST_PERIOD:
        raise _refusal(evidence, "cyclic", 'its values are too large to suggest a period. Give one, as in "cyclic:24".')
    if not evidence.whole:
        return float(max(ceil(levels[-1]) - floor(min(levels[0], 0)), 1))
    step = np.gcd.reduce(np.diff(levels).astype(np.int64)) if len(levels) > 1 else 1
    return float(levels[-1] - levels[0] + step)


def _dates(evidence: Evidence, declared: str, date_format: str) -> ColumnProfile:
    if evidence.column.storage == "moment" and not date_format:
        return stored_dates(evidence)
    if date_format:
        return _dates_in_format(evidence, declared, date_format)
    numbers = as_numbers(evidence)
    found = (find_number_dates(numbers, insist=True) or years_as_dates(numbers)) if numbers else None
    if found := found or find_text_dates(evidence, insist=True):
        return found
    raise _refusal(evidence, declared, 'no date format fits its values. Give one, as in "datetime:%d/%m/%Y".')


def _dates_in_format(evidence: Evidence, declared: str, date_format: str) -> ColumnProfile:
    if date_format in (EPOCH, SERIAL_DAYS):
        if as_numbers(evidence) is None:
            raise _refusal(evidence, declared, "its values are not all numbers.")
        if date_format == SERIAL_DAYS:
            return evidence.verdict("datetime", "Counts of days since 1900.", values=DateReader(SERIAL_DAYS))
        return evidence.verdict("datetime", "Counts of seconds since 1970.", values=DateReader(EPOCH, "UTC"))
    try:
        format_pattern(date_format)
    except ValueError as error:
        raise _refusal(evidence, declared, f"{error}.") from None
    if evidence.column.storage == "moment":
        return replace(stored_dates(evidence), values=DateReader(date_format, evidence.column.origin.timezone))
    texts = list(evidence.sample)
    locales = locales_for(texts[0]) if "%b" in date_format.lower() else []
    readers = [DateReader(date_format, locale=locale) for locale in locales or ["en"]]
    reader = max(readers, key=lambda reader: sum(reader.moment(text) is not None for text in texts[:50]))
    if sum(reader.moment(text) is not None for text in texts) < len(texts) / 2:
        raise _refusal(evidence, declared, "most of its values do not fit that format.")
    return dates_by(evidence, reader)
