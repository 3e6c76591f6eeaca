"""Summarises the training table, from a sample of its rows."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from encadvisor.arrays import Array, Block
from encadvisor.drift.gauges import gauge_for
from encadvisor.drift.outputs import cell_indicators, moments, watched
from encadvisor.drift.summary import (
    MARKS,
    OUT_OF_RANGE,
    UNSEEN,
    ColumnSummary,
    Gauge,
    Levels,
    Summary,
    Watched,
    measured,
)
from encadvisor.leakage.training import Training
from encadvisor.profiling.anonymity import Anonymity
from encadvisor.profiling.people import holds_people, is_key
from encadvisor.program import Program
from encadvisor.program.operations import Grams, Operation
from encadvisor.table import Table

_MOST_ROWS = 10_000
_LATE = 0.7


def summarised(program: Program, table: Table, blocks: Sequence[Block], training: Training) -> Summary:
    """From the conformed training rows, and the values that each step gave them."""
    rows = np.arange(table.n_rows)
    if table.n_rows > _MOST_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(table.n_rows, _MOST_ROWS, replace=False))
    groups = None if training.groups is None else pd.factorize(training.groups[rows])[0]
    responses = _standardized_responses(training, rows)
    own = _own_outputs(program, blocks, rows, responses)
    reading: dict[Hashable, list[Operation]] = {name: [] for name in program.schema.inputs}
    for operation in program.operations:
        for field in operation.fields:
            reading[field.column].append(operation)

    def summary_of(name: Hashable) -> ColumnSummary:
        gauge = gauge_for(program.schema.inputs[name], reading[name], table, rows, Anonymity(groups))
        levels, ranges = gauge.levels, gauge.ranges
        cells, marks = gauge.read(table, rows)
        by_cell = np.bincount(cells + 1, minlength=gauge.n_cells + 1)[1:]
        commonest_unseen, is_personal = 0.0, any(isinstance(each, Grams) for each in reading[name])
        if levels:
            unseen = _as_if_unseen(levels, table, training)
            marks[:, UNSEEN], column = unseen[rows], levels.field.of(table)
            commonest_unseen = np.bincount(column.codes[rows][marks[:, UNSEEN]]).max(initial=0) / len(rows)
            is_personal |= unseen.mean() > 0.5 or is_key(name, len(column.levels)) or holds_people(name, column)
        expected = marks.mean(axis=0)
        if levels and training.time is not None:
            expected[UNSEEN] = max(expected[UNSEEN], _unseen_in_time(levels, table, training.time))
        moves_on = ranges is not None and training.follows_time(measured(ranges.field.of(table), ranges.unit))
        outputs = own.get(name)
        if outputs is None or not len(outputs.positions):
            known = moments(cell_indicators(cells, gauge.n_cells), responses)
            outputs = watched(np.arange(gauge.n_cells + 1), known, of_cells=True)
        shares, likeness = by_cell / max(1, int(by_cell.sum())), _likeness(gauge, cells, marks, groups)
        return ColumnSummary(
            name, gauge, expected, shares, likeness, float(commonest_unseen), outputs, moves_on, bool(is_personal)
        )

    group_size = 1.0 if groups is None else float(np.square(np.bincount(groups)).sum() / len(rows))
    return Summary(tuple(map(summary_of, reading)), table.n_rows, len(rows), group_size)


def _standardized_responses(training: Training, rows: Array) -> Array | None:
    if training.known_target is None:
        return None
    responses = training.known_target.take(rows).without_extremes().responses
    spreads = responses.std(axis=0)
    return (responses - responses.mean(axis=0)) / np.where(spreads > 0, spreads, 1)


def _own_outputs(
    program: Program, blocks: Sequence[Block], rows: Array, responses: Array | None
) -> dict[Hashable, Watched]:
    """For each column, among the numeric outputs that come from it alone."""
    known = np.hstack(
        [
            np.zeros((3, block.shape[1]))
            if block.dtype == object
            else moments(block if len(rows) == block.shape[0] else block[rows], responses)
            for block in blocks
        ]
    )
    positions: dict[Hashable, list[int]] = {}
    for position, output in enumerate(program.outputs):
        if len(output.columns) == 1 and not output.n_categories:
            positions.setdefault(output.columns[0], []).append(position)
    return {name: watched(np.array(own), known[:, own], of_cells=False) for name, own in positions.items()}


def _as_if_unseen(levels: Levels, table: Table, training: Training) -> Array:
    """Whether each row's level would be unseen, had the row and its group been left out of the fit."""
    vocabulary, units = levels.vocabulary, training.units
    slots = levels.field.of(table).slots(vocabulary)
    if units is None:
        is_lone = np.bincount(slots, minlength=vocabulary.size) < 2
    else:
        holder = np.zeros(vocabulary.size, dtype=units.dtype)
        holder[slots] = units
        is_lone = np.bincount(slots[units != holder[slots]], minlength=vocabulary.size) == 0
    is_lone[vocabulary.unseen], is_lone[vocabulary.missing] = True, False
    return is_lone[slots]


def _unseen_in_time(levels: Levels, table: Table, time: Array) -> float:
    """The share of the last rows whose level the earlier ones lack."""
    slots, is_late = levels.field.of(table).slots(levels.vocabulary), time > np.quantile(time, _LATE)
    is_known = np.bincount(slots[~is_late], minlength=levels.vocabulary.size) > 0
    is_known[levels.vocabulary.missing] = True
    return float(np.mean(~is_known[slots[is_late]])) if is_late.any() else 0.0


def _likeness(gauge: Gauge, cells: Array, marks: Array, groups: Array | None) -> Array:
    if groups is None:
        return np.zeros(len(MARKS) + len(gauge.spans(np.zeros(gauge.n_cells))))
    sizes, n_cells = np.bincount(groups), gauge.n_cells + 1
    by_cell = np.bincount(groups * n_cells + cells + 1, minlength=len(sizes) * n_cells).reshape(-1, n_cells)[:, 1:]
    of_spans = _agreement(gauge.spans(by_cell), by_cell.sum(axis=1))
    of_marks = _agreement(np.column_stack([np.bincount(groups, each) for each in marks.T]), sizes)
    # A rare kind of row shows too little of itself, so it counts as at least as alike as the column's others.
    usual = of_spans.mean() if len(of_spans) else 0.0
    of_marks[[UNSEEN, OUT_OF_RANGE]] = np.maximum(of_marks[[UNSEEN, OUT_OF_RANGE]], usual)
    return np.concatenate([of_marks, np.maximum(of_spans, usual)])


def _agreement(counts: Array, sizes: Array) -> Array:
    """The intraclass correlation of 0/1 values, from each group's count of ones and its size."""
    share, sizes = counts.sum(axis=0) / max(1, sizes.sum()), sizes[:, None]
    products = np.square(counts - sizes * share) - counts * (1 - share) ** 2 - (sizes - counts) * share**2
    if_equal = share * (1 - share) * (sizes * (sizes - 1)).sum()
    return np.divide(products.sum(axis=0), if_equal, out=np.zeros(len(share)), where=if_equal > 0).clip(0, 1)
