"""Tells what other text is: prose, a key, several values in a cell, or plain categories."""

import re
from collections import Counter

import numpy as np

from encadvisor.profiling.amounts import has_digit_codes
from encadvisor.profiling.codes import ENOUGH_ROWS, NEAR_UNIQUE
from encadvisor.profiling.evidence import Evidence, spread
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import split_items
from encadvisor.reading.items import JSON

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
    texts, distinct = list(evidence.sample), evidence.distinct_share
    words = float(
        np.mean([sum(map(bool, map(_LETTERS.search, _WORD.findall(text[:_LONGEST_READ])))) for text in texts])
    )
    many = evidence.n_levels >= ENOUGH_ROWS
    prose = evidence.hinted("prose")
    if (words >= 6 and (distinct > 0.8 or (many and (distinct > 0.1 or words >= 12)))) or (
        many and words >= 3 and distinct > (0.2 if prose else 0.5)
    ):
        return evidence.verdict("text", f"Free text of about {words:.0f} words a value.", confidence=0.85)
    keyed = evidence.hinted("key", "code") and not prose
    if (
        distinct >= NEAR_UNIQUE
        and evidence.n_present >= ENOUGH_ROWS / (4 if keyed else 1)
        and not evidence.hinted("place_code")
    ):
        coded = (
            np.mean([any(map(str.isdigit, text[:_LONGEST_READ])) or bool(_ADDRESS.search(text)) for text in texts])
            > 0.7
        )
        if keyed or (coded and words < 2) or max(map(len, texts)) <= 4:
            return evidence.verdict("identifier", "Nearly every row has its own code.", confidence=0.9)
        return evidence.verdict(
            "text", "Names that differ in nearly every row: only their spelling can be learnt from.", confidence=0.7
        )
    if has_digit_codes(texts):
        return evidence.verdict(
            "nominal", "Digits with leading zeros, or too many for a number, are codes, not amounts.", confidence=0.95
        )
    return evidence.verdict(
        "nominal", f"{evidence.n_levels:,} labels in no order that could be found.", confidence=0.85
    )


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
