"""Builds objects from what `Writer` wrote, trusting none of it."""

import re
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.backends.saved.whitelist import classes_by_name, is_fitted_attribute, parameters_of
from encadvisor.errors import ExportError

_NUMERIC_DTYPE = re.compile(r"[<|][biuf][1248]")
# Objects that each hold the previous one twice would take for ever to hash or compare.
_MAX_OBJECTS_WITHIN = 10**7


class Reader:
    """A malformed value raises whatever Python or NumPy raises for it."""

    def __init__(self, arrays: bytes) -> None:
        self._arrays = arrays
        self._unread = len(arrays)
        self._classes = classes_by_name()
        self._objects: list[tuple[Any, int]] = []
        self._n_within = 0

    def add(self, entry: dict[str, Any]) -> Any:
        """Build the next object."""
        name, parameters, fitted = entry["class"], entry["parameters"], entry["fitted"]
        if (cls := self._classes.get(name)) is None:
            raise ExportError(_unknown(f"{name!r:.60}"))
        strange = [each for each in parameters if each not in parameters_of(cls)]
        if strange := strange + [each for each in fitted if not is_fitted_attribute(cls, each)]:
            raise ExportError(_unknown(f"{strange[0]!r:.60} of {name}"))
        self._n_within = 1
        # Through the constructor, so that a parameter added since the file was written gets its default.
        built = cls(**{key: self._read(value) for key, value in parameters.items()})
        vars(built).update({key: self._read(value) for key, value in fitted.items()})
        if self._n_within > _MAX_OBJECTS_WITHIN:
            raise ExportError("it is too large once its references are followed")
        self._objects.append((built, self._n_within))
        return built

    def _read(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._read(each) for each in value]
        if not isinstance(value, dict):
            return value
        match list(value.items()):
            case [("object", int(place))] if place >= 0:
                built, n_within = self._objects[place]
                self._n_within += n_within
                return built
            case [("float", str(text))]:
                return float(text)
            case [("moment", str(text))]:
                return pd.Timestamp(text)
            case [("tuple", list(items))]:
                return tuple(self._read(items))
            case [("dict", list(pairs))]:
                return {_plain(self._read(key)): self._read(item) for key, item in pairs}
            case [("slice", list(ends))]:
                return slice(*self._read(ends))
            case [("texts", [list(shape), list(items)])]:
                return np.fromiter(self._read(items), dtype=object).reshape(shape)
            case [("array", [str(dtype), list(shape), int(start)])] if _NUMERIC_DTYPE.fullmatch(dtype):
                return self._array(np.dtype(dtype), shape, start)
            case [("sparse", [int(n_rows), int(width), *parts])]:
                return _checked_sparse((n_rows, width), *self._read(parts))
        raise ValueError("a value of no known kind")

    def _array(self, dtype: Any, shape: list[Any], start: int) -> Array:
        if len(shape) > 8 or not all(isinstance(each, int) and each >= 0 for each in shape):
            raise ValueError("not a shape")
        self._unread -= prod(shape) * dtype.itemsize
        if self._unread < 0:
            raise ValueError("the arrays hold more bytes than the file")
        return np.frombuffer(self._arrays, dtype, prod(shape), start).reshape(shape).astype(dtype.newbyteorder("="))


def _checked_sparse(shape: tuple[int, int], data: Array, indices: Array, starts: Array) -> sparse.csr_matrix:
    """SciPy's compiled code trusts the indices, and its own check skips the row starts of an empty matrix."""
    if (np.diff(starts.astype(np.int64)) < 0).any():
        raise ValueError("rows out of order")
    matrix = sparse.csr_matrix((data, indices, starts), shape=shape)
    matrix.check_format(full_check=True)
    return matrix


def _plain(key: Any) -> Any:
    """A dict's key is a column's name. Hashing one of our objects could be made to take long."""
    if hasattr(key, "__dataclass_fields__"):
        raise ValueError("not a name")
    return tuple(map(_plain, key)) if isinstance(key, tuple) else key


def _unknown(what: str) -> str:
    return f"it uses {what}, which this version of encadvisor does not know. Upgrade encadvisor"
