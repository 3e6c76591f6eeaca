"""What each band is called."""

import calendar
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.program.operations import Find
from encadvisor.reading import CycleReader, RankReader
from encadvisor.reading.dates.parts import DatePart
from encadvisor.table import Column, Table, level_text

_OR_MISSING = ", or missing"
_MOST_NAMED = 4
_LONGEST = 40
_SMALL_COUNT = 100  # above it, a range that starts at 1,001 hides that it is cut at 1,000
_LEAST_ROWS = 5  # a rarer level may name a person
_MONTHS = ["", *(month.name.title() for month in calendar.Month)]
_DAYS = [day.name.title() for day in calendar.Day]


@dataclass(frozen=True)
class Name:
    """`levels` are all those in the band, and `quoted` those that its `text` shows. A range of numbers has neither.

    `onward` names a band together with all those above it.
    """

    text: str
    levels: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()
    onward: str = ""

    def showing_only(self, allowed: Collection[str]) -> str:
        if all(each in allowed for each in self.quoted):
            return self.text
        text = _listed([each for each in self.quoted if each in allowed], len(self.levels), "unnamed")
        return text + _OR_MISSING * self.text.endswith(_OR_MISSING)


def names_of(cells: Cells, of_cell: Array, table: Table) -> list[Name]:
    field, n_bands = cells.slots.field, int(of_cell.max()) + 1
    column, has_gaps = field.of(table), bool(field.of(table).missing.any())
    if isinstance(cells.slots, Find):
        names = [_group(column, np.flatnonzero(of_cell[:-2] == band)) for band in range(n_bands)]
    elif isinstance(field.reader, RankReader | CycleReader):
        names = _stretches(table[field.column], column, of_cell, cells)
        has_gaps = bool(table[field.column].missing.any())
    elif isinstance(field.reader, DatePart) or len(column.levels) == 2:
        names = [_values(column, of_cell[cells.of_row] == band, field.reader) for band in range(n_bands)]
    else:
        names = _ranges(cells.cuts[np.flatnonzero(np.diff(of_cell[:-1]))], column)
        names += [Name("")] * (n_bands - len(names))
    if has_gaps:
        own = names[of_cell[-1]]
        names[of_cell[-1]] = replace(own, text=own.text + _OR_MISSING if own.text else "missing")
    return _distinct(names)


def _distinct(names: list[Name]) -> list[Name]:
    seen: Counter[str] = Counter()
    for band, name in enumerate(names):
        seen[name.text] += 1
        if seen[name.text] > 1:
            names[band] = replace(name, text=f"{name.text} ({seen[name.text]})")
    return names


def _group(column: Column, codes: Array) -> Name:
    """By its commonest levels."""
    codes = codes[np.lexsort((column.levels[codes].argsort().argsort(), -column.counts[codes]))]
    levels = tuple(column.texts[code] for code in codes)
    lengths = np.cumsum([len(each) + 2 for each in levels[:_MOST_NAMED]])
    shown = (column.counts[codes[:_MOST_NAMED]] >= _LEAST_ROWS) & ((lengths < _LONGEST) | (lengths == lengths[:1]))
    quoted = levels[: np.count_nonzero(shown)]
    return Name(_listed(quoted, len(levels), "rare"), levels, quoted)


def _listed(quoted: Sequence[str], n_levels: int, others: str) -> str:
    text = ", ".join(_spelt(each) for each in quoted)
    if rest := n_levels - len(quoted):
        return f"{text} and {rest:,} more" if quoted else f"{rest:,} {others} level{'s' * (rest > 1)}"
    return text


def _spelt(level: str) -> str:
    return " ".join(level.split())[:_LONGEST] or repr(level)


def _stretches(labels: Column, places: Column, of_cell: Array, cells: Cells) -> list[Name]:
    """Ordered labels by the first and the last, then any that are off the scale."""
    rows = np.unique(labels.codes, return_index=True)[1][int(labels.missing.any()) :]  # one for each label
    place, band_of = places.numbers[rows], of_cell[cells.of_row[rows]]
    names = []
    for band in range(of_cell.max() + 1):
        codes = np.flatnonzero(band_of == band)
        codes = codes[np.lexsort((-labels.counts[codes], place[codes]))]
        on_scale = codes[~np.isnan(place[codes])]
        spellings = [labels.texts[code] for code in on_scale[np.unique(place[on_scale], return_index=True)[1]]]
        ends, off = tuple(dict.fromkeys(spellings[:1] + spellings[-1:])), _group(labels, codes[len(on_scale) :])
        text = (" to " if len(spellings) > 2 else ", ").join(map(_spelt, ends))
        levels = tuple(labels.texts[code] for code in codes)
        names.append(
            Name(
                ", ".join(filter(None, [text, off.text])),
                levels,
                ends + off.quoted,
                f"from {_spelt(ends[0])}" if ends else "",
            )
        )
    return names


def _values(column: Column, rows: Array, reader: object) -> Name:
    """A flag or a part of a date, by the values themselves."""
    codes = np.unique(column.codes[rows & ~column.missing])
    codes = codes[column.levels[codes].argsort()]
    words = {"month": _MONTHS, "weekday": _DAYS}.get(reader.part if isinstance(reader, DatePart) else "")
    ends = (words[int(column.levels[code])] if words else column.texts[code] for code in (*codes[:1], *codes[-1:]))
    return Name((" to " if len(codes) > 2 else ", ").join(dict.fromkeys(ends)))


def _ranges(cuts: Array, column: Column) -> list[Name]:
    are_moments = column.storage == "moment"
    if not len(cuts):
        return [Name("any date" if are_moments else "any number")]
    if are_moments:
        ends = np.datetime_as_string(cuts.astype("datetime64[s]"), unit="auto").tolist()
        starts, first, until = [f"from {each}" for each in ends], "before", "to before"
    else:
        ends = [level_text(cut) for cut in cuts.tolist()]
        starts, first, until = [f"over {each}" for each in ends], "up to", "to"
    between = [f"{start} {until} {end}" for start, end in zip(starts, ends[1:], strict=False)]
    if not are_moments and np.abs(cuts).max() < _SMALL_COUNT and not (column.levels % 1).any():
        between = [f"{low + 1:.0f} to " * bool(high > low + 1) + f"{high:z.0f}" for low, high in pairwise(cuts)]
    texts = zip([*between, starts[-1]], starts, strict=True)
    return [Name(f"{first} {ends[0]}"), *(Name(text, onward=start) for text, start in texts)]
