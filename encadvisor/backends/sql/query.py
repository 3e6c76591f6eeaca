"""Names the values on the way to the outputs, and nests them as subqueries so that each is computed once."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from encadvisor.backends.sql.dialects import Dialect
from encadvisor.backends.sql.syntax import Sql, call, literal
from encadvisor.errors import ExportError

_SOURCE = "source"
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
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.topic = "value"
        """What the next names start with, for whoever reads the SQL."""
        self._named: dict[str, _Named] = {}
        self._name_of: dict[Sql, str] = {}
        self._join_keys: set[str] = set()

    def name(self, value: Sql) -> Sql:
        """A reference to this value, which is cheap to repeat."""
        if isinstance(value, exp.Column) and not value.table:
            return value
        if value not in self._name_of:
            needs = self._needs(value)
            layer = 1 + max((self._named[each].layer for each in needs), default=0)
            self._name_of[value] = name = self._new_name()
            self._named[name] = _Named(value, layer, needs)
        return exp.column(self._name_of[value])

    def may_join(self, key: Sql) -> bool:
        return len(self._join_keys) < _MOST_JOINS or self.name(key).name in self._join_keys

    def join(self, key: Sql, entries: Mapping[Any, Any]) -> Sql:
        """The entry for the key's value, or NULL. All tables with one key share one join."""
        key, name = self.name(key).name, self._new_name()
        self._join_keys.add(key)
        value = exp.column(name, table=f"{key}_table")
        self._named[name] = _Named(value, self._named[key].layer + 1, frozenset([key]), (key, entries))
        return exp.column(name)

    def select(self, outputs: Sequence[tuple[str, Sql]], table: exp.Table) -> exp.Select:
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
        select = exp.Select(expressions=columns).from_(self._layer(depth, live, table), copy=False)
        if order is None:
            return select
        return select.order_by(exp.column(order, f"layer_{depth}"), dialect=self.dialect.name, copy=False)

    def _layer(self, layer: int, wanted: frozenset[str], table: exp.Table) -> Sql:
        if layer == 0:
            return exp.alias_(table, _SOURCE, table=True)
        self._check_width(len(wanted))
        columns = []
        below: set[str] = set()
        joins: dict[str, dict[str, Mapping[Any, Any]]] = {}
        for name in filter(wanted.__contains__, self._named):
            named = self._named[name]
            is_new = named.layer == layer
            columns.append(exp.Alias(this=named.value, alias=exp.to_identifier(name)) if is_new else exp.column(name))
            below |= named.needs if is_new else {name}
            if is_new and named.joined:
                joins.setdefault(named.joined[0], {})[name] = named.joined[1]
        select = exp.Select(expressions=columns, joins=[_left_join(*each) for each in joins.items()])
        select = select.from_(self._layer(layer - 1, frozenset(below), table), copy=False)
        if self.dialect.inlines_subqueries:
            select = select.offset(0, copy=False)
        return select.subquery(f"layer_{layer}", copy=False)

    def _needs(self, value: Sql) -> frozenset[str]:
        columns = value.find_all(exp.Column)
        return frozenset(each.name for each in columns if not each.table and each.name in self._named)

    def _new_name(self) -> str:
        stem = "_".join(re.findall("[a-z][a-z0-9]*", self.topic.lower()))[:24].rstrip("_")
        return f"{stem or 'value'}_{len(self._named) + 1}"

    def _check_width(self, n_columns: int) -> None:
        if n_columns > self.dialect.max_columns:
            raise ExportError(
                f"This plan needs a SELECT of {n_columns:,} columns, and {self.dialect.title} allows "
                f"{self.dialect.max_columns:,}. Choose a narrower encoder, such as 'target', for the widest columns."
            )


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
