"""Where the marks go in a plot of score against width, with labels that do not cover each other."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import quantiles

from encadvisor.report.charts import Axis
from encadvisor.report.numbers import round_steps

WIDTH, HEIGHT, LEFT, BOTTOM = 460, 440, 52, 36
_CHARACTER, _LINE, _GAP, _RADIUS = 6.2, 12.5, 9, 4.5
_MOST_CHARACTERS = 22
_FAR_BEHIND = 4  # times the distance from the best score to the lower quartile

type Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Dot:
    """Its label starts at `label_x`, or ends there if it is `on_the_left`."""

    label: str
    x: float
    y: float
    label_x: float
    label_y: float
    on_the_left: bool


@dataclass(frozen=True)
class Scatter:
    """Ticks pair a value with its place. `frontier` has the dots that no narrower one beats, from left to right."""

    dots: tuple[Dot, ...]
    frontier: tuple[Dot, ...]
    width_ticks: tuple[tuple[int, float], ...]
    score_ticks: tuple[tuple[float, float], ...]

    @classmethod
    def of(cls, labels: Sequence[str], widths: Sequence[float], scores: Sequence[float]) -> Scatter:
        """Higher scores are higher up. One that is far behind the rest lies on the lower edge, with an arrow."""
        best, logs = max(scores), [math.log10(max(1, each)) for each in widths]
        quartile = quantiles(scores, method="inclusive")[0] if len(scores) > 4 else best
        floor = max(min(scores), best - _FAR_BEHIND * (best - quartile) if quartile < best else -math.inf)
        across, up = Axis.over([], min(logs) - 0.1, max(logs) + 0.1), Axis.over([], floor, best)

        def x_of(log: float) -> float:
            return round(LEFT + across.share(log) * (WIDTH - LEFT), 1)

        def y_of(score: float) -> float:
            return round((1 - up.share(score)) * (HEIGHT - BOTTOM), 1)

        points = [(x_of(log), y_of(max(score, floor))) for log, score in zip(logs, scores, strict=True)]
        texts = [_short(label) + " ↓" * (score < floor) for label, score in zip(labels, scores, strict=True)]
        dots = tuple(_labelled(texts, points))
        frontier: list[Dot] = []
        for dot in sorted(dots, key=lambda each: (each.x, each.y)):
            if not frontier or dot.y < frontier[-1].y:
                frontier.append(dot)
        steps = (1, 2, 5) if across.high - across.low < 2.5 else (1,)
        round_widths = (step * 10**power for power in range(7) for step in steps)
        return cls(
            dots,
            tuple(frontier),
            tuple((each, x_of(log)) for each in round_widths if across.low < (log := math.log10(each)) < across.high),
            tuple((each, y_of(each)) for each in round_steps(up.low, up.high, 8)),
        )


def _short(label: str) -> str:
    return label if len(label) <= _MOST_CHARACTERS else f"{label[: _MOST_CHARACTERS - 1]}…"


def _labelled(texts: Sequence[str], points: Sequence[tuple[float, float]]) -> Iterator[Dot]:
    """Each label takes the nearest free place beside its dot."""
    taken: list[Box] = [(x - _RADIUS, y - _RADIUS, x + _RADIUS, y + _RADIUS) for x, y in points]
    for text, (x, y) in zip(texts, points, strict=True):
        places = [
            Dot(text, x, y, round(x + side * (_GAP + min(abs(shift), 3) * 3), 1), y + shift * _LINE / 2, side < 0)
            for shift in sorted(range(-40, 41), key=lambda each: abs(each - 0.1))
            for side in (1, -1)
        ]
        dot = next((each for each in places if _is_free(_box(each), taken)), places[0])
        taken.append(_box(dot))
        yield dot


def _box(dot: Dot) -> Box:
    length = _CHARACTER * len(dot.label)
    left = dot.label_x - length * dot.on_the_left
    return left, dot.label_y - _LINE / 2, left + length, dot.label_y + _LINE / 2


def _is_free(box: Box, taken: Sequence[Box]) -> bool:
    left, top, right, bottom = box
    is_inside = left >= LEFT and right <= WIDTH and top >= 0 and bottom <= HEIGHT - BOTTOM
    return is_inside and not any(left < r and start < right and top < b and t < bottom for start, t, r, b in taken)
