"""Chooses how each input column is counted, from the way in which the program reads it."""

from collections.abc import Sequence

import numpy as np

from encadvisor.arrays import Array
from encadvisor.drift.edges import round_bounds, round_edges
from encadvisor.drift.summary import Gauge, Levels, Ranges, Unit, measured
from encadvisor.profiling.anonymity import Anonymity
from encadvisor.program import Field, Input
from encadvisor.program.operations import Find, Grams, Operation
from encadvisor.reading import LabelReader
from encadvisor.table import Table, Vocabulary

_MOST_COMMON_LEVELS = 40
_MOST_OWN_LEVELS = 200


def gauge_for(fitted: Input, reading: Sequence[Operation], table: Table, rows: Array, anonymity: Anonymity) -> Gauge:
    """`reading` holds the operations that read this column. The cells are chosen on these `rows`."""
    known = _known_levels(fitted, reading)
    if fitted.form in ("numbers", "dates"):
        unit: Unit = "dates" if fitted.form == "dates" else "numbers"
        ranges = _ranges(Field(fitted.name, fitted.reader), unit, table, rows, anonymity)
    elif known is None:
        ranges, known = None, _own_levels(Field(fitted.name), table, rows, anonymity)
        slots, unseen = table[fitted.name].slots(known.vocabulary)[rows], known.vocabulary.unseen
        is_repetitive = (slots < unseen).sum() > (slots == unseen).sum()  # then it holds labels, and not free text
        if not is_repetitive and any(isinstance(each, Grams) for each in reading):
            ranges, known = _ranges(Field(fitted.name), "characters", table, rows, anonymity), None
    else:
        ranges = None
    if known is None:
        return Gauge(None, ranges)
    slots = known.field.of(table).slots(known.vocabulary)[rows]
    common = _commonest(slots, known.vocabulary, anonymity, 0 if ranges else _MOST_COMMON_LEVELS)
    return Gauge(Levels(known.field, known.vocabulary, common), ranges)


def _known_levels(fitted: Input, reading: Sequence[Operation]) -> Find | None:
    """The fullest list that the program has of a column's values, or else of a part of them. A date is no level."""
    finds = [each for each in reading if isinstance(each, Find)]
    found = [each for each in finds if isinstance(each.field.reader, LabelReader | None)]
    if not found and fitted.labels is not None:
        found = [Find(Field(fitted.name), fitted.labels)]
    if not found and fitted.form == "labels":
        found = finds
    return max(found, key=lambda each: each.size) if found and fitted.form != "dates" else None


def _own_levels(field: Field, table: Table, rows: Array, anonymity: Anonymity) -> Find:
    """For a column of which the program lists no levels, such as a hashed one. It gets no rare level."""
    column = field.of(table)
    common = _commonest(column.slots(column.vocabulary)[rows], column.vocabulary, anonymity, _MOST_OWN_LEVELS)
    return Find(field, Vocabulary(column.vocabulary.levels[common]))


def _commonest(slots: Array, vocabulary: Vocabulary, anonymity: Anonymity, at_most: int) -> Array:
    allowed = np.flatnonzero(anonymity.allows(slots, vocabulary.size)[: vocabulary.unseen])
    return allowed[np.argsort(-np.bincount(slots, minlength=vocabulary.size)[allowed], kind="stable")[:at_most]]


def _ranges(field: Field, unit: Unit, table: Table, rows: Array, anonymity: Anonymity) -> Ranges:
    numbers = measured(field.of(table), unit)
    counted = numbers[rows]
    edges = round_edges(counted[~np.isnan(counted)], dates=unit == "dates")
    while len(edges):
        cells = np.where(np.isnan(counted), len(edges) + 1, edges.searchsorted(counted, side="right"))
        if not len(small := np.flatnonzero(~anonymity.allows(cells, len(edges) + 2)[:-1])):
            break
        edges = np.delete(edges, min(int(small[0]), len(edges) - 1))
    low, high = round_bounds(float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers)))
    return Ranges(field, unit, edges, low, high, unit == "numbers" and not (counted > np.floor(counted)).any())
