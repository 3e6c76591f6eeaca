"""Fits a transformer on a Dask DataFrame, and maps it lazily over the partitions."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial, wraps
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Block
from encadvisor.backends.numpy import evaluate
from encadvisor.backends.numpy.blocks import assemble
from encadvisor.leakage.partitions import Partitions
from encadvisor.leakage.sketch import Tally
from encadvisor.leakage.training import Training
from encadvisor.program import Field, Program
from encadvisor.program.outputs import Container
from encadvisor.table import Table
from encadvisor.table.chunks import mapped, reduced, shared
from encadvisor.table.intake import is_partitioned
from encadvisor.table.partitions import Source, draw_sample, row_places

_MODEL_ROWS = 500_000
_MODEL_CELLS = 2**25


@dataclass(frozen=True, eq=False)
class Given:
    """The rows of a fit that are in memory: as they were passed, as read, and with y and the others that go by row.

    If there is a `source`, they are a `share` of it.
    """

    frame: Any
    table: Table
    per_row: dict[str, Any]
    source: Source | None = None
    share: float = 1.0

    @classmethod
    def drawn(cls, frame: Any, per_row: dict[str, Any], seed: int) -> Given:
        time = per_row["time"] if isinstance(per_row["time"], Field) else None
        drawn = draw_sample(frame, per_row | ({"time": time.column} if time else {}), seed)
        source = drawn.source and replace(drawn.source, time_reader=time.reader if time else None)
        return cls(
            drawn.rows, Table.of(drawn.rows), drawn.per_row | ({"time": time} if time else {}), source, drawn.share
        )


@dataclass(frozen=True, eq=False)
class Encodings:
    """The rows of a fit that are in memory, and each step's values for them. They may be a sample of `partitions`."""

    table: Table
    training: Training
    blocks: list[Block]
    partitions: Partitions | None = None

    def for_model(self, program: Program, known: Any) -> Encodings:
        """A model needs more rows than the choice of a plan does. `known` is the transformer's `training_rows_`."""
        if self.partitions is None:
            return self
        import dask

        width = sum(block.size for block in self.blocks) / self.table.n_rows + len(program.schema.inputs)
        n_rows = int(dask.config.get("encadvisor.model-rows", min(_MODEL_ROWS, _MODEL_CELLS / width)))
        if n_rows <= self.table.n_rows:
            return self
        table, training = self.partitions.in_memory(n_rows)
        given = known.in_seats(table, training.seats) if known else {}
        return Encodings(table, training, [evaluate(step, table, given) for step in program.steps])


def with_large_graphs(source: Source | None) -> AbstractContextManager[Any]:
    """Dask advises scattering a large value. Ours travel in the graph, since a scattered one dies with its worker."""
    if source is None:
        return nullcontext()
    import dask

    return dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})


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
    rows = transformer.training_rows_
    if not transformer.as_new and getattr(rows, "needs_all_partitions", False):
        rows.check(reduced(mapped(partial(_tally, transformer), frame.to_delayed()), Tally.total))
    fitted = shared(transformer.without_rows() if transformer.as_new else transformer)
    width = len(transformer.outputs_)
    if not transformer.sparse_output_:
        meta = assemble([np.empty((0, width))], transformer.outputs_, "frame", 0, frame._meta.index)
        return frame.map_partitions(_encode, fitted, meta=meta, enforce_metadata=False)
    chunks = [dask.delayed(_encode)(part, fitted, {"number": k}) for k, part in enumerate(frame.to_delayed())]
    meta = sparse.csr_matrix((0, 0))
    return dask.array.concatenate([dask.array.from_delayed(each, (np.nan, width), float, meta) for each in chunks])


def _tally(transformer: Any, part: pd.DataFrame) -> Tally:
    return transformer.training_rows_.tally(transformer.later_rows(part))


def _encode(part: pd.DataFrame, transformer: Any, partition_info: Any = None) -> Any:
    table = Table.of(part)
    if getattr(transformer, "labelled_by_place_", False):
        table.index = row_places(len(part), partition_info)
    container: Container = "sparse" if transformer.sparse_output_ else "frame"
    blocks = transformer.encode(transformer.later_rows(table))
    return assemble(blocks, transformer.outputs_, container, len(part), part.index)
