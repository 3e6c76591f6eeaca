"""Cuts amounts and dates at round values, so that no bin is small and no edge is a row's extreme."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.anonymity import MIN_ROWS
from encadvisor.report.numbers import round_number, round_steps

_MOST_BINS = 12
_TAIL = 0.02
_CALENDAR_STEPS = {"m": (1, 5, 15, 60, 180, 360), "D": (1, 2, 7, 14), "M": (1, 2, 3, 6), "Y": (1, 2, 5, 10, 20, 100)}


@dataclass(frozen=True)
class Bins:
    """`names` spells each edge. A bin holds its lower edge, and the outer bins are open."""

    edges: list[float]
    names: list[str]
    dates: bool
    whole: bool = False

    @classmethod
    def of(cls, numbers: Array, dates: bool) -> Bins:
        ordered = np.sort(numbers[~np.isnan(numbers)])
        if len(ordered) < 2 * MIN_ROWS:
            return cls([], [], dates)
        tail = max(MIN_ROWS, int(_TAIL * len(ordered)))
        if ordered[tail - 1] == ordered[-tail]:  # nearly all are one value, and the tails are what there is to see
            tail = MIN_ROWS
        low, high = float(ordered[tail - 1]), float(ordered[-tail])
        whole = not dates and np.array_equal(ordered, np.floor(ordered))
        candidates = _calendar_edges(low, high) if dates else _round_edges(low, high, whole)
        kept, start = {}, 0
        for edge, below in zip(candidates, ordered.searchsorted(list(candidates)).tolist(), strict=True):
            if min(below - start, len(ordered) - below) >= MIN_ROWS:
                kept[edge], start = candidates[edge], below
        return cls(list(kept), list(kept.values()), dates, whole)

    @property
    def labels(self) -> list[str]:
        if not self.names:
            return ["any value"]
        between = [
            low if self.whole and width == 1 else f"{low} to {high}"
            for (low, high), width in zip(pairwise(self.names), np.diff(self.edges), strict=True)
        ]
        first, last = ("before {}", "from {}") if self.dates else ("under {}", "{} or more")
        return [first.format(self.names[0]), *between, last.format(self.names[-1])]

    def exact_name(self, edge: int) -> str:
        """An edge as a value: a year's edge is its first day."""
        name = self.names[edge]
        return str(np.datetime64(name, "D")) if self.dates and " " not in name else name

    def slots(self, numbers: Array) -> Array:
        """Each row's bin, or -1 where it is missing."""
        return np.where(np.isnan(numbers), -1, np.searchsorted(self.edges, numbers, side="right"))


def _round_edges(low: float, high: float, whole: bool) -> dict[float, str]:
    return {edge: round_number(edge) for edge in round_steps(low, high, _MOST_BINS, least_step=float(whole))}


def _calendar_edges(low: float, high: float) -> dict[float, str]:
    ends = np.array([low, high]).astype("datetime64[s]")
    for unit, steps in _CALENDAR_STEPS.items():
        first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64)
        if step := next((step for step in steps if last - first <= step * _MOST_BINS), None):
            moments = np.arange(first - first % step, last + 1, step).astype(f"datetime64[{unit}]")
            seconds = moments.astype("datetime64[s]").astype(float)
            return {edge: str(each).replace("T", " ") for edge, each in zip(seconds.tolist(), moments, strict=True)}
    return {}
