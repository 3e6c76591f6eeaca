"""Brings the batches of a file into the form that a plan was fitted on."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from encadvisor.cli.console import say
from encadvisor.cli.files.dates import DateFormats
from encadvisor.cli.files.numbers import DecimalMarks, with_mark, without_grouping
from encadvisor.encoders import CATALOGUE, Field
from encadvisor.encoders.measures import read_keeping_sentinels, wholly_unread
from encadvisor.errors import InputError, suggest
from encadvisor.estimator import EncodingTransformer
from encadvisor.leakage.row_fields import SinglePrecision
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.dates.printed import DurationReader, PeriodReader
from encadvisor.table import Column, Reader, Table


class Matcher:
    """Matches column names, decimal marks and date formats, and counts the cells that the plan cannot read."""

    def __init__(self, plan: EncodingTransformer, marks: DecimalMarks, declared: Mapping[Hashable, Any]) -> None:
        self._plan, self._marks = plan, marks
        self._formats = DateFormats({_plan_name(name, plan): each for name, each in declared.items()})
        self._readers = {field.column: field.reader for field in _measured_fields(plan)}
        self._readers |= {name: each for name, each in plan.measures_.items() if isinstance(each, DurationReader)}
        self._percents = {_key(name) for name, reader in self._readers.items() if _reads_percent(reader)}
        self._unread: Counter[Hashable] = Counter()
        self._example: dict[Hashable, str] = {}

    def matched(self, table: Table) -> Table:
        table = self._named(table)
        numeric = [name for name, reader in self._readers.items() if not isinstance(reader, DateReader)]
        columns = {name: self._amounts(table[name], mark) for name, mark in self._marks.of(table, numeric).items()}
        for name, reader in self._readers.items():
            if name in table and isinstance(reader, DateReader):
                columns[name] = self._dates(table[name], reader)
        table = table.replaced(columns)
        for name in self._plan.columns_used_:
            if name in table and name in self._readers:
                self._count_unread(table[name])
        return table

    def report(self) -> None:
        for name, count in self._unread.items():
            say(f"Column {name!r}: unreadable cells count as missing ({count:,}, such as {self._example[name]!r}).")

    def wants_percent(self, name: str) -> bool:
        """Whether a column of the file held text such as "15%" at fit."""
        return _key(name) in self._percents

    def _named(self, table: Table) -> Table:
        """A column may have changed its case or its word breaks. Those that the plan never saw are left out."""
        wanted = self._plan.columns_in_
        if not self._plan.named_in_ and len(table.names) == len(wanted):
            found = dict(zip(wanted, table.names, strict=True))
        else:
            spare = [name for name in table.names if name not in wanted]
            found = {name: name for name in wanted if name in table}
            for name in wanted:
                if name not in found and len(alike := [each for each in spare if _key(each) == _key(name)]) == 1:
                    found[name] = alike[0]
        columns = {name: table[own] for name, own in found.items()}
        for name, column in columns.items():
            column.name = name
        return Table(columns, table.n_rows, columns.__getitem__, table.index)

    def _amounts(self, column: Column, mark: str) -> Column:
        reader = self._readers.get(column.name)
        if column.name in self._readers and reader is None:
            return without_grouping(column, mark, insist=True)
        return with_mark(column, mark, reader.decimal if isinstance(reader, AmountReader) else ".")

    def _dates(self, column: Column, fitted: DateReader) -> Column:
        periods = self._plan.measures_.get(column.name)
        if isinstance(periods, PeriodReader) and not column.read(periods).missing.all():
            self._count_unread(column, periods)
            return column.read(periods)
        # Among other dates, serials may be the strays that the plan read as missing, in rows that it must know again.
        reads_serials = column.name in self._plan.serial_dates_ or column.name not in self._plan.measures_
        if reads_serials or read_keeping_sentinels(column, fitted).missing.all():
            column = self._formats.without_serials(column, fitted)
        reader = self._formats.reader(column, fitted)
        if reader is fitted:
            return column
        self._count_unread(column, reader)
        return column.read(reader)

    def _count_unread(self, column: Column, reader: Reader | None = None) -> None:
        name, reader = column.name, reader or self._readers[column.name]
        read = read_keeping_sentinels(column, reader)
        lost = ~column.missing & np.isnan(read.numbers)
        if not lost.any():
            return
        self._example.setdefault(name, column.texts[column.codes[lost][0]][:40])
        self._unread[name] += int(lost.sum())
        if example := wholly_unread(column, reader):
            is_date = isinstance(reader, DateReader)
            kind = "dates" if is_date else "numbers"
            flag = f", or give --column '{name}=datetime:FORMAT'" if is_date else ""
            raise InputError(
                f"Column {name!r} held {kind} at fit, but here has values such as {example[:40]!r}. "
                f"Save them as {kind}{flag}."
            )


def _reads_percent(reader: Reader | None) -> bool:
    return isinstance(reader, AmountReader) and any("%" in unit for unit in reader.factors)


def _measured_fields(plan: EncodingTransformer) -> Iterator[Field]:
    """Where the plan reads amounts or dates. A field with no reader was stored as numbers."""
    if plan.memory_ is not None:
        stored = (*plan.memory_.fields, *plan.memory_.other)
        as_stored = (field for field, storage in stored if storage == "number")
        yield from (Field(field.column) for field in as_stored if isinstance(field.reader, SinglePrecision | None))
    for _, step, _ in plan.transformers_:
        for field in step.fields_:
            takes_numbers = field.reader is None and isinstance(step, CATALOGUE["number"])
            if takes_numbers or isinstance(field.reader, AmountReader | DateReader):
                yield field


def _plan_name(name: Hashable, plan: EncodingTransformer) -> Hashable:
    """The plan's spelling of a name given to --column. A slip must not leave the dates in the plan's format."""
    alike = [each for each in plan.columns_in_ if _key(each) == _key(name)]
    if not alike:
        raise InputError(f"--column names {name!r}, which is not in the plan. {suggest(name, plan.columns_in_)}")
    return name if name in alike else alike[0]


def _key(name: Hashable) -> str:
    return re.sub(r"[\s_-]+", "", str(name)).casefold()
