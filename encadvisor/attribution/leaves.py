"""Rows as the values of a program's operations on single columns, so that columns can be swapped between rows."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import evaluate, slots_of
from encadvisor.program import Program
from encadvisor.program.operations import Operation, Slots, Values, in_order
from encadvisor.table import Table


@dataclass(frozen=True, eq=False)
class Graph:
    """Which input columns reach each operation. A column goes by its place in `names`."""

    program: Program
    names: tuple[Hashable, ...]

    @cached_property
    def columns(self) -> dict[Operation, tuple[int, ...]]:
        places, found = {name: k for k, name in enumerate(self.names)}, dict[Operation, tuple[int, ...]]()
        for each in self.program.operations:
            own = {places[field.column] for field in each.fields}
            found[each] = tuple(sorted(own.union(*(found[source] for source in each.sources))))
        return found

    def mixes(self, operation: Operation) -> bool:
        """Whether it combines what other operations make of several columns."""
        return len(self.columns[operation]) > 1 and not operation.fields

    def leaves(self, operations: Sequence[Operation]) -> list[Operation]:
        """The last operations that mix no columns, among these and those that feed them."""
        feeding = (source for each in in_order(operations) if self.mixes(each) for source in each.sources)
        return [each for each in dict.fromkeys([*operations, *feeding]) if self.columns[each] and not self.mixes(each)]


@dataclass(frozen=True, eq=False)
class Leaves:
    """`values` has a row for each of `n_rows`. Any operation after the leaves follows from them."""

    values: Mapping[Operation, Any]
    n_rows: int

    @classmethod
    def of(cls, graph: Graph, table: Table) -> Leaves:
        wanted, values = set(graph.leaves(graph.program.steps)), dict[Operation, Any]()
        for each in filter(wanted.__contains__, graph.program.operations):
            if isinstance(each, Values):
                values[each] = evaluate(each, table, values)
            elif isinstance(each, Slots):
                values[each] = slots_of(each, table)
        return cls(values, table.n_rows)

    @property
    def table(self) -> Table:
        return Table.of_columns([], self.n_rows)

    def evaluate(self, operation: Values) -> Block:
        return evaluate(operation, self.table, self.values)

    def select(self, operations: Iterable[Operation]) -> Leaves:
        return Leaves({each: self.values[each] for each in operations}, self.n_rows)

    def take(self, rows: Array) -> Leaves:
        return Leaves({each: values[rows] for each, values in self.values.items()}, len(rows))

    def gathered(self, graph: Graph, rows: Mapping[int, Array]) -> Leaves:
        """Made-up rows, in which each column has the values of the rows given for it."""
        values = {each: values[rows[graph.columns[each][0]]] for each, values in self.values.items()}
        return Leaves(values, len(next(iter(rows.values()), ())))

    def above(self, other: Leaves) -> Leaves:
        """These rows, and then the other's."""
        values = {each: _stacked(own, other.values[each]) for each, own in self.values.items()}
        return Leaves(values, self.n_rows + other.n_rows)


def _stacked(upper: Any, lower: Any) -> Any:
    return sparse.vstack([upper, lower], format="csr") if sparse.issparse(upper) else np.concatenate([upper, lower])
