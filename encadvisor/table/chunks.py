"""Arrays with one entry a row: NumPy's for a table in memory, and Dask's for one in partitions.

Arithmetic is the same on both. These are the few steps that differ. Dask is imported only once its arrays are met.
"""

import os
import pickle
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkstemp
from typing import Any

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.table.intake import library_of

type Chunks = Sequence[Any]
"""A delayed value for each run of rows."""

_COMBINED_AT_ONCE = 4
_CACHED_ROWS = 50_000
_ROWS_TO_STAND_FOR_ALL = 100_000


def is_chunked(array: Any) -> bool:
    return library_of(array) == "dask"


def tally(keys: Array, values: Array | None, size: int) -> Array:
    """The sum of the values under each key below `size`, or without values the number of rows."""
    if not is_chunked(keys):
        return np.bincount(keys, values, minlength=size)
    given = [_chunks_of(each) for each in (keys, values) if each is not None]
    total = reduced(mapped(partial(_tally_of_chunk, size), *given), _sum)
    return (total.toarray() if sparse.issparse(total) else total)[0]


def by_chunk(function: Callable[[Array], Array], array: Array) -> Array:
    """`function(array)`, for a function that treats each row by itself."""
    if not is_chunked(array):
        return function(array)
    chunked: Any = array
    like = function(np.empty((0, *array.shape[1:]), array.dtype))
    return as_array(mapped(function, _chunks_of(array)), chunked.chunks[0], like)


def looked_up(table: Array, places: Array) -> Array:
    return by_chunk(partial(np.take, table, axis=0), places)


def kept(array: Array) -> Array:
    """An array that will be read many times, and so is worked out now."""
    chunked: Any = array
    return as_array(kept_chunks(_chunks_of(array)), chunked.chunks[0], array) if is_chunked(array) else array


def some_rows(array: Array) -> Array:
    """In memory, enough rows to stand for all."""
    return np.asarray(array[:: 1 + len(array) // _ROWS_TO_STAND_FOR_ALL]) if is_chunked(array) else array


def product(matrix: Any, columns: Array) -> Array:
    """`matrix @ columns`. Where a product jumps about in more than the cache holds, a column at a time is quicker."""
    if not sparse.issparse(matrix) or columns.ndim == 1 or matrix.shape[matrix.format == "csr"] <= _CACHED_ROWS:
        return matrix @ columns
    result = np.empty((matrix.shape[0], columns.shape[1]), order="F")
    for place, column in enumerate(np.asfortranarray(columns).T):
        result[:, place] = matrix @ column
    return result


def weighted_square(matrix: Any, weights: Array, columns: Array) -> Array:
    """`matrix.T @ (weights * (matrix @ columns))`. A chunk is one task, so no value for each row piles up."""
    if isinstance(matrix, ChunkedMatrix):
        each = [shared(columns)] * len(matrix.chunks)
        return reduced(mapped(weighted_square, matrix.chunks, _chunks_of(weights), each), _sum)
    by_row = product(matrix, columns)
    by_row *= weights
    return product(matrix.T, by_row)


@dataclass(frozen=True, eq=False)
class ChunkedMatrix:
    """A sparse matrix in runs of rows, with the products that a solver needs."""

    chunks: Chunks
    lengths: Sequence[int]
    is_transposed: bool = False

    @property
    def T(self) -> ChunkedMatrix:
        return ChunkedMatrix(self.chunks, self.lengths, not self.is_transposed)

    def __matmul__(self, other: Array) -> Array:
        if self.is_transposed:
            return reduced(mapped(_transposed_product, self.chunks, _chunks_of(other)), _sum)
        return as_array(mapped(product, self.chunks, [shared(other)] * len(self.chunks)), self.lengths, other)

    def __getitem__(self, every: slice) -> sparse.csr_matrix:
        """Every so many rows, in memory."""
        import dask

        starts = np.cumsum([0, *self.lengths[:-1]]).tolist()
        parts = [chunk[-start % every.step :: every.step] for chunk, start in zip(self.chunks, starts, strict=True)]
        return sparse.vstack(dask.compute(*parts), format="csr")


def shared(value: Any) -> Any:
    """One task that others depend on, so that a large value goes to each worker once."""
    import dask

    return dask.delayed(value, traverse=False, pure=False)


def mapped(function: Callable[..., Any], *chunks: Chunks) -> list[Any]:
    import dask

    call, function = dask.delayed(_call, pure=False), shared(function)
    return [call(function, *each) for each in zip(*chunks, strict=True)]


def reduced[T](chunks: Chunks, combine: Callable[[list[T]], T]) -> T:
    """The chunks' values, combined a few at a time and always in the same order."""
    import dask.bag

    bag = dask.bag.from_delayed(mapped(_listed, chunks))
    total = bag.reduction(_only, partial(_combined, combine), split_every=_COMBINED_AT_ONCE)
    return total.to_delayed().compute()[0]  # a bag by itself would start processes


def as_array(chunks: Chunks, lengths: Sequence[int], like: Array) -> Array:
    import dask.array

    pairs = zip(chunks, lengths, strict=True)
    return dask.array.concatenate(
        [dask.array.from_delayed(each, (n, *like.shape[1:]), like.dtype) for each, n in pairs]
    )


def kept_chunks(chunks: Chunks) -> list[Any]:
    """On the cluster, whose workers spill to disk and make again what they lose. With no cluster, in files."""
    import dask

    if library_of(getattr(dask.base.get_scheduler(), "__self__", None)) == "distributed":
        return list(dask.persist(*chunks))
    files = [_File(dask.config.get("temporary-directory", None)) for _ in chunks]
    dask.compute(*(dask.delayed(file.write, pure=False)(chunk) for file, chunk in zip(files, chunks, strict=True)))
    return [dask.delayed(file.read, pure=False)() for file in files]


class _File:
    """A temporary file that lasts as long as this object."""

    def __init__(self, folder: str | None) -> None:
        handle, name = mkstemp(prefix="encadvisor-", dir=folder)
        os.close(handle)
        self._path = Path(name)
        weakref.finalize(self, self._path.unlink, missing_ok=True)

    def write(self, value: Any) -> None:
        with self._path.open("wb") as file:
            pickle.dump(value, file)

    def read(self) -> Any:
        with self._path.open("rb") as file:
            return pickle.load(file)


def _chunks_of(array: Any) -> Chunks:
    """Unfused: Dask would fuse one task differently in each pass, and a scheduler takes that for a clash."""
    return list(array.rechunk(dict.fromkeys(range(1, array.ndim), -1)).to_delayed(optimize_graph=False).ravel())


def _tally_of_chunk(size: int, keys: Array, values: Array | None = None) -> Any:
    """Sparse where there are more keys than rows."""
    if size <= len(keys):
        return tally(keys, values, size)[None]
    values = np.ones(len(keys), dtype=np.int64) if values is None else values
    return sparse.csr_array((values, (np.zeros_like(keys), keys)), shape=(1, size))


def _transposed_product(matrix: sparse.csr_matrix, by_row: Array) -> Array:
    return product(matrix.T, by_row)


def _sum(values: list[Any]) -> Any:
    return sum(values[1:], values[0])


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


# A bag passes over a value of length 0, so each value travels in a list of one.
def _listed[T](value: T) -> list[T]:
    return [value]


def _only[T](listed: Sequence[T]) -> list[T]:
    return list(listed)


def _combined[T](combine: Callable[[list[T]], T], lists: Sequence[list[T]]) -> list[T]:
    return [combine([value for (value,) in lists])]
