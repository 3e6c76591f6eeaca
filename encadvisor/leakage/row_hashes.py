"""Hashes of rows and of index labels that survive a change of dtype. Saved files hold them, so they must not change."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from zlib import crc32

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.program.field import Field
from encadvisor.reading.dates.parts import as_moments
from encadvisor.table import Column, Table, to_column
from encadvisor.table.column import Storage
from encadvisor.table.levels import plainest_text

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_CELLS_AT_ONCE = 2**16


Stored = tuple[Field, Storage]
"""A field, and how it was stored at fit."""


def hash_cells(table: Table, fields: Sequence[Stored]) -> Iterator[Array]:
    """For each field, a hash of each row's cell and the field's place. A short batch does all fields in one pass."""
    step = max(1, _CELLS_AT_ONCE // max(1, table.n_rows))
    for first in range(0, len(fields), step):
        columns = [_cell_numbers(read.of(table), storage) for read, storage in fields[first : first + step]]
        sizes = [len(numbers) for numbers, _ in columns]
        places = np.arange(first + 1, first + 1 + len(columns), dtype=np.uint64).repeat(sizes)
        mixed = mix(places, _number_bits(np.concatenate([numbers for numbers, _ in columns])))
        for (numbers, rows), end in zip(columns, accumulate(sizes), strict=True):
            yield mixed[end - len(numbers) : end][rows]


def hash_rows(table: Table, fields: Sequence[Stored], start: Array | None = None) -> Array:
    """The sum of each row's cells, which may go on from the hashes of other fields."""
    hashes = np.zeros(table.n_rows, dtype=np.uint64) if start is None else start * _ODD
    for cells in hash_cells(table, fields):
        hashes += cells
    return hashes


def cell_numbers(column: Column, storage: str) -> Array:
    """The number by which each cell is hashed."""
    numbers, rows = _cell_numbers(column, storage)
    return numbers[rows]


def hash_numbers(numbers: Array) -> np.uint64:
    """One row's hash, from the `cell_numbers` of its fields."""
    return mix(np.arange(1, len(numbers) + 1, dtype=np.uint64), _number_bits(numbers)).sum()


def _cell_numbers(column: Column, storage: str) -> tuple[Array, Array | slice]:
    """Numbers, and the index that makes them one a row. Text is hashed by level."""
    if storage != "text":
        return (as_moments(column) if storage == "moment" else column).numbers, slice(None)
    texts = [plainest_text(text) if "." in text else text for text in column.texts]  # "10.0" may come back as 10
    checksums = [crc32(text.encode(errors="surrogatepass")) for text in texts]
    return np.array([*checksums, -1], dtype=float), column.codes


def _number_bits(numbers: Array) -> Array:
    """Fractions count to single precision, so that a row is the same row as float32."""
    if (inexact := numbers != np.floor(numbers)).any():
        rounded = numbers.clip(-1e38, 1e38).astype(np.float32)
        numbers = np.where(inexact, np.where(np.isnan(numbers), np.inf, rounded), numbers)
    return (numbers + 0.0).view(np.uint64)


def hash_labels(index: pd.Index) -> Array:
    labels = to_column(None, index.to_flat_index())
    numbers, rows = _cell_numbers(labels, labels.storage)
    return shortened(_number_bits(numbers))[rows]


def shortened(bits: Array) -> Array:
    """A hash of half the length. It does not spell a key out, but trying every short key will find it."""
    return (mix(np.ones(1, np.uint64), bits) >> _HALF).astype(np.uint32)


def mix(first: Array, second: Array) -> Array:
    mixed: Array = (second ^ (second >> _HALF)) + first * _ODD
    for _ in range(2):
        mixed *= _ODD
        mixed ^= mixed >> _HALF
    return mixed
