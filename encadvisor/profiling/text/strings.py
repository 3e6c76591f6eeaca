"""Tells what other text is: prose, a key, several values in a cell, or plain categories."""

import re
from collections import Counter

import numpy as np

from encadvisor.profiling.evidence import Evidence, spread
from encadvisor.profiling.numbers.amounts import has_digit_codes
from encadvisor.profiling.numbers.codes import ENOUGH_ROWS, NEAR_UNIQUE
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import split_items
from encadvisor.reading.text.items import JSON

_SEPARATORS = ("|", ";", ",", "，", "、", " / ", "+")
# Chinese and Japanese are written without spaces, at about two characters a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s\u3040-\u30ff\u3400-\u9fff]+")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_ADDRESS = re.compile(r"@|://|^[/\\]|^www\.")
_LONGEST_READ = 1000


def classify_strings(evidence: Evidence) -> ColumnProfile:
    if separator := find_separator(evidence):
        cells = "lists" if separator == JSON else f"several values, separated by {separator!r}"
        return evidence.verdict("nominal", f"Cells hold {cells}.", separator=separator, confidence=0.9)
    words = float(np.mean([_count_words(text) for text in evidence.sample]))
    if _is_prose(evidence, words):
        return evidence.verdict("text", f"Free text of about {words:.0f} words a value.", confidence=0.85)
    if found := _key_or_names(evidence, words):
        return found
    if has_digit_codes(evidence.sample):
        reason = "Codes, not amounts: a number would lose some of their zeros or digits."
        return evidence.verdict("nominal", reason, confidence=0.95)
    reason = f"{evidence.n_levels:,} labels in no order that could be found."
    return evidence.verdict("nominal", reason, confidence=0.85)


def _count_words(text: str) -> int:
    return len(list(filter(_LETTERS.search, _WORD.findall(text[:_LONGEST_READ]))))


def _is_prose(evidence: Evidence, words: float) -> bool:
    """The more words a value has on average, the more often values may repeat."""
    distinct = evidence.distinct_share
    if evidence.n_levels < ENOUGH_ROWS:
        return words >= 6 and distinct > 0.8
    short_prose = words >= 3 and distinct > (0.2 if evidence.hinted("prose") else 0.5)
    return words >= 12 or (words >= 6 and distinct > 0.1) or short_prose


def _key_or_names(evidence: Evidence, words: float) -> ColumnProfile | None:
    """Short values that differ in nearly every row."""
    keyed = evidence.hinted("key", "code") and not evidence.hinted("prose")
    enough_rows = evidence.n_present >= ENOUGH_ROWS / (4 if keyed else 1)
    if evidence.distinct_share < NEAR_UNIQUE or not enough_rows or evidence.hinted("place_code"):
        return None
    texts = list(evidence.sample)
    coded = np.mean([any(map(str.isdigit, text[:_LONGEST_READ])) or bool(_ADDRESS.search(text)) for text in texts])
    # A name alone drops nothing: under it, values must still be single words.
    if (
        (keyed and (coded > 0.7 or not any(" " in text.strip() for text in texts)))
        or (coded > 0.7 and words < 2)
        or max(map(len, texts)) <= 4
    ):
        return evidence.verdict("identifier", "Nearly every row has its own code.", confidence=0.9)
    reason = "Names that differ in nearly every row: only their spelling can be learnt from."
    return evidence.verdict("text", reason, confidence=0.7)


def find_separator(evidence: Evidence) -> str | None:
    """What divides cells into items that recur in other cells and in other places."""
    if all(text[:1] + text[-1:] in ("[]", "{}") for text in evidence.sample):
        return JSON
    for separator in _SEPARATORS:
        if sum(separator in text for text in evidence.sample) < max(2, 0.25 * len(evidence.sample)):
            continue
        every = evidence.column.texts
        cells = [split_items(every[level][:_LONGEST_READ], separator) for level in spread(len(every), 1000)]
        counts = Counter(item for cell in cells for item in cell)
        several = [cell for cell in cells if len(cell) > 1]
        if len(several) < 2:
            continue
        recurring = np.mean([counts[item] > 1 for cell in several for item in cell])
        # In "Austin, TX" each side has its own values.
        leading, later = {cell[0] for cell in cells if cell}, [item for cell in several for item in cell[1:]]
        wandering = np.mean([item in leading for item in later])
        if recurring >= 0.7 and wandering >= 0.3 and len(counts) <= 1.5 * len(cells):
            return separator
    return None
