"""A `Column` in SQL: its values, and its readings as numbers and as texts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from encadvisor.backends.sql.query import Query
from encadvisor.backends.sql.syntax import (
    Sql,
    call,
    case,
    cast,
    coalesce,
    double,
    floor,
    is_null,
    literal,
    when,
)
from encadvisor.errors import Inexpressible
from encadvisor.reading.words import FULL_WIDTH, HALF_WIDTH
from encadvisor.table.column import Origin, Reader, Storage
from encadvisor.table.levels import PLAIN_NUMBER

_LARGEST_BIGINT = 9e18
_PLAIN = Origin()


@dataclass(frozen=True)
class Value:
    """
    Attributes:
        sql: Names a text, or a finite double for a number or a moment. It is NULL where the value is missing.
        stray: The text of a value that is neither missing nor a number, in a column of numbers.
        readings: What `conform` has already made of it with these readers.
    """

    query: Query
    sql: Sql
    storage: Storage
    origin: Origin = _PLAIN
    stray: Sql | None = None
    readings: Mapping[Reader | None, Value] = field(default_factory=dict)
    is_stripped: bool = False

    def with_numbers(self, sql: Sql, storage: Storage = "number") -> Value:
        return Value(self.query, self.query.name(double(sql)), storage)

    def with_texts(self, sql: Sql, *, is_stripped: bool = False) -> Value:
        return Value(self.query, self.query.name(sql), "text", is_stripped=is_stripped)

    @property
    def is_missing(self) -> Sql:
        return is_null(self.sql) if self.stray is None else is_null(self.sql).and_(is_null(self.stray))

    @property
    def truth(self) -> Sql:
        """1 for the text "true", and 0 for "false"."""
        return case((call("LOWER", self.sql).eq(word), number) for word, number in (("true", 1), ("false", 0)))

    @property
    def numbers(self) -> Sql:
        """As `level_number`, for text."""
        if self.storage != "text":
            return self.sql
        dialect, text = self.query.dialect, self.sql
        # The pattern's $ also matches before a final line break.
        is_plain = dialect.matches(text, f"^{PLAIN_NUMBER.pattern}$").and_(call("RIGHT", text, 1).neq(literal("\n")))
        return self.query.name(double(when(is_plain, dialect.parse_number(text), self.truth)))

    @property
    def texts(self) -> Sql:
        """As `level_text`, for a number."""
        if self.storage == "text":
            return self.sql
        return self.query.name(coalesce(self.spelt, self.stray))

    @property
    def spelt(self) -> Sql:
        """`texts` without a name or the strays, for a number."""
        if self.storage == "moment":
            raise Inexpressible("it reads a date as text")
        number = self.sql
        if self.origin.boolean:
            return case([(number.eq(1), "True"), (number.eq(0), "False")])
        is_whole = number.eq(floor(number)).and_(call("ABS", number) < literal(_LARGEST_BIGINT))
        exact = cast(number, "float") if self.origin.single_precision else number
        return when(is_whole, cast(cast(number, "bigint"), "text"), cast(exact, "text"))

    @property
    def stripped(self) -> Sql:
        """As the readers of numbers and dates take a text: `half_width`, and with no space at its ends."""
        if self.is_stripped:
            return self.sql
        return self.query.name(self.query.dialect.strip(call("TRANSLATE", self.texts, FULL_WIDTH, HALF_WIDTH)))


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
