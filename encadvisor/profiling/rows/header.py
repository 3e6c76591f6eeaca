"""Finds the header among the first rows: the rows just above the body that span it, and do not fit it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from encadvisor.profiling.rows.body import NUMBER, Body, Cells, ColumnForm, Fit, figure_shape, is_placeholder, n_filled
from encadvisor.reading.numbers.amounts import bare_unit, unit_size
from encadvisor.reading.vocabulary import list_names
from encadvisor.table.levels import level_number

Doubt = Literal["has numbers", "may be data", "follows a table"]

_SEARCHED_ROWS = 40
_MOST_HEADER_ROWS = 12
_BRACKETED = re.compile(r"\(\D.*\)|\[\D.*\]")
_UNIT_SIGN = re.compile(r"[%‰°℃]|\w\w+/\w|^[$€£¥]")
_YEAR = re.compile(r"(18|19|20)\d\d")


@dataclass(frozen=True)
class Header:
    """The header is `rows[start:stop]`, which is empty if there is none. Titles stand above it, and the body below.

    `doubt` is about the row at `start`.
    """

    start: int
    stop: int
    doubt: Doubt | None = None


def find_header(rows: Sequence[Cells], is_ragged: bool = False) -> Header:
    """`rows` may be empty ones, but not all. `is_ragged` says that a row usually ends at its last value."""
    wide = _wide_rows(rows, is_ragged)
    start, doubt = _past_other_blocks(rows, wide)
    body = body_below(rows, start)
    fit = _as_names(rows[start], body)
    is_data = _is_data(rows[start], fit, body)
    top = start
    while top and _may_group(rows[top - 1], rows[start], is_ragged):
        top -= 1
    if is_data and top < start and _names_columns(rows[top:start], body):
        return Header(top, start)
    if is_data is not False:
        return Header(start, start) if is_data else Header(start, start + 1, "may be data")
    numbers = [text for text in rows[start] if figure_shape(text) == NUMBER]
    if doubt is None and top == start and not all(map(_YEAR.fullmatch, numbers)):
        doubt = "has numbers"
    return Header(start if doubt else top, header_end(rows, start), doubt)


def header_end(rows: Sequence[Cells], first: int) -> int:
    """Where the body starts, if the row at `first` is of the header. Below it may be more names, or units."""
    stop = first + 1
    for place in [place for place in range(stop, len(rows)) if any(rows[place])][:_MOST_HEADER_ROWS]:
        cells, body = rows[place], body_below(rows, place)
        fit = body.fit(cells) if _is_complete(rows[first], body) else _as_names(cells, body, under_names=True)
        if len(body.rows) > 4 and _numbers_columns(cells, body):
            stop = place + 1
        elif not body.rows or any(_is_usual(cells[each], body.columns[each], fit) for each in fit.agreeing):
            break
        elif (
            _describes(cells, fit)
            or _holds_units(cells, fit, body)
            or _completes(rows[first], cells, fit)
            or (place == stop > first + 1 and _names_index(rows, first, place))
        ):
            stop = place + 1
    return stop


def body_below(rows: Sequence[Cells], place: int) -> Body:
    """Without copies of the row itself, since files that were joined repeat their header. Records repeat more."""
    below = [cells for cells in rows[place + 1 :] if any(cells)]
    others = [cells for cells in below if cells != rows[place]]
    return Body(below if below[:1] == [rows[place]] or len(others) < 0.7 * len(below) else others)


def unit_rows(rows: Sequence[Cells], header: Sequence[int]) -> list[int]:
    """Those of the header's rows that hold units. Under a name that spans columns, "year" or "min" is a name."""
    body = body_below(rows, header[-1]) if len(header) > 1 else Body([])
    lower = (row for above, row in pairwise(header) if n_filled(rows[row]) <= len(set(filter(None, rows[above]))))
    return [row for row in lower if _holds_units(rows[row], body.fit(rows[row]), body)]


def is_apart(rows: Sequence[Cells], place: int) -> bool:
    """Whether an empty row stands above this one, in a file that is not double-spaced."""
    return place > 0 and not any(rows[place - 1]) and not is_double_spaced(rows)


def is_double_spaced(rows: Sequence[Cells]) -> bool:
    return len(rows) > 6 and sum(any(above) and any(below) for above, below in pairwise(rows)) < len(rows) / 10


def _wide_rows(rows: Sequence[Cells], is_ragged: bool) -> list[int]:
    """The places of the rows that span the table, and fill over half as many cells as its fullest rows."""
    places = [place for place, cells in enumerate(rows) if any(cells)]
    if not is_ragged:
        lengths = Counter(len(rows[place]) for place in places)
        usual = max(lengths, key=lambda length: lengths[length] * min(length, 3))
        places = [place for place in places if len(rows[place]) >= min(usual, max(2, usual - 1))]
        if uncommented := [p for p in places if len(rows[p]) == usual or not rows[p][0].startswith("#")]:
            places = uncommented
    counts = {place: n_filled(rows[place]) for place in places}
    fullest = sorted(counts.values())[len(counts) * 19 // 20]
    # A column of row numbers has no name.
    return [place for place, count in counts.items() if count + (not rows[place][0]) > fullest / 2]


def _past_other_blocks(rows: Sequence[Cells], wide: list[int]) -> tuple[int, Doubt | None]:
    """The first wide row, unless a later one is plainly a header: an export's details are often a block of pairs."""
    start, fullest = wide[0], n_filled(rows[wide[0]])
    doubt: Doubt | None = None
    for count, place in enumerate(wide[1:_SEARCHED_ROWS], 1):
        cells, filled = rows[place], n_filled(rows[place])
        stands_out = filled > fullest or (filled == fullest and is_apart(rows, place))
        if stands_out and 2 * count < len(wide) + 2 and cells != rows[start]:
            body = body_below(rows, place)
            fit = _as_names(cells, body) if filled > fullest + 1 or is_apart(rows, place) else body.fit(cells)
            is_units = count == 1 and filled == fullest and _holds_units(cells, fit, body)
            if not fit.agreeing and (fit.clashing or len(fit.new) > 1) and not is_units:
                n_records = sum(bool(body.fit(rows[each]).agreeing) for each in wide[:count] if filled == fullest)
                start, doubt = place, "follows a table" if n_records > 2 else None
        fullest = max(fullest, filled)
    return start, doubt


def _as_names(cells: Cells, body: Body, under_names: bool = False) -> Fit:
    """The row's fit, where numbers may name columns: years and steps, or numbers unlike those below."""
    fit = body.fit(cells)
    numbers = [place for place in fit.agreeing if figure_shape(cells[place]) == NUMBER]
    names = [place for place in numbers if not body.columns[place].is_usual_number(cells[place])]
    if _is_axis(cells, numbers) and 10 * sum(_is_axis(each, numbers) for each in body.rows) <= len(body.rows):
        names = numbers if not under_names or names or _YEAR.fullmatch(cells[numbers[0]]) else []
    elif under_names or 2 * len(names) < len(numbers):
        names = []
    agreeing = [place for place in fit.agreeing if place not in names]
    return replace(fit, agreeing=agreeing, clashing=sorted(fit.clashing + names))


def _is_axis(cells: Cells, places: list[int]) -> bool:
    """Whether these cells are years, rise in equal steps, or rise for too long to be chance."""
    texts = [cells[place] for place in places if place < len(cells)]
    if len(set(texts)) > 1 and all(map(_YEAR.fullmatch, texts)):
        return True
    steps = [round(level_number(after) - level_number(before), 9) for before, after in pairwise(texts)]
    return all(step > 0 for step in steps) and len(steps) >= (2 if len(set(steps)) == 1 else 5)


def _is_data(cells: Cells, fit: Fit, body: Body) -> bool | None:
    """None if the row fits too well for a header, and too badly for data."""
    if len(fit.agreeing) <= 2 * len(fit.clashing) + len(fit.new):
        return False
    if 6 * sum(figure_shape(cells[place]) is None for place in fit.clashing) > len(fit.agreeing):
        return None
    if len(fit.agreeing) > 1:
        return True
    (place,) = fit.agreeing
    if body.columns[place].holds_numbers:
        return None if _YEAR.fullmatch(cells[place]) else True
    return True if n_filled(cells) <= 2 or figure_shape(cells[place]) or fit.gaps else None


def _may_group(cells: Cells, below: Cells, is_ragged: bool) -> bool:
    """Whether a row above the first wide one could be of the header. A title stands alone in the first column."""
    first = next(place for place, text in enumerate(below) if text)
    return (
        any(cells[1:])
        and (n_filled(cells) > 1 or not any(cells[: first + 1]))
        and (is_ragged or len(cells) >= len(below))
    )


def _names_columns(rows: Sequence[Cells], body: Body) -> bool:
    fits = [_as_names(cells, body) for cells in rows]
    return any(fit.clashing or fit.new for fit in fits) and not any(fit.agreeing for fit in fits)


def _is_complete(cells: Cells, body: Body) -> bool:
    """Whether each column has a name of its own. The first may be an index, with none."""
    names = [*cells, *[""] * len(body.columns)]
    used = [names[place] for place, column in enumerate(body.columns) if column.n_filled]
    return all(used[1:]) and len(set(used)) == len(used)


def _is_usual(text: str, column: ColumnForm, fit: Fit) -> bool:
    """Among other names, the "1000" of "Rate per 1000" is one too."""
    return len(fit.clashing) < 2 or figure_shape(text) != NUMBER or column.is_usual_number(text)


def _numbers_columns(cells: Cells, body: Body) -> bool:
    """Whether a row only counts the columns, as the "(1), (2), (3)" of official tables does."""
    numbers = [
        (text.strip("()"), column) for text, column in zip(cells, body.columns, strict=False) if figure_shape(text)
    ]
    counts = len(numbers) > 2 and [text for text, _ in numbers] == [str(count + 1) for count in range(len(numbers))]
    return counts and 2 * sum(column.is_usual_number(text) for text, column in numbers) < len(numbers)


def _describes(cells: Cells, fit: Fit) -> bool:
    """One strange word may be a slip, and the same word twice may say why values are missing."""
    strange = [cells[place] for place in fit.clashing + fit.new]
    has_no_label = 0 in fit.gaps and len(fit.clashing) == n_filled(cells)
    return len(set(strange)) > 1 or (len(strange) > 1 and bool(fit.gaps or fit.new)) or has_no_label


def _names_index(rows: Sequence[Cells], first: int, place: int) -> bool:
    """Under names of several levels, pandas writes the index's name on a row of its own."""
    lone = [row for row, cells in enumerate(rows[first:], first) if n_filled(cells) == 1 and cells[0]]
    return lone == [place] and not any(any(cells[:1]) for cells in rows[first:place])


def _completes(above: Cells, cells: Cells, fit: Fit) -> bool:
    """Whether a row names the columns that the one above left without a name, and lacks what records have."""
    unnamed = [place for place, text in enumerate(cells) if text and place and not any(above[place : place + 1])]
    return bool(unnamed and fit.gaps) and not any(is_placeholder(cells[place]) for place in unnamed)


def _holds_units(cells: Cells, fit: Fit, body: Body) -> bool:
    """Whether a row has a unit over some column of figures, and nothing that could be a label."""
    filled = {place: text for place, text in enumerate(cells[: len(body.columns)]) if text and text != "-"}
    if not filled:
        return "-" in cells and bool(fit.gaps)  # no column has a unit
    over_figures = [text for place, text in filled.items() if body.columns[place].holds_figures]
    over_labels = [text for place, text in filled.items() if not body.columns[place].holds_figures]
    return any(map(_is_unit, over_figures)) and all(map(_BRACKETED.fullmatch, over_labels))


def _is_unit(text: str) -> bool:
    if text[0].isdigit() or (is_placeholder(text) and not _UNIT_SIGN.fullmatch(text)):
        return False
    is_currency = bare_unit("", text) == "" and text.strip("+*.") != ""
    is_listed = any(unit_size(text, dimension) for dimension in list_names("units"))
    return is_currency or is_listed or bool(_BRACKETED.fullmatch(text) or _UNIT_SIGN.search(text))
