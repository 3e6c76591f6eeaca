"""Brings the batches of a file into the form that a plan was fitted on."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from encadvisor.cli.console import say
from encadvisor.cli.files.dates import DateFormats
from encadvisor.cli.files.numbers import DecimalMarks, with_mark, without_grouping
from encadvisor.cli.files.workbook import as_fractions
from encadvisor.encoders import CATALOGUE, EncodingTransformer, Field
from encadvisor.encoders.measures import ENOUGH_TO_JUDGE
from encadvisor.errors import InputError, suggest
from encadvisor.reading import AmountReader, DateReader
from encadvisor.reading.vocabulary import is_off_scale
from encadvisor.table import Column, Reader, Table


class Matcher:
    """Matches column names, decimal marks and date formats, and counts the cells that the plan cannot read."""

    def __init__(
        self, plan: EncodingTransformer, marks: DecimalMarks, declared: Mapping[Hashable, Any], is_workbook: bool
    ) -> None:
        self._plan, self._marks = plan, marks
        self._formats = DateFormats({_plan_name(name, plan): each for name, each in declared.items()})
        self._readers = {field.column: field.reader for field in _measured_fields(plan)}
        self._fractions = [name for name in plan.columns_used_ if is_workbook and self._lacks_percent_sign(name)]
        self._unread: Counter[Hashable] = Counter()
        self._example: dict[Hashable, str] = {}

    def matched(self, table: Table) -> Table:
        table = self._named(table)
        texts = [table[name] for name in self._fractions if name in table and table[name].storage == "text"]
        table = table.replaced({column.name: as_fractions(column) for column in texts})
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

    def _lacks_percent_sign(self, name: Hashable) -> bool:
        """Whether a column held bare numbers at fit, as pandas reads a workbook's percentages."""
        if isinstance(reader := self._readers.get(name), AmountReader):
            return not any("%" in unit for unit, _ in reader.units)
        return self._plan.stored_as_[name][0] == "number"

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
        column = self._formats.without_serials(column, fitted)
        reader = self._formats.reader(column, fitted)
        if reader is fitted:
            return column
        self._count_unread(column, reader)
        return column.read(reader)

    def _count_unread(self, column: Column, reader: Reader | None = None) -> None:
        name, reader = column.name, reader or self._readers[column.name]
        read = column.read(replace(reader, sentinel=None) if isinstance(reader, AmountReader) else reader)
        lost = ~column.missing & np.isnan(read.numbers)
        if not lost.any():
            return
        example = self._example.setdefault(name, column.texts[column.codes[lost][0]][:40])
        self._unread[name] += int(lost.sum())
        if lost.sum() == (~column.missing).sum() >= ENOUGH_TO_JUDGE and not all(map(is_off_scale, column.texts)):
            is_date = isinstance(reader, DateReader)
            kind = "dates" if is_date else "numbers"
            flag = f", or give --column '{name}=datetime:FORMAT'" if is_date else ""
            raise InputError(
                f"Column {name!r} held {kind} at fit, but here has values such as {example!r}. "
                f"Save them as {kind}{flag}."
            )


def _measured_fields(plan: EncodingTransformer) -> Iterator[Field]:
    """Where the plan reads amounts or dates. A field with no reader was stored as numbers."""
    if plan.memory_ is not None:
        stored = (*plan.memory_.fields, *plan.memory_.other)
        yield from (field for field, storage in stored if storage == "number" and field.reader is None)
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
