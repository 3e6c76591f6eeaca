"""Takes from a file's batches what only a file can say: its columns' names, its decimal mark and the flags' formats."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

from encadvisor.cli.console import say
from encadvisor.cli.files.numbers import DecimalMarks, with_mark
from encadvisor.errors import InputError, suggest
from encadvisor.profiling import profile_column
from encadvisor.program import Schema
from encadvisor.program.conform import Unreadable, conform, matched
from encadvisor.reading import AmountReader, DateReader
from encadvisor.table import Column, Table


class Matcher:
    """Conforms each batch to a plan's schema, and counts the cells that cannot be read."""

    def __init__(self, schema: Schema, marks: DecimalMarks, declared: Mapping[Hashable, Any]) -> None:
        self._schema, self._marks = schema, marks
        self._declared = {_plan_name(name, schema): each for name, each in declared.items()}
        self._amounts = {name: each.reader for name, each in schema.inputs.items() if each.form in ("numbers", "codes")}
        self._unreadable: dict[Hashable, Unreadable] = {}

    def as_at_fit(self, table: Table) -> Table:
        """With the plan's names, its decimal mark, and the dates that the flags declare."""
        table = self._named(table)
        columns = {
            name: self._with_plans_mark(table[name], mark)
            for name, mark in self._marks.of(table, self._amounts).items()
        }
        columns |= {name: self._as_declared(table[name]) for name in self._declared if name in table}
        return table.replaced(columns)

    def conformed(self, table: Table) -> Table:
        conformed = conform(self._schema, matched(self._schema, self.as_at_fit(table)))
        for name, strays in conformed.unreadable.items():
            before = self._unreadable.get(name, Unreadable(0, strays.example))
            self._unreadable[name] = Unreadable(before.count + strays.count, before.example)
        return conformed.table

    def report(self) -> None:
        for name, strays in self._unreadable.items():
            say(f"Column {name!r}: unreadable cells count as missing ({strays.count:,}, such as {strays.example!r}).")

    def wants_percent(self, name: str) -> bool:
        """Whether a column of the file held text such as "15%" at fit."""
        readers = (reader for own, reader in self._amounts.items() if _key(own) == _key(name))
        return any(isinstance(each, AmountReader) and any("%" in unit for unit in each.factors) for each in readers)

    def _named(self, table: Table) -> Table:
        """A column may have changed its case or its word breaks."""
        wanted = self._schema.columns
        if not self._schema.named:
            found = dict(zip(wanted, table.names, strict=False)) if len(table.names) == len(wanted) else {}
        else:
            spare = [name for name in table.names if name not in wanted]
            alike = {name: [each for each in spare if _key(each) == _key(name)] for name in wanted if name not in table}
            found = {name: own[0] for name, own in alike.items() if len(own) == 1}
        for name, own in found.items():
            table[own].name = name
        renamed = {own: name for name, own in found.items()}
        return table.renamed([renamed.get(name, name) for name in table.names])

    def _with_plans_mark(self, column: Column, mark: str) -> Column:
        reader = self._amounts.get(column.name)
        return with_mark(column, mark, reader.decimal if isinstance(reader, AmountReader) else ".")

    def _as_declared(self, column: Column) -> Column:
        """Dates as ISO text, which every plan reads. Any other text stays, to be counted."""
        reader = None if column.missing.all() else profile_column(column, self._declared[column.name]).values
        if not isinstance(reader, DateReader) or column.storage == "moment":
            return column
        return column.with_texts([str(reader.moment(text) or text) for text in column.texts])


def _plan_name(name: Hashable, schema: Schema) -> Hashable:
    """The plan's spelling of a name given to --column. A slip must not leave the dates in the plan's format."""
    alike = [each for each in schema.columns if _key(each) == _key(name)]
    if not alike:
        raise InputError(f"--column names {name!r}, which is not in the plan. {suggest(name, schema.columns)}")
    return name if name in alike else alike[0]


def _key(name: Hashable) -> str:
    return re.sub(r"[\s_-]+", "", str(name)).casefold()
