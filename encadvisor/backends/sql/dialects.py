"""What DuckDB and PostgreSQL do differently."""

import re
import sys
from abc import ABC, abstractmethod
from math import inf, ulp

from sqlglot import exp, parse_one

from encadvisor.backends.sql.patterns import ANY, SPACE, translate
from encadvisor.backends.sql.syntax import Sql, array, call, case, cast, double, element, finite, literal


class Dialect(ABC):
    name: str
    title: str
    max_columns: float = inf
    max_name_bytes: int | None = None
    ignores_case = False
    """Whether quoted names that differ only in case are one name."""
    inlines_subqueries = False
    """Whether it would compute a subquery's column again for each use."""
    _unstorable = re.compile("[\ud800-\udfff]")

    def can_hold(self, text: str) -> bool:
        return not self._unstorable.search(text)

    def pattern(self, pattern: str) -> str:
        return translate(pattern, self._escape)

    def strip(self, text: Sql) -> Sql:
        return call("REGEXP_REPLACE", text, self.pattern(f"^{SPACE}+|{SPACE}+$"), "", "g")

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

    def _template(self, sql: str, text: Sql, separator: str) -> Sql:
        parts = {"stripped": self.strip(exp.column("item")), "text": text, "separator": literal(separator)}
        return parse_one(sql, dialect=self.name).transform(
            lambda node: parts.get(node.name, node) if isinstance(node, exp.Column) else node
        )


class DuckDB(Dialect):
    name, title = "duckdb", "DuckDB"
    ignores_case = True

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
        return self._template("[stripped FOR item IN STRING_SPLIT(text, separator)]", text, separator)


class Postgres(Dialect):
    name, title = "postgres", "PostgreSQL"
    max_columns = 1664
    max_name_bytes = 63
    inlines_subqueries = True
    _unstorable = re.compile("[\x00\ud800-\udfff]")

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
        sql = "ARRAY(SELECT stripped FROM UNNEST(STRING_TO_ARRAY(text, separator)) AS pieces(item))"
        return self._template(sql, text, separator)


DIALECTS: dict[str, Dialect] = {"duckdb": DuckDB(), "postgres": Postgres(), "postgresql": Postgres()}
