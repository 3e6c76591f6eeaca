"""Draws from a Dask DataFrame a sample that fits in memory. Dask is imported only once such a frame is met."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.errors import InputError, suggest
from encadvisor.table.column import Reader
from encadvisor.table.intake import is_partitioned

PLACE = "encadvisor_place"
"""The name of an index that labels rows by partition and position."""
_MAX_ROWS = 500_000
_MAX_CELLS = 10_000_000
_MIN_GROUPS = 50
# Rows are drawn by the bucket, so that the list of groups never has to fit in memory.
_BUCKETS = 2**16


@dataclass(frozen=True, eq=False)
class Source:
    """A Dask DataFrame of `n_rows` rows, too many for memory, and a `sample` of them.

    Attributes:
        frame: With each Dask Series that was given beside it as one more column.
        roles: The column behind each of y, groups, time, sample_weight and exposure that was given.
        time_reader: How to read the times, if their own values do not say.
    """

    frame: Any
    n_rows: int
    roles: Mapping[str, Hashable]
    sample: pd.DataFrame
    time_reader: Reader | None = None


@dataclass(frozen=True, eq=False)
class Drawn:
    """Some `rows` in their order, and `per_row` for those rows. Their `source` is None if they are all the rows."""

    rows: pd.DataFrame
    per_row: dict[str, Any]
    source: Source | None
    note: str

    @property
    def share(self) -> float:
        return len(self.rows) / self.source.n_rows if self.source else 1.0


def draw_sample(frame: Any, per_row: Mapping[str, Any], seed: int) -> Drawn:
    """`per_row` holds a column's name, a Dask Series or None for y, groups and the like."""
    import dask

    at_most = int(dask.config.get("encadvisor.sample-rows", min(_MAX_ROWS, _MAX_CELLS // max(1, len(frame.columns)))))
    frame, attached = _attach(frame, per_row)
    groups, how = attached.get("groups", per_row["groups"]), "" if per_row["groups"] is None else ", in whole groups"
    chosen, n_rows, n_left_out = _choose_buckets(frame, groups, at_most, seed)
    if groups is not None and n_left_out and len(chosen) < _MIN_GROUPS:
        groups, how = None, ", from all groups, which are too large to take whole"
        chosen, n_rows, n_left_out = _choose_buckets(frame, groups, at_most, seed)
    meta = frame._meta.assign(**{PLACE: np.int64(0)})
    sample = frame.map_partitions(_rows_in, chosen, groups, seed, meta=meta, enforce_metadata=False).compute()
    places = pd.Index(sample.pop(PLACE))
    # Where each partition counts from 0, the labels would not tell apart the rows that are each kept in memory.
    if not n_left_out and not sample.index.is_unique:
        sample.index = places
    rows = sample.drop(columns=list(attached.values()))
    values = {**per_row, **{role: sample[column].rename(per_row[role].name) for role, column in attached.items()}}
    if not n_left_out:
        return Drawn(rows, values, None, f"All {n_rows:,} rows of the Dask DataFrame were read into memory.")
    note = f"The scores rest on a random sample of {len(sample):,} of the Dask DataFrame's {n_rows:,} rows{how}."
    roles = {role: attached.get(role, given) for role, given in per_row.items() if given is not None}
    return Drawn(rows, values, Source(frame, n_rows, roles, sample), note)


def row_places(n_rows: int, partition_info: Mapping[str, Any]) -> pd.Index:
    return pd.Index(np.arange(n_rows) + ((partition_info["number"] + 1) << 32), name=PLACE)


def _attach(frame: Any, per_row: Mapping[str, Any]) -> tuple[Any, dict[str, str]]:
    """The frame with each Dask Series as one more column, and those columns' names."""
    if frame.ndim != 2:
        raise InputError("Expected a Dask DataFrame, got a Series. Call its to_frame().")
    attached = {}
    for role, values in per_row.items():
        if is_partitioned(values) and values.ndim == 1:
            attached[role] = f"encadvisor_{role}"
            frame = frame.assign(**{attached[role]: values})
        elif pd.api.types.is_list_like(values) and not isinstance(values, tuple):
            raise InputError(f"With a Dask DataFrame, {role} must be a column's name or a Dask Series.")
        elif values is not None and values not in frame.columns:
            raise InputError(f"{role}={values!r} is not a column of the table. {suggest(values, frame.columns)}")
    return frame, attached


def _choose_buckets(frame: Any, groups: Hashable | None, at_most: int, seed: int) -> tuple[Array, int, int]:
    """Random buckets with at most this many rows between them, the table's rows, and the rows left out."""
    buckets = frame.map_partitions(_buckets, groups, seed, meta=("bucket", "int64"))
    sizes = buckets.value_counts(split_out=1).compute().sort_index().sample(frac=1, random_state=seed)
    chosen, room = [], at_most
    for bucket, size in sizes.items():
        if size <= room:
            chosen.append(bucket)
            room -= size
    n_rows = int(sizes.sum())
    return np.array(chosen, dtype=np.int64), n_rows, n_rows - (at_most - room)


def _buckets(part: pd.DataFrame, groups: Hashable | None, seed: int, partition_info: Any = None) -> pd.Series:
    if groups is None:
        buckets = np.random.default_rng([seed, partition_info["number"]]).integers(_BUCKETS, size=len(part))
    else:
        # A partition with gaps holds as floats the keys that the others hold as integers.
        keys = part[groups].astype(float) if part[groups].dtype.kind in "iu" else part[groups]
        buckets = (pd.util.hash_pandas_object(keys, index=False).to_numpy() % _BUCKETS).astype(np.int64)
    return pd.Series(buckets, index=part.index, name="bucket")


def _rows_in(
    part: pd.DataFrame, chosen: Array, groups: Hashable | None, seed: int, partition_info: Any = None
) -> pd.DataFrame:
    kept = _buckets(part, groups, seed, partition_info).isin(chosen).to_numpy()
    return part[kept].assign(**{PLACE: row_places(len(part), partition_info)[kept]})
