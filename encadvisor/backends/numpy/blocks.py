"""Joins blocks of values, dense or sparse, into the container that a model needs."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.errors import InputError
from encadvisor.program.outputs import Container, Output

MAX_DENSE_CELLS = 2**30
_WIDEST_DENSE_TABLE = 32


def check_dense(n_rows: int, width: int) -> None:
    """Refuse an array that would not fit in memory, before it is allocated."""
    if n_rows * width > MAX_DENSE_CELLS:
        raise InputError(
            f"{n_rows:,} rows by {width:,} outputs would take {n_rows * width / 2**27:,.0f} GiB as a dense array. "
            "Pool rare levels, choose a narrower encoder such as 'target', or transform fewer rows at a time."
        )


def compact(table: Block) -> Block:
    """A sparse table as an array if it is narrow, since its rows are then faster to take, and otherwise as CSR."""
    if not sparse.issparse(table):
        return table
    return table.toarray() if table.shape[1] <= _WIDEST_DENSE_TABLE else sparse.csr_matrix(table)


def indicators(outputs: Array, width: int) -> Block:
    """A row for each entry, with a 1 in that output, or zeros for -1."""
    rows = np.flatnonzero(outputs >= 0)
    if width <= _WIDEST_DENSE_TABLE:
        return (outputs[:, None] == np.arange(width)).astype(float)
    return sparse.csr_matrix((np.ones(len(rows)), (rows, outputs[rows])), shape=(len(outputs), width))


def take_rows(table: Block, rows: Array) -> Block:
    if not isinstance(table, np.ndarray):
        return table[rows]
    check_dense(len(rows), table.shape[1])
    return table.take(rows, axis=0)


def dense(blocks: Sequence[Block], n_rows: int) -> Array:
    width = sum(block.shape[1] for block in blocks)
    check_dense(n_rows, width)
    filled = [block if isinstance(block, np.ndarray) else block.toarray() for block in blocks]
    if any(block.dtype == object for block in filled):  # text that was passed through
        return np.concatenate(filled, axis=1, dtype=object)
    if len(filled) == 1 and filled[0].flags.owndata:
        return filled[0].astype(float, copy=False)
    # Column-major, so that each narrow block is one contiguous write.
    return np.concatenate(filled or [np.empty((n_rows, 0))], axis=1, out=np.empty((n_rows, width), order="F"))


def side_by_side(blocks: Sequence[Block], n_rows: int) -> Block:
    """One block, sparse if any of these is."""
    if len(blocks) == 1:
        return blocks[0]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return dense(blocks, n_rows)
    return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")


def assemble(
    blocks: Sequence[Block], outputs: Sequence[Output], container: Container, n_rows: int, index: Any = None
) -> Any:
    if container == "sparse":
        return sparse.csr_matrix(side_by_side(blocks, n_rows))
    values = dense(blocks, n_rows)
    if container == "dense":
        return values
    if n_rows == 1 and index is None and values.dtype != object:
        return _frame_of_one_row(values, outputs)
    columns = {output.name: _typed(column, output) for output, column in zip(outputs, values.T, strict=True)}
    frame = pd.DataFrame(columns, index=index, copy=False)
    return frame.infer_objects() if values.dtype == object else frame


def _typed(column: Array, output: Output) -> Any:
    if not output.n_categories:
        return column
    codes = np.fmax(column.astype(float, copy=False), -1).astype(np.intp)
    return pd.Categorical.from_codes(codes, dtype=_categories(output.n_categories))


@lru_cache(maxsize=1024)
def _categories(count: int) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(range(count))


def _frame_of_one_row(values: Array, outputs: Sequence[Output]) -> pd.DataFrame:
    """The usual constructor takes a millisecond for a few dozen columns."""
    places = np.array([k for k, output in enumerate(outputs) if not output.n_categories], dtype=np.intp)
    blocks = [(_typed(values[:, k], output), np.array([k])) for k, output in enumerate(outputs) if output.n_categories]
    blocks += [(values.T[places], places)] if len(places) else []
    return create_dataframe_from_blocks(blocks, pd.RangeIndex(1), pd.Index([output.name for output in outputs]))


def as_polars(frame: pd.DataFrame) -> Any:
    """With an Enum for each column of categories, which scikit-learn's own conversion would make plain numbers."""
    import polars as pl

    def converted(name: str, column: pd.Series) -> Any:
        if not isinstance(column.dtype, pd.CategoricalDtype):
            return pl.Series(name, column.tolist() if column.dtype.kind == "O" else column.to_numpy())
        labels = column.cat.categories.astype(str).tolist()
        return pl.Series(name, labels, pl.Enum(labels)).gather(column.cat.codes.to_numpy())

    return pl.DataFrame([converted(name, column) for name, column in frame.items()])
