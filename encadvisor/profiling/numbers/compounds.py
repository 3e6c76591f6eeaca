"""Finds durations and heights that are written in several units at once."""

import re

import numpy as np

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import CompoundReader

_NUMBER = r"([0-9]{1,6}(?:\.[0-9]+)?)"
_TWO_NUMBERS = re.compile(r"[0-9][^0-9.]{1,12}[0-9]")


def _in_turn(*units: str) -> str:
    return "^" + "".join(f"(?:{_NUMBER} ?(?:{unit}),? ?)?" for unit in units) + "$"


_NOTATIONS = {
    "Durations, read as seconds.": CompoundReader(
        r"^(?:([0-9]{1,6}) days?,? )?(?:([0-9]{1,6}):)?([0-9]{1,6}):([0-5][0-9](?:\.[0-9]+)?)$",
        (86400.0, 3600.0, 60.0, 1.0),
    ),
    "Durations in several units, read as seconds.": CompoundReader(
        _in_turn("d|days?", "h|hrs?|hours?", "m|mins?|minutes?", "s|secs?|seconds?"), (86400.0, 3600.0, 60.0, 1.0)
    ),
    "Years and months, read as years.": CompoundReader(
        _in_turn("y|yrs?|years?", "m|mos?|mons?|months?"), (1.0, 1 / 12)
    ),
    "Feet and inches, read as inches.": CompoundReader(
        rf"""^([0-9]) ?(?:'|’|ft|feet) ?(?:{_NUMBER} ?(?:"|''|”|in|inches)?)?$""", (12.0, 1.0)
    ),
}


def find_compounds(evidence: Evidence) -> ColumnProfile | None:
    texts = list(evidence.sample)
    if not any(_TWO_NUMBERS.search(text[:20]) for text in texts[:50]):
        return None
    for reason, reader in _NOTATIONS.items():
        read = (np.isfinite([reader.amount(text) for text in tried]).mean() for tried in (texts[:20], texts))
        if all(share >= 0.9 for share in read):
            return evidence.verdict("numeric", reason, confidence=0.85, values=reader)
    return None
