"""Maps a fitted transformer lazily over the partitions of a Dask DataFrame."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.backends.numpy.blocks import assemble
from encadvisor.program.outputs import Container
from encadvisor.table import Table
from encadvisor.table.intake import is_partitioned
from encadvisor.table.partitions import row_places


def also_partitioned(transform: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Goes around scikit-learn's own wrapper of `transform`, which would compute a lazy result."""

    @wraps(transform)
    def dispatch(self: Any, X: Any) -> Any:
        return _map_partitions(self, X) if is_partitioned(X) else transform(self, X)

    return dispatch


def _map_partitions(transformer: Any, frame: Any) -> Any:
    """A Dask DataFrame, or for a sparse plan a Dask array of CSR chunks."""
    import dask.array

    transformer.later_rows(frame._meta)  # a missing column is an error now, and not at `compute`
    shared = dask.delayed(transformer, traverse=False)  # one task, which all partitions depend on
    width = len(transformer.outputs_)
    if not transformer.sparse_output_:
        meta = assemble([np.empty((0, width))], transformer.outputs_, "frame", 0, frame._meta.index)
        return frame.map_partitions(_encode, shared, meta=meta, enforce_metadata=False)
    chunks = [dask.delayed(_encode)(part, shared, {"number": k}) for k, part in enumerate(frame.to_delayed())]
    meta = sparse.csr_matrix((0, 0))
    return dask.array.concatenate([dask.array.from_delayed(each, (np.nan, width), float, meta) for each in chunks])


def _encode(part: pd.DataFrame, transformer: Any, partition_info: Any = None) -> Any:
    table = Table.of(part)
    if getattr(transformer, "labelled_by_place_", False):
        table.index = row_places(len(part), partition_info)
    container: Container = "sparse" if transformer.sparse_output_ else "frame"
    blocks = transformer.encode(transformer.later_rows(table))
    return assemble(blocks, transformer.outputs_, container, len(part), part.index)
