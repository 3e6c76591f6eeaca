"""What DuckDB and PostgreSQL do differently."""

import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from math import inf, ulp
from typing import ClassVar, Literal

from sqlglot import exp, parse_one

from encadvisor.backends.patterns import ANY, SPACE, translate
from encadvisor.backends.sql.syntax import Sql, array, call, case, cast, double, element, finite, literal, when

Kind = Literal["number", "boolean", "moment", "zoned", "interval", "time", "array", "json", "altered"]
"""A cast to text alters some types: it cuts padding, adds a netmask, or keeps the quotes of a JSON string."""


class Dialect(ABC):
    name: str
    title: str
    max_columns: float = inf
    max_name_bytes: int | None = None
    ignores_case = False
    """Whether quoted names that differ only in case are one name."""
    inlines_subqueries = False
    """Whether it would compute a subquery's column again for each use."""
    has_lambdas = False
    knows_types = False
    """Whether it settles `has_type` before it reads a row."""
    days_in_year: int
    """In an interval that Python has fetched. Its month has 30 days."""
    _unstorable = re.compile("[\ud800-\udfff]")

    def can_hold(self, text: str) -> bool:
        return not self._unstorable.search(text)

    def pattern(self, pattern: str) -> str:
        return translate(pattern, self._escape)

    def strip(self, text: Sql) -> Sql:
        return call("REGEXP_REPLACE", text, self.pattern(f"^{SPACE}+|{SPACE}+$"), "", "g")

    def text(self, value: Sql) -> Sql:
        return cast(value, "text")

    def template(self, sql: str, **parts: Sql) -> Sql:
        """SQL that every dialect writes alike, with each of its `:names` filled in."""
        return parse_one(sql).transform(
            lambda node: parts[node.name] if isinstance(node, exp.Placeholder) else node, copy=False
        )

    @abstractmethod
    def has_type(self, column: Sql, *kinds: Kind) -> Sql: ...

    @abstractmethod
    def convert(self, column: Sql, to: str) -> Sql:
        """A cast that the engine accepts for a column of any type, as long as it never runs."""

    @abstractmethod
    def as_fetched(self, column: Sql, has_type: Callable[[Sql, Kind], Sql]) -> Sql:
        """The text that Python gets for a column."""

    @abstractmethod
    def only_if(self, condition: Sql, subquery: Sql) -> Sql:
        """A subquery whose value matters only in rows where the condition holds."""

    @abstractmethod
    def fail(self, message: Sql) -> Sql:
        """Fails the query with this message, or is a NULL double if the message is NULL."""

    @abstractmethod
    def _escape(self, code_point: int) -> str: ...

    @abstractmethod
    def matches(self, text: Sql, pattern: str) -> Sql: ...

    @abstractmethod
    def search(self, text: Sql, pattern: str, flags: str) -> Sql:
        """All the groups of the first match, for `group` to take apart."""

    @abstractmethod
    def group(self, found: Sql, number: int) -> Sql:
        """Counted from 1. It is empty or NULL if the group, or the whole pattern, did not match."""

    @abstractmethod
    def parse_number(self, digits: Sql) -> Sql:
        """A well-formed number's value, or NULL if it is too large for a double."""

    @abstractmethod
    def round_half_even(self, number: Sql) -> Sql: ...

    @abstractmethod
    def items(self, text: Sql, separator: str) -> Sql:
        """The array of a text's stripped pieces."""


class DuckDB(Dialect):
    name, title = "duckdb", "DuckDB"
    ignores_case = True
    has_lambdas = knows_types = True
    days_in_year = 360
    _types: ClassVar[dict[Kind, str]] = {
        "number": r"\w*INT(EGER)?|FLOAT|DOUBLE|DEC.*\)|BOOLEAN",
        "boolean": "BOOLEAN",
        "moment": r"DATE|TIMESTAMP\w*",
        "zoned": "TIMESTAMP .*E",
        "interval": "INTERVAL",
        "time": "TIME([ _].*)?",
        "array": r".*\]",
        "json": "JSON",
    }

    def has_type(self, column: Sql, *kinds: Kind) -> Sql:
        return call("REGEXP_FULL_MATCH", call("TYPEOF", column), "|".join(self._types[kind] for kind in kinds))

    def convert(self, column: Sql, to: str) -> Sql:
        return cast(column, to)

    def as_fetched(self, column: Sql, has_type: Callable[[Sql, Kind], Sql]) -> Sql:
        return self.text(column)

    def only_if(self, condition: Sql, subquery: Sql) -> Sql:
        return subquery  # it would run in any case

    def fail(self, message: Sql) -> Sql:
        return double(call("ERROR", message))

    def _escape(self, code_point: int) -> str:
        return f"\\x{{{code_point:x}}}"

    def matches(self, text: Sql, pattern: str) -> Sql:
        return call("REGEXP_MATCHES", text, self.pattern(pattern))

    def search(self, text: Sql, pattern: str, flags: str) -> Sql:
        names = array(f"g{k + 1}" for k in range(re.compile(pattern).groups))
        return call("REGEXP_EXTRACT", text, self.pattern(pattern), names, flags)

    def group(self, found: Sql, number: int) -> Sql:
        return call("STRUCT_EXTRACT", found, f"g{number}")

    def parse_number(self, digits: Sql) -> Sql:
        return finite(exp.TryCast(this=digits, to=exp.DataType.build("double")))

    def round_half_even(self, number: Sql) -> Sql:
        return call("ROUND_EVEN", number, 0)

    def items(self, text: Sql, separator: str) -> Sql:
        item = exp.column("item")
        return array(
            [exp.Comprehension(this=self.strip(item), expression=item, iterator=call("STRING_SPLIT", text, separator))]
        )


class Postgres(Dialect):
    name, title = "postgres", "PostgreSQL"
    max_columns = 1664
    max_name_bytes = 63
    inlines_subqueries = True
    days_in_year = 365
    _unstorable = re.compile("[\x00\ud800-\udfff]")
    _types: ClassVar[dict[Kind, str]] = {
        "number": "float8,int8,int4,numeric,real,int2",
        "boolean": "bool",
        "moment": "timestamp,date",
        "zoned": "timestamptz",
        "interval": "interval",
        "time": "time,timetz",
        "json": "json,jsonb",
        "altered": "bpchar,inet,json,jsonb",
    }

    def has_type(self, column: Sql, *kinds: Kind) -> Sql:
        if kinds == ("array",):
            return call("RIGHT", self.text(call("PG_TYPEOF", column)), 2).eq("[]")
        types = ",".join(self._types[kind] for kind in kinds)
        listed = exp.Cast(
            this=literal(f"{{{types}}}"), to=exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="REGTYPE[]")
        )
        return exp.EQ(this=call("PG_TYPEOF", column), expression=call("ANY", listed))

    def convert(self, column: Sql, to: str) -> Sql:
        return cast(self.text(column), to)

    def as_fetched(self, column: Sql, has_type: Callable[[Sql, Kind], Sql]) -> Sql:
        printed = exp.JSONBExtractScalar(this=call("TO_JSONB", column), expression=literal("{}"))
        return when(has_type(column, "altered"), printed, self.text(column))

    def only_if(self, condition: Sql, subquery: Sql) -> Sql:
        return when(condition, subquery)  # it runs once, when a row first needs it

    def fail(self, message: Sql) -> Sql:
        return double(message)  # plain SQL cannot raise, but a failed cast shows its text

    def _escape(self, code_point: int) -> str:
        return f"\\u{code_point:04x}" if code_point <= 0xFFFF else f"\\U{code_point:08x}"

    def matches(self, text: Sql, pattern: str) -> Sql:
        return exp.RegexpLike(this=text, expression=literal(self.pattern(pattern)))

    def search(self, text: Sql, pattern: str, flags: str) -> Sql:
        # It picks the longest or shortest match first and the groups second. Fixing the end leaves only the groups.
        to_the_end = pattern if pattern.endswith("$") else f"{pattern}{ANY}*$"
        return call("REGEXP_MATCH", text, self.pattern(to_the_end), flags)

    def group(self, found: Sql, number: int) -> Sql:
        return element(found, number)

    def parse_number(self, digits: Sql) -> Sql:
        # A cast that overflows or underflows is an error here, and a code such as 12E3456 would do that.
        size = call("ABS", cast(digits, "decimal"))
        extremes = [
            (self.matches(digits, "^-?[0.]*[eE]|[eE]-0*[1-9][0-9]{3}"), 0),
            (self.matches(digits, "[eE][+]?0*[1-9][0-9]{3}"), None),
            (size > literal(sys.float_info.max), None),
            (size < literal(ulp(0)), 0),
        ]
        return case(extremes, double(digits))

    def round_half_even(self, number: Sql) -> Sql:
        return call("ROUND", number)

    def items(self, text: Sql, separator: str) -> Sql:
        pieces = call("UNNEST", call("STRING_TO_ARRAY", text, separator))
        sql = "SELECT :stripped FROM :pieces AS pieces(item)"
        return call("ARRAY", self.template(sql, stripped=self.strip(exp.column("item")), pieces=pieces))


DIALECTS: dict[str, Dialect] = {"duckdb": DuckDB(), "postgres": Postgres(), "postgresql": Postgres()}
