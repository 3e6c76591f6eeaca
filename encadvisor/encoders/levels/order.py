"""What the encoders that follow an order of the levels have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from pandas.api.types import is_list_like

from encadvisor.encoders.base import encoder
from encadvisor.encoders.defaults import Reads
from encadvisor.encoders.lookup import LookupEncoder, sorted_vocabulary
from encadvisor.errors import InputError
from encadvisor.table import Column, Vocabulary


@encoder()
class OrderEncoder(LookupEncoder):
    """A subclass writes `_build`, from `_ordered_vocabulary`.

    Parameters:
        order: The levels from low to high. By default the order that the profiler finds, or else sorted.
    """

    order: Sequence[Any] | None = None

    reads: ClassVar[Reads] = "ordered labels"

    def _ordered_vocabulary(self, column: Column) -> Vocabulary:
        """The levels from low to high: as given, else as the dtype or the labels say, else sorted."""
        order = self._parameter("order", column)
        if order is None:
            return sorted_vocabulary(column)
        listed = is_list_like(order, allow_sets=False)
        if not listed or len(set((vocabulary := Vocabulary.of(order)).levels)) < len(order):
            raise InputError(f"order must list each level once, from low to high, got {order!r}.")
        if len(column.levels) and (column.level_slots(vocabulary) >= vocabulary.unseen).all():
            raise InputError(f"order lists none of the levels of column {column.name!r}, such as {column.values[0]!r}.")
        return vocabulary


def median_rank(column: Column, vocabulary: Vocabulary) -> float:
    """The median slot of the rows that are in the vocabulary."""
    rows = np.bincount(column.level_slots(vocabulary)[:-1], column.counts)[: vocabulary.unseen].cumsum()
    if not rows.any():
        return 0.0
    return float(rows.searchsorted([rows[-1] / 2, (rows[-1] + 1) / 2]).mean())
