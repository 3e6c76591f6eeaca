"""What each band is called."""

import calendar
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.program.operations import Find
from encadvisor.reading import CycleReader, RankReader
from encadvisor.reading.dates.parts import DatePart
from encadvisor.table import Column, Table, level_text

MISSING = "missing"
_MOST_NAMED = 4
_LONGEST = 60
_LEAST_ROWS = 5  # a rarer level may name a person
_MONTHS = ["", *(month.name.title() for month in calendar.Month)]
_DAYS = [day.name.title() for day in calendar.Day]


@dataclass(frozen=True)
class Name:
    """`levels` are all those in the band, and `quoted` those that its `text` shows. A range of numbers has neither."""

    text: str
    levels: tuple[str, ...] = ()
    quoted: tuple[str, ...] = ()


def names_of(cells: Cells, of_cell: Array, table: Table) -> list[Name]:
    field, n_bands = cells.slots.field, int(of_cell.max()) + 1
    column, has_gaps = field.of(table), bool(field.of(table).missing.any())
    if isinstance(cells.slots, Find):
        names = [_group(column, np.flatnonzero(of_cell[:-2] == band)) for band in range(n_bands)]
    elif isinstance(field.reader, RankReader | CycleReader):
        names, has_gaps = _stretches(table[field.column], column, of_cell, cells), table[field.column].missing.any()
    elif isinstance(field.reader, DatePart) or len(column.levels) == 2:
        names = [_values(column, of_cell[cells.of_row] == band, field.reader) for band in range(n_bands)]
    else:
        names = _ranges(cells.cuts[np.flatnonzero(np.diff(of_cell[:-1]))], column.storage == "moment")
        names += [Name("")] * (n_bands - len(names))
    if has_gaps:
        own = names[of_cell[-1]]
        names[of_cell[-1]] = Name(f"{own.text}, or {MISSING}" if own.text else MISSING, own.levels, own.quoted)
    return names


def _group(column: Column, codes: Array) -> Name:
    """By its commonest levels."""
    codes = codes[np.lexsort((column.levels[codes].argsort().argsort(), -column.counts[codes]))]
    levels = tuple(column.texts[code] for code in codes)
    lengths = np.cumsum([len(each) + 2 for each in levels[:_MOST_NAMED]])
    shown = (column.counts[codes[:_MOST_NAMED]] >= _LEAST_ROWS) & ((lengths < _LONGEST) | (lengths == lengths[:1]))
    quoted = levels[: np.count_nonzero(shown)]
    text, rest = ", ".join(each.strip() or repr(each) for each in quoted), len(levels) - len(quoted)
    if rest:
        text = f"{text} and {rest:,} more" if quoted else f"{rest:,} rare level{'s' * (rest > 1)}"
    return Name(text, levels, quoted)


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
        text = (" to " if len(spellings) > 2 else ", ").join(map(str.strip, ends))
        levels = tuple(labels.texts[code] for code in codes)
        names.append(Name(", ".join(filter(None, [text, off.text])), levels, ends + off.quoted))
    return names


def _values(column: Column, rows: Array, reader: object) -> Name:
    """A flag or a part of a date, by the values themselves."""
    values = np.unique(column.numbers[rows & ~column.missing])
    words = {"month": _MONTHS, "weekday": _DAYS}.get(reader.part if isinstance(reader, DatePart) else "")
    texts = dict(zip(column.numbers[np.unique(column.codes, return_index=True)[1][-len(column.levels) :]], column.texts, strict=True))
    ends = dict.fromkeys(words[int(each)] if words else texts[each] for each in (*values[:1], *values[-1:]))
    return Name((" to " if len(values) > 2 else ", ").join(ends))


def _ranges(cuts: Array, are_moments: bool) -> list[Name]:
    if not len(cuts):
        return [Name("any date" if are_moments else "any number")]
    if are_moments:
        texts = np.datetime_as_string(cuts.astype("datetime64[s]"), unit="auto").tolist()
        first, later, until = "before {}", "from {}", "from {} to before {}"
    else:
        texts = list(map(level_text, cuts.tolist()))
        first, later, until = "up to {}", "over {}", "over {} to {}"
    between = map(until.format, texts, texts[1:])
    return [Name(text) for text in (first.format(texts[0]), *between, later.format(texts[-1]))]
