"""A level as one integer."""

from typing import ClassVar

import numpy as np

from encadvisor.encoders.base import encoder
from encadvisor.encoders.levels.order import OrderEncoder, median_rank
from encadvisor.encoders.lookup import Lookup, LookupEncoder, most_frequent, sorted_vocabulary
from encadvisor.encoders.parameters import check_pooling
from encadvisor.leakage.training import Training
from encadvisor.program.outputs import Container
from encadvisor.table import Column, Vocabulary


def _numbered(vocabulary: Vocabulary, unseen: float, missing: float, suffix: str, n_categories: int = 0) -> Lookup:
    table = np.append(np.arange(vocabulary.unseen, dtype=float), [unseen, missing])[:, None]
    return Lookup(vocabulary, table, [suffix], n_categories)


@encoder("label")
class LabelEncoder(LookupEncoder):
    """The level's place in alphabetical order, from 0. An unseen level gets -1, and missing gets -2."""

    def _build(self, column: Column, training: Training) -> Lookup:
        return _numbered(sorted_vocabulary(column), -1, -2, "_label")


@encoder("ordinal")
class OrdinalEncoder(OrderEncoder):
    """The level's rank, from 0. Missing, and a level off the scale, get the median training rank."""

    keeps_order: ClassVar[bool] = True

    def _build(self, column: Column, training: Training) -> Lookup:
        vocabulary = self._ordered_vocabulary(column)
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
