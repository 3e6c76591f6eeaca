"""Tells codes with a dot in them, such as the diagnoses 345.1 and 345.10, from amounts with decimals."""

import re
from collections import Counter

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.numbers.codes import role_of
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import AmountReader

_DOTTED = re.compile(r"[A-Z]?([0-9]{1,5})(?:\.([0-9]{1,3}))?")


def find_dotted_codes(evidence: Evidence) -> ColumnProfile | None:
    """Text whose spelling says more than its number. The number is kept as the other reading."""
    matches = [match for text in evidence.sample if (match := _DOTTED.fullmatch(text.strip()))]
    if len(matches) < 0.9 * len(evidence.sample) or not any(int(match[2] or 0) for match in matches):
        return None
    lettered = sum(match[0][0].isalpha() for match in matches)
    if (
        evidence.distinct_share > 0.5
        or lettered > len(matches) / 2
        or (role := role_of(evidence)) in ("amount", "count")
    ):
        return None
    padded = (
        any(len(match[1]) > 1 and match[1][0] == "0" for match in matches)
        and len({len(m[2] or "") for m in matches}) > 1
    )
    if not (role in ("code", "key") or lettered > 1 or padded or _has_own_zeros(matches)):
        return None
    reason = "Codes with a dot, in which 1.1 and 1.10 would differ. Their numbers are tried too."
    return evidence.verdict("nominal", reason, confidence=0.8, alternative="numeric", values=AmountReader())


def _has_own_zeros(matches: list[re.Match[str]]) -> bool:
    """Whether a closing zero belongs to the value. In amounts it is padding, which also stands beside the short form.

    Prices from two sources hold 2.5 and 2.50, 3.1 and 3.10. Versions hold 3.1, 3.9 and 3.10, but no 3.90.
    """
    spellings = Counter(float(f"{match[1]}.{match[2] or 0}") for match in matches)
    short = [float(f"{match[1]}.{match[2]}") for match in matches if len(match[2] or "") == 1]
    padded = [match for match in matches if len(match[2] or "") == 2 and match[2][1] == "0"]
    if not padded or not short or sum(spellings[number] > 1 for number in short) > len(short) / 2:
        return False
    # Diagnoses and accounts have a fixed number of digits before the dot, and versions count on from 9.
    one_width = len({len(match[1]) for match in matches}) == 1 and len(matches[0][1]) >= 3
    texts = {match[0] for match in matches}
    counts_on = any(match[2] == "10" and {f"{match[1]}.9", f"{match[1]}.11"} & texts for match in padded)
    return (one_width and any(not match[2] for match in matches)) or (counts_on and 4 * len(padded) < len(matches) + 2)
