"""Where marks go. The templates draw them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from encadvisor.report.distribution import Bar, Interval
from encadvisor.report.numbers import round_steps

_MARGIN = 0.07
_RING_RADII = (26, 84)
_LABEL_RADIUS = 97
_MOST_RING_LABELS = 12


@dataclass(frozen=True)
class Axis:
    """Places values as percentages, so that a chart fits any width while its text keeps its size."""

    low: float
    high: float

    @classmethod
    def over(cls, intervals: Iterable[Interval | None], *included: float) -> Axis:
        """Wide enough for all the values. An interval far longer than their spread runs off the end."""
        given = [each for each in intervals if each]
        values = [value for value in (*(each.value for each in given), *included) if math.isfinite(value)] or [0.0]
        ends = [end for each in given for end in each if math.isfinite(end)]
        reaches = sorted(each.high - each.low for each in given if math.isfinite(each.high - each.low)) or [0.0]
        slack = max((max(values) - min(values)) / 2, reaches[len(reaches) // 2])
        low, high = max(min(values + ends), min(values) - slack), min(max(values + ends), max(values) + slack)
        margin = _MARGIN * (high - low) or abs(high) / 10 or 1.0
        return cls(low - margin, high + margin)

    def share(self, value: float) -> float:
        return 0.0 if math.isnan(value) else min(1.0, max(0.0, (value - self.low) / (self.high - self.low)))

    def at(self, value: float, flipped: bool = False) -> str:
        return f"{round(100 * (1 - self.share(value) if flipped else self.share(value)), 1):g}%"

    @property
    def ticks(self) -> list[float]:
        inset = _MARGIN * 0.8 * (self.high - self.low)  # room for the outer labels
        tried = (round_steps(self.low + inset, self.high - inset, parts) for parts in (3, 4, 5, 6))
        ticks = next((ticks for ticks in tried if len(ticks) > 1), [])
        return ticks[::2] if len(ticks) > 3 else ticks


Point = tuple[float, float]


@dataclass(frozen=True)
class Spoke:
    """One level of a cycle, drawn around the origin with the first level at the top."""

    label: str | None
    label_at: Point
    rim: Point
    mean: Point
    low: Point
    high: Point


def ring(bars: Sequence[Bar], period: float) -> list[Spoke]:
    """The first response of each level, as its distance from the centre. Empty if too few lie on the cycle."""
    placed = [(bar, bar.place) for bar in bars if bar.place is not None and bar.means]
    if len(placed) < 3:
        return []
    axis = Axis.over(bar.means[0] for bar, _ in placed)
    inner, outer = _RING_RADII
    spokes = []
    for k, (bar, place) in enumerate(placed):
        angle = math.tau * (place - placed[0][1]) / period
        radii = [_LABEL_RADIUS, outer, *(inner + (outer - inner) * axis.share(value) for value in bar.means[0])]
        points = [(round(radius * math.sin(angle), 1), round(-radius * math.cos(angle), 1)) for radius in radii]
        labelled = k % math.ceil(len(placed) / _MOST_RING_LABELS) == 0
        spokes.append(Spoke(bar.label if labelled else None, *points))
    return spokes
