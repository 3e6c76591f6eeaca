"""The graph's inputs, as each reader sees them."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from math import nan

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.onnx.amounts import amounts, hours, plain_numbers
from encadvisor.backends.onnx.calendar import Calendar, on_clock
from encadvisor.backends.onnx.feeds import Feed
from encadvisor.backends.onnx.graph import Graph, Tensor, can_hold, columns_of, side_by_side
from encadvisor.backends.onnx.labels import TABLES, UNKNOWN, listed_by, listed_in, numbers_in, places_of
from encadvisor.backends.onnx.texts import Texts
from encadvisor.program import Field, Schema
from encadvisor.program.conform import conform
from encadvisor.program.operations import Operation
from encadvisor.reading import AmountReader, ClockReader, DateReader, LabelReader, PartReader
from encadvisor.reading.dates.moments import SENTINEL_REACH, WhichSentinel
from encadvisor.reading.dates.parts import DatePart
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.text.parts import Piece
from encadvisor.reading.words import LONGEST_LABEL
from encadvisor.table import Reader, Table, to_column

_UNLISTED_TEXT, _UNLISTED_NUMBER = "\0 no label", -np.pi * 1e100
# Every number that can spell a time, as 830 or as 8.35.
_CLOCK_NUMBERS = np.union1d(np.arange(2500.0), np.arange(2500) / 100)


class Fields:
    """Each reading is written once, however many of the `leaves` need it."""

    def __init__(
        self, graph: Graph, schema: Schema, feeds: Mapping[Hashable, Feed], leaves: Iterable[Operation]
    ) -> None:
        self.graph, self.schema = graph, schema
        blank = graph.for_each_row(np.full((1, 1, 1), "", dtype=object))
        self._texts = {name: Texts(graph.inputs[feed.name], blank) for name, feed in feeds.items() if feed.is_text}
        self._numbers = _finite({name: graph.inputs[feed.name] for name, feed in feeds.items() if not feed.is_text})
        self._listed = {name: texts for name, texts in listed_in(leaves, schema).items() if name in self._texts}
        self._places = places_of(self._texts, self._listed, schema.inputs)
        self.texts, self.numbers, self._known = cache(self._read_texts), cache(self._read_numbers), cache(self._rows)
        self._short = cache(lambda texts: texts.first(f"(?s)^.{{1,{LONGEST_LABEL}}}"))
        self._calendar = cache(Calendar)

    def is_tabled(self, field: Field) -> bool:
        """Whether `by_table` can give its levels."""
        return isinstance(field.reader, TABLES) or (field.reader is None and field.column in self._texts)

    def by_table(self, field: Field, work: Callable[[Table], Array], labels: Iterable[str] = ()) -> Tensor:
        """What Python's `work` makes of each value that is listed, of a missing one, and of any other."""
        name, numbered = field.column, numbers_in(listed_by(field.reader))
        if name not in self._texts:
            listed = _CLOCK_NUMBERS.tolist() if isinstance(field.reader, ClockReader) else numbered | numbers_in(labels)
            column = to_column(name, np.array([*listed, nan, _UNLISTED_NUMBER]))
            *results, other = work(Table.of_columns([column], len(column))).tolist()
            return self._numbers[name].mapped(dict(zip([*listed, nan], results, strict=True)), other)
        table, places = work(self._known(name)), self._places[name]
        found, is_unknown = places.pick(table), places.equals(UNKNOWN)
        if not numbered:
            return found
        by_text = dict(zip(self._listed[name], table, strict=False))
        by_number = {number: by_text[text] for number, text in numbered.items()}
        return found.mended(
            is_unknown, lambda: plain_numbers(self._texts[name]).mapped(by_number, table[-1]).where(is_unknown, found)
        )

    def _rows(self, name: Hashable) -> Table:
        """One for each of the listed texts, one for a missing value, and a last one for any other text."""
        column = to_column(name, np.array([*self._listed[name], None, _UNLISTED_TEXT], dtype=object))
        return conform(self.schema.select([name]), Table.of_columns([column], len(column)), strict=False).table

    def _read_texts(self, name: Hashable, reader: Reader | None) -> Texts:
        match reader:
            case PartReader(pattern, source=source):
                return self._short(self.texts(name, source)).captured(pattern)
            case Piece(source, separator, position, at_most):
                return self.texts(name, source).piece(separator, position, at_most).stripped()
        texts = self._texts[name]
        if name not in self._listed:
            return texts
        column, places = self._known(name)[name].read(reader), self._places[name]
        labels = np.array([*(text if can_hold(text) else "" for text in column.texts), ""], dtype=object)
        return texts.of(places.pick(labels[column.codes]).where(places > UNKNOWN, texts.tensor))

    def _read_numbers(self, name: Hashable, reader: Reader | None) -> Tensor:
        fitted, is_text = self.schema.inputs[name], name in self._texts
        match reader:
            case PartReader(numeric=True):
                return self.texts(name, reader).numbers()
            case None | LabelReader() | PartReader() | Piece() if is_text:
                return plain_numbers(self.texts(name, reader))
            case LabelReader(placeholders=placeholders):
                return self._numbers[name].unless(_which(self._numbers[name], [*numbers_in(placeholders)]) > 0, nan)
            case ClockReader() if is_text:
                return hours(reader, self.texts(name, None))
            case _ if isinstance(reader, (*TABLES, ClockReader)):
                return self.by_table(field := Field(name, reader), lambda table: field.of(table).numbers)
            case AmountReader(sentinels=sentinels) if sentinels:
                found = self.numbers(name, replace(reader, sentinels=()))
                return found.unless(self.numbers(name, WhichSentinelAmount(reader)) > 0, nan)
            case AmountReader() if is_text:
                return amounts(reader, self.texts(name, None), conforms=fitted.form == "numbers")
            case WhichSentinelAmount(of):
                return _which(self.numbers(name, replace(of, sentinels=())), of.sentinels)
            case DatePart(moment, part):
                return self._calendar(self.numbers(name, moment)).part(part)
            case WhichSentinel(dates):
                seconds = self._numbers[name]
                place = seconds.like(0)
                for number, day in reversed(list(enumerate(dates.sentinels, 1))):
                    place = place.unless((seconds - day).op("Abs") < SENTINEL_REACH, number)
                return place
            case DateReader():
                seconds, zone = self._numbers[name], fitted.origin.timezone
                seconds = on_clock(seconds, reader.zone or zone) if zone else seconds
                return (
                    seconds.unless(self.numbers(name, WhichSentinel(reader)) > 0, nan) if reader.sentinels else seconds
                )
        return self._numbers[name]


def _which(numbers: Tensor, sentinels: Sequence[float]) -> Tensor:
    return numbers.mapped({each: float(place) for place, each in enumerate(sentinels, 1)}, 0.0)


def _finite(columns: dict[Hashable, Tensor]) -> dict[Hashable, Tensor]:
    """An infinite number is a missing one."""
    if not columns:
        return {}
    numbers = side_by_side(list(columns.values()))
    finite = numbers.unless(numbers.op("IsInf", dtype=bool), nan)
    return dict(zip(columns, columns_of(finite, len(columns)), strict=True))
