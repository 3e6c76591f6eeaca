"""Names the values on the way to the outputs, and nests them as subqueries so that each is computed once."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from encadvisor.backends.sql.dialects import Dialect, Kind
from encadvisor.backends.sql.syntax import Sql, array, call, cast, double, literal
from encadvisor.errors import ExportError

_SOURCE, _TYPES, _NESTED, _ENTRY = "source", "types", "v", "entry"
_MOST_JOINS = 32  # DuckDB takes minutes to plan a few hundred


def source_column(name: Hashable) -> Sql:
    """A column of the user's table. Only a named value may read it."""
    return exp.Column(this=exp.to_identifier(str(name), quoted=True), table=exp.to_identifier(_SOURCE))


@dataclass(frozen=True)
class _Named:
    """`layer` is the subquery that computes it, counted from the innermost. `joined` is its key and its entries."""

    value: Sql
    layer: int
    needs: frozenset[str]
    joined: tuple[str, Mapping[Any, Any]] | None = None


class Query:
    """A `nested` query stands inside a value of another. Its names are qualified, which keeps the two apart."""

    def __init__(self, dialect: Dialect, *, nested: bool = False) -> None:
        self.dialect = dialect
        self._scope = _NESTED if nested else ""
        self.topic = "value"
        """What the next names start with, for whoever reads the SQL."""
        self._named: dict[str, _Named] = {}
        self._name_of: dict[Sql, str] = {}
        self._join_keys: set[str] = set()
        self._type_tests: dict[Sql, str] = {}

    def name(self, value: Sql) -> Sql:
        """A reference to this value, which is cheap to repeat."""
        if isinstance(value, exp.Column) and value.table == self._scope:
            return value
        if value not in self._name_of:
            needs = self._needs(value)
            layer = 1 + max((self._named[each].layer for each in needs), default=0)
            self._name_of[value] = name = self._new_name()
            self._named[name] = _Named(value, layer, needs)
        return self._column(self._name_of[value])

    @property
    def entry(self) -> Sql:
        """The value that `for_each` starts from."""
        return self.name(source_column(_ENTRY))

    def has_type(self, column: Sql, *kinds: Kind) -> Sql:
        """Whether a `source_column` has one of these types, which is asked once and not for each row."""
        test = self.dialect.has_type(column, *kinds)
        if self.dialect.knows_types:
            return test
        return exp.column(self._type_tests.setdefault(test, f"is_{kinds[0]}_{len(self._type_tests) + 1}"), _TYPES)

    def as_fetched(self, column: Sql) -> Sql:
        return self.dialect.as_fetched(column, self.has_type)

    def may_join(self, key: Sql) -> bool:
        return not self._scope and (len(self._join_keys) < _MOST_JOINS or self.name(key).name in self._join_keys)

    def join(self, key: Sql, entries: Mapping[Any, Any]) -> Sql:
        """The entry for the key's value, or NULL. All tables with one key share one join."""
        key, name = self.name(key).name, self._new_name()
        self._join_keys.add(key)
        value = exp.column(name, table=f"{key}_table")
        self._named[name] = _Named(value, self._named[key].layer + 1, frozenset([key]), (key, entries))
        return exp.column(name)

    def select(self, outputs: Sequence[tuple[str, Sql]], table: Sql) -> exp.Select:
        live = frozenset().union(*(self._needs(value) for _, value in outputs))
        used = set(live)
        for name in reversed(self._named):
            used |= self._named[name].needs if name in used else set()
        # A hash join may reorder the rows.
        order = None
        if any(self._named[name].joined for name in used):
            self.topic = "row"
            order = self.name(exp.Window(this=call("ROW_NUMBER"), over="OVER")).name
            live |= {order}
        depth = max((self._named[name].layer for name in live), default=0)
        columns = [exp.Alias(this=value, alias=exp.to_identifier(name, quoted=True)) for name, value in outputs]
        self._check_width(len(columns) + bool(order))
        select = exp.Select(expressions=_on_lines(columns)).from_(self._subqueries(depth, live, table), copy=False)
        if order is None:
            return select
        return select.order_by(exp.column(order, f"layer_{depth}"), dialect=self.dialect.name, copy=False)

    def for_each(self, entries: Sequence[Sql], numbers: Sequence[Sql]) -> Sql:
        """An array that has, for each of these entries, the array of the numbers which follow from it as `entry`."""
        result = array(map(double, numbers))
        if not self.dialect.has_lambdas:
            rows = exp.Select(expressions=[exp.alias_(call("UNNEST", array(entries)), _ENTRY, copy=False)])
            return call("ARRAY", self.select([("numbers", result)], rows.subquery(copy=False)))
        # DuckDB would make a join of that subquery, and so reorder the rows.
        live = self._needs(result)
        records, variable = array(_record({_ENTRY: each}) for each in entries), _SOURCE
        for layer in self._layers(max(self._named[name].layer for name in live) if live else 0, live):
            records, variable = _mapped(_record(layer), variable, records), _NESTED
        return _mapped(result, variable, records)

    def fenced(self, select: exp.Select) -> exp.Select:
        """A subquery whose columns the engine computes once.

        A nested query seldom runs, so it gets a limit that is unknown and limits nothing. PostgreSQL then expects a
        tenth of the cost, where at the full cost it would spend seconds compiling a wide query.
        """
        if not self.dialect.inlines_subqueries:
            return select
        unknown = exp.Select(expressions=[cast(None, "bigint")]).subquery(copy=False)
        return select.limit(unknown, copy=False) if self._scope else select.offset(0, copy=False)

    def _layers(self, depth: int, wanted: frozenset[str]) -> list[dict[str, Sql]]:
        """The columns of each subquery, from the innermost."""
        layers = []
        for layer in range(depth, 0, -1):
            named = {name: self._named[name] for name in self._named if name in wanted}
            layers.append(
                {name: each.value if each.layer == layer else self._column(name) for name, each in named.items()}
            )
            wanted = frozenset().union(*(each.needs if each.layer == layer else {name} for name, each in named.items()))
        return layers[::-1]

    def _subqueries(self, depth: int, wanted: frozenset[str], table: Sql) -> Sql:
        rows = _as_source(table)
        if self._type_tests:
            tests = [exp.alias_(test, name, copy=False) for test, name in self._type_tests.items()]
            no_row = exp.Join(this=_as_source(table), side="LEFT", on=exp.false())
            types = self.dialect.template("SELECT 1 FROM (SELECT 1) AS one OFFSET 0")
            types.set("expressions", _on_lines(tests))
            types.set("joins", [no_row])
            rows.set("joins", [exp.Join(this=types.subquery(_TYPES, copy=False), kind="CROSS")])
        for layer, values in enumerate(self._layers(depth, wanted), 1):
            self._check_width(len(values))
            columns = []
            joins: dict[str, dict[str, Mapping[Any, Any]]] = {}
            for name, value in values.items():
                named = self._named[name]
                columns.append(exp.Alias(this=value, alias=exp.to_identifier(name)) if named.layer == layer else value)
                if named.layer == layer and named.joined:
                    joins.setdefault(named.joined[0], {})[name] = named.joined[1]
            select = exp.Select(expressions=_on_lines(columns), joins=[_left_join(*each) for each in joins.items()])
            select = select.from_(rows, copy=False)
            rows = self.fenced(select).subquery(self._scope or f"layer_{layer}", copy=False)
        return rows

    def _column(self, name: str) -> Sql:
        return exp.column(name, self._scope or None)

    def _needs(self, value: Sql) -> frozenset[str]:
        columns = value.find_all(exp.Column)
        return frozenset(each.name for each in columns if each.table == self._scope and each.name in self._named)

    def _new_name(self) -> str:
        if self._scope:
            return f"v{len(self._named) + 1}"
        stem = "_".join(re.findall("[a-z][a-z0-9]*", self.topic.lower()))[:24].rstrip("_")
        return f"{stem or 'value'}_{len(self._named) + 1}"

    def _check_width(self, n_columns: int) -> None:
        if n_columns > self.dialect.max_columns:
            raise ExportError(
                f"This plan needs a SELECT of {n_columns:,} columns, and {self.dialect.title} allows "
                f"{self.dialect.max_columns:,}. Choose a narrower encoder, such as 'target', for the widest columns."
            )


def _as_source(table: Sql) -> Sql:
    return exp.alias_(table, _SOURCE, table=True, copy=isinstance(table, exp.Table))


def _on_lines(columns: Sequence[Sql]) -> list[Sql]:
    """A line for each value that is computed. Indenting every subquery would double the length of a deep query."""
    breaks = ["\n  " * (k == 0 or isinstance(each, exp.Alias)) for k, each in enumerate(columns)]
    ends = [""] * (len(columns) - 1) + ["\n"]
    return [
        exp.Tag(prefix=start, this=each, postfix=end) for start, each, end in zip(breaks, columns, ends, strict=True)
    ]


def _record(values: Mapping[str, Sql]) -> Sql:
    members = [exp.PropertyEQ(this=exp.to_identifier(name), expression=value) for name, value in values.items()]
    return call("STRUCT_PACK", *members)


def _mapped(value: Sql, variable: str, records: Sql) -> Sql:
    return array([exp.Comprehension(this=value, expression=exp.to_identifier(variable), iterator=records)])


def _left_join(key: str, tables: Mapping[str, Mapping[Any, Any]]) -> exp.Join:
    levels = dict.fromkeys(level for entries in tables.values() for level in entries)
    rows = [
        exp.Tuple(expressions=[literal(level), *(literal(entries.get(level)) for entries in tables.values())])
        for level in levels
    ]
    alias = exp.TableAlias(
        this=exp.to_identifier(f"{key}_table"), columns=[exp.to_identifier(name) for name in ("level", *tables)]
    )
    on = exp.column(key).eq(exp.column("level", f"{key}_table"))
    return exp.Join(this=exp.Values(expressions=rows, alias=alias), side="LEFT", on=on)
