"""What a report may show: no value of an identifier or a free text, and no level or class of only a few rows."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile
from encadvisor.table import Column, level_text

MIN_ROWS = 5
_MOST_LEVELS = 1000


def is_personal(found: ColumnProfile) -> bool:
    return found.kind in ("identifier", "text")


def commonest(column: Column, at_most: int, min_rows: int = MIN_ROWS) -> Array:
    """The codes of the levels that may be shown, the commonest first."""
    common = np.flatnonzero(column.counts >= min_rows)
    return common[np.argsort(-column.counts[common], kind="stable")[:at_most]]


def texts_of(column: Column, codes: Array) -> list[str]:
    """These levels as text, without spelling out all the others."""
    factors = (np.arange(len(codes)), column.levels[codes])
    return Column(column.name, column.storage, factors=factors, origin=column.origin).texts


def shareable_levels(column: Column, found: ColumnProfile) -> frozenset[str]:
    """A rare spelling of a common label stays hidden."""
    if is_personal(found):
        return frozenset()
    readings = {column, column.read(found.labels)}
    return frozenset(text for each in readings for text in texts_of(each, commonest(each, _MOST_LEVELS)))


def shareable_without_counts(found: ColumnProfile) -> frozenset[str]:
    """A profile does not say which levels are rare, so its labels are shown only if none is."""
    if is_personal(found) or found.rare_share:
        return frozenset()
    return frozenset(map(level_text, [*(found.order or ()), *found.off_scale]))


def masked(values: Iterable[Any], shareable: Collection[str]) -> list[str | None]:
    """Each value as text, with None for each run of values that may not be shown."""
    shown = [text if text in shareable else None for text in map(level_text, values)]
    return [text for k, text in enumerate(shown) if text is not None or k == 0 or shown[k - 1] is not None]
