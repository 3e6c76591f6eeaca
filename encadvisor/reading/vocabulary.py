"""Loads and checks the word lists in `rules/vocabulary`. The lists of all languages are merged."""

import tomllib
from collections.abc import Iterator
from functools import cache
from math import isnan
from pathlib import Path
from typing import Any

from encadvisor.errors import RuleError, suggest
from encadvisor.reading.words import Hit, Lexicon, Words, stems_of, words_of
from encadvisor.resources import data_folder
from encadvisor.table.levels import level_number

Entries = dict[str, dict[str, list[tuple[str, float]]]]
"""Section, then list, then each phrase with its value."""

# A plain section holds lists of phrases; a valued one holds tables from a number to the phrases that have it.
_PLAIN = {
    "words": {
        *("placeholders", "code_like_placeholders", "off_scale"),
        *("nothing", "everything", "neutral", "opposite_prefixes"),
        *("below", "above", "range_fillers", "ordinal_endings", "currencies", "yes_no", "emphatic", "elapsed"),
        "individuals",
    },
    "names": {
        *("key", "code", "place_code", "category", "amount", "count", "rank", "grade", "prose", "date", "day_first"),
        *("year", "month", "weekday", "hour", "minute", "day_of_month", "day_of_year", "week", "quarter", "season"),
        *("direction", "clock", "latitude", "longitude", "birth", "ordinary", "duration", "angle", "serial", "step"),
        "sort",
    },
}
_CUES = "cues"  # plain lists too, each named after a scale or ladder
_VALUED = ("values", "units", "cycles", "scales", "ladders")
_SECTIONS = [*_PLAIN, _CUES, *_VALUED]


def read_vocabulary(path: Path) -> Entries:
    """One file's entries, or a RuleError that says what is wrong with it."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RuleError(f"{path.name} is not valid TOML: {error}") from error
    entries: Entries = {}
    for section, lists in document.items():
        if section not in _SECTIONS or not isinstance(lists, dict):
            raise RuleError(f"{path.name}: {section!r} is not a section. {suggest(section, _SECTIONS)}")
        entries[section] = {name: list(_read_list(path, section, name, body)) for name, body in lists.items()}
    return entries


def _read_list(path: Path, section: str, name: str, body: Any) -> Iterator[tuple[str, float]]:
    place = f"{path.name}: {section}.{name}"
    if section in _PLAIN and name not in _PLAIN[section]:
        raise RuleError(f"{place} is not a known list. {suggest(name, sorted(_PLAIN[section]))}")
    if section not in _VALUED:
        body = {"1": body}
    if not isinstance(body, dict):
        raise RuleError(f"{place} must be a table from numbers to phrases.")
    for key, listed in body.items():
        if not isinstance(listed, str):
            raise RuleError(f"{place} must give phrases as one string, separated by commas.")
        if isnan(value := level_number(key)):
            raise RuleError(f"{place} has the key {key!r}, which is not a number.")
        yield from ((phrase.strip(), value) for phrase in listed.split(",") if phrase.strip())


@cache
def _languages() -> dict[str, Entries]:
    # English first: where two languages share a spelling, the first entry counts.
    paths = sorted(
        (data_folder("rules") / "vocabulary").glob("*.toml"), key=lambda path: (path.stem != "en", path.stem)
    )
    return {path.stem: read_vocabulary(path) for path in paths}


def _listed(section: str, name: str) -> dict[str, list[tuple[str, float]]]:
    """Each language's entries. A name such as "level+size" joins lists."""
    return {
        language: [entry for part in name.split("+") for entry in entries.get(section, {}).get(part, [])]
        for language, entries in _languages().items()
    }


@cache
def list_names(section: str) -> list[str]:
    return list(dict.fromkeys(name for entries in _languages().values() for name in entries.get(section, {})))


@cache
def spellings(section: str, name: str) -> dict[str, float]:
    """A list's entries exactly as written, for symbols and units."""
    return dict(reversed([entry for entries in _listed(section, name).values() for entry in entries]))


@cache
def lexicon(section: str, name: str, *, inflected: bool = True) -> Lexicon[float]:
    """A list's entries, to be found among the words of a label. If `inflected`, their endings may differ."""
    listed = _listed(section, name)
    entries = [entry for own in listed.values() for entry in own]
    if not inflected:
        return Lexicon(entries)
    # English has only the plural: cutting other endings would make "grade" a "grad".
    english = listed.pop("en", [])
    plurals = [(f"{phrase}s", value) for phrase, value in english if len(phrase) > 3 and phrase[-1].isalpha()]
    return Lexicon(entries + plurals, {phrase for own in listed.values() for phrase, _ in own})


def find_words(name: str, words: Words) -> list[Hit[float]]:
    """The phrases of a list in the section `words`, such as "nothing", among the words of a label."""
    return lexicon("words", name, inflected=False).find(words)


def find_modifiers(words: Words) -> list[Hit[float]]:
    """Words such as "very" and "not", each with its strength."""
    return lexicon("values", "modifiers", inflected=False).find(words)


def lists_opened_by(words: Words) -> set[tuple[str, str]]:
    """The scales and ladders with a phrase that may start at one of these words. The others need not be built."""
    return {listed for stem in stems_of(words) for listed in _openings().get(stem, ())}


@cache
def _openings() -> dict[str, set[tuple[str, str]]]:
    openings: dict[str, set[tuple[str, str]]] = {}
    for section in ("scales", "ladders"):
        for name in list_names(section):
            for language, entries in _listed(section, name).items():
                firsts = {_first_word(phrase.partition(" ")[0]) for phrase, _ in entries}
                plurals = {f"{word}s" for word in firsts} if language == "en" else set()
                for stem in stems_of((*firsts, *plurals)):
                    openings.setdefault(stem, set()).add((section, name))
    return openings


def _first_word(text: str) -> str:
    return text if text.isascii() and text.isalpha() and text.islower() else "".join(words_of(text)[:1])


def is_off_scale(text: str) -> bool:
    """Whether a label declines to answer, as "Unknown" and "Refused" do."""
    words = words_of(text)
    if not words:
        return not text.strip(" ?.-_")
    # One word counts only at the start of a short label: "Other reason", but not "every other day" or "NC-17".
    is_short = len(words) <= 2 and not words[-1].isdigit()
    return any(hit.length > 1 or (hit.start == 0 and is_short) for hit in find_words("off_scale", words))
