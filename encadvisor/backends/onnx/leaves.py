"""The operations that read a column."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import isnan, nan

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.backends.numpy import slots_of
from encadvisor.backends.onnx.amounts import amounts, hours, plain_numbers
from encadvisor.backends.onnx.calendar import Calendar, on_clock
from encadvisor.backends.onnx.feeds import feeds_of
from encadvisor.backends.onnx.graph import Graph, Tensor, can_hold, columns_of, side_by_side
from encadvisor.backends.onnx.labels import UNKNOWN, listed_by, numbers_in, places_of
from encadvisor.backends.onnx.texts import Texts, literal
from encadvisor.backends.patterns import SPACE
from encadvisor.errors import Inexpressible
from encadvisor.program import Field, Input, Program
from encadvisor.program import operations as op
from encadvisor.program.conform import conform
from encadvisor.program.schema import parser_of
from encadvisor.reading import (
    AmountReader,
    ClockReader,
    CompoundReader,
    CycleReader,
    DateReader,
    LabelReader,
    PartReader,
    RankReader,
)
from encadvisor.reading.dates.moments import SENTINEL_REACH, WhichSentinel
from encadvisor.reading.dates.parts import DatePart
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.text.items import JSON
from encadvisor.reading.text.parts import Piece
from encadvisor.reading.words import LONGEST_LABEL
from encadvisor.table import Reader, Table, to_column

_TABLES = (LabelReader, RankReader, CycleReader)
"""The readers that, when they guess nothing, read every text outside their table in one way."""
_READERS = (*_TABLES, AmountReader, ClockReader, CompoundReader, DateReader, PartReader, Piece)
_NO_LABEL = "\0 no such label"
# Every number that spells a time, as 830 or as 8.35.
_CLOCK_NUMBERS = np.union1d(np.arange(2500.0), np.arange(2500) / 100)


def _chain(reader: Reader | None) -> Iterator[Reader]:
    """A reader, and those whose texts or moments it reads."""
    if (reader := parser_of(reader)) is not None:
        yield reader
        yield from _chain(getattr(reader, "source", None) or getattr(reader, "text", None))


def check_expressible(program: Program, leaves: Iterable[op.Operation]) -> None:
    feeds = feeds_of(program)
    for leaf in op.in_order(leaves):
        if isinstance(leaf, op.Opaque):
            raise Inexpressible("it runs Python code")
        for field in leaf.fields:
            if obstacle := _obstacle(leaf, program.schema.inputs[field.column], feeds[field.column].is_text):
                raise Inexpressible(f"it {obstacle} column {field.column!r}")


def _obstacle(leaf: op.Operation, fitted: Input, is_text: bool) -> str | None:
    readers = list(_chain(leaf.fields[0].reader))
    if isinstance(leaf, op.PYTHON_ONLY):
        return "hashes the levels of" if isinstance(leaf, op.Hash) else "reads the n-grams of"
    if isinstance(leaf, op.Split) and leaf.separator == JSON:
        return "parses lists in brackets in"
    for reader in readers:
        if not isinstance(reader, _READERS) or (is_text and isinstance(reader, CompoundReader | DateReader)):
            return f"uses a {type(reader).__name__} on"
        if reader != reader.without_guesses() and (is_text or isinstance(reader, RankReader | CycleReader)):
            return "guesses the meaning of new values in"
    cuts = isinstance(leaf, op.Split) or any(isinstance(each, PartReader | Piece) for each in readers)
    is_parsed = fitted.storage != "moment" and isinstance(fitted.reader, DateReader | CompoundReader)
    if readers and isinstance(readers[0], _TABLES):
        needs_spelling = is_parsed or fitted.storage == "moment"
    else:
        needs_spelling = cuts or (is_parsed and not readers)
    return "needs both the value and the spelling of" if needs_spelling and not is_text else None


class Leaves:
    def __init__(self, graph: Graph, program: Program, leaves: Sequence[op.Operation]) -> None:
        self._graph, self._schema = graph, program.schema
        feeds = feeds_of(program)
        blank = graph.for_each_row(np.full((1, 1, 1), "", dtype=object))
        self._texts = {name: Texts(graph.inputs[feed.name], blank) for name, feed in feeds.items() if feed.is_text}
        self._numbers = _finite({name: graph.inputs[feed.name] for name, feed in feeds.items() if not feed.is_text})
        self._listed = self._texts_listed(op.in_order(leaves))
        self._known = {name: self._as_conformed(name, texts) for name, texts in self._listed.items()}
        self._places = places_of(self._texts, self._listed, self._schema.inputs)
        self._read, self._calendar = cache(self._read_afresh), cache(Calendar)
        self._short = cache(lambda texts: texts.first(f"(?s)^.{{1,{LONGEST_LABEL}}}"))
        self._amounts = cache(self._amounts_afresh)

    def numbers(self, leaf: op.Operation) -> Tensor:
        """Rows by the leaf's numbers. A slot is one number."""
        match leaf:
            case op.Find():
                return self._slots(leaf)
            case op.Number(field):
                return self._as_numbers(self._read(field.column, field.reader))
            case op.LookUp(op.Find() as find, table):
                return self._scattered(self._slots(find), sparse.csr_matrix(table))
        assert isinstance(leaf, op.Split)
        texts = self._read(leaf.field.column, leaf.field.reader)
        assert isinstance(texts, Texts)
        items = texts.split(literal(leaf.separator), f"^{SPACE}+", f"{SPACE}+$").op("Squeeze", [1])
        places = items.mapped({item: place for place, item in enumerate(leaf.items.labels) if item}, UNKNOWN)
        zeros = self._graph.for_each_row(np.zeros((1, max(leaf.items.unseen, 1))))
        marks = zeros.op("ScatterElements", places, (places > UNKNOWN).cast(float), axis=1, reduction="max")
        return side_by_side([marks] * bool(leaf.items.unseen) + [texts.is_missing.cast(float)] * leaf.marks_missing)

    def _texts_listed(self, leaves: Iterable[op.Operation]) -> dict[Hashable, list[str]]:
        """For each column of text, every text that a vocabulary or a reader lists."""
        listed: dict[Hashable, list[str]] = {}
        for leaf, field in ((each, field) for each in leaves for field in each.fields):
            texts = [text for reader in _chain(field.reader) for text in listed_by(reader)]
            texts += numbers_in(texts).values()
            if labels := self._schema.inputs[field.column].labels:
                texts += labels.labels
            if isinstance(leaf, op.Find) and isinstance(field.reader, LabelReader | None):
                texts += leaf.vocabulary.labels
            if texts or isinstance(field.reader, _TABLES) or (isinstance(leaf, op.Find) and field.reader is None):
                listed.setdefault(field.column, []).extend(texts)
        return {name: list(dict.fromkeys(texts)) for name, texts in listed.items() if name in self._texts}

    def _as_conformed(self, name: Hashable, texts: list[str]) -> Table:
        """A row for each of the listed texts, one for a missing value, and a last one for any other text."""
        column = to_column(name, np.array([*texts, None, _NO_LABEL], dtype=object))
        return conform(self._schema.select([name]), Table.of_columns([column], len(column)), strict=False).table

    def _slots(self, find: op.Find) -> Tensor:
        field, vocabulary = find.field, find.vocabulary
        if isinstance(field.reader, _TABLES) or (field.reader is None and field.column in self._texts):
            return self._by_table(field, lambda table: slots_of(find, table).astype(float), vocabulary.labels)
        values, unseen, missing = self._read(field.column, field.reader), vocabulary.unseen, vocabulary.missing
        if isinstance(values, Texts):
            return values.tensor.mapped({**_by_place(vocabulary.labels), "": missing}, float(unseen))
        holds_moments = self._schema.inputs[field.column].form == "dates" and not vocabulary.numeric
        if holds_moments:
            seconds = to_column(None, vocabulary.levels).read(DateReader(zone="UTC")).numbers
            values, slots = (values * 1e6).op("Round"), _by_place(np.round(seconds * 1e6).tolist())
        else:
            slots = vocabulary.slot_by_number
        return values.mapped(
            {**{key: slot for key, slot in slots.items() if not isnan(key)}, nan: missing}, float(unseen)
        )

    def _by_table(self, field: Field, work: Callable[[Table], Array], labels: Iterable[str] = ()) -> Tensor:
        """What Python makes of each value that is listed, of a missing one, and of any other."""
        name = field.column
        if name in self._texts:
            return self._by_text(field, work(self._known[name]))
        listed = numbers_in([*labels, *listed_by(field.reader)])
        keys = np.array([*(_CLOCK_NUMBERS if isinstance(field.reader, ClockReader) else listed), nan])
        column = to_column(name, np.append(keys, -np.pi * 1e100))
        *results, other = work(Table.of_columns([column], len(column))).tolist()
        return self._numbers[name].mapped(dict(zip(keys.tolist(), results, strict=True)), other)

    def _by_text(self, field: Field, results: Array) -> Tensor:
        """A reader also finds a label by the number that it spells."""
        places, numbered = self._places[field.column], numbers_in(listed_by(field.reader))
        found, is_unknown = places.pick(results), places.equals(UNKNOWN)
        if not numbered:
            return found
        place = _by_place(self._listed[field.column])
        by_number = {number: results[place[text]] for number, text in numbered.items()}
        texts = self._texts[field.column]
        return found.mended(
            is_unknown, lambda: plain_numbers(texts).mapped(by_number, results[-1]).where(is_unknown, found)
        )

    def _scattered(self, slots: Tensor, table: sparse.csr_matrix) -> Tensor:
        """The rows of a sparse table, which would be too large as a dense one."""
        counts = np.diff(table.indptr)
        held = np.arange(max(counts.max(), 1)) < counts[:, None]
        places, numbers = np.zeros(held.shape, dtype=np.int64), np.zeros(held.shape)
        places[held], numbers[held] = table.indices, table.data
        rows, zeros = slots.take(0).cast(np.int64), self._graph.for_each_row(np.zeros((1, table.shape[1])))
        return zeros.op("ScatterElements", rows.pick(places), rows.pick(numbers), axis=1, reduction="add")

    def _as_numbers(self, values: Texts | Tensor) -> Tensor:
        return plain_numbers(values) if isinstance(values, Texts) else values

    def _read_afresh(self, name: Hashable, reader: Reader | None) -> Texts | Tensor:
        field, is_text = Field(name, reader), name in self._texts
        match reader:
            case None | LabelReader() if is_text:
                return self._labels(field)
            case None | CompoundReader():
                return self._numbers[name]
            case ClockReader() if is_text:
                return hours(reader, self._read(name, None))
            case LabelReader() | RankReader() | CycleReader() | ClockReader():
                return self._by_table(field, lambda table: field.of(table).numbers)
            case PartReader(pattern, numeric, source):
                part = self._short(self._read(name, source)).captured(pattern)
                return part.numbers() if numeric else part
            case Piece(source, separator, position, at_most):
                return self._read(name, source).piece(separator, position, at_most).stripped()
            case AmountReader(sentinels=sentinels):
                found = self._amounts(name, replace(reader, sentinels=()))
                return found.unless(_which(found, sentinels) > 0, nan) if sentinels else found
            case WhichSentinelAmount(of):
                return _which(self._amounts(name, replace(of, sentinels=())), of.sentinels)
            case DatePart(moment, part):
                return self._calendar(self._as_numbers(self._read(name, moment))).part(part)
            case WhichSentinel(dates):
                seconds = self._numbers[name]
                place = seconds.like(0)
                for number, day in reversed(list(enumerate(dates.sentinels, 1))):
                    place = place.unless((seconds - day).op("Abs") < SENTINEL_REACH, number)
                return place
        assert isinstance(reader, DateReader)
        seconds, zone = self._numbers[name], self._schema.inputs[name].origin.timezone
        seconds = on_clock(seconds, reader.zone or zone) if zone else seconds
        return seconds.unless(self._read(name, WhichSentinel(reader)) > 0, nan) if reader.sentinels else seconds

    def _labels(self, field: Field) -> Texts:
        texts = self._texts[field.column]
        if field.column not in self._known:
            return texts
        column, places = field.of(self._known[field.column]), self._places[field.column]
        labels = np.array([*(text if can_hold(text) else "" for text in column.texts), ""], dtype=object)
        return texts.of(places.pick(labels[column.codes]).where(places > UNKNOWN, texts.tensor))

    def _amounts_afresh(self, name: Hashable, reader: AmountReader) -> Tensor:
        if name not in self._texts:
            return self._numbers[name]
        return amounts(reader, self._read(name, None), conforms=self._schema.inputs[name].form == "numbers")


def _by_place[K](keys: Iterable[K]) -> dict[K, int]:
    return {key: place for place, key in enumerate(keys)}


def _which(numbers: Tensor, sentinels: Sequence[float]) -> Tensor:
    return numbers.mapped({each: float(place) for place, each in enumerate(sentinels, 1)}, 0.0)


def _finite(columns: dict[Hashable, Tensor]) -> dict[Hashable, Tensor]:
    """An infinite number is a missing one."""
    if not columns:
        return {}
    numbers = side_by_side(list(columns.values()))
    return dict(
        zip(columns, columns_of(numbers.unless(numbers.op("IsInf", dtype=bool), nan), len(columns)), strict=True)
    )
