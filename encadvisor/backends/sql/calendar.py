"""Calendar arithmetic on seconds and days since 1970."""

from typing import Any

from sqlglot import exp

from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import Sql, affine, call, cast, double, epoch, floor, literal, modulo
from encadvisor.reading.dates.formats import zone_named
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.dates.parts import PartName

_UNITS = {"year": "YEAR", "month": "MONTH", "day": "DAY", "day_of_year": "DOY"}


def _start() -> Sql:
    return cast("1970-01-01", "date")


def first_day(year: Any, month: Any) -> Sql:
    """The first day of a month that exists."""
    return double(call("MAKE_DATE", cast(year, "int"), cast(month, "int"), 1) - _start())


def weekday(days: Sql) -> Sql:
    return modulo(days + 3, 7)


def part_of_day(days: Sql, part: str) -> Sql:
    return double(exp.Extract(this=exp.var(_UNITS[part]), expression=_start() + cast(days, "int")))


def date_part(query: Query, seconds: Sql, part: PartName) -> Sql:
    if part == "hour":
        return floor(modulo(seconds, DAY) / 3600)
    days = query.name(floor(seconds / DAY))
    if part == "date":
        return days
    return weekday(days) if part == "weekday" else part_of_day(days, part)


def as_text(seconds: Sql) -> Sql:
    """In ISO form."""
    return cast(call("TIMEZONE", "UTC", call("TO_TIMESTAMP", seconds)), "text")


def on_clock(query: Query, seconds: Sql, zone: str) -> Sql:
    """Seconds in UTC as seconds on a zone's wall clock."""
    if (fixed := zone_named(zone).utcoffset(None)) is not None:
        return affine(seconds, plus=fixed.total_seconds())
    start = query.name(floor(seconds))
    return seconds + (epoch(call("TIMEZONE", literal(zone), call("TO_TIMESTAMP", start))) - start)
