"""Parses text by a strptime format.

`datetime.strptime` knows month names only in the process's locale, and is several times slower.
"""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from encadvisor.reading.dates.clock import HALF_OF_DAY, hour_of_day
from encadvisor.reading.dates.names import name_key

ISO = "ISO8601"
EPOCH = "%s"
SERIAL_DAYS = "serial"
OFFSET = r"Z|UTC|GMT|(?:UTC|GMT)?[-+](?:[0-9]{2}:?(?:[0-9]{2})?|[0-9]:[0-9]{2})|(?:UTC|GMT)[-+][0-9]"
ZONE_NAME = r"\([^()]{1,60}\)|\[[-+/_a-z0-9]{1,40}\]|[a-z]{3,12}/[-+/_a-z0-9]{1,30}"
"""As browsers, Java and databases write it: "(Pacific Daylight Time)", "[Europe/Paris]", "Asia/Tokyo"."""
DAY_ENDING = "st|nd|rd|th|er|º"
_NAME = r"[^\W\d_]+\.?"
_DIRECTIVES = {
    "Y": "[0-9]{4}",
    "y": "[0-9]{2}",
    "m": "1[0-2]|0?[1-9]",
    "d": "3[01]|[12][0-9]|0?[1-9]",
    "j": "[0-9]{1,3}",
    "V": "[0-9]{1,2}",
    "q": "[1-4]",
    "H": "2[0-3]|[01]?[0-9]",
    "I": "1[0-2]|0?[0-9]",
    "M": "[0-5][0-9]",
    "S": "[0-5][0-9]",
    "f": "[0-9]{1,9}",
    "p": HALF_OF_DAY,
    "z": OFFSET,
    "Z": f"[a-z]{{2,5}}|{ZONE_NAME}",
    "b": _NAME,
    "a": _NAME,
}
_SYNONYMS = {"B": "b", "h": "b", "A": "a", "e": "d", "G": "Y"}
_PIECE = re.compile(r"%(.?)|(\s+)|([^%\s]+)", re.DOTALL)
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{8}T")
_HOUR, _SIXTY = "(?:[01][0-9]|2[0-3])", "[0-5][0-9]"
_TIME = f"{_HOUR}(?::{_SIXTY}(?::{_SIXTY}(?:[.,][0-9]+)?)?|{_SIXTY}(?:{_SIXTY}(?:[.,][0-9]+)?)?)?"
ISO_PATTERN = f"^([0-9]{{4}}-?[0-9]{{2}}-?[0-9]{{2}})(?:[^0-9]({_TIME})(?: ?(Z|[-+]{_HOUR}(?::?{_SIXTY})?))?)?$"
"""Date, time and zone. `fromisoformat` alone also takes malformed times, and which ones depends on Python's version."""
_WELL_FORMED = re.compile(ISO_PATTERN)
_FIXED_ZONE = re.compile(r"(?:UTC|GMT|Z)?(?:([-+])([0-9]{1,2}):?([0-9]{2})?)?", re.IGNORECASE)
LAST_SHORT_YEAR = 68  # as in strptime: 69 is 1969

Parser = Callable[[str], datetime | None]


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo:
    """A zone from its IANA name, or from an offset such as "UTC+02:00"."""
    if not (match := _FIXED_ZONE.fullmatch(name)):
        return ZoneInfo(name)
    offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0))
    return timezone(-offset if match[1] == "-" else offset) if offset else UTC


def parse_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO_DATE.match(text) and _WELL_FORMED.match(text) else None
    except ValueError:
        return None


def format_pattern(date_format: str) -> re.Pattern[str]:
    """The regular expression for a format. Raises ValueError for a directive that is unknown or repeated."""
    pieces, used = [], set()
    for directive, space, literal in _PIECE.findall(date_format):
        directive = _SYNONYMS.get(directive, directive)
        if space or literal or directive == "%":
            pieces.append(r"\s+" if space else re.escape(literal or "%"))
        elif directive not in _DIRECTIVES or directive in used:
            raise ValueError(f"%{directive} is {'repeated' if directive in used else 'not supported'}")
        else:
            used.add(directive)
            ending = f"(?:{DAY_ENDING})?" if directive == "d" else ""
            pieces.append(f"(?P<{directive}>{_DIRECTIVES[directive]}){ending}")
    return re.compile("".join(pieces), re.IGNORECASE)


def swap_day_and_month(date_format: str) -> str:
    return re.sub("%[dm]", lambda directive: "%m" if directive[0] == "%d" else "%d", date_format)


def format_parser(date_format: str, months: Mapping[str, int], last_short_year: int) -> Parser:
    """A function from text to its moment, or to None."""
    if date_format == ISO:
        return parse_iso
    fullmatch = format_pattern(date_format).fullmatch

    def parse(text: str) -> datetime | None:
        try:
            return _assemble(match.groupdict(), months, last_short_year) if (match := fullmatch(text)) else None
        except ValueError, KeyError, OverflowError:
            return None

    return parse


def _assemble(fields: dict[str, str], months: Mapping[str, int], last_short_year: int) -> datetime:
    get = fields.get
    if short_year := get("y"):
        year = int(short_year) + (2000 if int(short_year) <= last_short_year else 1900)
    else:
        year = int(get("Y", 1900))
    if "V" in fields:
        return datetime.fromisocalendar(year, int(fields["V"]), 1)
    month = months[name_key(fields["b"])] if "b" in fields else int(get("m") or 3 * int(get("q", "1")) - 2)
    hour = int(get("H") or get("I", "0"))
    if half := get("p"):
        hour = hour_of_day(hour, half.lower())
    microsecond = int(fields["f"][:6].ljust(6, "0")) if "f" in fields else 0
    zone = zone_named(fields["z"]) if "z" in fields else None
    moment = datetime(year, month, int(get("d", 1)), hour, int(get("M", 0)), int(get("S", 0)), microsecond, zone)
    return moment + timedelta(days=int(fields["j"]) - 1) if "j" in fields else moment
