"""The n-grams of a column's levels."""

import re
import zlib
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.program.operations import GRAM_BITS, Grams
from encadvisor.reading.text.labels import fold
from encadvisor.table import Column

LEVELS_AT_ONCE = 20_000
_MAX_CHARACTERS = 2000
_WORD = re.compile(r"\w+")
_ODD = np.uint64(0x9E3779B97F4A7C15)
_NO_GRAMS = np.empty(0), np.empty(0, dtype=np.int32), np.zeros(1, dtype=np.intp)


def hashed_grams(
    texts: Sequence[str], sizes: tuple[int, int], tidies: bool = True, of_words: bool = False
) -> tuple[Array, Array]:
    """Each text's position beside each hash bucket of its grams, in order. One rolling hash covers all texts."""
    folded = fold if tidies else str.casefold
    padded = [f" {folded(text[:_MAX_CHARACTERS])} " for text in texts]
    if of_words:
        words = [_WORD.findall(text) for text in padded]
        units = np.fromiter((zlib.crc32(word.encode()) for each in words for word in each), np.uint64)
    else:
        units = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.uint64)
    owner = np.repeat(np.arange(len(padded), dtype=np.int64), [len(each) for each in (words if of_words else padded)])
    rolling, found = np.zeros(len(units), np.uint64), []
    for size in range(1, sizes[1] + 1):
        count = max(0, len(units) - size + 1)
        rolling = (rolling[:count] + units[size - 1 :]) * _ODD
        if size >= sizes[0]:
            pairs = owner[:count] << GRAM_BITS | (rolling >> np.uint64(64 - GRAM_BITS)).view(np.int64)
            found.append(pairs[owner[:count] == owner[size - 1 :]])
    pairs = np.sort(np.concatenate([(-1,), *found]))
    pairs = pairs[1:][pairs[1:] != pairs[:-1]]
    return pairs >> GRAM_BITS, (pairs & (2**GRAM_BITS - 1)).astype(np.int32)


def tf_idf(grams: Grams, column: Column) -> sparse.csr_matrix:
    """Rows of unit length for the column's levels, and a last row of zeros for missing."""
    texts = column.texts
    chunks = (texts[start : start + LEVELS_AT_ONCE] for start in range(0, len(texts), LEVELS_AT_ONCE))
    parts = [
        _weights(grams, *hashed_grams(each, grams.sizes, grams.tidies, grams.of_words), len(each)) for each in chunks
    ]
    values, places, counts = map(np.concatenate, zip(*parts, _NO_GRAMS, strict=True))
    starts = np.concatenate([(0,), counts.cumsum()])
    return sparse.csr_matrix((values, places, starts), shape=(len(texts) + 1, len(grams.buckets)))


def of_one_row(grams: Grams, column: Column) -> Array:
    """The operation's numbers for a column of one row, without the cost of building a sparse matrix."""
    form = grams.sizes, grams.tidies, grams.of_words
    values, places, _ = _weights(grams, *column.memo(form, lambda: hashed_grams(column.texts, *form)), 1)
    if grams.matrix is None or not len(places):
        return np.bincount(places, values, minlength=grams.width)
    return (values[:, None] * grams.matrix[places]).cumsum(axis=0)[-1]  # added in order, as in a batch


def _weights(grams: Grams, rows: Array, buckets: Array, n_texts: int) -> tuple[Array, Array, Array]:
    """The known grams' weights and places, and how many each text has."""
    if n_texts == 1 and len(grams.buckets):
        place = grams.buckets.searchsorted(buckets)
        known = grams.buckets.take(place, mode="clip") == buckets
    else:
        known = (place := grams.places.get_indexer(buckets)) >= 0
    rows, place = rows[known], place[known]
    values = grams.idf[place]
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return values, place.astype(np.int32), np.bincount(rows, minlength=n_texts)
