"""Reads later rows as `transform` would, and counts them in place of refusing them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import evaluate
from encadvisor.backends.numpy.blocks import dense
from encadvisor.drift.counts import MOST_NEW_LEVELS, Counts, rows_by_group
from encadvisor.drift.outputs import cell_indicators, standardized_sums
from encadvisor.drift.summary import MISSING, UNREADABLE, UNSEEN, ColumnSummary, Summary, measured
from encadvisor.drift.verdict import Drift, judged
from encadvisor.errors import InputError
from encadvisor.profiling.anonymity import Anonymity, commonest
from encadvisor.program import Program, Schema
from encadvisor.program.conform import conform, matched
from encadvisor.program.operations import Opaque, fields_of, in_order
from encadvisor.table import Column, Table

_SPANS_AHEAD = 10
"""A column that follows time may go this many times its range at fit beyond that range."""


def check(program: Program, summary: Summary, batches: Iterable[Table], groups: Hashable | None = None) -> Drift:
    """`groups` names the column of the fit's groups. Batches that lack it are taken to have groups as large."""
    totals, n_rows, by_group = [Counts.of_no_rows(each) for each in summary.columns], 0, np.zeros(1)
    for table in (each for each in batches if each.n_rows):
        table = table if table.named and program.schema.named else matched(program.schema, table)
        anonymity: Anonymity | None = Anonymity() if summary.group_size == 1 else None
        if groups is not None and groups in table:
            by_group, anonymity = by_group + rows_by_group(table[groups]), Anonymity(table[groups].codes + 1)
        batch = _Batch(program, table)
        totals = [total + batch.counts(each, anonymity) for total, each in zip(totals, summary.columns, strict=True)]
        n_rows += table.n_rows
    if not n_rows:
        raise InputError("There are no rows to check.")
    group_size = 1 + float(by_group @ (by_group - 1)) / n_rows
    if not by_group.any():
        group_size = min(n_rows, 1 + (summary.group_size - 1) * max(1, n_rows / summary.n_counted))
    return judged(summary, totals, n_rows, group_size)


class _Batch:
    def __init__(self, program: Program, table: Table) -> None:
        self._program, self._n_rows = program, table.n_rows
        self._refusals: dict[Hashable, str] = {}
        self._unreadable: dict[Hashable, int] = {}
        columns = {name: self._conformed(program.schema.select([name]), name, table) for name in program.schema.inputs}
        self._table = Table(columns, table.n_rows, columns.__getitem__, named=program.schema.named)
        self._starts = np.cumsum([0, *(step.width for step in program.steps)])
        self._blocks: dict[int, Block | None] = {}
        for position, step in enumerate(program.steps):
            if any(isinstance(each, Opaque) for each in in_order([step])):
                self._try_foreign(position)

    def _conformed(self, schema: Schema, name: Hashable, table: Table) -> Column:
        try:
            given = matched(schema, table.select([name] if name in table else [])) if schema.named else table
            given[name]
        except InputError as error:
            self._refusals[name], self._unreadable[name] = str(error), table.n_rows * (name in table)
            return Column(name, "number", numbers=np.full(table.n_rows, np.nan))
        try:
            conformed = conform(schema, given)
        except InputError as error:
            self._refusals[name], conformed = str(error), conform(schema, given, strict=False)
        self._unreadable[name] = conformed.unreadable[name].count if conformed.unreadable else 0
        return conformed.table[name]

    def _try_foreign(self, position: int) -> None:
        """A plugged-in transformer may raise anything, as one does that knows no unseen level."""
        step = self._program.steps[position]
        try:
            self._blocks[position] = evaluate(step, self._table)
        except Exception as error:
            self._blocks[position] = None
            for field in fields_of([step]):
                self._refusals.setdefault(field.column, f"A transformer that reads it raised {error!r}.")

    def counts(self, summary: ColumnSummary, anonymity: Anonymity | None) -> Counts:
        gauge, outputs = summary.gauge, summary.watched
        cells, marks = gauge.read(self._table)
        by_mark = marks.sum(axis=0)
        by_mark[UNREADABLE] = self._unreadable[summary.name]
        by_mark[MISSING] = max(0, by_mark[MISSING] - by_mark[UNREADABLE])
        if outputs.of_cells:
            values = cell_indicators(cells, gauge.n_cells)[:, outputs.positions].toarray()
        else:
            values = dense([self._output(position) for position in outputs.positions.tolist()], self._n_rows)
        by_cell = np.bincount(cells + 1, minlength=gauge.n_cells + 1)[1:]
        sums, refusal = standardized_sums(outputs, values), self._refusals.get(summary.name, "")
        counts = Counts(by_mark, by_cell, sums, Counter(), refusal=refusal)
        if ranges := gauge.ranges:
            reach, numbers = (
                _SPANS_AHEAD * (ranges.high - ranges.low),
                measured(ranges.field.of(self._table), ranges.unit),
            )
            counts = replace(counts, far=int(((numbers < ranges.low - reach) | (numbers > ranges.high + reach)).sum()))
        if gauge.levels and by_mark[UNSEEN]:
            column = gauge.levels.field.of(self._table)
            new = commonest(column, np.unique(column.codes[marks[:, UNSEEN]]), MOST_NEW_LEVELS).tolist()
            allowed = () if anonymity is None or summary.personal else set(anonymity.levels(column, len(column.levels)))
            rows = Counter({column.texts[code]: int(column.counts[code]) for code in new})
            counts = replace(counts, new_levels=rows, shareable=frozenset(column.texts[k] for k in new if k in allowed))
        return counts

    def _output(self, position: int) -> Block:
        step = int(self._starts.searchsorted(position, side="right")) - 1
        if step not in self._blocks:
            self._blocks[step] = evaluate(self._program.steps[step], self._table)
        block: Array | None = self._blocks[step]
        return np.full((self._n_rows, 1), np.nan) if block is None else block[:, [position - self._starts[step]]]
