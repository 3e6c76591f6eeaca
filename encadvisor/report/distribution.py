"""A column's rows by level or bin, with the mean target of each."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import stdtrit

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile
from encadvisor.profiling.anonymity import MIN_ROWS, Anonymity, is_personal
from encadvisor.report.bins import Bins
from encadvisor.report.numbers import counted
from encadvisor.report.privacy import texts_of
from encadvisor.table import Column, Target

Role = Literal["level", "bin", "rest"]
_MOST_LEVELS = {"numeric": 14, "datetime": 14, "ordinal": 36, "cyclic": 31}
_MOST_UNORDERED = 12
_MOST_CLASSES = 4
_Z = 1.96
MISSING = "missing"


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Bar:
    """Some rows of a column. `means` has one entry for each response, and none if the rows are too few to show.

    `place` is where the rows lie on the column's scale or cycle, if they do.
    """

    label: str
    role: Role
    rows: int
    means: tuple[Interval, ...]
    place: float | None = None

    @property
    def is_pooled(self) -> bool:
        return self.role == "rest" and self.label != MISSING


@dataclass(frozen=True, eq=False)
class Responses:
    """What is averaged over a level: the target, or whether it is each of the commonest classes."""

    classes: tuple[str, ...]
    values: list[Array]

    @classmethod
    def of(cls, target: Target) -> Responses:
        if not target.classes:
            return cls((), [target.values])
        counts = np.bincount(target.values)
        common = [code for code in np.argsort(-counts, kind="stable")[:_MOST_CLASSES] if counts[code] >= MIN_ROWS]
        # One class of two tells where the other's rows are.
        shown = sorted(common)[1:] if target.kind == "binary" else common
        return cls(tuple(str(target.classes[code]) for code in shown), [1.0 * (target.values == k) for k in shown])

    def by_slot(self, slots: Array, rows: Array) -> list[tuple[Interval, ...]]:
        """95% intervals: Wilson's for a share, and Student's for a mean."""
        n = np.maximum(rows, 2)
        intervals = []
        for values in self.values:
            mean = center = np.bincount(slots, values, len(n)) / n
            if self.classes:
                center = (n * mean + _Z**2 / 2) / (n + _Z**2)
                reach = _Z * np.sqrt(n * mean * (1 - mean) + _Z**2 / 4) / (n + _Z**2)
            else:
                squares = np.bincount(slots, (values - mean[slots]) ** 2, len(n))
                reach = stdtrit(n - 1, 0.975) * np.sqrt(squares / (n - 1) / n)
            intervals.append(np.column_stack([mean, center - reach, center + reach]).tolist())
        return [tuple(Interval(*each[k]) for each in intervals) for k in range(len(n))]


def find_bins(column: Column, found: ColumnProfile) -> Bins | None:
    """None if the column is shown level by level."""
    if found.kind not in _MOST_LEVELS or (found.n_levels <= _MOST_LEVELS[found.kind] and found.rare_share < 0.5):
        return None
    if found.kind == "ordinal" or (found.kind == "cyclic" and found.positions):  # their numbers are ours
        return None
    return Bins.of(column.read(found.values).numbers, dates=found.kind == "datetime")


def distribution(
    column: Column, found: ColumnProfile, bins: Bins | None, responses: Responses, anonymity: Anonymity
) -> tuple[Bar, ...]:
    """In the column's order if it has one, and otherwise the commonest first. Then the rest, then the missing."""
    if is_personal(found):
        return ()
    numbers = column.read(found.values).numbers if found.kind in _MOST_LEVELS else np.full(len(column), np.nan)
    role: Role = "bin" if bins else "level"
    if bins:
        labels, slots = _by_bin(numbers, bins, anonymity)
    else:
        labels, slots = _by_level(column.read(found.labels), _MOST_LEVELS.get(found.kind, _MOST_UNORDERED), anonymity)
    labels.append(MISSING)
    slots = slots % len(labels)  # so that -1 is the last
    rows = np.bincount(slots, minlength=len(labels))
    allowed = anonymity.allows(slots, len(labels))
    means = [each if shown else () for each, shown in zip(responses.by_slot(slots, rows), allowed, strict=True)]
    places = np.bincount(slots, numbers, len(rows)) / np.maximum(rows, 1)
    named = [
        Bar(labels[k], role, int(rows[k]), means[k], None if np.isnan(places[k]) else float(places[k]))
        for k in np.argsort(places[:-2], kind="stable")
        if allowed[k]
    ]
    rest = [Bar(labels[k], "rest", int(rows[k]), means[k]) for k in (-2, -1) if rows[k]]
    return (*named, *rest)


def _by_bin(numbers: Array, bins: Bins, anonymity: Anonymity) -> tuple[list[str], Array]:
    """Labels, and each row's slot among them or -1. The last label stands for the bins that may not be shown."""
    slots, n_bins = bins.slots(numbers), len(bins.labels)
    allowed = anonymity.allows(slots + 1, n_bins + 1)[1:]
    return [*bins.labels, "rare values"], np.where((slots < 0) | allowed[slots], slots, n_bins)


def _by_level(column: Column, at_most: int, anonymity: Anonymity) -> tuple[list[str], Array]:
    """Labels, and each row's slot among them or -1. The last label stands for all the levels that have none."""
    shown = anonymity.levels(column, at_most)
    slot = np.append(np.full(len(column.levels), len(shown)), -1)
    slot[shown] = np.arange(len(shown))
    rest = counted(len(column.levels) - len(shown), "other level" if len(shown) == at_most else "rare level")
    return [*texts_of(column, shown), rest], slot[column.codes]
