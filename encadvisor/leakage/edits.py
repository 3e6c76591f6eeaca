"""Notices training rows of which a column was rounded, filled or otherwise changed after the fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.leakage.row_hashes import Stored
from encadvisor.leakage.sketch import Sketch, Tally

_MOST_BANDS = 8
_SMALLEST_TABLE = 50
_FEWEST_ROWS = 5
_MOSTLY = 0.8
_TELLING_ODDS = 30.0
_ROWS_TO_COMPARE = 5000


@dataclass(frozen=True, eq=False)
class Edits:
    """Rows that kept their labels are compared cell by cell. The others are compared by sketches.

    Rows whose dates differ are never taken for edited ones, since they are what later rows look like.

    Attributes:
        digests: A byte of each cell's hash, by field and row.
        odds: For each field, the odds against two rows agreeing in it. They are 1 if its values come in rotation.
        dates: Whether each field holds dates.
        sketches: For each band of fields, a sketch of the rows without it.
    """

    digests: Array
    odds: Array
    dates: Array
    sketches: tuple[Sketch, ...]

    @classmethod
    def of(cls, fields: Sequence[Stored], cells: Sequence[Array], used: Array) -> Edits | None:
        if len(fields) < 2 or len(used) < _SMALLEST_TABLE:
            return None
        digests, dates = _digests(cells), np.array([storage == "moment" for _, storage in fields])
        sketches = tuple(Sketch.of(each) for each in without_each_band(cells, used, dates))
        return cls(digests, np.array([_odds(each[:_ROWS_TO_COMPARE]) for each in digests]), dates, sketches)

    def show_in(self, cells: Sequence[Array], used: Array, rows: Array, labelled: Array, namesakes: Array) -> bool:
        """Whether these `rows` of a batch are edited training rows. Those `labelled` have the labels of `namesakes`."""
        if len(labelled) >= _FEWEST_ROWS:
            agree = _digests([each[labelled] for each in cells]) == self.digests[:, namesakes]
            kept = agree.mean(axis=1) >= _MOSTLY
            if kept[self.dates].all() and 2 * kept.sum() >= len(kept) and self.odds[kept].prod() >= _TELLING_ODDS:
                return True
        if not self.sketches or len(rows) < self.sketches[0].fewest_rows:
            return False
        partial = without_each_band(cells, used, self.dates)
        return any(sketch.knows(Tally.of(each[rows])) for sketch, each in zip(self.sketches, partial, strict=True))


def _digests(cells: Sequence[Array]) -> Array:
    return np.array([each.astype(np.uint8) for each in cells])


def _odds(digests: Array) -> float:
    counts = np.bincount(digests)
    counts = counts[counts > 0]
    if len(counts) < 200 and counts.var() < 0.25 * counts.mean():
        return 1.0
    return float(len(digests) ** 2 / np.square(counts).sum())


def without_each_band(cells: Sequence[Array], used: Array, dates: Array) -> list[Array]:
    editable = np.flatnonzero(~dates).tolist()
    return [
        used - sum(cells[k] for k in editable[band::_MOST_BANDS]) for band in range(min(_MOST_BANDS, len(editable)))
    ]
