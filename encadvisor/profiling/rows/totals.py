"""Finds the rows that add up other rows. The sums are the evidence, and a word such as "Total" asks for less of it."""

import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import nan

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.rows.body import NUMBER, Body, Cells, Fit, figure_shape, is_placeholder
from encadvisor.reading.numbers.amounts import split_amount
from encadvisor.table import Column, Table

_WORDS = (
    *("total", "totals", "subtotal", "sum", "all", "overall", "average", "mean"),
    *("totale", "totales", "totaal", "totaux", "ensemble", "suma", "summa", "razem", "ogółem", "celkem", "toplam"),
    *("summe", "zwischensumme", "gesamtsumme", "gesamt", "insgesamt", "gesamtergebnis", "zusammen"),
    *("итого", "итог", "всего"),
)
_UNSPACED = ("合计", "总计", "小计", "合計", "總計", "総計", "小計", "総数", "합계", "소계", "총계")
_ANY_WORD, _ANY_UNSPACED = "|".join(_WORDS), "|".join(_UNSPACED)
_HAS_WORD = re.compile(rf"^\W*(?:grand )?(?:{_ANY_WORD})\b|\b(?:{_ANY_WORD})\W*(?:\(.*\))?$|{_ANY_UNSPACED}")
_IS_WORD = re.compile(rf"\W*(?:(?:grand|sub|sous|общий)[ -])?(?:{_ANY_WORD}|{_ANY_UNSPACED})(?: g[eé]n?[eé]?ral)?\W*")
MOST_ROWS_BELOW = 5000
_LABEL_COLUMNS = 3
_LONGEST_LABEL = 60
_SUMMED_AT_EACH_END = 3
_MOST_MARKS = 200
_SHARE_OF_A_LEVEL = 0.3
# The digits on which a row and a sum must agree. Each makes chance ten times rarer.
_DIGITS_WITH_WORD, _DIGITS_WITH_HINT, _DIGITS_ALONE, _DIGITS_FOR_SEARCH = 1, 3, 6, 2
_MOST_DIGITS_A_COLUMN = 4  # long numbers may add up by their nature, as logarithms do


def total_label(cells: Cells) -> str | None:
    """The cell that has a word for a total, among the first that are filled."""
    labels = [text.casefold() for text in cells if text][:_LABEL_COLUMNS]
    return next((text for text in labels if len(text) <= _LONGEST_LABEL and _HAS_WORD.search(text)), None)


def summed_places(numeric: list[int]) -> list[int]:
    """A few columns of numbers are evidence enough."""
    return sorted({*numeric[:_SUMMED_AT_EACH_END], *numeric[-_SUMMED_AT_EACH_END:]})


@dataclass(frozen=True)
class _Claim:
    """The numbers of a row that may be totals, and the place of each one's last digit."""

    values: Array
    units: Array
    is_labelled: bool

    def digits(self, sums: Array, counts: Array) -> Array:
        """The digits that the values share with each row of sums. Rounded parts may miss their total a little."""
        values, misses = self.values, np.abs(sums - self.values)
        with np.errstate(invalid="ignore", divide="ignore"):
            is_close = misses <= self.units * np.sqrt(counts) * 0.5 + 1e-9 * np.abs(values)
            digits = np.log10(np.abs(values) / np.maximum(4 * misses, _roundness(values, self.units)))
        is_first = np.array([value not in values[:place] for place, value in enumerate(values)])
        # Small numbers agree by chance, however many columns hold them. So may one column of many.
        agrees = is_close & is_first & (digits >= 1)
        is_enough = agrees.sum(axis=1) >= (1 if self.is_labelled or (~np.isnan(values)).sum() <= 2 else 2)
        return np.where(agrees, digits.clip(max=_MOST_DIGITS_A_COLUMN), 0).sum(axis=1) * is_enough


class Totals:
    """Follows a table's sums from one batch of rows to the next.

    A mark is the running sums at a place where a group of rows may start: the top, a total, a heading or a gap.
    """

    def __init__(self, body: Body, sample: Sequence[Cells]) -> None:
        self._body = body
        numbers = [place for place, column in enumerate(body.columns) if column.holds_numbers]
        self._places = summed_places(numbers)
        self._decimals = [_decimal_mark(list(body.columns[place].counts)) for place in self._places]
        self._running = np.zeros((3, len(self._places)))
        self._marks = deque([self._running], maxlen=_MOST_MARKS)
        self._largest = np.zeros(len(self._places))
        labels = [label for cells in sample if (label := total_label(cells)) and _is_whole(body.fit(cells))]
        self._label_counts = {label: labels.count(label) for label in labels}
        self._n_sampled = len(sample)
        self._proven: set[str] = set()
        self.found_any = False

    def begin(self, table: Table) -> None:
        """Take the next batch. Every row counts toward the sums, until it is left out."""
        numbers = [_numbers(table[place], mark) for place, mark in zip(self._places, self._decimals, strict=True)]
        self._values = np.array(numbers).reshape(len(numbers), table.n_rows).T
        self._summed = 0
        self.n_large = self._n_large()

    def worded_rows(self, table: Table) -> tuple[Array, Array]:
        """Masks of the rows with a label that is a word for a total, and with one that holds such a word."""
        found = np.zeros((2, table.n_rows), dtype=bool)
        used = [place for place, column in enumerate(self._body.columns) if column.n_filled]
        for column in (table[place] for place in {0, *used[:_LABEL_COLUMNS]} if self._places):
            texts = "\n".join(column.texts).casefold() if column.storage == "text" else ""
            if words := [word for word in (*_WORDS, *_UNSPACED) if word in texts]:  # far faster than the patterns
                holds = re.compile("|".join(words)).search
                labels = [total_label([text.strip()]) if holds(text.casefold()) else None for text in column.texts]
                found[1] |= np.array([*map(bool, labels), False])[column.codes]
                found[0] |= np.array([*(bool(each and _IS_WORD.fullmatch(each)) for each in labels), False])[
                    column.codes
                ]
        return found[0], found[1]

    def _n_large(self) -> Array:
        """For each row, the columns in which it reaches the sum of the two rows above, or of the two below."""
        padded = np.pad(np.nan_to_num(self._values), ((2, 2), (0, 0)), constant_values=np.inf)
        beside = np.minimum(padded[:-4] + padded[1:-3], padded[3:-1] + padded[4:])
        return ((self._values >= 0.99 * beside) & (beside > 0)).sum(axis=1)

    def mark(self, row: int, leave_out: bool) -> None:
        """A group may start at this row."""
        self.sum_up_to(row)
        self._summed += leave_out
        if not np.array_equal(self._marks[-1], self._running):
            self._marks.append(self._running)

    def sum_up_to(self, row: int) -> None:
        values = self._values[self._summed : row]
        self._running = self._running + _terms(values).sum(axis=1)
        self._largest = np.maximum(self._largest, np.nan_to_num(values).max(axis=0, initial=0))
        self._summed = row

    def judge(self, row: int, cells: Cells, is_last: bool) -> bool | None:
        """Whether a row holds totals. None if it is labelled so, and nothing bears that out."""
        values, label = self._values[row], total_label(cells)
        if np.isnan(values).all() or not (label or is_last or self.n_large[row]):
            return False
        self.sum_up_to(row)
        fit = self._body.fit(cells)
        labels = [place for place, column in enumerate(self._body.columns) if column.is_often_filled]
        labels = [place for place in labels if not self._body.columns[place].holds_numbers] or labels[:1]
        lost = [place for place in labels if not cells[place] or place in fit.clashing]
        lost += [place for place in self._places if place not in labels and _is_name(cells[place])]
        lacks_labels = bool(lost) and len(lost) >= len(labels) - 1
        is_misfit = bool(set(lost) & {*fit.gaps, *fit.clashing})
        seen = self._label_counts.get(label or "", 0)
        is_word = label is not None and _IS_WORD.fullmatch(label) is not None
        if (is_word and seen <= 1) or label in self._proven or (label and is_misfit):
            needed = _DIGITS_WITH_WORD
        else:
            needed = _DIGITS_WITH_HINT if label or lacks_labels else _DIGITS_ALONE
        units = np.array([_last_place(cells[p], mark) for p, mark in zip(self._places, self._decimals, strict=True)])
        claim = _Claim(values, units, is_labelled=label is not None)
        adds_up = self._digits_above(claim, needed == _DIGITS_WITH_WORD) >= needed or (
            not is_last and self._digits_below(claim, row) >= needed + _DIGITS_FOR_SEARCH
        )
        if seen > 2 and seen >= _SHARE_OF_A_LEVEL * self._n_sampled:
            return None if adds_up else False  # as in a long table whose sexes are Female, Male and Total
        if not adds_up and is_word and seen <= 1:
            adds_up = (is_misfit and (lacks_labels or is_last)) or self._towers(row)
        if adds_up:
            self.found_any = True
            self._proven |= {label} if is_word and label else set()
        return adds_up or (None if is_word and seen <= 1 and (is_last or is_misfit) else False)

    def _digits_above(self, claim: _Claim, is_worded: bool) -> float:
        """For the rows from any mark down to this one. A labelled row may be their mean, or the total of one row."""
        sums, counts, parts = np.moveaxis(self._running - np.array(self._marks), 1, 0)
        fewest = (2 if claim.is_labelled else 3) - (self.found_any and (is_worded or not claim.is_labelled))
        digits = _with_size(claim.digits(np.where(parts >= fewest, sums, nan), parts), parts)
        if is_worded:
            means = np.where(counts > 2, sums / np.maximum(counts, 1), nan)
            digits = np.maximum(digits, claim.digits(means, np.ones_like(counts)) - 1)
        return float(digits.max())

    def _digits_below(self, claim: _Claim, row: int) -> float:
        """For the rows from this one down to any other. If all have subtotals, they add up to twice the total."""
        below = self._below(row)
        if not len(below) or not (claim.values > np.nansum(below[:2], axis=0) * 0.99).any():
            return 0.0
        sums, _, parts = _terms(below).cumsum(axis=1)
        to_any = claim.digits(np.where(parts >= 2, sums, nan), parts)
        times = np.array([[1], [2], [3]])
        to_end = claim.digits(np.where(parts[-1] >= 2 * times, sums[-1] / times, nan), parts[-1:])
        return float(max(to_any.max(), _with_size(to_end, parts[-1:]).max()))

    def _below(self, row: int) -> Array:
        return self._values[row + 1 : row + 1 + MOST_ROWS_BELOW]

    def _towers(self, row: int) -> bool:
        """Whether half of a row's numbers are far above all others, as a total's are when its parts are not shown."""
        others = np.maximum(self._largest, np.nan_to_num(self._below(row)).max(axis=0, initial=0))
        values = self._values[row]
        return bool(others.any() and 2 * (values > 1.5 * others).sum() >= (~np.isnan(values)).sum())


def _terms(values: Array) -> Array:
    """What each row adds to the sums, to the counts of numbers, and to the counts of those that are not 0."""
    known = np.nan_to_num(values)
    return np.array([known, ~np.isnan(values), known != 0])


def _with_size(digits: Array, parts: Array) -> Array:
    """A record is seldom as large as many others together, which is evidence too."""
    return np.where(digits > 0, digits + 2 * np.log10(parts.max(axis=1).clip(1, 100)), 0)


def _is_name(text: str) -> bool:
    return bool(text) and figure_shape(text) is None and not is_placeholder(text)


def _is_whole(fit: Fit) -> bool:
    return not fit.gaps and not fit.clashing


def _roundness(values: Array, units: Array) -> Array:
    """The place of each value's last digit, less half of its closing zeros, since round amounts often add up."""
    whole = np.nan_to_num(np.round(values / units))
    return units * 10.0 ** (sum((whole % 10.0**power == 0).astype(int) for power in range(1, 7)) / 2)


def _last_place(text: str, decimal: str) -> float:
    return 10.0 ** -min(sum(map(str.isdigit, text.partition(decimal)[2])), 6)


def _decimal_mark(texts: list[str]) -> str:
    """A mark that is always followed by three digits groups thousands, or may as well: the sums hold either way."""
    numbers = [text for text in texts if figure_shape(text) == NUMBER]
    shown = {match[1] for text in numbers if (match := re.search(r"([.,])(\d{1,2}|\d{4,})\D*$", text))}
    shown |= {match[1] for text in numbers if (match := re.match(r"\D*(?:0|\d{4,})([.,])", text))}
    return shown.pop() if len(shown) == 1 else "," if not shown and any("." in text for text in numbers) else "."


def _numbers(column: Column, decimal: str) -> Array:
    if column.storage != "text":
        return column.numbers
    per_level = None
    if decimal == ".":
        with suppress(ValueError):
            per_level = column.levels.astype(float)
    if per_level is None:
        per_level = np.array([_number(text, decimal) for text in column.texts], dtype=float)
    return np.append(np.where(np.abs(per_level) < 1e100, per_level, nan), nan)[column.codes]


def _number(text: str, decimal: str) -> float:
    try:
        return float(text.replace(",", "") if decimal == "." else text.replace(".", "").replace(",", "."))
    except ValueError:
        return split[0] if (split := split_amount(text, decimal)) else nan
