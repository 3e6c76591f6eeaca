"""A comparison of encoders: in sentences, as text and as a page."""

import math
import textwrap
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from encadvisor.comparison import ADVISED
from encadvisor.report import scatter
from encadvisor.report.distribution import Interval
from encadvisor.report.html import Destination, page_of
from encadvisor.report.measure import Measure, standing_of
from encadvisor.report.numbers import counted, duration, in_ascii, number
from encadvisor.report.scatter import Scatter
from encadvisor.report.text import as_table, wrapped

if TYPE_CHECKING:
    from encadvisor.comparison import Comparison

MOST_COLUMNS = 10
_PALEST = 0.25


@dataclass(frozen=True)
class Row:
    """One encoder with one model. Its `score` is as people quote it, and its `gain` is positive where it is better."""

    key: Hashable
    is_reference: bool
    score: Interval
    gain: Interval
    width: int
    seconds: float
    params: str

    @classmethod
    def of(cls, key: Hashable, is_reference: bool, row: Any, measure: Measure) -> Row:
        score = Interval(measure.quoted(row.score), *sorted([measure.quoted(row.low), measure.quoted(row.high)]))
        params = ", ".join(f"{name}={value!r}" for name, value in row.params.items())
        gain = measure.gain(Interval(row.gain, row.gain_low, row.gain_high), row.score - row.gain)
        return cls(key, is_reference, score, gain, int(row.width), row.seconds, params)

    @property
    def name(self) -> str:
        return str(self.key)

    @property
    def standing(self) -> str:
        return "" if self.is_reference else standing_of(self.gain)

    @property
    def tone(self) -> str:
        return "ours" if self.key == ADVISED else self.standing if self.standing in ("better", "worse") else "muted"


@dataclass(frozen=True)
class Ranking:
    """One model's encoders, the best first. `unscored` names those that failed or were not reached in time."""

    model: Hashable
    measure: Measure
    rows: tuple[Row, ...]
    unscored: tuple[str, ...]

    @property
    def encoders(self) -> list[Row]:
        return [each for each in self.rows if each.key != ADVISED]

    @property
    def headline(self) -> str:
        best = self.encoders[0]
        return f"{best.name} beats one-hot." if best.standing == "better" else "No encoder clearly beats one-hot."

    @property
    def sentence(self) -> str:
        best, reference = self.encoders[0], next(each for each in self.rows if each.is_reference)
        if best is reference:
            text = f"One-hot does best, with {_quoted(best, self.measure)}."
        else:
            text = f"The best encoder, {best.name}, has {_quoted(best, self.measure)}."
            text += f" One-hot has {number(reference.score.value, 4)} from {reference.width:,}."
        for ours in (each for each in self.rows if each.key == ADVISED):
            text += f" The advised plan, which may use every column in any way, has {number(ours.score.value, 4)}."
        return text

    @property
    def scatter(self) -> Scatter:
        scores = [self.measure.signed(each.score.value) for each in self.rows]
        return Scatter.of([each.name for each in self.rows], [each.width for each in self.rows], scores)


@dataclass(frozen=True)
class Cell:
    """`strength` runs from 0 to 1, and is faint for a gain within noise."""

    text: str
    gain: Interval
    standing: str
    strength: float


def comparison_page(comparison: Comparison, path: Destination = None) -> str:
    columns = sorted(comparison.levels, key=lambda name: -comparison.levels[name])[:MOST_COLUMNS]
    gains, rankings = _as_quoted(comparison, comparison.of_columns(columns)), _rankings(comparison)
    return page_of(
        "comparison.html",
        path,
        comparison=comparison,
        measure=Measure.of(comparison.metric),
        columns=columns,
        rankings=[(each, _heat_map(each, columns, gains)) for each in rankings],
        notes=[*comparison.notes, *_failures(comparison, with_messages=False)],
        plot=scatter,
    )


def comparison_text(comparison: Comparison) -> str:
    target = "" if comparison.target is None else f" on {comparison.target!r}"
    sizes = f"{counted(comparison.n_rows, 'row')}, {counted(len(comparison.levels), 'categorical column')}"
    lines = [f"Encoders compared{target}: {sizes}"]
    for ranking in _rankings(comparison):
        lines += ["", wrapped("", f"{ranking.model}: {ranking.headline} {ranking.sentence}"), _listed(ranking)]
    notes = [*comparison.notes, *_failures(comparison, with_messages=True)]
    lines += ["", wrapped("", comparison.method), *(wrapped("Note: ", note) for note in notes)]
    return in_ascii("\n".join(lines))


def by_column_text(comparison: Comparison) -> str:
    """For each column, the encoder that gains most, and whether that is more than noise."""
    rows: dict[tuple[Hashable, Hashable], tuple[Hashable, Interval]] = {}
    for (model, column, encoder), *gain in _as_quoted(comparison, comparison.by_column).dropna().itertuples(name=None):
        if (model, column) not in rows or gain[0] > rows[model, column][1].value:
            rows[model, column] = encoder, Interval(*gain)
    cells = [
        (model, column, comparison.levels[column], encoder, number(gain.value, 2, signed=True), standing_of(gain))
        for (model, column), (encoder, gain) in rows.items()
    ]
    header = ["model", "column", "levels", "best encoder", "gain", "over one-hot"]
    return in_ascii(as_table(pd.DataFrame(cells, [""] * len(cells), header)))


def _rankings(comparison: Comparison) -> list[Ranking]:
    measure, rankings = Measure.of(comparison.metric), []
    for model in comparison.table.index.unique("model"):
        own = [(row.Index[1], row) for row in comparison.table.itertuples() if row.Index[0] == model]
        rows = tuple(
            Row.of(name, name == comparison.reference, row, measure) for name, row in own if math.isfinite(row.score)
        )
        rankings.append(Ranking(model, measure, rows, tuple(str(n) for n, row in own if not math.isfinite(row.score))))
    return rankings


def _as_quoted(comparison: Comparison, by_column: pd.DataFrame) -> pd.DataFrame:
    """Gains by column, in the units in which the scores are quoted."""
    measure, scores = Measure.of(comparison.metric), comparison.table["score"].to_dict()
    gains = [
        measure.gain(Interval(*gain), scores[model, comparison.reference])
        for (model, *_), *gain in by_column.itertuples(name=None)
    ]
    return pd.DataFrame(gains, by_column.index, by_column.columns)


def _quoted(row: Row, measure: Measure) -> str:
    return f"{measure.name} {number(row.score.value, 4)} from {counted(row.width, 'input')}"


def _listed(ranking: Ranking) -> str:
    rows = {
        each.name: [
            number(each.score.value, 4),
            "" if each.is_reference else number(each.gain.value, 2, signed=True),
            each.standing,
            f"{each.width:,}",
            duration(each.seconds).replace("µ", "u"),
            each.params,
        ]
        for each in ranking.rows
    }
    rows |= {name: ["n/a", *[""] * 5] for name in ranking.unscored}
    header = [ranking.measure.name, "gain", "over one-hot", "width", "a fold", "params"]
    return textwrap.indent(as_table(pd.DataFrame.from_dict(rows, orient="index", columns=header)), "  ")


def _failures(comparison: Comparison, with_messages: bool) -> list[str]:
    """A message may quote single cells, which a page must not show."""
    return [
        f"{encoder} has no score with {model}: {error.splitlines()[0] if with_messages else error.partition(':')[0]}"
        for (model, encoder), error in comparison.failures.items()
    ]


def _heat_map(ranking: Ranking, columns: Sequence[Hashable], frame: pd.DataFrame) -> dict[str, list[Cell | None]]:
    """Each encoder's cells, with None for a column on which it has no score."""
    gains = {
        (column, encoder): Interval(*gain)
        for (model, column, encoder), *gain in frame.itertuples(name=None)
        if model == ranking.model and all(map(math.isfinite, gain))
    }
    greatest = max((abs(each.value) for each in gains.values()), default=0.0) or 1.0
    decimals = max(0, 2 - math.floor(math.log10(greatest)))

    def cell(gain: Interval) -> Cell:
        standing = standing_of(gain)
        is_clear, size = standing in ("better", "worse"), math.sqrt(abs(gain.value) / greatest)
        strength = max(_PALEST, size) if is_clear else size * _PALEST
        text = f"{gain.value:+,.{decimals}f}" if decimals < 7 and greatest < 1e6 else number(gain.value, 2, signed=True)
        is_nil = not round(gain.value, decimals)
        return Cell("0" if is_nil else text.replace("-", "−"), gain, standing, round(strength, 2))

    return {
        row.name: [cell(gain) if (gain := gains.get((column, row.key))) else None for column in columns]
        for row in ranking.encoders
        if not row.is_reference
    }
