"""`DateReader` in SQL. The engines' own parsers accept other texts than ours, and PostgreSQL's raises."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import count
from typing import Any

from encadvisor.backends.sql.calendar import first_day, on_clock, part_of_day, weekday
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import (
    Sql,
    affine,
    call,
    case,
    coalesce,
    concat,
    double,
    is_null,
    literal,
    modulo,
    when,
)
from encadvisor.backends.sql.tables import look_up
from encadvisor.backends.sql.values import Match, Value, unless_longer
from encadvisor.reading import DateReader
from encadvisor.reading.dates.clock import AFTERNOONS
from encadvisor.reading.dates.formats import EPOCH, ISO, ISO_PATTERN, SERIAL_DAYS, format_pattern
from encadvisor.reading.dates.moments import (
    DAY,
    EARLIEST,
    LATEST,
    SENTINEL_REACH,
    SERIAL,
    SERIAL_OF_1970,
    SERIAL_RANGE,
    WhichSentinel,
)
from encadvisor.reading.dates.names import calendar_names
from encadvisor.reading.words import LONGEST_LABEL, plain

_ANY_LETTER = r"[^\W\d_]"
_END_OF_ALPHABETS = 0x2000


@dataclass(frozen=True)
class _Moment:
    """A text's fields. `days` is NULL if it is not a date, and `zone` is NULL if it states none."""

    days: Sql
    seconds: Sql
    fraction: Sql | None = None
    zone: Sql | None = None


def read_date(reader: DateReader, value: Value) -> Value:
    moments = _moments(reader, value)
    if not reader.sentinels:
        return moments
    return value.with_numbers(when(which_sentinel(WhichSentinel(reader), value).sql.eq(0), moments.sql), "moment")


def which_sentinel(reader: WhichSentinel, value: Value) -> Value:
    written = value if value.storage == "moment" else _moments(replace(reader.dates, zone=None), value)
    is_on_day = [call("ABS", written.sql - day) < SENTINEL_REACH for day in reader.dates.sentinels]
    return value.with_numbers(case(zip(is_on_day, count(1)), 0))


def _moments(reader: DateReader, value: Value) -> Value:
    query = value.query
    if conformed := value.readings.get(replace(reader, sentinels=())):
        return conformed
    if value.storage == "moment":
        zone = value.origin.timezone and (reader.zone or value.origin.timezone)
        return value.with_numbers(on_clock(query, value.sql, zone), "moment") if zone else value
    readings = []
    if reader.format == EPOCH:
        seconds = affine(value.numbers, over=reader.per_second)
        readings.append(when((seconds > EARLIEST).and_(seconds < LATEST), seconds))
    if reader.format == SERIAL_DAYS:
        readings.append(serial_seconds(value, value.sql))
    formats = [
        each for each in dict.fromkeys((reader.format, *reader.variants)) if each not in (EPOCH, ISO, SERIAL_DAYS)
    ]
    text = unless_longer(value.stripped, LONGEST_LABEL) if value.storage == "text" else value.texts
    if value.storage == "text" and formats and not any("." in each for each in formats):
        text = call("REGEXP_REPLACE", text, r"^([0-9]+)\.0$", r"\1")
    moments = [_by_format(query, query.name(text), each, reader) for each in formats]
    if value.storage == "text":
        moments.append(_by_iso(query, query.name(text)))
    readings += [_seconds(query, moment, reader.zone) for moment in moments]
    return value.with_numbers(coalesce(None, *readings), "moment")


def serial_seconds(value: Value, stored: Sql) -> Sql:
    """As `serial_date`, for text or numbers."""
    dialect = value.query.dialect
    if value.storage == "text":
        days = when(dialect.matches(stored, SERIAL.pattern), double(call("REPLACE", stored, ",", ".")))
    else:
        days = when((stored >= SERIAL_RANGE[0]).and_(stored < SERIAL_RANGE[1]), stored)
    return dialect.round_half_even(days * DAY) - SERIAL_OF_1970 * DAY


def _seconds(query: Query, moment: _Moment, zone: str | None) -> Sql:
    seconds = moment.days * DAY + moment.seconds
    if moment.zone is not None:
        stated, seconds = query.name(moment.zone), query.name(seconds)
        digits = query.name(call("TRANSLATE", call("UPPER", stated), "UTCGMZ:+-", ""))
        digits = query.name(when(call("LENGTH", digits).isin(1, 3), concat("0", digits), digits))  # "GMT+5:30"
        size = query.name(_digits(digits, 1) * 3600 + _digits(digits, 3) * 60)
        offset = when(call("STRPOS", stated, "-") > 0, -size, size)
        moved = on_clock(query, query.name(seconds - offset), zone) if zone else seconds
        seconds = when(is_null(stated), seconds, when(size < DAY, moved))
    if moment.fraction is None:
        return seconds
    return (seconds * 10**6 + double(call("RPAD", coalesce(moment.fraction, ""), 6, "0"))) / 10**6


def _digits(text: Sql, start: int, length: int = 2) -> Sql:
    return coalesce(double(call("NULLIF", call("SUBSTR", text, start, length), "")), 0)


def day_number(query: Query, year: Any, month: Any, day: Any) -> Sql:
    year, month, day = (query.name(double(each)) for each in (year, month, day))
    days = query.name(when((year >= 1).and_(month >= 1, month <= 12), first_day(year, month) + day - 1))
    return query.name(when(part_of_day(days, "day").eq(day), days))


def _by_iso(query: Query, text: Sql) -> _Moment:
    found = Match(query, text, ISO_PATTERN)
    is_date = call("LENGTH", found.text(1)).eq(10).or_(call("SUBSTR", text, 9, 1).eq("T"))
    date = query.name(when(is_date, call("REPLACE", found.text(1), "-", "")))
    days = day_number(query, _digits(date, 1, 4), _digits(date, 5), _digits(date, 7))
    time = query.name(call("REPLACE", found.text(2), ":", ""))
    seconds = _digits(time, 1) * 3600 + _digits(time, 3) * 60 + _digits(time, 5)
    return _Moment(days, seconds, call("SUBSTR", time, 8), found.text(3))


def _by_format(query: Query, text: Sql, date_format: str, reader: DateReader) -> _Moment:
    compiled, locale = format_pattern(date_format), reader.locale
    groups, pattern = compiled.groupindex, compiled.pattern
    if _ANY_LETTER in pattern:
        pattern = pattern.replace(_ANY_LETTER, _letter_class(locale))
    found = Match(query, text, f"^({pattern})$", ignore_case=True)
    texts = {name: found.text(place + 1) for name, place in groups.items()}

    def number(*names: str, default: int = 0) -> Sql:
        return next((double(texts[name]) for name in names if name in texts), literal(default))

    year = number("y", "Y", default=1900)
    year = full_year(year, reader) if "y" in texts else year
    year = when(is_null(found.text(1)), None, year)
    if "V" in texts:
        return _Moment(_monday_of_week(query, year, number("V")), literal(0))
    month = number("q") * 3 - 2 if "q" in texts and "m" not in texts else number("m", default=1)
    month = month_named(query, texts["b"], calendar_names("month", locale), reader) if "b" in texts else month
    days = day_number(query, year, month, number("d", default=1))
    hour = number("H", "I")
    if "p" in texts:
        hour = twelve_hour(hour, call("LOWER", texts["p"]))
    seconds = hour * 3600 + number("M") * 60 + number("S")
    return _Moment(days + number("j") - 1 if "j" in texts else days, seconds, texts.get("f"), texts.get("z"))


def full_year(short: Sql, reader: DateReader) -> Sql:
    return short + when(short <= reader.last_short_year, 2000, 1900)


def twelve_hour(hour: Sql, half: Sql, *, optional: bool = False) -> Sql:
    """The hour from 0 to 23, as `hour_of_day` gives it. If that is `optional`, an hour without it stays as it is."""
    converted = modulo(hour, 12) + when(call("LEFT", half, 1).eq("p").or_(half.isin(*map(literal, AFTERNOONS))), 12, 0)
    return when(is_null(half), hour, converted) if optional else converted


def _monday_of_week(query: Query, year: Sql, week: Sql) -> Sql:
    fourth = day_number(query, year, 1, 4)
    monday = query.name(fourth - weekday(fourth) + (week - 1) * 7)
    return query.name(when(part_of_day(monday + 3, "year").eq(year), monday))


def month_named(query: Query, name: Sql, months: Mapping[str, int], reader: DateReader) -> Sql:
    changed = {letter: key for letter, key in _letters(reader.locale).items() if letter != key}
    key = call("TRANSLATE", call("RTRIM", name, "."), "".join(changed), "".join(changed.values()))
    return look_up(query, query.name(key), months)


@cache
def _letters(locale: str) -> dict[str, str]:
    """Every case and accent of the letters in a language's month and weekday names, with its plain form."""
    names = [*calendar_names("month", locale), *calendar_names("weekday", locale), "abcdefghijklmnopqrstuvwxyz"]
    alphabet = set("".join(names))
    letters = filter(str.isalpha, sorted({*map(chr, range(_END_OF_ALPHABETS)), *alphabet}))
    return {letter: plain(letter) for letter in letters if plain(letter) in alphabet}


def _letter_class(locale: str) -> str:
    runs: list[list[str]] = []
    for letter in _letters(locale):
        if runs and ord(letter) == ord(runs[-1][-1]) + 1:
            runs[-1][1:] = [letter]
        else:
            runs.append([letter])
    return f"[{''.join('-'.join(run) for run in runs)}]"
