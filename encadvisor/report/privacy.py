"""What a report may show: no value that can name a person, and no level or class of only a few rows or groups."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile
from encadvisor.profiling.anonymity import Anonymity, is_personal
from encadvisor.table import Column, level_text

_MOST_LEVELS = 1000


def texts_of(column: Column, codes: Array) -> list[str]:
    """These levels as text, without spelling out all the others."""
    factors = (np.arange(len(codes)), column.levels[codes])
    return Column(column.name, column.storage, factors=factors, origin=column.origin).texts


def shareable_levels(column: Column, found: ColumnProfile, anonymity: Anonymity) -> frozenset[str]:
    """A rare spelling of a common label stays hidden."""
    if is_personal(found):
        return frozenset()
    readings = {column, column.read(found.labels)}
    return frozenset(text for each in readings for text in texts_of(each, anonymity.levels(each, _MOST_LEVELS)))


def shareable_without_counts(found: ColumnProfile) -> frozenset[str]:
    """A profile does not say which levels are rare, so its labels are shown only if none is."""
    if is_personal(found) or found.rare_share:
        return frozenset()
    return frozenset(map(level_text, [*(found.order or ()), *found.off_scale]))


def masked(values: Iterable[Any], shareable: Collection[str]) -> list[str | None]:
    """Each value as text, with None for each run of values that may not be shown."""
    shown = [text if text in shareable else None for text in map(level_text, values)]
    return [text for k, text in enumerate(shown) if text is not None or k == 0 or shown[k - 1] is not None]
