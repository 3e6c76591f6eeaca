"""Finds the rows below the header that are not data. A row that could be a record is never among them."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isnan
from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.rows.body import SAMPLED_ROWS, Body, Cells, Fit, is_placeholder, n_filled
from encadvisor.profiling.rows.header import is_double_spaced
from encadvisor.profiling.rows.totals import MOST_ROWS_BELOW, Totals, total_label
from encadvisor.table import Column, Table, level_text

Role = Literal["empty", "header", "note", "totals", "other table", "label", "words"]

_RULE = re.compile(r"[-=_+*:| ]{3,}")
_PADDING = "\ufeff \t\r\n\xa0"
_ROWS_AT_THE_FOOT = 40
_MOST_FALSE_SIGNS = 60
_FEWEST_FOR_NOTES = 4


@dataclass(frozen=True)
class Stray:
    """A row that does not fit. Unless it `is_certain`, it may be a record after all, and stays in the table."""

    row: int
    role: Role
    is_certain: bool = True


class StrayFinder:
    """Learns the body from its first rows, and then takes all rows in order, a batch at a time.

    A batch is a table whose columns are named by their places. Few rows are looked at one by one.
    """

    def __init__(self, sample: Sequence[Cells], header: Sequence[Cells]) -> None:
        self._header = [_trimmed(cells) for cells in header if n_filled(cells) > 1]
        self._is_double_spaced = is_double_spaced(sample)
        sample = [cells for cells in sample if any(cells) and _trimmed(cells) not in self._header][:SAMPLED_ROWS]
        self._body = Body([cells for cells in sample if not total_label(cells)] or sample)
        self._totals = Totals(self._body, sample)
        self._has_sections, self._has_bare_labels = self._bare_labels(sample)
        self._follows_gap = False
        self._is_first = True
        self._false_signs: Counter[str] = Counter()

    def find(self, table: Table, is_last: bool, is_short: Array | None = None) -> Iterator[Stray]:
        """`is_short` masks the lines of a text file that have too few delimiters."""
        is_short = np.zeros(table.n_rows, dtype=bool) if is_short is None else is_short
        empty = blank_in_all(table, table.names)
        filled = np.flatnonzero(~empty)
        follows_gap = np.append(self._follows_gap, empty[:-1]) & (not self._is_double_spaced)
        self._totals.begin(table)
        foot = self._foot(table, filled) if is_last else table.n_rows
        signs = self._signs(table)
        always = is_short | follows_gap | empty
        always[foot - 1 :] = always[filled[: int(self._is_first)]] = True
        follows_stray = -1
        for row in np.flatnonzero(np.logical_or.reduce([always, *signs.values()])).tolist():
            shown = [sign for sign, mask in signs.items() if mask[row] and self._false_signs[sign] < _MOST_FALSE_SIGNS]
            if empty[row]:
                yield Stray(row, "empty")
            elif always[row] or shown:
                if follows_gap[row]:
                    self._totals.mark(row, leave_out=False)
                is_apart = bool(follows_gap[row]) or row == follows_stray
                stray = self._judge(row, cells_of(table, row), bool(is_short[row]), is_apart, row - foot)
                if stray and stray.is_certain:
                    self._totals.mark(row, leave_out=True)
                    follows_stray = row + 1
                    self._false_signs.subtract(dict.fromkeys(shown, _MOST_FALSE_SIGNS))
                else:
                    self._false_signs.update(shown)
                yield from filter(None, [stray])
        self._totals.sum_up_to(table.n_rows)
        self._follows_gap, self._is_first = bool(empty[-1:].any()), False

    def could_be_record(self, cells: Cells) -> bool:
        fit = self._body.fit(cells)
        return len(fit.agreeing) >= len(fit.clashing + fit.new + fit.gaps) and not self._starts_strangely(cells)

    def _judge(self, row: int, cells: Cells, is_short: bool, is_apart: bool, past_foot: int) -> Stray | None:
        """`past_foot` is -1 for the last full row, and 0 or more below it."""
        fit = self._body.fit(cells)
        if self._repeats_header(cells):
            return Stray(row, "header")
        if all(map(_RULE.fullmatch, filter(None, cells))) and not fit.agreeing:
            return Stray(row, "note")
        is_totals = self._totals.judge(row, cells, is_last=past_foot >= -1)
        if is_totals is not False:
            return Stray(row, "totals", is_certain=bool(is_totals))
        if self._is_note(cells, fit, is_short, is_apart, at_foot=past_foot >= 0):
            return Stray(row, "note")
        if fit.agreeing:
            return None
        if len({cells[place] for place in fit.clashing}) > 1:
            return Stray(row, "other table" if is_apart and past_foot < -1 else "words", is_certain=False)
        if (self._is_bare_label(cells, fit) and not self._has_bare_labels) or (is_apart and fit.gaps):
            return Stray(row, "label", is_certain=False)
        return Stray(row, "words", is_certain=False) if fit.clashing and row == 0 and self._is_first else None

    def _repeats_header(self, cells: Cells) -> bool:
        """Unless each name is also a value of its column, as in a table of tick boxes."""
        pairs = zip(cells, self._body.columns, strict=False)
        return _trimmed(cells) in self._header and any(text and text not in column.counts for text, column in pairs)

    def _is_note(self, cells: Cells, fit: Fit, is_short: bool, is_apart: bool, at_foot: bool) -> bool:
        """A note is a few cells on the left that lack what records have. It takes two signs to tell it from one."""
        filled = [place for place, text in enumerate(cells) if text]
        columns = self._body.columns
        if is_short and len(filled) == 1 and len(cells) > 2 and not fit.agreeing:
            return True
        first_used = next((place for place, column in enumerate(columns) if column.n_filled), 0)
        if (filled[0] > first_used + 1 and not (at_foot and is_apart)) or len(filled) > max(2, len(cells) / 2):
            # A sentence that was cut at its commas.
            return at_foot and bool(fit.clashing) and not fit.agreeing and self._starts_strangely(cells)
        if fit.agreeing and not (at_foot and is_apart and len(fit.gaps) > len(fit.agreeing)):
            return False
        is_usual = len(self._body.rows) < _FEWEST_FOR_NOTES or (len(filled) == 1 and self._has_bare_labels)
        if is_usual and not (is_apart or is_short or (at_foot and cells[filled[0]].count(" ") > 2)):
            return False
        is_strange = bool(fit.clashing) or self._starts_strangely(cells)
        is_bare = self._is_bare_label(cells, fit)
        if is_bare and self._has_sections:
            return True
        lacks_values = len(fit.gaps) > 1 and (is_bare or filled[0] in fit.clashing or at_foot or is_apart)
        signs = [
            is_strange,
            is_apart,
            is_short,
            lacks_values and not self._has_bare_labels,
            at_foot and (is_apart or (is_strange and filled == [first_used])),
        ]
        return bool(fit.gaps or filled[0] < first_used or fit.clashing == [first_used]) and sum(signs) >= 2

    def _starts_strangely(self, cells: Cells) -> bool:
        column, text = next((each for each in zip(self._body.columns, cells, strict=False) if each[1]), (None, ""))
        return column is not None and column.is_unusual_label(text) and not is_placeholder(text)

    def _is_bare_label(self, cells: Cells, fit: Fit) -> bool:
        return n_filled(cells) == 1 and not fit.agreeing and len(fit.gaps + fit.clashing) > 1 and any(cells[:2])

    def _bare_labels(self, sample: Sequence[Cells]) -> tuple[bool, bool]:
        """Whether rows of one label head sections, which start at the top; or else are records with no values."""
        last_full = max((row for row, cells in enumerate(sample) if n_filled(cells) > 1), default=0)
        lone = [row for row in range(last_full) if n_filled(sample[row]) == 1]
        bare = [row for row in lone if self._is_bare_label(sample[row], self._body.fit(sample[row]))]
        sizes = [after - before - 1 for before, after in pairwise([*bare, last_full + 1])]
        is_full = all(
            column.is_often_filled or column.n_filled < len(self._body.rows) / 5 for column in self._body.columns
        )
        starts_at_top = len(bare) > 1 and bare[0] <= bool(total_label(sample[0]))
        if is_full and starts_at_top and np.mean(np.array(sizes) > 1) >= 0.75:
            return True, False
        plain = [row for row in lone if not self._starts_strangely(sample[row])]
        return False, sum(not self._body.fit(sample[row]).clashing for row in plain) > 2

    def _signs(self, table: Table) -> dict[str, Array]:
        """Masks of the rows that are worth a look. A sign that records keep showing is given up, for speed."""
        columns = self._body.columns
        filled = [place for place, column in enumerate(columns) if column.is_filled]
        numbers = [place for place in filled if columns[place].holds_numbers][:2]
        labels = [place for place, each in enumerate(columns) if each.is_often_filled and not each.holds_numbers][:2]
        signs = dict(zip(("is a total", "has a total"), self._totals.worded_rows(table), strict=True))
        if filled:
            signs["no values"] = blank_in_all(table, filled[2:] or filled[-1:])
            signs["no first cell"] = table[filled[0]].missing
        is_large = self._totals.n_large > 0
        if lack_digits := [_lacks_digits(table[place]) for place in numbers]:
            signs["no numbers"] = np.logical_and.reduce(lack_digits)
            signs["large, and a word for a number"] = is_large & np.logical_or.reduce(lack_digits)
        signs |= {f"large, and no label {place}": is_large & table[place].missing for place in labels}
        if self._names_its_rows(table):
            signs["large"] = self._totals.n_large > 1
        for cells in self._header:
            place, name = next((place, text) for place, text in enumerate(cells) if text)
            if table[place].storage == "text" and name in "\n".join(texts := table[place].texts):
                signs[f"starts as {name}"] = np.array([*(text.strip(_PADDING) == name for text in texts), False])[
                    table[place].codes
                ]
        return {sign: mask for sign, mask in signs.items() if self._false_signs[sign] < _MOST_FALSE_SIGNS}

    def _foot(self, table: Table, filled: Array) -> int:
        """The row after the last one that has most of what records have."""
        for row in filled[::-1][:_ROWS_AT_THE_FOOT].tolist():
            fit = self._body.fit(cells_of(table, row))
            if len(fit.agreeing) > len(fit.gaps) + len(fit.clashing) or not (fit.gaps or fit.clashing):
                return int(row) + 1
        return int(filled[-_ROWS_AT_THE_FOOT:][0]) + 1 if len(filled) > _ROWS_AT_THE_FOOT else table.n_rows

    def _names_its_rows(self, table: Table) -> bool:
        """Whether rows have names, as places do, so that one of them may be the whole of some others."""
        named = (each for each in self._body.columns[:5] if each.is_filled and not each.holds_figures)
        is_small = table.n_rows <= MOST_ROWS_BELOW
        return is_small and any(2 * len(column.counts) > column.n_filled for column in named)


def cells_of(table: Table, row: int) -> list[str]:
    return [_text(table[name], row) for name in table.names]


def _text(column: Column, row: int) -> str:
    if column.storage == "text":
        return "" if (code := column.codes[row]) < 0 else column.levels[code].strip(_PADDING)
    if isnan(number := float(column.numbers[row])):
        return ""
    if column.storage == "moment":
        return str(np.datetime64(int(number), "s")).replace("T", " ").removesuffix(" 00:00:00")
    return level_text(bool(number) if column.origin.boolean else number)


def _trimmed(cells: Cells) -> list[str]:
    return list(cells[: max((place + 1 for place, text in enumerate(cells) if text), default=0)])


def blank_in_all(table: Table, places: Sequence[Hashable]) -> Array:
    blank = np.ones(table.n_rows, dtype=bool)
    for column in map(table.__getitem__, places):
        if not (blank := blank & column.missing).any():
            break
    return blank


def _lacks_digits(column: Column) -> Array:
    if column.storage != "text":
        return column.missing
    return np.array([*(not text[-1:].isdigit() and not text[:1].isdigit() for text in column.texts), True])[
        column.codes
    ]
