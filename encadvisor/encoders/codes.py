"""A level as one integer."""

from collections.abc import Sequence
from math import isnan
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import Container
from encadvisor.encoders.lookup import Lookup, LookupEncoder, most_frequent, sorted_vocabulary
from encadvisor.encoders.parameters import check_pooling
from encadvisor.encoders.training import Training
from encadvisor.errors import InputError
from encadvisor.profiling import profile_column
from encadvisor.table import Column, Vocabulary
from encadvisor.table.levels import level_number


def ordered_vocabulary(column: Column, order: Sequence[Any] | None) -> Vocabulary:
    """The levels from low to high: as given, else as the dtype or the labels say, else sorted."""
    if order is None:
        order = column.origin.declared_order
    if order is None and column.storage == "text":
        spells_numbers = not any(isnan(level_number(text)) for text in column.texts)
        order = sorted(column.texts, key=level_number) if spells_numbers else profile_column(column).order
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


def _numbered(vocabulary: Vocabulary, unseen: float, missing: float, suffix: str, n_categories: int = 0) -> Lookup:
    table = np.append(np.arange(vocabulary.unseen, dtype=float), [unseen, missing])[:, None]
    return Lookup(vocabulary, table, [suffix], n_categories)


@encoder("label")
class LabelEncoder(LookupEncoder):
    """The level's place in alphabetical order, from 0. An unseen level gets -1, and missing gets -2."""

    def _build(self, column: Column, training: Training) -> Lookup:
        return _numbered(sorted_vocabulary(column), -1, -2, "_label")


@encoder("ordinal")
class OrdinalEncoder(LookupEncoder):
    """The level's rank, from 0. Missing, and a level off the scale, get the median training rank.

    Parameters:
        order: The levels from low to high. By default the order that the profiler finds, or else sorted.
    """

    order: Sequence[Any] | None = None

    def _build(self, column: Column, training: Training) -> Lookup:
        vocabulary = ordered_vocabulary(column, self.order)
        median = median_rank(column, vocabulary)
        return _numbered(vocabulary, median, median, "_rank")


@encoder("native")
class NativeEncoder(LookupEncoder):
    """A `category` column of codes, for a model that splits on categories itself. Missing is a category, and so are
    rare and unseen levels together, since CatBoost refuses NaN and XGBoost refuses a new category.

    Parameters:
        min_rows: A level with fewer rows is pooled.
        max_levels: Only this many of the commonest levels keep their own category.
    """

    min_rows: int = 1
    max_levels: int | None = 250

    def _build(self, column: Column, training: Training) -> Lookup:
        check_pooling(self.min_rows, self.max_levels)
        vocabulary = Vocabulary(column.vocabulary.levels[most_frequent(column, self.min_rows, self.max_levels)])
        return _numbered(vocabulary, vocabulary.unseen, vocabulary.missing, "_category", vocabulary.size)

    def _container(self) -> Container:
        return "frame"
