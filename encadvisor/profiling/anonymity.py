"""Which columns can name a person, and which sets of rows are large enough to be shown."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling.evidence import name_hints
from encadvisor.profiling.result import ColumnProfile
from encadvisor.table import Column

MIN_ROWS = 5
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
    if found.kind == "nominal":
        return is_named_for_people(found.name, found.n_levels)
    return found.kind in ("identifier", "text")


def is_named_for_people(name: Hashable, n_levels: int) -> bool:
    letters = "".join(filter(str.isalpha, str(name))).lower()
    return n_levels >= _FEWEST_PEOPLE and ("key" in name_hints(name) or bool(_NAMES_PEOPLE.search(letters)))


def commonest(column: Column, codes: Array, at_most: int) -> Array:
    return codes[np.argsort(-column.counts[codes], kind="stable")[:at_most]]
