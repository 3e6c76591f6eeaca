"""A table of named columns, each read from the user's frame once and only when needed."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_hashable, is_list_like
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.errors import InputError, suggest
from encadvisor.table.column import Column
from encadvisor.table.intake import is_partitioned, library_of, to_column
from encadvisor.table.levels import is_missing


class Table:
    """`index` is the pandas index, if there was one. `named` is False for an array, whose columns go by position."""

    def __init__(
        self,
        names: Iterable[Hashable],
        n_rows: int,
        fetch: Callable[[Any], Column],
        index: pd.Index | None = None,
        named: bool = True,
    ) -> None:
        self.names = list(names)
        self.n_rows = n_rows
        self.index = index
        self.named = named
        self._fetch = fetch
        self._columns: dict[Hashable, Column | None] = dict.fromkeys(self.names)
        if len(self._columns) < len(self.names):
            twice = next(name for name, count in Counter(self.names).items() if count > 1)
            raise InputError(f"Duplicate column name {twice!r}. Rename or drop one of the columns.")

    @classmethod
    def of(cls, data: Any) -> Table:
        """Read a pandas or Polars frame, an Arrow table, a 2-D array, a dict or a list of dicts."""
        if isinstance(data, Table):
            return data
        if isinstance(data, pd.Series):
            data = data.to_frame()
        if isinstance(data, pd.DataFrame):
            return cls(data.columns.tolist(), len(data), lambda name: to_column(name, data[name]), data.index)
        if library_of(data) == "polars":
            frame = data.collect() if hasattr(data, "collect") else data
            frame = frame.to_frame() if hasattr(frame, "to_frame") else frame
            return cls(frame.columns, len(frame), lambda name: to_column(name, frame[name]))
        if library_of(data) == "pyarrow" and hasattr(data, "column_names"):
            return cls(data.column_names, len(data), lambda name: to_column(name, data[name]))
        if is_partitioned(data):
            raise InputError(
                "Only advise, its transformer and its pipeline's fit take a Dask DataFrame. Here, pass a part that "
                "fits in memory, such as df.sample(frac=0.01).compute()."
            )
        if isinstance(data, str | PathLike):
            raise InputError(
                f"Expected a table, got the text or path {str(data)[:80]!r}. "
                "Read a file first, such as with pandas.read_csv, or use the command line."
            )
        if sparse.issparse(data):
            raise InputError("Sparse input is not supported: pass a data frame or a dense array.")
        if isinstance(data, Mapping):
            return cls._of_mapping(data)
        if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
            names = dict.fromkeys(name for row in data for name in row)
            return cls(names, len(data), lambda name: to_column(name, [row.get(name) for row in data]))
        return cls._of_array(data)

    @classmethod
    def _of_mapping(cls, data: Mapping[Any, Any]) -> Table:
        if not all(is_list_like(values) for values in data.values()):
            return cls.of([data])
        lengths = {len(values) for values in data.values()}
        if len(lengths) != 1:
            raise InputError("A dict must be one row, or columns of equal length.")
        return cls(data, lengths.pop(), lambda name: to_column(name, data[name]))

    @classmethod
    def _of_array(cls, data: Any) -> Table:
        if isinstance(data, np.ma.MaskedArray):
            array: Array = data  # without its mask, missing cells would show whatever lies under it
        else:
            array = np.array(data, dtype=object) if isinstance(data, list | tuple) else np.asarray(data)
        if array.ndim != 2:
            raise InputError(
                f"Expected a data frame or a 2-D array, got a {array.ndim}-D {type(data).__name__}. "
                "Reshape your data to rows by columns."
            )
        return cls(range(array.shape[1]), len(array), lambda name: to_column(name, array[:, name]), named=False)

    @classmethod
    def of_columns(cls, columns: Sequence[Column], n_rows: int) -> Table:
        by_name = {column.name: column for column in columns}
        return cls(by_name, n_rows, by_name.__getitem__)

    def __getstate__(self) -> dict[str, Any]:
        """With every column read, since the frame stays behind."""
        columns = {name: self[name] for name in self.names}
        return {**vars(self), "_columns": columns, "_fetch": columns.__getitem__}

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __getitem__(self, name: Hashable) -> Column:
        if name not in self._columns:
            raise InputError(f"The table has no column {name!r}. {suggest(name, self.names)}")
        column = self._columns[name]
        if column is None:
            if any(part is not None and is_missing(part) for part in (name if isinstance(name, tuple) else [name])):
                # It equals no name, not even its own after a pickle.
                raise InputError(f"A column has a missing value for a name: {name!r}. Rename it, or remove it.")
            column = self._columns[name] = self._fetch(name)
        return column

    def select(self, names: Iterable[Hashable]) -> Table:
        return Table(names, self.n_rows, self.__getitem__, self.index, self.named)

    def without(self, names: Sequence[Hashable]) -> Table:
        return self.select(name for name in self.names if name not in names)

    def renamed(self, names: Sequence[Hashable]) -> Table:
        """The same columns, by position, under other names."""
        old = dict(zip(names, self.names, strict=True))
        return Table(names, self.n_rows, lambda name: self[old[name]], self.index)

    def replaced(self, columns: Mapping[Hashable, Column]) -> Table:
        return Table(
            self.names,
            self.n_rows,
            lambda name: columns[name] if name in columns else self[name],
            self.index,
            self.named,
        )

    def take(self, rows: Array) -> Table:
        """These rows, by position."""
        index = None if self.index is None else self.index[rows]
        return Table(self.names, len(rows), lambda name: self[name].take(rows), index, self.named)

    def names_among(self, *arguments: Any) -> list[Hashable]:
        """Those of these arguments that name a column, where each is a name, one value a row, or None."""
        return [each for each in arguments if each is not None and is_hashable(each) and each in self]

    def aligned(self, values: Any, role: str) -> Column:
        """A column's name, or one value a row, as a column. Rows pair by position."""
        if isinstance(values, Column):
            return values
        is_label = isinstance(values, tuple) and (len(values) != self.n_rows or values in self.names)
        if is_label or not is_list_like(values):
            if hasattr(values, "__array__") and not np.isscalar(values):
                return self.aligned(np.asarray(values), role)
            if values not in self:
                raise InputError(f"{role}={values!r} is not a column of the table. {suggest(values, self.names)}")
            return self[values]
        index = values.index if isinstance(values, pd.Series | pd.DataFrame) else None
        if len(getattr(values, "shape", ())) == 2:
            if values.shape[1] != 1:
                raise InputError(f"{role} must be one value a row, but has {values.shape[1]} columns.")
            single = Table.of(values)
            column = single[single.names[0]]
        else:
            column = to_column(getattr(values, "name", None), values)
        if len(column) != self.n_rows:
            if isinstance(values, list) and values and len(self.names_among(*values)) == len(values):
                way = f"Pass {role}={values[0]!r}"
                if role == "groups" and len(values) > 1:
                    way = f"For their combinations, pass groups=df.groupby({values!r}, dropna=False).ngroup()"
                raise InputError(f"{role} takes one column's name or one value a row, not a list of names. {way}.")
            raise InputError(f"{role} has {len(column):,} values, but the table has {self.n_rows:,} rows.")
        if index is not None and self.index is not None and not index.equals(self.index):
            raise InputError(
                f"The index of {role} disagrees with the table's index, so their rows may not belong together. "
                f"Align them with {role}.loc[df.index], or pass {role}.to_numpy() to pair them by position."
            )
        return column
