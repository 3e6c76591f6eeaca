"""What the encoders that follow an order of the levels have in common."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from encadvisor.encoders.base import encoder
from encadvisor.encoders.lookup import LookupEncoder, sorted_vocabulary
from encadvisor.errors import InputError
from encadvisor.profiling import ColumnProfile, profile_column
from encadvisor.program.field import Field
from encadvisor.reading import LabelReader
from encadvisor.table import Column, Table, Vocabulary
from encadvisor.table.levels import level_number


@encoder()
class OrderEncoder(LookupEncoder):
    """A subclass writes `_build`, from `_ordered_vocabulary`.

    Parameters:
        order: The levels from low to high. By default the order that the profiler finds, or else sorted.
    """

    order: Sequence[Any] | None = None

    def _choose_fields(self, table: Table) -> list[Field]:
        return [self._with_spellings_merged(field, table) for field in super()._choose_fields(table)]

    def _with_spellings_merged(self, field: Field, table: Table) -> Field:
        """The profiler's order lists one spelling of each label, which would leave the others off the scale."""
        column = field.of(table)
        if field.reader is None and self._stated_order(column) is None and column.storage == "text":
            found = profile_once(column)
            if found.order and found.aliases:
                return replace(field, reader=LabelReader(tuple(sorted(found.aliases.items())), folds=False))
        return field

    def _stated_order(self, column: Column) -> Sequence[Any] | None:
        return column.origin.declared_order if self.order is None else self.order

    def _ordered_vocabulary(self, column: Column) -> Vocabulary:
        """The levels from low to high: as given, else as the dtype or the labels say, else sorted."""
        order = self._stated_order(column)
        if order is None and column.storage == "text":
            spells_numbers = not any(isnan(level_number(text)) for text in column.texts)
            order = sorted(column.texts, key=level_number) if spells_numbers else profile_once(column).order
        if order is None:
            return sorted_vocabulary(column)
        listed = is_list_like(order, allow_sets=False)
        if not listed or len(set((vocabulary := Vocabulary.of(order)).levels)) < len(order):
            raise InputError(f"order must list each level once, from low to high, got {order!r}.")
        if len(column.levels) and (column.level_slots(vocabulary) >= vocabulary.unseen).all():
            raise InputError(f"order lists none of the levels of column {column.name!r}, such as {column.values[0]!r}.")
        return vocabulary


def profile_once(column: Column) -> ColumnProfile:
    return column.memo("profile", lambda: profile_column(column))


def median_rank(column: Column, vocabulary: Vocabulary) -> float:
    """The median slot of the rows that are in the vocabulary."""
    rows = np.bincount(column.level_slots(vocabulary)[:-1], column.counts)[: vocabulary.unseen].cumsum()
    if not rows.any():
        return 0.0
    return float(rows.searchsorted([rows[-1] / 2, (rows[-1] + 1) / 2]).mean())
