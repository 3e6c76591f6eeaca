"""Character n-grams of the distinct levels, so that similar spellings get similar values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import Encoder, encoder
from encadvisor.encoders.blocks import Output, side_by_side
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.table import Column, Table

_BUCKET_BITS = 22
_MAX_CHARACTERS = 2000
_MAX_LEVELS_TO_LEARN_FROM = 20_000
_ODD = np.uint64(0x9E3779B97F4A7C15)
_NO_GRAMS = np.empty(0), np.empty(0, dtype=np.int32), np.zeros(1, dtype=np.intp)


def _hashed_grams(texts: Sequence[str], sizes: tuple[int, int]) -> tuple[Array, Array]:
    """Each text's position beside each hash bucket of its grams, in order. One rolling hash covers all texts."""
    padded = [f" {text[:_MAX_CHARACTERS].casefold()} " for text in texts]
    characters = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)
    owner = np.repeat(np.arange(len(padded), dtype=np.int64), [len(text) for text in padded])
    rolling, found = np.zeros(len(characters), np.uint64), []
    for size in range(1, sizes[1] + 1):
        count = max(0, len(characters) - size + 1)
        rolling = (rolling[:count] + characters[size - 1 :]) * _ODD
        if size >= sizes[0]:
            pairs = owner[:count] << _BUCKET_BITS | (rolling >> np.uint64(64 - _BUCKET_BITS)).view(np.int64)
            found.append(pairs[owner[:count] == owner[size - 1 :]])
    pairs = np.sort(np.concatenate([(-1,), *found]))
    pairs = pairs[1:][pairs[1:] != pairs[:-1]]
    return pairs >> _BUCKET_BITS, (pairs & (2**_BUCKET_BITS - 1)).astype(np.int32)


@dataclass(eq=False)
class Grams:
    """The n-grams that several training levels share, as sorted hash buckets with their idf weights."""

    sizes: tuple[int, int]
    buckets: Array
    idf: Array

    @classmethod
    def fit(cls, column: Column, sizes: tuple[int, int], at_most: int, min_levels: int = 2) -> Grams:
        texts = column.texts[:: 1 + len(column.levels) // _MAX_LEVELS_TO_LEARN_FROM]
        buckets, n_levels = np.unique(_hashed_grams(texts, sizes)[1], return_counts=True)
        kept = np.argsort(-n_levels, kind="stable")[:at_most]
        kept = np.sort(kept[n_levels[kept] >= min_levels])
        return cls(sizes, buckets[kept], 1 + np.log((1 + len(texts)) / (1 + n_levels[kept])))

    def of_levels(self, column: Column) -> sparse.csr_matrix:
        """Tf-idf rows of unit length for the column's levels, and a last row of zeros for missing."""
        texts, step = column.texts, _MAX_LEVELS_TO_LEARN_FROM
        parts = [self._tf_idf(texts[start : start + step]) for start in range(0, len(texts), step)]
        values, places, counts = map(np.concatenate, zip(*parts, _NO_GRAMS, strict=True))
        starts = np.concatenate([(0,), counts.cumsum()])
        return sparse.csr_matrix((values, places, starts), shape=(len(texts) + 1, len(self.buckets)))

    @cached_property
    def _places(self) -> pd.Index:
        return pd.Index(self.buckets)

    def _tf_idf(self, texts: Sequence[str]) -> tuple[Array, Array, Array]:
        """The known grams' weights and places, and how many each text has."""
        rows, buckets = _hashed_grams(texts, self.sizes)
        place = self._places.get_indexer(buckets)
        known = place >= 0
        rows, place = rows[known], place[known]
        values = self.idf[place]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        return values, place.astype(np.int32), np.bincount(rows, minlength=len(texts))


@encoder("ngrams")
class NgramEncoder(Encoder):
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

    portable: ClassVar[bool] = False

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return self.n_components or self.max_features

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        check_whole("n_components", self.n_components, optional=True)
        check_whole("min_size", self.min_size)
        check_whole("max_size", self.max_size, self.min_size)
        check_whole("max_features", self.max_features)
        self.grams_: list[Grams] = []
        self.components_: list[Array | None] = []
        blocks, outputs = [], []
        for field in self.fields_:
            column = field.of(table)
            few = len(column.levels) < 100  # where most grams belong to one level
            grams = Grams.fit(column, (self.min_size, self.max_size), self.max_features, min_levels=1 if few else 2)
            by_level = grams.of_levels(column)
            components = None if self.n_components is None else self._directions(by_level, column, self.n_components)
            self.grams_.append(grams)
            self.components_.append(components)
            blocks.append(_by_row(by_level, components, column))
            outputs += [Output(f"{field.name}_ngram{k + 1}", (field.column,)) for k in range(blocks[-1].shape[1])]
        return side_by_side(blocks, table.n_rows), outputs

    def _directions(self, by_level: sparse.csr_matrix, column: Column, width: int) -> Array:
        components = np.zeros((by_level.shape[1], width))
        sample = slice(0, len(column.levels), 1 + len(column.levels) // _MAX_LEVELS_TO_LEARN_FROM)
        weighted = sparse.diags(np.sqrt(column.counts[sample])) @ by_level[sample]
        if rank := min(width, *weighted.shape):
            _, strengths, directions = randomized_svd(weighted, rank, n_iter=2, random_state=self.random_state)
            components[:, :rank] = directions.T * (strengths > 1e-8)
        return components

    def _encode(self, table: Table) -> Block:
        blocks = [
            _by_row(grams.of_levels(column := field.of(table)), components, column)
            for field, grams, components in zip(self.fields_, self.grams_, self.components_, strict=True)
        ]
        return side_by_side(blocks, table.n_rows)


def _by_row(by_level: sparse.csr_matrix, components: Array | None, column: Column) -> Block:
    return (by_level if components is None else by_level @ components)[column.codes]
