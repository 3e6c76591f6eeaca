"""What is counted of later rows. The counts of several batches add up, so a file of any size can be checked."""

from collections import Counter
from dataclasses import dataclass
from zlib import crc32

import numpy as np

from encadvisor.arrays import Array
from encadvisor.drift.summary import MARKS, ColumnSummary
from encadvisor.table import Column

MOST_NEW_LEVELS = 20
_GROUP_BUCKETS = 2**18


@dataclass(frozen=True, eq=False)
class Counts:
    """One column's rows by mark and by cell.

    Attributes:
        sums: Of its watched outputs, from `standardized_sums`.
        new_levels: The rows of its commonest unseen levels. Only the `shareable` ones may be named.
        far: Rows that lie far beyond the range at fit.
        refusal: Why `transform` would refuse the column, if it would.
    """

    marks: Array
    cells: Array
    sums: Array
    new_levels: Counter[str]
    shareable: frozenset[str] = frozenset()
    far: int = 0
    refusal: str = ""

    @classmethod
    def of_no_rows(cls, summary: ColumnSummary) -> Counts:
        sums = np.zeros((2, len(summary.watched.positions)))
        return cls(np.zeros(len(MARKS), dtype=int), np.zeros(summary.gauge.n_cells, dtype=int), sums, Counter())

    def __add__(self, other: Counts) -> Counts:
        new_levels = Counter(dict((self.new_levels + other.new_levels).most_common(MOST_NEW_LEVELS)))
        return Counts(
            self.marks + other.marks,
            self.cells + other.cells,
            self.sums + other.sums,
            new_levels,
            (self.shareable | other.shareable).intersection(new_levels),
            self.far + other.far,
            self.refusal or other.refusal,
        )


def rows_by_group(groups: Column) -> Array:
    """By the hash of each group, so that it takes the same room for any number. A row with no group is left out."""
    buckets = [crc32(text.encode(errors="replace")) % _GROUP_BUCKETS for text in groups.texts]
    return np.bincount(np.array(buckets, dtype=np.intp), groups.counts, minlength=_GROUP_BUCKETS)
