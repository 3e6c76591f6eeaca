"""Each column's effect and the strongest crosses, as plain data that is safe to show."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from encadvisor.profiling.anonymity import is_personal
from encadvisor.report.charts import Axis
from encadvisor.report.distribution import Interval
from encadvisor.table import level_text

if TYPE_CHECKING:
    from encadvisor.advice import Advice
    from encadvisor.attribution.effects import Effect
    from encadvisor.attribution.interactions import Interaction

_MOST_UNORDERED, _MOST_ORDERED = 12, 36
_FEWEST_ON_A_CURVE = 5
_MOST_CROSSES = 3
_FIFTHS = ("lowest fifth", "second fifth", "middle fifth", "fourth fifth", "highest fifth")


@dataclass(frozen=True)
class Point:
    """A level or a range, and its effect on each series."""

    label: str
    values: tuple[float, ...]


@dataclass(frozen=True)
class Picture:
    """One column's effect. `curve` holds points that lie in order along a scale, and `bars` holds the others.

    The bars of a column that `is_spread` stand for fifths of its values, which they do not name.
    """

    curve: list[Point]
    bars: list[Point]
    n_left_out: int
    is_spread: bool = False

    @property
    def axis(self) -> Axis:
        values = (value for point in (*self.curve, *self.bars) for value in point.values)
        return Axis.over((Interval(value, value, value) for value in values), 0.0)


@dataclass(frozen=True)
class Grid:
    """The effect of two columns together on one series. A cell of too few rows is None."""

    columns: tuple[Hashable, Hashable]
    series: str
    across: list[str]
    rows: list[tuple[str, list[float | None]]]

    @property
    def reach(self) -> float:
        return max(abs(value) for _, cells in self.rows for value in cells if value is not None)


@dataclass(frozen=True)
class Effects:
    """
    Attributes:
        scale: What the model predicts: an "amount", a "probability", a "score" or a "vote".
        series: The classes that are drawn, or one empty name for an amount.
        columns: A picture for each column that moves the prediction and may be shown.
        crosses: The strongest first.
        inert: The columns that were varied, and did not move the prediction.
    """

    scale: str
    series: tuple[str, ...]
    columns: dict[Hashable, Picture]
    crosses: list[Grid]
    inert: frozenset[Hashable] = frozenset()

    @classmethod
    def of(cls, advice: Advice) -> Effects:
        survey = advice.survey
        predicted = [str(label) for label in survey.classes[len(survey.classes) == 2 :]] or [""]
        common = predicted if len(predicted) == 1 and advice.digest.overall else advice.digest.classes
        series = {predicted.index(name): name for name in common if name in predicted}  # in the charts' colours
        if not series:
            return cls(survey.scale, (), {}, [])
        pictures = {
            name: _picture(effect, list(series), advice.profile[name].kind != "nominal")
            for name, effect in survey.effects.items()
            if effect.values.any() and not is_personal(advice.profile[name])
        }
        shown = {name: each for name, each in pictures.items() if len(each.curve) + len(each.bars) > 1}
        crosses = [_grid(each, series) for each in survey.interactions if shown.keys() >= set(each.columns)]
        inert = frozenset(
            name for name, each in survey.effects.items() if each.roles[0] != "rest" and not each.values.any()
        )
        for name, values in survey.spreads.items():
            bars = [
                Point(label, tuple(row)) for label, row in zip(_FIFTHS, values[:, list(series)].tolist(), strict=True)
            ]
            shown[name] = Picture([], bars[::-1], 0, is_spread=True)
        return cls(survey.scale, tuple(series.values()), shown, crosses[:_MOST_CROSSES], inert)


def _picture(effect: Effect, series: Sequence[int], is_ordered: bool) -> Picture:
    def points(places: Sequence[int]) -> list[Point]:
        return [Point(level_text(effect.labels[k]), tuple(effect.values[k, series].tolist())) for k in places]

    shareable = np.flatnonzero(effect.shareable).tolist()
    named = [k for k in shareable if effect.roles[k] != "rest"]
    rest = [k for k in shareable if effect.roles[k] == "rest"]
    kept = named[: _MOST_ORDERED if is_ordered else _MOST_UNORDERED]
    kept = kept if is_ordered else sorted(kept, key=lambda k: -effect.values[k, series[0]])
    on_curve = is_ordered and len(kept) >= _FEWEST_ON_A_CURVE and (len(kept) > _MOST_UNORDERED or _are_numbers(effect))
    curve, bars = (kept, rest) if on_curve else ([], kept + rest)
    return Picture(points(curve), points(bars), len(named) - len(kept))


def _are_numbers(effect: Effect) -> bool:
    """A few words on a scale are bars, where each has room for its name."""
    return effect.roles[0] == "range" or not isinstance(effect.labels[0], str)


def _grid(interaction: Interaction, series: dict[int, str]) -> Grid:
    strongest = max(series, key=lambda k: interaction.strength[k])
    values = interaction.values[:, :, strongest]
    down, across = (np.flatnonzero(~np.isnan(values).all(axis=axis)) for axis in (1, 0))
    rows = [
        (level_text(interaction.labels[0][k]), [None if np.isnan(v) else float(v) for v in values[k, across]])
        for k in down
    ]
    return Grid(interaction.columns, series[strongest], [level_text(interaction.labels[1][k]) for k in across], rows)
