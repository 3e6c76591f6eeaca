"""Finds a number among fixed words, in any language: "Sold 12 times", "4.5 out of 5", "共12人关注"."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from encadvisor.profiling.evidence import Evidence, name_hints
from encadvisor.profiling.numbers.amounts import has_digit_codes, read_amounts
from encadvisor.profiling.numbers.codes import classify_numbers, role_of
from encadvisor.profiling.numbers.shapes import is_bell_or_tail, is_skewed
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import AmountReader
from encadvisor.reading.numbers.amounts import unit_size
from encadvisor.reading.vocabulary import list_names, spellings
from encadvisor.reading.words import LONGEST_LABEL, half_width, plain, words_of

_ASIDE = r"(?: ?(?:[(\[±]|\+?/-).*)?"
"""A footnote, a margin of error or the same amount in another unit."""
_FRAMED = re.compile(
    rf"([^0-9]*?)((?:(?<![^\s(:])[-−])?[0-9]+(?:[.,'\u00a0\u202f][0-9]+| [0-9]{{3}}(?![0-9]))*)(.*?){_ASIDE}"
)
_FIRST_WORD = re.compile(r" ?(%|[^\W\d_]+\.?)")
_FEWEST_LEVELS = 6
_MOST_ENDINGS = 3  # Russian has three forms of a counted noun
_LONGEST_FRAME = 40
_MOST_WORDS = 7


class Frame(NamedTuple):
    """What stands before the number, and what stands after it and its unit."""

    openings: list[str]
    endings: list[str]

    @property
    def pattern(self) -> str:
        """It can match a text in only one way, since SQL engines differ in which they would prefer."""
        # A singular that was not seen at fit is read too.
        endings = {
            re.escape(ending.removesuffix("s")) + "s?" * ending[-1].isalpha() for ending in self.endings if ending
        }
        closing = f"(?:{'|'.join(sorted(endings))})" if endings else ""
        return rf"^(?:{'|'.join(map(re.escape, self.openings))})([-−]?[0-9][^(\[±/]*){closing}{_ASIDE}$"


def find_framed_amounts(evidence: Evidence) -> ColumnProfile | None:
    """An amount, unless the words and the numbers suggest a label such as "Store 12". That gets both readings."""
    if evidence.n_levels < _FEWEST_LEVELS or (frame := _frame_of(list(evidence.sample))) is None:
        return None
    framed = AmountReader(within=frame.pattern)
    inner = evidence.column.with_texts([framed.without_words(text) for text in evidence.column.texts])
    if len(inner.levels) < _FEWEST_LEVELS or has_digit_codes(inner.texts):
        return None
    if (found := read_amounts(Evidence(inner, evidence.hints))) is None or not isinstance(found.values, AmountReader):
        return None
    reader = replace(found.values, within=frame.pattern)
    numbers = Evidence(evidence.column.read(reader), {**evidence.hints, **name_hints(frame.openings[0])})
    if numbers.n_present < 0.9 * evidence.n_present:
        return None
    if len(words_of(frame.openings[0] + frame.endings[0])) > _MOST_WORDS:  # prose that happens to hold a number
        return None
    if not _is_label(frame, numbers, has_unit=len(reader.units) > 1):
        unread = evidence.n_present - numbers.n_present
        reason = "Numbers among fixed words" + (f"; {unread:,} other values are read as missing." if unread else ".")
        return evidence.verdict("numeric", reason, confidence=0.85, values=reader)
    if evidence.distinct_share > 0.5:
        return None
    reason = "Numbered labels. Their numbers are tried too."
    return evidence.verdict("nominal", reason, confidence=0.8, values=reader, alternative="numeric")


def _frame_of(texts: list[str]) -> Frame | None:
    """The words that nine values in ten have around their first number."""
    first = [_FRAMED.fullmatch(half_width(text[:LONGEST_LABEL]).strip()) for text in texts[:20]]
    if len({match[1].casefold() for match in first if match}) > _MOST_ENDINGS or first.count(None) > len(first) / 3:
        return None
    matches = [match for text in texts if (match := _FRAMED.fullmatch(half_width(text[:LONGEST_LABEL]).strip()))]
    openings, endings = Counter(match[1] for match in matches), Counter(_after_unit(match[3]) for match in matches)
    frame = Frame(_forms_of_one(openings), _forms_of_one(endings))
    fitting = sum(match[1] in frame.openings and _after_unit(match[3]) in frame.endings for match in matches)
    if fitting < 0.9 * len(texts) or max(map(len, frame.openings + frame.endings)) > _LONGEST_FRAME:
        return None
    opening, ending = frame.openings[0], frame.endings[0]
    has_asides = any(match.end(3) < match.end() for match in matches)
    if not opening + ending and not (has_asides and fitting >= 0.98 * len(texts)):  # "85123" among "85123A"
        return None
    # "A12", "12B" and "12-1" are codes, and "12th" is a place.
    is_code = re.search("[A-Za-z]$", opening) or re.match(r"[A-Za-z](?![A-Za-z])|[-.:_][0-9]", ending)
    is_place = plain(ending).split(" ")[0] in spellings("words", "ordinal_endings")
    return None if is_code or is_place else frame


def _after_unit(text: str) -> str:
    if word := _FIRST_WORD.match(text):
        # Chinese puts no space after a unit such as "万".
        units = (word[1].rstrip("."), *(() if word[1].isascii() else (word[1][:2], word[1][:1]) * (text[0] != " ")))
        for unit in units:
            if unit == "%" or any(unit_size(unit, dimension) for dimension in list_names("units")):
                return text[word.start(1) + len(unit) :]
    return text


def _forms_of_one(counts: Counter[str]) -> list[str]:
    """The commonest text, and those that differ from it only in case or in the end of a word."""
    commonest = sorted(counts, key=lambda text: (-counts[text], text))[:_MOST_ENDINGS]
    keys = [re.sub(r"(?<=[^\W\d_]{3})[^\W\d_]+", "", text.casefold()) for text in commonest]
    return [text for text, key in zip(commonest, keys, strict=True) if key == keys[0]] or [""]


def _is_label(frame: Frame, numbers: Evidence, *, has_unit: bool) -> bool:
    if not numbers.whole or has_unit:
        return False
    if not any(map(str.isalpha, frame.openings[0])):
        return role_of(numbers) in ("key", "code", "place_code") or "#" in frame.openings[0]
    if role_of(numbers) and classify_numbers(numbers).kind != "numeric" and not is_skewed(numbers):
        return True
    counts_something = any(map(str.isalpha, frame.endings[0])) or frame.openings[0].rstrip()[-1] in ":=."
    return not (counts_something or numbers.hinted("amount", "count") or is_bell_or_tail(numbers))
