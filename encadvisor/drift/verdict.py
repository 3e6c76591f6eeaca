"""Decides which columns have drifted.

Everything that is compared is a share of the rows. A share has changed if chance cannot explain the difference, and
the difference is also large enough to matter. Rows of one group count for less, as far as they are alike.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import chdtri, rel_entr

from encadvisor.arrays import Array
from encadvisor.drift.counts import Counts
from encadvisor.drift.outputs import shift
from encadvisor.drift.summary import FRACTION, MARKS, MISSING, OUT_OF_RANGE, UNREADABLE, UNSEEN, ColumnSummary, Summary

Change = Literal["refused", "missing", "unreadable", "unseen", "out_of_range", "fraction", "distribution"]
SHARES = {"unseen": UNSEEN, "missing": MISSING, "unreadable": UNREADABLE, "out_of_range": OUT_OF_RANGE}
_FALSE_ALARMS = 0.005
"""The chance, for the whole table, that a share differs beyond chance in rows that are like the training rows."""
_LEAST_CHANGE = 0.25
"""Cohen's h: from 0 to 1.6%, from 5% to 12%, or from 50% to 62%."""
_FEWEST_ROWS = 3
_OF_MARKS: dict[Change, int] = {
    "missing": MISSING,
    "unreadable": UNREADABLE,
    "unseen": UNSEEN,
    "out_of_range": OUT_OF_RANGE,
    "fraction": FRACTION,
}


@dataclass(frozen=True, eq=False)
class ColumnDrift:
    """`changes` is empty unless the column has drifted."""

    summary: ColumnSummary
    counts: Counts
    shares: Array
    shift: float
    changes: tuple[Change, ...]


@dataclass(frozen=True, eq=False)
class Drift:
    """The drifted columns come first, and each part is ordered by `shift`."""

    columns: tuple[ColumnDrift, ...]
    n_rows: int
    n_training_rows: int

    @property
    def drifted(self) -> list[ColumnDrift]:
        return [each for each in self.columns if each.changes]

    def to_frame(self) -> pd.DataFrame:
        columns = self.columns
        frame = {name: np.array([each.shares[mark] for each in columns]) for name, mark in SHARES.items()}
        frame["shift"] = np.array([each.shift for each in columns])
        frame["drifted"] = np.array([bool(each.changes) for each in columns], dtype=bool)
        index = pd.Index([each.summary.name for each in columns], name="column", tupleize_cols=False)
        return pd.DataFrame(frame, index=index)


def judged(summary: Summary, counts: Sequence[Counts], n_rows: int, group_size: float) -> Drift:
    columns = []
    for known, counted in zip(summary.columns, counts, strict=True):
        risk = _FALSE_ALARMS / len(counts) / len(known.likeness)
        test = _Test(summary.n_counted, summary.group_size, n_rows, group_size, risk)
        noise = sum(1 / each for each in test.worth(known.likeness[len(MARKS) :].max(initial=0)))
        moved = shift(known.watched, counted.sums, n_rows, float(noise))
        changes = tuple(dict.fromkeys(_changes(known, counted, test)))
        columns.append(ColumnDrift(known, counted, counted.marks / n_rows, moved, changes))
    return Drift(tuple(sorted(columns, key=lambda each: (not each.changes, -each.shift))), n_rows, summary.n_rows)


@dataclass(frozen=True)
class _Test:
    """Compares shares of the training rows with shares of the later rows."""

    n_before: float
    group_before: float
    n_now: float
    group_now: float
    risk: float

    def worth(self, likeness: Array | float) -> tuple[Array | float, Array | float]:
        """How many independent rows each side is worth."""
        before, now = (1 + (size - 1) * likeness for size in (self.group_before, self.group_now))
        return self.n_before / before, self.n_now / now

    def among(self, before: float, now: float) -> _Test:
        """For these shares of the rows."""
        return _Test(self.n_before * before, self.group_before, self.n_now * now, self.group_now, self.risk)

    def differs(self, before: Array | float, now: Array | float, likeness: Array | float, freedom: int = 1) -> bool:
        """By a G-test. `freedom` pays for a share that was picked from that many."""
        before, now = np.clip(before, 0, 1), np.clip(now, 0, 1)
        n_before, n_now = self.worth(likeness)
        pooled = (n_before * before + n_now * now) / (n_before + n_now)
        evidence = 2 * (n_before * _divergence(before, pooled) + n_now * _divergence(now, pooled))
        size = 2 * np.abs(np.arcsin(np.sqrt(now)) - np.arcsin(np.sqrt(before)))
        is_many = np.abs(now - before) * self.n_now > _FEWEST_ROWS - 0.5
        return bool(((evidence > chdtri(freedom, self.risk)) & (size >= _LEAST_CHANGE) & is_many).any())

    def rose(self, before: float, now: float, likeness: float) -> bool:
        return now > before and self.differs(before, now, likeness)


def _divergence(share: Array, other: Array) -> Array:
    return rel_entr(share, other) + rel_entr(1 - share, 1 - other)


def _changes(known: ColumnSummary, counted: Counts, test: _Test) -> Iterator[Change]:
    if counted.refusal:
        yield "refused"
    shares = counted.marks / test.n_now
    if known.moves_on:
        shares[[UNSEEN, OUT_OF_RANGE]] = 0, counted.far / test.n_now
    for change, mark in _OF_MARKS.items():
        if test.rose(known.marks[mark], shares[mark], known.likeness[mark]):
            yield change
    gaps = shares[MISSING] + shares[UNREADABLE]
    if gaps < known.marks[MISSING] and test.differs(known.marks[MISSING], gaps, known.likeness[MISSING]):
        yield "missing"  # such as when gaps are now filled upstream
    if known.moves_on:
        return
    # Where many levels are unseen anyway, a renamed one shows by being so common. Each group may bring one.
    commonest = max(counted.new_levels.values(), default=0) / test.n_now
    if test.rose(known.commonest_unseen, commonest, 1.0 if known.commonest_unseen else known.likeness[UNSEEN]):
        yield "unseen"
    if counted.cells.any() and known.cells.any() and _is_spread_otherwise(known, counted.cells, test):
        yield "distribution"


def _is_spread_otherwise(known: ColumnSummary, by_cell: Array, test: _Test) -> bool:
    """Among the rows that have a value."""
    before, now, likeness = known.cells, by_cell / by_cell.sum(), known.likeness[len(MARKS) :]
    test = test.among(1 - known.marks[MISSING], by_cell.sum() / test.n_now)
    if test.differs(known.gauge.spans(before), known.gauge.spans(now), likeness):
        return True
    risen = now > before  # many small changes, together
    return len(now) > 2 and test.differs(before[risen].sum(), now[risen].sum(), likeness.max(), len(now) - 1)
