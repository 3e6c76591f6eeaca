"""Finds a value that stands for a missing amount or date, such as -999 or 9999-12-31."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.evidence import RARE
from encadvisor.profiling.result import ColumnProfile, Part
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.dates.formats import ISO
from encadvisor.reading.dates.moments import DAY, WhichSentinel, is_on_day
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.words import half_width
from encadvisor.table import Column, Reader, level_text

_FEWEST_OTHER_AMOUNTS = 3
_NEIGHBOURS = 5
_MANY_OTHERS = 10
_EACH_END = 16
# How many of the lowest and of the highest values are tried as codes, such as -9, -8 and -7. The most come first.
_CANDIDATES = sorted(product(range(4), repeat=2), key=sum, reverse=True)[:-1]
# 9, 98, 9996, 999.9, 888; and the largest number that one, two or four bytes hold.
_CODE_LIKE = re.compile(r"9+[05-9]?(?:\.9+)?|([678])\1*|255|32767|65535|2147483647|4294967295")
_FIRST_DAYS = ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01")
_LAST_DAYS = ("2099-12-31", "2262-04-11", "2999-12-31", "4712-12-31", "9999-01-01", "9999-12-01", "9999-12-31")
SENTINEL_DAYS = tuple(map(date.fromisoformat, _FIRST_DAYS + _LAST_DAYS))
"""The ends of time in common databases, spreadsheets and languages."""
_FAR_YEARS = {f"{day.year - before:04}" for day in SENTINEL_DAYS for before in (-1, 0, 1)}
_UNIX_ZERO = date(1970, 1, 1)
_STARTS = [(day - _UNIX_ZERO).total_seconds() for day in SENTINEL_DAYS]
_TEN_YEARS = 3652 * DAY
_FEWEST_OTHER_DATES = 5


def with_sentinel(found: ColumnProfile, column: Column) -> ColumnProfile | None:
    """A profile of amounts or dates with its sentinels read as missing, if it has any."""
    reader = found.values or AmountReader()
    if found.kind == "numeric" and isinstance(reader, AmountReader):
        if codes := _far_amounts(written := column.read(found.values)):
            reader = replace(reader, sentinels=codes)
            return _read_by(reader, found, tells_apart=len(codes) > 1 or bool(written.missing.any()))
    elif (
        isinstance(reader, DateReader)
        and _may_hold_far_days(reader, column)
        and (days := _far_days(written := reader.as_written(column)))
    ):
        reader = replace(reader, sentinels=days)
        return _read_by(reader, found, tells_apart=len(days) > 1 or bool(written.missing.any()))
    return None


def sentinel_notes(readers: Mapping[Hashable, Reader | None]) -> list[str]:
    """What to tell the user of a plan that reads its columns with these readers."""
    found = {name: texts for name, reader in readers.items() if (texts := sentinel_texts(reader))}
    if not found:
        return []
    listed = ", ".join(f"{' and '.join(texts)} in {name!r}" for name, texts in found.items())
    kinds = {name: "datetime" if isinstance(readers[name], DateReader) else "numeric" for name in found}
    return [
        f"A value that stands apart from the rest of its column is read as missing: {listed}. "
        f"If it is real, pass columns={kinds}."
    ]


def sentinel_texts(reader: Reader | None) -> tuple[str, ...]:
    if isinstance(reader, DateReader):
        return tuple(str(_UNIX_ZERO + timedelta(seconds=start)) for start in reader.sentinels)
    return tuple(map(level_text, reader.sentinels)) if isinstance(reader, AmountReader) else ()


def is_code_like(number: float) -> bool:
    """Whether a number is written as codes for "missing" are: below zero, in nines, or in one repeated digit."""
    return number < 0 or bool(_CODE_LIKE.fullmatch(level_text(number)))


def _far_amounts(amounts: Column) -> tuple[float, ...]:
    """The few repeated values at either end that stand apart from all others."""
    if len(amounts.levels) < _FEWEST_OTHER_AMOUNTS + 1:
        return ()
    order = np.arange(len(amounts.levels))
    if len(order) > 2 * _EACH_END:  # only the ends matter
        order = np.argpartition(amounts.levels, (_EACH_END, -_EACH_END))[np.r_[:_EACH_END, -_EACH_END:0]]
    order = order[np.argsort(amounts.levels[order])]
    levels, counts = amounts.levels[order], amounts.counts[order]
    gaps, width = np.diff(levels), np.ptp(levels)
    if levels[0] >= 0 and max(gaps[:3].max(), gaps[-3:].max()) < width / 4:
        return ()
    # Each end is judged without the other's candidates, which would make the rest look wide.
    for n_low, n_high in _CANDIDATES:
        rest = slice(n_low, len(levels) - n_high)
        if len(levels[rest]) < _FEWEST_OTHER_AMOUNTS:
            continue
        ends = [(levels, counts, n_low), (levels[::-1], counts[::-1], n_high)]
        if all(
            _stand_apart(values[:n], rows[:n], values[n:][: len(levels[rest])], rows[n:])
            for values, rows, n in ends
            if n
        ):
            return (*levels[:n_low].tolist(), *levels[len(levels) - n_high :].tolist())
    return ()


def _stand_apart(codes: Array, rows: Array, others: Array, rows_of_others: Array) -> bool:
    """All four are in order from the end of the column inwards.

    The more a value looks like a code, the smaller the gap that it needs. The gaps in a tail grow by degrees.
    """
    if rows.max() < 2 or not all(code % 1 == 0 or is_code_like(code) for code in codes):
        return False
    gap, width = abs(others[0] - codes[-1]), abs(others[0] - others[-1])
    step = np.abs(np.diff(others[:_NEIGHBOURS])).max()
    if gap > 10 * width and len(others) >= _MANY_OTHERS:
        return len(codes) == 1 or all(map(is_code_like, codes))
    if codes[0] > others[0]:
        is_price = np.mean(np.floor(others) % 10 == 9) > 0.4  # 999 among 199 and 499
        return (
            all(map(is_code_like, codes)) and gap > max(width, 5 * step) and len(others) >= _NEIGHBOURS and not is_price
        )
    if others[0] < 0:
        return bool(gap > width and codes[-1] < 10 * others[0])
    # The only negative value is a code even where the rest is wide, if it lies apart or holds far too many rows.
    piles_up = rows.max() >= max(_MANY_OTHERS, 5 * rows_of_others[:_NEIGHBOURS].max())
    is_alone = len(others) >= _MANY_OTHERS and (piles_up or (gap > 5 * step and rows.min() >= RARE))
    return bool(codes[-1] < 0 and (is_alone or gap > max(width, 5 * step / _NEIGHBOURS, 5)))


def _may_hold_far_days(reader: DateReader, column: Column) -> bool:
    """Spares parsing every text where years are written in full, and none is near one of those days."""
    formats = (reader.format, *reader.variants)
    if column.storage != "text" or not all(each == ISO or "%Y" in each for each in formats):
        return True
    texts = half_width("\n".join(column.texts))
    return any(year in texts for year in _FAR_YEARS)


def _far_days(moments: Column) -> tuple[float, ...]:
    """The ends of time that lie further from the other dates than they are wide, and at least ten years."""
    seconds = moments.levels
    on_day = [is_on_day(seconds, start) for start in _STARTS]
    others = seconds[~np.any(on_day, axis=0)]
    if not _FEWEST_OTHER_DATES <= len(others) < len(seconds):
        return ()
    days = {min(max(seconds[each].min() // DAY * DAY, _STARTS[0]), _STARTS[-1]) for each in on_day if each.any()}
    return tuple(float(day) for day in sorted(days) if np.abs(others - day).min() > max(np.ptp(others), _TEN_YEARS))


def _read_by(reader: AmountReader | DateReader, found: ColumnProfile, *, tells_apart: bool) -> ColumnProfile:
    if tells_apart:  # a contract with no end differs from one whose end is not known
        which = WhichSentinel(reader) if isinstance(reader, DateReader) else WhichSentinelAmount(reader)
        found = replace(found, parts=(*found.parts, Part("placeholder", "nominal", which)))
    texts = sentinel_texts(reader)
    said = [f"{text} stands apart from the rest, and is read as missing." for text in texts]
    reason = " ".join([found.reason, *said])
    return replace(found, reason=reason, values=reader, placeholders=texts, order=None, positions=None)
