"""The user's table in SQL, read field by field."""

from sqlglot import exp

from encadvisor.backends.sql.conform import conformed
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.readers import read
from encadvisor.backends.sql.values import Value
from encadvisor.errors import Inexpressible
from encadvisor.program import Field, Program
from encadvisor.program.operations import fields_of


class Fields:
    def __init__(self, query: Query, program: Program, table: exp.Table) -> None:
        self.query = query
        names = dict.fromkeys(field.column for field in fields_of(program.steps))
        self._columns = conformed(query, [program.schema.inputs[name] for name in names], table)
        self._read: dict[Field, Value] = {}

    def __getitem__(self, field: Field) -> Value:
        self.query.topic = field.name
        if field not in self._read:
            try:
                column = self._columns[field.column]
                if isinstance(column, Inexpressible):
                    raise column
                self._read[field] = column.readings.get(field.reader) or read(field.reader, column)
            except Inexpressible as error:
                raise Inexpressible(f"for column {field.column!r}, {error}") from None
        return self._read[field]
