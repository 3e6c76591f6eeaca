"""Which columns can name a person, and which sets of rows are large enough to be shown."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling.people import is_key
from encadvisor.profiling.result import ColumnProfile
from encadvisor.table import Column

MIN_ROWS = 5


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
    """Whether a value of the column could point to one person."""
    is_repeated_key = found.kind == "nominal" and is_key(found.name, found.n_levels)
    return found.holds_people or is_repeated_key or found.kind in ("identifier", "text")


def commonest(column: Column, codes: Array, at_most: int) -> Array:
    return codes[np.argsort(-column.counts[codes], kind="stable")[:at_most]]
