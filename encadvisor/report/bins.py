"""Cuts amounts and dates at round values, so that no bin is small and no edge is a row's extreme."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.report.numbers import round_number, round_steps
from encadvisor.report.privacy import MIN_ROWS

_MOST_BINS = 12
_TAIL = 0.02
_UNITS: dict[Literal["Y", "M", "D", "m", "s"], float] = {"Y": 3.156e7, "M": 2.63e6, "D": 86_400, "m": 60, "s": 1}


@dataclass(frozen=True)
class Bins:
    """`names` spells each edge. The outer bins are open."""

    edges: list[float]
    names: list[str]
    dates: bool

    @classmethod
    def of(cls, numbers: Array, dates: bool) -> "Bins":
        ordered = np.sort(numbers[~np.isnan(numbers)])
        if len(ordered) < 2 * MIN_ROWS:
            return cls([], [], dates)
        tail = max(MIN_ROWS, int(_TAIL * len(ordered)))
        if ordered[tail - 1] == ordered[-tail]:  # nearly all are one value, and the tails are what there is to see
            tail = MIN_ROWS
        low, high = float(ordered[tail - 1]), float(ordered[-tail])
        candidates = _calendar_edges(low, high) if dates else _round_edges(low, high, not (ordered[:1000] % 1).any())
        kept, start = {}, 0
        for edge, below in zip(candidates, ordered.searchsorted(list(candidates)), strict=True):
            if min(below - start, len(ordered) - below) >= MIN_ROWS:
                kept[edge], start = candidates[edge], below
        return cls(list(kept), list(kept.values()), dates)

    @property
    def labels(self) -> list[str]:
        if not self.names:
            return ["any value"]
        between = [f"{low} to {high}" for low, high in pairwise(self.names)]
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
    unit = next((unit for unit, seconds in _UNITS.items() if high - low >= 4 * seconds), "s")
    first, last = np.array([low, high]).astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)
    moments = np.array(round_steps(first, last, _MOST_BINS, least_step=1), np.int64).astype(f"datetime64[{unit}]")
    return {float(each.astype("datetime64[s]").astype(np.int64)): str(each).replace("T", " ") for each in moments}
