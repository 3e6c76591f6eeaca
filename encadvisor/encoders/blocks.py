"""Joins encoders' blocks into the container that a model needs, under names that every model accepts."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.errors import InputError

Container = Literal["dense", "sparse", "frame"]
MAX_DENSE_CELLS = 2**30
_WIDEST_DENSE_TABLE = 32
_REFUSED_BY_MODELS = re.compile(r'[\[\]{}:,"\\\s\x00-\x1f]')


@dataclass(frozen=True)
class Output:
    """One output column. With `n_categories`, its values are category codes below that number, or NaN."""

    name: str
    columns: tuple[Hashable, ...]
    n_categories: int = 0


def legal_names(names: Iterable[str]) -> list[str]:
    """Distinct names without the characters that LightGBM and XGBoost refuse."""
    taken: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for wanted in names:
        name = stem = _REFUSED_BY_MODELS.sub("_", wanted.replace("<", "＜"))
        while name in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem}_{repeats[stem]}"
        taken[name] = None
    return list(taken)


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
    columns = {
        output.name: pd.Categorical.from_codes(
            np.nan_to_num(column, nan=-1).astype(np.intp), range(output.n_categories)
        )
        if output.n_categories
        else column
        for output, column in zip(outputs, values.T, strict=True)
    }
    return pd.DataFrame(columns, index=index, copy=False)
