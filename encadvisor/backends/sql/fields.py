"""The user's table in SQL, read field by field."""

from collections.abc import Hashable
from dataclasses import replace

from encadvisor.backends.sql.dates import or_serial
from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.readers import read
from encadvisor.backends.sql.respelling import respelt
from encadvisor.backends.sql.syntax import Inexpressible
from encadvisor.backends.sql.values import Value
from encadvisor.encoders import Field
from encadvisor.estimator import EncodingTransformer
from encadvisor.reading import DateReader


class Fields:
    def __init__(self, query: Query, transformer: EncodingTransformer) -> None:
        self.query = query
        self._transformer = transformer
        self._columns: dict[Hashable, Value] = {}
        self._read: dict[Field, Value] = {}

    def __getitem__(self, field: Field) -> Value:
        self.query.topic = field.name
        if field not in self._read:
            try:
                self._read[field] = read(field.reader, self._column(field.column))
            except Inexpressible as error:
                raise Inexpressible(f"for column {field.column!r}, {error}") from None
        return self._read[field]

    def _column(self, name: Hashable) -> Value:
        if name not in self._columns:
            stored = Value.stored(self.query, name, *self._transformer.stored_as_[name])
            if name in self._transformer.serial_dates_ and stored.storage == "text":
                dates = self._transformer.measures_[name]
                assert isinstance(dates, DateReader)
                stored = or_serial(read(replace(dates, sentinels=()), stored), stored)
            respeller = self._transformer.respellers_.get(name)
            self._columns[name] = respelt(respeller, stored) if respeller else stored
        return self._columns[name]
