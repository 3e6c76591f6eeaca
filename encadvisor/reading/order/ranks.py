"""Reads ordered labels as ranks."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite, nan

import numpy as np

from encadvisor.reading.order.grades import GRADES
from encadvisor.reading.order.ladders import ladder_placing
from encadvisor.reading.order.prefixes import prefix_position
from encadvisor.reading.order.ranges import range_position, rate_position
from encadvisor.reading.order.scales import scale_placing
from encadvisor.reading.text.label_table import LabelTable
from encadvisor.reading.text.labels import fold, same_label
from encadvisor.reading.vocabulary import is_off_scale
from encadvisor.reading.words import Words
from encadvisor.table import Column, Reader, level_text
from encadvisor.table.levels import in_both_precisions, level_number

# A label beyond the ends gets at most this many ranks more, so that one wild value cannot swamp a linear model.
FURTHEST = 3.0

NO_SCALE = ""
"""For an order that places no other label."""


def position_on(scale: str, text: str, topic: Words = ()) -> float | None:
    """Where a label lies on a scale, which is named by its family and details: "ladder:education", "rate"."""
    family, _, detail = scale.partition(":")
    if family == "number":
        return level_number(text)
    if scale == NO_SCALE or is_off_scale(text):
        return None
    if family == "range":
        dimension, _, unit = detail.partition(":")
        return range_position(text, dimension, float(unit))
    if family == "rate":
        return rate_position(text)
    if family == "prefix":
        return prefix_position(text, detail)
    if family == "grade":
        found = GRADES[detail](text)
        return None if found is None else found.position
    placing = scale_placing(text, detail, topic) if family == "scale" else ladder_placing(text, detail, topic)
    return None if placing is None else placing.position


@dataclass(frozen=True)
class RankReader(Reader):
    """Gives each label's rank from 0, and NaN to one that is off the scale.

    Attributes:
        off_scale: Labels that were seen at fit and have no rank.
        folds: Whether a new spelling of a label gets that label's rank.
        scale: The parser that places any other label (see `position_on`), with `topic` as its context.
        anchors: Pairs of a position on that scale and its rank, by position. New labels fall between them.
    """

    ranks: tuple[tuple[str, float], ...]
    off_scale: tuple[str, ...] = ()
    folds: bool = True
    scale: str | None = None
    topic: tuple[str, ...] = ()
    anchors: tuple[tuple[float, float], ...] = ()

    def apply(self, column: Column) -> Column:
        return column.with_level_numbers([self._rank(text) for text in column.texts])

    def without_guesses(self) -> RankReader:
        return RankReader(self.ranks, folds=False)

    def entries(self, off_scale: float) -> list[tuple[str, float]]:
        """Each known label with its rank, or with `off_scale`. A fraction is listed in both precisions."""
        own = [*((label, off_scale) for label in self.off_scale), *self.ranks]
        by_number = LabelTable(own).by_number
        both = in_both_precisions(by_number)
        return [*own, *((level_text(number), rank) for number, rank in both.items() if number not in by_number)]

    def _rank(self, text: str) -> float:
        if (rank := self._ranks.get(text)) is not None:
            return rank
        if self.folds and (known := self._folded.get(fold(text))) and same_label(text, known[0]):
            return known[1]
        if self.scale is None or len(self.anchors) < 2:
            return nan
        position = position_on(self.scale, text, self.topic)
        return self._between_anchors(position) if position is not None and isfinite(position) else nan

    def _between_anchors(self, position: float) -> float:
        positions, ranks = zip(*self.anchors, strict=True)
        inside = min(max(position, positions[0]), positions[-1])
        slope = (ranks[-1] - ranks[0]) / (positions[-1] - positions[0])
        beyond = min(max((position - inside) * slope, -FURTHEST), FURTHEST)
        return float(np.interp(inside, positions, ranks)) + beyond

    @cached_property
    def _ranks(self) -> LabelTable[float]:
        return LabelTable(self.entries(nan))

    @cached_property
    def _folded(self) -> dict[str, tuple[str, float]]:
        return {fold(label): (label, rank) for label, rank in self.ranks}
