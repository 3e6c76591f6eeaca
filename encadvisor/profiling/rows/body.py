"""What the cells of each column look like, and how well a row fits them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile, zip_longest
from typing import Literal

from encadvisor.reading.numbers.amounts import bare_unit, split_amount
from encadvisor.reading.vocabulary import is_off_scale, spellings

Cells = Sequence[str]
"""A row's cells as trimmed text. An empty cell is ""."""

Match = Literal["agrees", "clashes", "is_new", "is_gap", "says_nothing"]

SAMPLED_ROWS = 200
NUMBER = "9"
_COMPARED_COLUMNS = 60
_OFTEN = 0.6
_MOSTLY = 0.8
_NEARLY_ALL = 0.95
_MOST_WORDS_ON_TOP = 3
_FEWEST_FOR_LEVELS = 12
_BARE_NUMBER = re.compile(r"[-+−(]?[$€£¥]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[-%)€]?")
_WORDS = re.compile(r"[^\W\d_]+(?:[\s_'’-]+[^\W\d_]+)*")
_DIGIT = re.compile(r"\d")
_SIGN = re.compile(r"[^\w\s.,'’&/-]|\.$")


@lru_cache(maxsize=4096)
def figure_shape(text: str) -> str | None:
    """The form of a number, date or code: "9" for any number, and "a999" for "C123". None for words."""
    if _BARE_NUMBER.fullmatch(text):
        return NUMBER
    digits = len(_DIGIT.findall(text))
    if not digits or (2 * digits < sum(map(str.isalpha, text)) and not _starts_with_amount(text)):
        return None
    return _DIGIT.sub("9", _WORDS.sub("a", text))


def _starts_with_amount(text: str) -> bool:
    return text[0].isdigit() and len(text.split()) <= 2


def is_placeholder(text: str) -> bool:
    """Whether a cell says that there is no value, as "?" and "n/a" do."""
    listed = (spellings("words", name) for name in ("placeholders", "code_like_placeholders"))
    return any(text.casefold() in each for each in listed) or is_off_scale(text)


def n_filled(cells: Cells) -> int:
    return sum(map(bool, cells))


class ColumnForm:
    """One column of a sample of rows."""

    def __init__(self, cells: Cells) -> None:
        self.counts = Counter(filter(None, cells))
        self._n_rows, self.n_filled = len(cells), self.counts.total()
        self.is_filled = self.n_filled >= _NEARLY_ALL * len(cells) > 0
        self.is_often_filled = self.n_filled >= _OFTEN * len(cells) > 0
        self._first = [text for text in cells[:_MOST_WORDS_ON_TOP] if text]
        self._shapes: Counter[str | None] = Counter()
        for text, count in self.counts.items():
            self._shapes[figure_shape(text)] += count

    @cached_property
    def holds_figures(self) -> bool:
        """Numbers, dates or codes. Placeholders do not count, nor do words on top, which may be of the header."""
        figures = self.n_filled - self._shapes[None]
        if not figures or figures >= _MOSTLY * self.n_filled:
            return figures > 0
        words = Counter({text: count for text, count in self.counts.items() if figure_shape(text) is None})
        words.subtract(takewhile(words.__contains__, self._first))
        n_words = sum(count for text, count in words.items() if len(words) > 9 or not is_placeholder(text))
        return figures >= _MOSTLY * (figures + n_words)

    @cached_property
    def holds_numbers(self) -> bool:
        return self.holds_figures and self._shapes[NUMBER] >= _MOSTLY * (self.n_filled - self._shapes[None])

    @cached_property
    def holds_levels(self) -> bool:
        """Whether the values repeat so much that a new one is a surprise."""
        once = sum(count == 1 for count in self.counts.values())
        return self.n_filled >= _FEWEST_FOR_LEVELS and once <= 2 + self.n_filled / 100 and len(self.counts) > once

    def match(self, text: str) -> Match:
        if not text:
            return "is_gap" if self.is_filled else "says_nothing"
        shape = figure_shape(text)
        if shape is not None and self._shapes[shape] and self.holds_figures:
            # The name "Q1" has the shape of the answers "A1" to "A5".
            return "is_new" if shape[0] == "a" and self.holds_levels and text not in self.counts else "agrees"
        if self.counts[text] > self.holds_figures:  # one word among figures may be this very cell
            # A survey names a tick box after the one value that it holds.
            is_tick_box = len(self.counts) == 1 and self.n_filled < self._n_rows
            is_level = self.counts[text] > 1 and not is_tick_box and not self.holds_figures
            return "agrees" if is_level else "says_nothing"
        if not (self.holds_figures or self.holds_levels) or is_placeholder(text):
            return "says_nothing"
        if not self.holds_figures:
            return "is_new"
        is_other_figure = not self.holds_numbers and (shape is not None or _WORDS.sub("", text).isdigit())
        return "says_nothing" if is_other_figure or (self.holds_numbers and _is_amount(text)) else "clashes"

    def is_usual_number(self, text: str) -> bool:
        """Whether the column has numbers that are about as long, before and after the decimal mark."""
        whole, has_fraction = _size(text)
        return any(abs(whole - other) <= (whole < 4) for other, fraction in self._sizes if fraction == has_fraction)

    def is_unusual_label(self, text: str) -> bool:
        """Whether a text is far longer than the column's own, or has a sign that they lack, as "Source: ONS" has."""
        longest, signs = self._labels
        return len(text) > 1.5 * longest + 15 or not signs.issuperset(_SIGN.findall(text))

    @cached_property
    def _sizes(self) -> set[tuple[int, bool]]:
        return {_size(text) for text in self.counts if figure_shape(text) == NUMBER}

    @cached_property
    def _labels(self) -> tuple[int, set[str]]:
        """The greatest length and the signs that two cells bear out, since one may be the cell in question."""
        cells = list(self.counts.elements())
        signs = Counter(sign for text in cells for sign in set(_SIGN.findall(text)))
        return min(sorted(map(len, cells))[-2:], default=0), {sign for sign, count in signs.items() if count > 1}


def _is_amount(text: str) -> bool:
    split = split_amount(text, ".") or split_amount(text, ",")
    return split is not None and bare_unit(*split[1:]) is not None


def _size(number: str) -> tuple[int, bool]:
    whole, *fraction = re.split("[.,]", number, maxsplit=1)
    return len(_DIGIT.findall(whole)), bool(fraction)


@dataclass(frozen=True)
class Fit:
    """The places of a row's cells, by how they match their columns.

    Attributes:
        agreeing: A figure of the column's shape, or a level that it often has.
        clashing: A word where the column has figures.
        new: A label that a column of few levels never has.
        gaps: Nothing, where the column is nearly always filled.
    """

    agreeing: list[int]
    clashing: list[int]
    new: list[int]
    gaps: list[int]


class Body:
    """The columns of some rows, most of which are data. Rows of one cell, and thin ones at the end, may be notes."""

    def __init__(self, rows: Sequence[Cells]) -> None:
        rows = rows[:SAMPLED_ROWS]
        counts = list(map(n_filled, rows))
        usual = sorted(counts)[len(counts) * 2 // 3] if rows else 0
        last = max((place for place, count in enumerate(counts) if 4 * count > 3 * usual), default=0)
        self.rows = [cells for cells, count in zip(rows[: last + 1], counts, strict=False) if count > 1] or rows
        by_column = zip_longest(*(cells[:_COMPARED_COLUMNS] for cells in self.rows), fillvalue="")
        self.columns = [ColumnForm(cells) for cells in by_column]

    def fit(self, cells: Cells) -> Fit:
        padded = [*cells, *[""] * len(self.columns)]
        matches = [column.match(text) for column, text in zip(self.columns, padded, strict=False)]
        kinds = ("agrees", "clashes", "is_new", "is_gap")
        return Fit(*([place for place, match in enumerate(matches) if match == kind] for kind in kinds))
