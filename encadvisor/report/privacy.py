"""What a report may show: no value that can name a person, and no level or class of only a few rows or groups."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile
from encadvisor.profiling.evidence import name_hints
from encadvisor.request.checks import TINY_CLASS_ROWS
from encadvisor.table import Column, level_text

MIN_ROWS = TINY_CLASS_ROWS
"""The same, so that a report counts exactly the classes whose names it leaves out."""
_MOST_LEVELS = 1000
_FEWEST_PEOPLE = 10
_PERSON = "customer|client|user|patient|person|student|employee|member|owner|author"
# Matched against the letters of a column's name, in lower case.
_NAMES_PEOPLE = re.compile(
    rf"(^name|(first|last|full|sur|given|family|{_PERSON})name|email|address|login|(phone|{_PERSON})(no|number)?)$"
)


@dataclass(frozen=True, eq=False)
class Anonymity:
    """Says which sets of rows are large enough to be shown.

    One person can have many rows, so with `groups` (a code a row) the rows must also come from several groups.
    """

    groups: Array | None = None

    def allows(self, slots: Array, n_slots: int) -> Array:
        """For each slot from 0, whether the rows in it may be shown."""
        allowed = np.bincount(slots, minlength=n_slots) >= MIN_ROWS
        if self.groups is None:
            return allowed
        n_groups = int(self.groups.max()) + 1
        pairs = pd.unique(slots.astype(np.int64) * n_groups + self.groups)
        return allowed & (np.bincount(pairs // n_groups, minlength=n_slots) >= min(MIN_ROWS, n_groups))

    def levels(self, column: Column, at_most: int) -> Array:
        """The codes of the levels that may be shown, the commonest first."""
        allowed = column.memo(self, lambda: self.allows(column.codes + 1, len(column.levels) + 1)[1:])
        return commonest(column, np.flatnonzero(allowed), at_most)


def is_personal(found: ColumnProfile) -> bool:
    """A key that repeats, such as a patient's over many visits, is nominal to a model and still names someone."""
    if found.kind == "nominal" and found.n_levels >= _FEWEST_PEOPLE:
        letters = "".join(filter(str.isalpha, str(found.name))).lower()
        return "key" in name_hints(found.name) or bool(_NAMES_PEOPLE.search(letters))
    return found.kind in ("identifier", "text")


def commonest(column: Column, codes: Array, at_most: int) -> Array:
    return codes[np.argsort(-column.counts[codes], kind="stable")[:at_most]]


def texts_of(column: Column, codes: Array) -> list[str]:
    """These levels as text, without spelling out all the others."""
    factors = (np.arange(len(codes)), column.levels[codes])
    return Column(column.name, column.storage, factors=factors, origin=column.origin).texts


def shareable_levels(column: Column, found: ColumnProfile, anonymity: Anonymity) -> frozenset[str]:
    """A rare spelling of a common label stays hidden."""
    if is_personal(found):
        return frozenset()
    readings = {column, column.read(found.labels)}
    return frozenset(text for each in readings for text in texts_of(each, anonymity.levels(each, _MOST_LEVELS)))


def shareable_without_counts(found: ColumnProfile) -> frozenset[str]:
    """A profile does not say which levels are rare, so its labels are shown only if none is."""
    if is_personal(found) or found.rare_share:
        return frozenset()
    return frozenset(map(level_text, [*(found.order or ()), *found.off_scale]))


def masked(values: Iterable[Any], shareable: Collection[str]) -> list[str | None]:
    """Each value as text, with None for each run of values that may not be shown."""
    shown = [text if text in shareable else None for text in map(level_text, values)]
    return [text for k, text in enumerate(shown) if text is not None or k == 0 or shown[k - 1] is not None]
