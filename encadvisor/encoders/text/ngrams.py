"""Character n-grams of the distinct levels, so that similar spellings get similar values."""

from dataclasses import replace
from typing import ClassVar

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from encadvisor.arrays import Array
from encadvisor.backends.numpy.ngrams import LEVELS_AT_ONCE, hashed_grams, tf_idf
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Grams,
    Operation,
)
from encadvisor.table import Column, Table


def fit_grams(
    field: Field, table: Table, sizes: tuple[int, int], at_most: int, min_levels: int = 2, of_words: bool = False
) -> Grams:
    """The n-grams that several training levels share."""
    column = field.of(table)
    texts = column.texts[:: 1 + len(column.levels) // LEVELS_AT_ONCE]
    buckets, n_levels = np.unique(hashed_grams(texts, sizes, of_words=of_words)[1], return_counts=True)
    kept = np.argsort(-n_levels, kind="stable")[:at_most]
    kept = np.sort(kept[n_levels[kept] >= min_levels])
    return Grams(field, sizes, buckets[kept], 1 + np.log((1 + len(texts)) / (1 + n_levels[kept])), of_words=of_words)


@encoder("ngrams")
class NgramEncoder(FieldEncoder):
    """Tf-idf of character n-grams. An unseen level is encoded by its spelling; missing gets zeros.

    Parameters:
        n_components: Outputs of a truncated SVD, or None for one output an n-gram.
        min_size, max_size: The n-grams' lengths, in characters.
        max_features: The most n-grams kept.
        sparse_output: Return a sparse matrix.
        random_state: Seeds the SVD.
    """

    n_components: int | None = 30
    min_size: int = 3
    max_size: int = 4
    max_features: int = 5000
    sparse_output: bool = False
    random_state: int = 0

    operations: ClassVar[tuple[type[Operation], ...]] = (Grams,)

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return self.n_components or self.max_features

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_whole("n_components", self.n_components, optional=True)
        check_whole("min_size", self.min_size)
        check_whole("max_size", self.max_size, self.min_size)
        check_whole("max_features", self.max_features)
        column = field.of(table)
        few = len(column.levels) < 100  # where most grams belong to one level
        grams = fit_grams(field, table, (int(self.min_size), int(self.max_size)), self.max_features, 1 if few else 2)
        by_level = tf_idf(grams, column)
        if self.n_components is not None:
            grams = replace(grams, matrix=self._directions(by_level, column, self.n_components))
            by_level = by_level @ grams.matrix
        outputs = outputs_of([field], [f"_ngram{k + 1}" for k in range(grams.width)])
        return Learnt(grams, outputs, {grams: by_level[column.codes]})

    def _directions(self, by_level: sparse.csr_matrix, column: Column, width: int) -> Array:
        components = np.zeros((by_level.shape[1], width))
        sample = slice(0, len(column.levels), 1 + len(column.levels) // LEVELS_AT_ONCE)
        weighted = sparse.diags(np.sqrt(column.counts[sample])) @ by_level[sample]
        if rank := min(width, *weighted.shape):
            _, strengths, directions = randomized_svd(weighted, rank, n_iter=2, random_state=self.random_state)
            components[:, :rank] = directions.T * (strengths > 1e-8)
        return components
