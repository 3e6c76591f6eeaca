"""Reads dates that come in another form than at fit, such as "Mar 15, 2024" or a spreadsheet's 45366."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Literal

from encadvisor.errors import InputError
from encadvisor.reading import DateReader
from encadvisor.reading.dates.clock import hour_of_day
from encadvisor.reading.dates.moments import serial_date
from encadvisor.reading.dates.names import calendar_names, name_key
from encadvisor.reading.words import LONGEST_LABEL, half_width
from encadvisor.table import Column

Order = Literal["day", "month"]
"""Which of the two comes first."""

_WORD, _GAP = r"[^\s0-9,./年月-]+", r"[-/.,\s年月]+"
_PART = rf"(?:([0-9]{{1,4}})(?:st|nd|rd|th)?|({_WORD}))"
_TIME = r"([0-9]{1,2}):([0-5][0-9])(?::([0-5][0-9]))?\s?(?:([ap])\.?m\.?)?"
WRITTEN_PATTERN = rf"^(?:{_WORD}\.?,?\s+)?{_PART}{_GAP}{_PART}{_GAP}([0-9]{{1,4}})日?(?:[\s,t]+(?:at\s)?{_TIME})?$"
"""After any weekday: two parts, each as digits or as a word, the third part, the hour, minute, second and "a" or "p".

It ignores case. A text matches in only one way, so that every engine finds the same groups.
"""
PACKED_PATTERN = r"^((?:19|20)[0-9]{2})([01][0-9])([0-3][0-9])(?:\.0)?$"
EPOCH_PATTERN = r"^[1-9](?:[0-9]{8,18}(?:\.[0-9]*)?|(?:\.[0-9]+)?[eE]\+?[01]?[0-9])$"
EPOCH_SECONDS = (3e8, 5e9)
"""From 1979 to 2128. Only one of seconds, milliseconds, microseconds and nanoseconds puts a count in this range."""
STRAY_SHARE, FEWEST_TO_CONTRADICT = 0.1, 3

_WRITTEN, _PACKED = re.compile(WRITTEN_PATTERN, re.IGNORECASE), re.compile(PACKED_PATTERN)
_EPOCH = re.compile(EPOCH_PATTERN)
_ORDERS: tuple[Order, Order] = ("day", "month")


def fitted_order(reader: DateReader) -> Order | None:
    """None for a format that starts with the year or names the month."""
    return {"%d%m": _ORDERS[0], "%m%d": _ORDERS[1]}.get("".join(re.findall("%[dmYy]", reader.format)[:2]))


def rewrite_dates(column: Column, unread: Mapping[str, int], reader: DateReader, strict: bool) -> dict[str, str]:
    """ISO text for each of the `unread` texts that has one meaning.

    Day and month are in the order of the fit. If that had none, they are in the order that the batch shows.
    """
    readings = {text: [_iso(text, order, reader) for order in _ORDERS] for text in unread}
    order = fitted_order(reader)
    if order is None:
        shown = [
            each for k, each in enumerate(_ORDERS) if any(pair[k] and not pair[1 - k] for pair in readings.values())
        ]
        order = shown[0] if len(shown) == 1 else None
    elif strict:
        _check_order(column, unread, readings, order, reader)
    if order is not None:
        return {text: iso for text, pair in readings.items() if (iso := pair[_ORDERS.index(order)])}
    doubtful = {
        text: unread[text] for text, (first, second) in readings.items() if first and second and first != second
    }
    if strict and _too_many(sum(doubtful.values()), int(column.counts.sum())):
        raise InputError(
            f"Column {column.name!r} has dates in another form than at fit, such as "
            f"{next(iter(doubtful))[:40]!r}, whose day and month cannot be told apart. {_way_on(column)}"
        )
    return {text: iso for text, pair in readings.items() if text not in doubtful and (iso := pair[0] or pair[1])}


def _check_order(
    column: Column,
    unread: Mapping[str, int],
    readings: Mapping[str, list[str | None]],
    order: Order,
    reader: DateReader,
) -> None:
    """Dates past the 12th show that the others, which the fitted format reads, have day and month swapped."""
    own = _ORDERS.index(order)
    if contrary := [text for text, pair in readings.items() if pair[1 - own] and not pair[own]]:
        levels = zip(column.texts, column.counts.tolist(), strict=True)
        agreeing = sum(
            n for text, n in levels if _iso(text, order, reader) and not _iso(text, _ORDERS[1 - own], reader)
        )
        n_contrary = sum(map(unread.__getitem__, contrary))
        if _too_many(n_contrary, n_contrary + agreeing):
            raise InputError(
                f"Column {column.name!r} had the {order} first at fit ({reader.format}), but here has dates such as "
                f"{contrary[0][:40]!r}. {_way_on(column, reader.swapped().format)}"
            )


def _too_many(count: int, among: int) -> bool:
    return 2 * count > among or (count >= FEWEST_TO_CONTRADICT and count > STRAY_SHARE * among)


def _way_on(column: Column, likely: str = "FORMAT") -> str:
    return (
        "Convert the column with pandas.to_datetime(..., format=...). "
        f"On the command line, give --column '{column.name}=datetime:{likely}'."
    )


def _iso(text: str, order: Order, reader: DateReader) -> str | None:
    text = half_width(text).strip()
    if len(text) > LONGEST_LABEL:
        return None
    try:
        if match := _PACKED.match(text):
            return str(datetime(int(match[1]), int(match[2]), int(match[3])))
        if _EPOCH.match(text):
            counts = (float(text) / 1000**k for k in range(4))
            seconds = next((each for each in counts if EPOCH_SECONDS[0] <= each < EPOCH_SECONDS[1]), None)
            return str(datetime.fromtimestamp(0, UTC) + timedelta(seconds=seconds)) if seconds else None
        return str(_written(match, order, reader)) if (match := _WRITTEN.match(text)) else serial_date(text)
    except ValueError, KeyError:
        return None


def _written(match: re.Match[str], order: Order, reader: DateReader) -> datetime:
    first, first_name, second, second_name, third, hour, minute, seconds, half = match.groups()
    if first_name and second_name:
        raise ValueError("no day")
    if first and len(first) == 4:
        year, month, day = first, second or second_name, third
    elif first_name or (second and order == "month"):
        month, day, year = first or first_name, second, third
    else:
        day, month, year = first, second or second_name, third
    if len(year) not in (2, 4):
        raise ValueError("not a year")
    century = 0 if len(year) == 4 else 2000 if int(year) <= reader.last_short_year else 1900
    number = month_names(reader)[name_key(month)] if first_name or second_name else int(month)
    hours = hour_of_day(int(hour or 0), half and half.lower())
    return datetime(century + int(year), number, int(day), hours, int(minute or 0), int(seconds or 0))


def month_names(reader: DateReader) -> dict[str, int]:
    """In English, and in the language of the fit."""
    english = calendar_names("month", "en")
    return english if reader.locale == "en" else english | calendar_names("month", reader.locale)
