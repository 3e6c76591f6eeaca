"""Month and weekday names, from Babel."""

import unicodedata
from functools import cache, lru_cache
from typing import Literal

from encadvisor.reading.words import plain

Unit = Literal["month", "weekday"]

# Grouped by script, because Babel takes milliseconds to load each locale and most labels rule most of them out.
_LOCALES = {
    "LATIN": "en es de fr pt it nl pl tr sv da no fi cs sk hu ro hr ca id vi",
    "CYRILLIC": "ru uk bg sr",
    "CJK": "zh ja",
    "HANGUL": "ko",
    "GREEK": "el",
    "ARABIC": "ar fa ur",
    "HEBREW": "he",
    "DEVANAGARI": "hi",
    "BENGALI": "bn",
    "THAI": "th",
}

SPACED_LOCALES = ["ca", "vi"]
"""The locales in Latin script with names of two plain words: "de gener", "thứ hai"."""


def locales_for(text: str) -> list[str]:
    """The locales written in the script of a text's first letter."""
    letter = next(filter(str.isalpha, text), None)
    script = unicodedata.name(letter, "").partition(" ")[0] if letter else ""
    return _LOCALES.get(script, "").split()


def is_locale(name: str) -> bool:
    """Babel is asked only about those that are not listed here, since it is slow to import."""
    return any(name in listed.split() for listed in _LOCALES.values()) or bool(calendar_names("month", name))


@lru_cache(maxsize=1024)
def name_key(text: str) -> str:
    return plain(text).strip().rstrip(".")


def full_names(field: Unit, locale: str) -> list[str]:
    """The longest name of each month or weekday, in turn."""
    by_number = {
        number: name for name, number in sorted(calendar_names(field, locale).items(), key=lambda e: len(e[0]))
    }
    return [by_number[number] for number in sorted(by_number)]


@cache
def calendar_names(field: Unit, locale: str) -> dict[str, int]:
    """The number of each name and abbreviation: 1 for January, and 0 for Monday."""
    from babel import Locale

    data = Locale(locale)
    contexts = data.months if field == "month" else data.days
    names: dict[str, int] = {}
    for width in ("wide", "abbreviated", *(("short",) if field == "weekday" else ())):
        for context in ("format", "stand-alone"):
            names |= {name_key(name): number for number, name in contexts[context][width].items()}
    # People shorten names further than Babel lists: "Thurs", "Sept", "segunda".
    starts: dict[str, set[int]] = {}
    for name, number in names.items():
        for length in range(3, len(name)):
            starts.setdefault(name[:length], set()).add(number)
    return {start: min(numbers) for start, numbers in starts.items() if len(numbers) == 1} | names
