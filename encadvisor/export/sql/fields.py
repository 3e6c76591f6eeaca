"""The user's table in SQL, read field by field."""

from collections.abc import Hashable, Mapping

from encadvisor.encoders import Field
from encadvisor.export.sql.query import Query
from encadvisor.export.sql.readers import read
from encadvisor.export.sql.syntax import Inexpressible
from encadvisor.export.sql.values import Value
from encadvisor.table.column import Origin, Storage


class Fields:
    def __init__(self, query: Query, stored_as: Mapping[Hashable, tuple[Storage, Origin]]) -> None:
        self.query = query
        self._stored_as = stored_as
        self._read: dict[Field, Value] = {}

    def __getitem__(self, field: Field) -> Value:
        self.query.topic = field.name
        if field not in self._read:
            stored = Value.stored(self.query, field.column, *self._stored_as[field.column])
            try:
                self._read[field] = read(field.reader, stored)
            except Inexpressible as error:
                raise Inexpressible(f"for column {field.column!r}, {error}") from None
        return self._read[field]
