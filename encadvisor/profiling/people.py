"""Knows a column of people by its name or by its values: their names, addresses and numbers."""

import re
import tomllib
from collections.abc import Callable, Hashable, Sequence
from functools import cache

import numpy as np

from encadvisor.profiling.evidence import name_hints
from encadvisor.reading.words import HAN, LONGEST_LABEL, Lexicon, Words, plain, words_of
from encadvisor.resources import data_folder
from encadvisor.table import Column

# With fewer labels, "owner" holds "first" and "second", and "email" holds "yes" and "no".
_MANY, _SEVERAL = 10, 4
_LEVELS_READ = 60
_EMAIL = re.compile(r"[^\s@]@[^\s@]+\.[^\W\d]{2}")
_CONTACT = re.compile(
    r"""^@\w{3,}$                                                     # a handle
    | ^(\+\d|\(\d{2,4}\)|0\d{1,4}[ ])(?=(\D{0,2}\d){6})[\d ().-]+$    # a telephone number
    | ^\d{3}[ .-]\d{2,3}[ .-]\d{4}$                                   # the same, or a social security number
    | ^(\d{1,3}\.){3}\d{1,3}$                                         # an IP address
    | ^[A-Z]{2}\d\d([ ]?[A-Z\d]){11,30}$ | ^(\d{4}[ -]){3}\d{4}$      # an account or a card
    """,
    re.VERBOSE,
)
_INITIALS = re.compile(r"([^\W\d]\. ?){1,2} ?[^\W\d]{3,}|[^\W\d]{3,},? ([^\W\d]\. ?){1,2}")
_RUSSIAN = re.compile(r"[а-я]{2,}([ое]вич|[ое]вна)$")


def is_key(name: Hashable, n_levels: int) -> bool:
    """A key that repeats, such as a patient's over many visits, is nominal to a model and still names someone."""
    return n_levels >= _MANY and "key" in name_hints(name)


def holds_people(name: Hashable, column: Column) -> bool:
    """Whether the labels name people or say how to reach them. It errs towards yes."""
    commonest = np.argsort(-column.counts, kind="stable")[:_LEVELS_READ]
    texts = [text[:LONGEST_LABEL].strip() for text in column.levels[commonest] if isinstance(text, str)]
    return _named_for_people(words_of(str(name)), len(column.levels), texts) or _look_like_people(texts)


def _named_for_people(words: Words, n_levels: int, texts: Sequence[str]) -> bool:
    words = tuple(piece for word in words if not word.isdigit() for piece in _parted(word))
    found = {kind: _phrases(kind).find(words) for kind in ("details", "roles", "addresses", "names")}
    is_last = {kind: bool(hits) and hits[-1].stop == len(words) for kind, hits in found.items()}
    if is_last["details"] or (found["roles"] and found["names"]):
        return n_levels >= _SEVERAL
    if found["names"] and found["names"][0].length == len(words):  # "Swift Dzire 1.2 VDI" is the name of a thing
        return n_levels >= _MANY and _share(texts, lambda text: text.count(" ") > 1 and _has_digit(text)) < 0.25
    is_numbered = found["roles"] and words[-1] in ("no", "nr", "num", "number")
    return n_levels >= _MANY and bool(found["details"] or is_last["roles"] or is_last["addresses"] or is_numbered)


def _look_like_people(texts: Sequence[str]) -> bool:
    if any(map(_EMAIL.search, texts)) or _share(texts, _CONTACT.search) >= 0.2:
        return True
    return len(texts) >= _SEVERAL and (
        _share(texts, _is_full_name) >= 0.25
        or _share(texts, lambda text: plain(text) in _words("given_names") or _is_family_name(plain(text))) >= 0.5
        or _share(texts, _is_chinese_name) >= 0.75
        or _share(texts, _is_street_address) >= 0.5
    )


def _is_full_name(text: str) -> bool:
    words = words_of(text)
    if not 2 <= len(words) <= 5:
        return False
    if _has_digit(text):  # as in a login
        return " " not in text and words[0] in _words("given_names")
    return (
        bool(_INITIALS.fullmatch(text))
        or words[0] in _words("titles")
        or any(word in _words("given_names") or word in _words("family_names") for word in words)
        or any(map(_RUSSIAN.match, words))
    )


def _is_family_name(word: str) -> bool:
    return word in _words("family_names") or (len(word) > 5 and word.endswith(("ов", "ев", "ова", "ева")))


def _is_chinese_name(text: str) -> bool:
    return bool(re.fullmatch(f"[{HAN}]{{2,3}}", text)) and text[0] in _lists()["chinese_families"]


def _is_street_address(text: str) -> bool:
    words = words_of(text)
    has_house = len(words) > 2 and (text.split()[0].isdigit() or words[-1].isdigit())
    return has_house and not _words("streets").isdisjoint(words)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _share(texts: Sequence[str], holds: Callable[[str], object]) -> float:
    return sum(bool(holds(text)) for text in texts) / max(1, len(texts))


def _parted(word: str) -> Words:
    """A role or a detail with the next word run on, as in "drivername" and "emailaddress"."""
    for ending in ("name", "address", "number", "no"):
        stem = word.removesuffix(ending)
        if stem != word and (_phrases("roles").is_listed(stem) or _phrases("details").is_listed(stem)):
            return stem, ending
    return (word,)


@cache
def _lists() -> dict[str, str]:
    return tomllib.loads((data_folder("rules") / "people" / "words.toml").read_text(encoding="utf-8"))


@cache
def _phrases(kind: str) -> Lexicon[bool]:
    return Lexicon((phrase, True) for phrase in _lists()[kind].split(","))


@cache
def _words(kind: str) -> frozenset[str]:
    return frozenset(words_of(word)[0] for word in _lists()[kind].split())
