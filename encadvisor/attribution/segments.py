"""A column's rows in levels or ranges, each of which gets one effect."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile
from encadvisor.profiling.anonymity import MIN_ROWS, commonest
from encadvisor.report.bins import Bins
from encadvisor.report.distribution import find_bins
from encadvisor.table import Column

Role = Literal["level", "range", "rest"]
OTHER, MISSING, PRESENT = "(other)", "(missing)", "(any value)"
_ORDERED = ("numeric", "datetime", "ordinal", "cyclic")


@dataclass(frozen=True, eq=False)
class Segments:
    """
    Attributes:
        labels, roles: In the column's order if it has one, and otherwise the commonest first. The rest come last.
        slots: Each row's place among them.
        numbers: Each row's place on the column's scale, or NaN.
    """

    labels: list[Any]
    roles: list[Role]
    slots: Array
    numbers: Array

    @classmethod
    def of(cls, column: Column, found: ColumnProfile, most_levels: int) -> Segments:
        numbers = column.read(found.values).numbers if found.kind in _ORDERED else np.full(len(column), np.nan)
        if found.kind in ("text", "identifier"):
            return cls._held([PRESENT, MISSING], ["rest", "rest"], column.missing.astype(np.intp), numbers)
        if bins := find_bins(column, found):
            return cls._of_ranges(column, numbers, bins)
        return cls._of_levels(column.read(found.labels), numbers, most_levels)

    def coarser(self, column: Column, found: ColumnProfile, at_most: int) -> Segments:
        """With wider ranges, or with only the commonest levels."""
        if "range" not in self.roles:
            return self.of(column, found, at_most + (found.n_levels == at_most + 1))  # one level is no "other"
        bins = find_bins(column, found)
        assert bins is not None
        step = -(-len(bins.labels) // at_most)
        wider = replace(bins, edges=bins.edges[step - 1 :: step], names=bins.names[step - 1 :: step])
        return self._of_ranges(column, self.numbers, wider)

    @classmethod
    def _of_ranges(cls, column: Column, numbers: Array, bins: Bins) -> Segments:
        slots, labels = bins.slots(numbers), bins.labels
        slots = np.where(slots < 0, len(labels) + column.missing, slots)  # a placeholder such as -999 is no gap
        return cls._held([*labels, OTHER, MISSING], _roles("range", len(labels)), slots, numbers)

    @classmethod
    def _of_levels(cls, column: Column, numbers: Array, at_most: int) -> Segments:
        named = commonest(column, np.flatnonzero(column.counts >= MIN_ROWS), at_most)
        places = np.bincount(column.codes + 1, numbers, len(column.levels) + 1)[1:][named] / column.counts[named]
        named = named[np.argsort(places, kind="stable")]
        slot = np.append(np.full(len(column.levels), len(named)), len(named) + 1)
        slot[named] = np.arange(len(named))
        factors = (np.arange(len(named)), column.levels[named])
        labels = Column(column.name, column.storage, factors=factors, origin=column.origin).values
        return cls._held([*labels, OTHER, MISSING], _roles("level", len(named)), slot[column.codes], numbers)

    @classmethod
    def _held(cls, labels: list[Any], roles: list[Role], slots: Array, numbers: Array) -> Segments:
        """Without the segments that have no row."""
        held = np.bincount(slots, minlength=len(labels)) > 0
        kept = np.flatnonzero(held)
        return cls([labels[k] for k in kept], [roles[k] for k in kept], (np.cumsum(held) - 1)[slots], numbers)


def _roles(role: Role, count: int) -> list[Role]:
    return [*(role for _ in range(count)), "rest", "rest"]
