"""Finds durations and heights that are written in several units at once."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import CompoundReader
from encadvisor.reading.numbers.amounts import unit_size
from encadvisor.reading.vocabulary import list_names
from encadvisor.reading.words import LONGEST_LABEL, half_width

_NUMBER = r"([0-9]{1,6}(?:\.[0-9]+)?)"
_TWO_NUMBERS = re.compile(r"[0-9][^0-9.][^0-9]{0,12}[0-9]")
_UNIT = re.compile(r"(?<=[0-9]) ?([^\W\d_]+)")
_MOST_UNITS = 12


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
    "Durations as ISO 8601 writes them, read as seconds.": CompoundReader(
        f"^p(?:{_NUMBER}d)?(?:t(?:{_NUMBER}h)?(?:{_NUMBER}m)?(?:{_NUMBER}s)?)?$", (86400.0, 3600.0, 60.0, 1.0)
    ),
    "Years and months, read as years.": CompoundReader(
        _in_turn("y|yrs?|years?", "m|mos?|mons?|months?"), (1.0, 1 / 12)
    ),
    "Feet and inches, read as inches.": CompoundReader(
        rf"""^([0-9]) ?(?:'|’|ft|feet) ?(?:{_NUMBER} ?(?:"|''|”|in|inches)?)?$""", (12.0, 1.0)
    ),
}


def _own_notations(texts: list[str]) -> Iterator[tuple[str, CompoundReader]]:
    """The column's own units from large to small, in any language that lists them: "2 Std. 5 Min.", "7 lb 4 oz"."""
    if any(text.endswith(("-10", "-11")) for text in texts):  # tennis scores stop short of these
        yield "Feet and inches, read as inches.", CompoundReader("^([4-7])-(0?[0-9]|1[01])$", (12.0, 1.0))
    units = {unit for text in texts for unit in _UNIT.findall(half_width(text[:LONGEST_LABEL]).lower())}
    for dimension in list_names("units"):
        by_size: dict[float, list[str]] = {}
        for unit in sorted(units, key=lambda unit: (-len(unit), unit)) if len(units) <= _MOST_UNITS else ():
            if size := unit_size(unit, dimension):
                by_size.setdefault(size, []).append(unit)
        if len(by_size) > 1:
            sizes = sorted(by_size, reverse=True)
            pattern = _in_turn(*(f"(?:{'|'.join(by_size[size])})\\.?" for size in sizes))
            reason = f"Amounts in several units, read in {by_size[sizes[-1]][0]!r}."
            yield reason, CompoundReader(pattern, tuple(size / sizes[-1] for size in sizes))


def find_compounds(evidence: Evidence) -> ColumnProfile | None:
    texts = list(evidence.sample)
    if not any(_TWO_NUMBERS.search(text[:20]) for text in texts[:50]):
        return None
    for reason, reader in chain(_NOTATIONS.items(), _own_notations(texts)):
        read = (np.isfinite([reader.amount(text) for text in tried]).mean() for tried in (texts[:20], texts))
        if all(share >= 0.9 for share in read):
            return evidence.verdict("numeric", reason, confidence=0.85, values=reader)
    return None
