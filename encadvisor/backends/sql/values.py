"""A `Column` in SQL: its values, and its readings as numbers and as texts."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass

from encadvisor.backends.sql.query import Query, source_column
from encadvisor.backends.sql.syntax import Inexpressible, Sql, call, case, cast, double, finite, floor, literal, when
from encadvisor.errors import ExportError
from encadvisor.reading.words import FULL_WIDTH, HALF_WIDTH
from encadvisor.table.column import Origin, Storage
from encadvisor.table.levels import PLAIN_NUMBER

_LARGEST_BIGINT = 9e18
_PLAIN = Origin()


@dataclass(frozen=True)
class Value:
    """`sql` names a text, or a finite double for a number or a moment. It is NULL where the value is missing."""

    query: Query
    sql: Sql
    storage: Storage
    origin: Origin = _PLAIN

    @classmethod
    def stored(cls, query: Query, name: Hashable, storage: Storage, origin: Origin) -> Value:
        """A column of the user's table, which holds the same kind of value as at fit."""
        if origin.binary:  # each engine casts bytes to text with escapes of its own
            raise ExportError(
                f"SQL cannot read column {name!r}, which held bytes at fit. "
                "Decode it to text, such as with Series.str.decode('utf-8'), and fit again."
            )
        column = source_column(name)
        if storage == "text":
            sql = cast(column, "text")
        elif storage == "moment" or origin.duration:
            kind = "interval" if origin.duration else "timestamptz" if origin.timezone else "timestamp"
            sql = finite(epoch(cast(column, kind)))
        else:
            sql = double(cast(column, "int")) if origin.boolean else finite(double(column))
        return cls(query, query.name(sql), storage, origin)

    def with_numbers(self, sql: Sql, storage: Storage = "number") -> Value:
        return Value(self.query, self.query.name(double(sql)), storage)

    def with_texts(self, sql: Sql) -> Value:
        return Value(self.query, self.query.name(sql), "text")

    @property
    def numbers(self) -> Sql:
        """As `level_number`, for text."""
        if self.storage != "text":
            return self.sql
        dialect, text = self.query.dialect, self.sql
        # The pattern's $ also matches before a final line break.
        is_plain = dialect.matches(text, f"^{PLAIN_NUMBER.pattern}$").and_(call("RIGHT", text, 1).neq(literal("\n")))
        words = [(call("LOWER", text).eq(word), number) for word, number in (("true", 1), ("false", 0))]
        return self.query.name(double(case([(is_plain, dialect.parse_number(text)), *words])))

    @property
    def texts(self) -> Sql:
        """As `level_text`, for a number."""
        if self.storage == "text":
            return self.sql
        if self.storage == "moment":
            raise Inexpressible("it reads a date as text")
        number = self.sql
        if self.origin.boolean:
            return self.query.name(case([(number.eq(1), "True"), (number.eq(0), "False")]))
        is_whole = number.eq(floor(number)).and_(call("ABS", number) < literal(_LARGEST_BIGINT))
        exact = cast(number, "float") if self.origin.single_precision else number
        return self.query.name(when(is_whole, cast(cast(number, "bigint"), "text"), cast(exact, "text")))

    @property
    def stripped(self) -> Sql:
        """As the readers of numbers and dates take a text: `half_width`, and with no space at its ends."""
        return self.query.name(self.query.dialect.strip(call("TRANSLATE", self.texts, FULL_WIDTH, HALF_WIDTH)))


def epoch(moment: Sql) -> Sql:
    return double(call("DATE_PART", "epoch", moment))  # as EXTRACT, sqlglot logs a warning for a zoned moment


class Match:
    """The groups of a regular expression's first match in a text."""

    def __init__(self, query: Query, text: Sql, pattern: str, *, ignore_case: bool = False) -> None:
        self._query = query
        self._found = query.name(query.dialect.search(text, pattern, "i" if ignore_case else "c"))

    def text(self, group: int) -> Sql:
        """NULL if the group is empty or did not match."""
        return call("NULLIF", self._query.dialect.group(self._found, group), "")

    def number(self, group: int) -> Sql:
        """The value of a group of a few digits."""
        return double(self.text(group))


def unless_longer(text: Sql, at_most: int) -> Sql:
    return when(call("LENGTH", text) <= at_most, text)
