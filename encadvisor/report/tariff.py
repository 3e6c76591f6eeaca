"""The table of a readable plan, as text that may be shown."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from encadvisor.explain import listed
from encadvisor.profiling.anonymity import is_personal
from encadvisor.report.numbers import number

if TYPE_CHECKING:
    from encadvisor.advice import Advice
    from encadvisor.tariff import Tariff

_HEADINGS = {"woe": "WoE", "information_value": "IV", "log_odds": "log-odds"}
_TO_PREDICT = {
    "log_odds": "Add the base's log-odds and those of a row's bands to get the model's log-odds for that row.",
    "relativity": "Multiply the base's relativity, which is a rate, by those of a row's bands to get its prediction.",
    "difference": "Add the differences of a row's bands to the base's value in that column to get its prediction.",
}


@dataclass(frozen=True)
class Band:
    name: str
    cells: tuple[str, ...]


@dataclass(frozen=True)
class ShownTariff:
    """`base` has the cells of all rows together, and `columns` the bands of each column that the plan uses."""

    title: str
    legend: str
    headings: tuple[str, ...]
    base: tuple[str, ...]
    columns: dict[Hashable, list[Band]]
    information_value: dict[Hashable, float]

    @classmethod
    def of(cls, advice: Advice) -> ShownTariff | None:
        if (tariff := advice.banding) is None or not tariff.names:
            return None
        table = tariff.table.drop(columns="levels")
        base, *rows = zip(*([_cell(heading, each) for each in table[heading]] for heading in table), strict=True)
        columns: dict[Hashable, list[Band]] = {}
        hides = False
        for (column, text), (prefix, name), cells in zip(table.index[1:], tariff.names, rows, strict=True):
            is_harmless = prefix == "title: " or (prefix and not is_personal(advice.profile[column]))
            shown = text if is_harmless else prefix + name.showing_only(advice.digest.columns[column].shareable)
            hides |= shown != text
            columns.setdefault(column, []).append(Band(shown, cells))
        title = "Scorecard" if advice.context.classes else "Tariff"
        headings = tuple(_HEADINGS.get(each, each.replace("_", " ", 1)) for each in table)
        legend = _legend(tariff, advice) + " Levels that may name people are only in advice.tariff." * hides
        return cls(title, legend, headings, base, columns, tariff.information_value)

    def as_frame(self) -> pd.DataFrame:
        """Each column's name on a line of its own, above its bands."""
        lines = [("base", self.base)]
        for column, bands in self.columns.items():
            value = {"IV": _cell("information_value", self.information_value.get(column, float("nan")))}
            lines.append((str(column), tuple(value.get(each, "") for each in self.headings)))
            lines += [(f"  {band.name}", band.cells) for band in bands]
        names, cells = zip(*lines, strict=True)
        return pd.DataFrame(cells, index=names, columns=self.headings)


def _cell(heading: str, value: float) -> str:
    if pd.isna(value):
        return ""
    if heading == "rows":
        return f"{value:,}"
    if heading in ("woe", "information_value", "log_odds"):
        return f"{value:z.3f}".replace("-", "−")
    return number(value, 4 if heading == "relativity" else 3)


def _legend(tariff: Tariff, advice: Advice) -> str:
    sentences = []
    if "woe" in tariff.table:
        sentences.append(
            f"The rate is the share of {advice.context.classes[1]!r}, WoE the weight of evidence for it, "
            "and IV the information value."
        )
    if measure := next((each for each in _TO_PREDICT if each in tariff.table), None):
        apart = (
            f"The {_HEADINGS.get(measure, measure)} column compares each band with its column's largest, "
            "for a row that is in the largest of every other column. The model is more than these effects together."
        )
        sentences.append(_TO_PREDICT[measure] if tariff.adds_up else apart)
    if tariff.others:
        sentences.append(f"It also reads {listed(map(repr, tariff.others))}, encoded as you asked.")
    return " ".join(sentences)
