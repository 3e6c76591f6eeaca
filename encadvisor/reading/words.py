"""Splits labels into plain words, and finds known phrases among them."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

Words = tuple[str, ...]

LONGEST_LABEL = 200
"""Longer text is prose, which no parser looks into. This bounds the work on any cell."""

_LONGEST_ABBREVIATION = 4

HAN = "\u3400-\u9fff"
_WORD = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+|[0-9]+|[<>≤≥+]")
_HUMP = re.compile(r"(?<=[a-zà-ÿа-я])(?=[A-ZА-Я])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(
    r"(?<=[a-z]{3})(?:[aeo]s|e[mnr]|[aeos])$|(?<=[а-я]{3})(?:[ое]го|[ое]му|[аеиоуыюя][еимхюя]|[аеиоуыьюя])$"
)


_ZEROS = "\uff10\u0660\u06f0\u0966\u09e6\u0e50"  # full-width, Arabic, Persian, Devanagari, Bengali and Thai
FULL_WIDTH = "".join(chr(ord(zero) + digit) for zero in _ZEROS for digit in range(10)) + "．，－＋／：％\u066b"
HALF_WIDTH = "0123456789" * len(_ZEROS) + ".,-+/:%."
"""Not all of NFKC, which would make "10²" 102, and which SQL engines do not share."""
_TO_HALF_WIDTH = str.maketrans(FULL_WIDTH, HALF_WIDTH)


def half_width(text: str) -> str:
    """Text with the digits and signs of other keyboards in their ASCII forms."""
    return text if text.isascii() else text.translate(_TO_HALF_WIDTH)


def plain(text: str) -> str:
    """Text without case, accents or special forms of characters."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))


@lru_cache(maxsize=8192)
def words_of(text: str) -> Words:
    """The words of a label or a column name. Each Chinese character is one."""
    return tuple(_WORD.findall(plain(_HUMP.sub(" ", text[:LONGEST_LABEL])).replace("'", "").replace("’", "")))


@lru_cache(maxsize=8192)
def stems_of(words: Words) -> Words:
    """Words without the endings of gender, number and case."""
    return tuple(_ENDING.sub("", word) for word in words)


class Hit[T](NamedTuple):
    start: int
    stop: int
    meaning: T

    @property
    def length(self) -> int:
        return self.stop - self.start

    def covers(self, other: Hit[T]) -> bool:
        return self.start <= other.start and other.stop <= self.stop


class Lexicon[T]:
    """Phrases and what they mean. Of two entries for one phrase, the first counts."""

    def __init__(self, entries: Iterable[tuple[str, T]], inflecting: Container[str] = ()) -> None:
        """Phrases in `inflecting` also match with other endings."""
        self._exact: dict[Words, T] = {}
        self._stemmed: dict[Words, T] = {}
        self._abbreviable: set[str] = set()
        for phrase, meaning in entries:
            if words := words_of(phrase):
                self._exact.setdefault(words, meaning)
                if phrase not in inflecting or not words[0].isascii():
                    self._abbreviable.add(words[0])
                if phrase in inflecting:
                    self._stemmed.setdefault(stems_of(words), meaning)
        self._openings = {self._stems(words)[0] for words in self._exact}
        self._longest = max(map(len, self._exact), default=0)

    def _stems(self, words: Words) -> Words:
        return stems_of(words) if self._stemmed else words

    def get(self, words: Words) -> T | None:
        """The meaning of exactly this phrase."""
        return self._meaning(words, self._stems(words))

    def _meaning(self, words: Words, stems: Words) -> T | None:
        meaning = self._exact.get(words)
        # A Latin word with no ending is no form of one that has an ending: "jam" is not "jamás".
        if meaning is None and (words != stems or not "".join(words).isascii()):
            return self._stemmed.get(stems)
        return meaning

    def is_listed(self, word: str) -> bool:
        return (word,) in self._exact

    def find(self, words: Words) -> list[Hit[T]]:
        """The known phrases from left to right, each as long as it can be."""
        stems = self._stems(words)
        return [] if self._openings.isdisjoint(stems) else list(self._scan(words, stems))

    def nearest(self, word: str) -> T | None:
        """The meaning of a word that is shortened or mistyped, if it can have only one."""
        if len(word) < 2:
            return None
        alike = self._by_initial.get(word[0], {})
        if len(word) <= _LONGEST_ABBREVIATION:
            # With every language's words to choose from, most short words would abbreviate something.
            alike = {full: meaning for full, meaning in alike.items() if full in self._abbreviable}
            fitting = [full for full in alike if full.startswith(word)]
            fitting = fitting or [full for full in alike if _shortens(word, full)]
        else:
            fitting = [full for full in alike if full.startswith(word) and len(full) > len(word) + 1]
            fitting = fitting or get_close_matches(word, alike, n=1, cutoff=0.85)
        meanings = {alike[full] for full in fitting}
        return meanings.pop() if len(meanings) == 1 else None

    def corrected(self, words: Words) -> Words:
        """The words, each replaced by a nearly equal one that goes on from the word before it in some phrase."""
        fixed = list(words[:1])
        for word in words[1:]:
            followers = self._followers.get(fixed[-1])
            fixed += (followers and get_close_matches(word, followers, n=1, cutoff=0.8)) or [word]
        return tuple(fixed)

    @cached_property
    def _followers(self) -> dict[str, list[str]]:
        followers: dict[str, list[str]] = {}
        for words in self._exact:
            for earlier, later in pairwise(words):
                followers.setdefault(earlier, []).append(later)
        return followers

    @cached_property
    def _by_initial(self) -> dict[str, dict[str, T]]:
        initials: dict[str, dict[str, T]] = {}
        for words, meaning in self._exact.items():
            if len(words) == 1:
                initials.setdefault(words[0][0], {})[words[0]] = meaning
        return initials

    def _scan(self, words: Words, stems: Words) -> Iterator[Hit[T]]:
        reached = 0
        for start, stem in enumerate(stems):
            if start < reached or stem not in self._openings:
                continue
            for stop in range(min(len(words), start + self._longest), start, -1):
                meaning = self._meaning(words[start:stop], stems[start:stop])
                if meaning is not None:
                    yield Hit(start, stop, meaning)
                    reached = stop
                    break


def _shortens(short: str, full: str) -> bool:
    """Whether `short` is `full` with letters left out, and with no vowel that would make it a word of its own."""
    return set(short[2:]).isdisjoint("aeiou") and is_subsequence(short, full)


def is_subsequence(short: str, full: str) -> bool:
    letters = iter(full)
    return all(letter in letters for letter in short)


def without[T](words: Words, hits: Iterable[Hit[T]]) -> Words:
    """The words that no hit covers."""
    covered = {place for hit in hits for place in range(hit.start, hit.stop)}
    return tuple(word for place, word in enumerate(words) if place not in covered)
