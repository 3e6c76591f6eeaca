"""Turns fitted objects into JSON values and array bytes.

A JSON list is a list. Anything else that JSON lacks is an object of one key, which names its kind.
Our own objects are listed once in `objects`, each after those that it holds, and are referred to by position.
"""

from datetime import date
from decimal import Decimal
from math import isfinite
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.backends.saved.whitelist import classes_by_name, is_fitted_attribute, parameters_of
from encadvisor.errors import ExportError
from encadvisor.table import level_text


class Writer:
    def __init__(self) -> None:
        self.objects: list[dict[str, Any]] = []
        self.arrays = bytearray()
        self._names = {cls: name for name, cls in reversed(classes_by_name().items())}
        self._places: dict[int, tuple[int, Any]] = {}

    def write(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = pd.Timestamp(value) if isinstance(value, np.datetime64) else value.item()
        if isinstance(value, float) and not isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, date):
            return {"moment": level_text(value)}
        if isinstance(value, Decimal):
            return float(value)
        if isinstance(value, np.ndarray):
            return self._array(value)
        if sparse.issparse(value):
            rows = value.tocsr()
            return {"sparse": self.write([*rows.shape, rows.data, rows.indices, rows.indptr])}
        if type(value) in self._names:
            return {"object": self._place(value)}
        return self._collection(value)

    def _collection(self, value: Any) -> Any:
        if isinstance(value, list | range | pd.Index | pd.Series):
            return [self.write(each) for each in value]
        if isinstance(value, tuple):
            return {"tuple": self.write(list(value))}
        if isinstance(value, dict):
            return {"dict": self.write([list(pair) for pair in value.items()])}
        if isinstance(value, slice):
            return {"slice": self.write([value.start, value.stop, value.step])}
        raise ExportError(f"a {type(value).__name__} cannot be stored as data")

    def _array(self, array: Array) -> Any:
        if array.dtype.kind not in "biuf":
            return {"texts": self.write([list(array.shape), list(array.ravel())])}
        portable = array.astype(array.dtype.newbyteorder("<"), copy=False)
        start = len(self.arrays)
        self.arrays += portable.tobytes()
        return {"array": [portable.dtype.str, list(array.shape), start]}

    def _place(self, value: Any) -> int:
        if id(value) not in self._places:
            cls: type = type(value)
            state = value.__getstate__() or {}
            entry = {
                "class": self._names[cls],
                "parameters": {name: self.write(state[name]) for name in parameters_of(cls)},
                "fitted": {name: self.write(each) for name, each in state.items() if is_fitted_attribute(cls, name)},
            }
            self._places[id(value)] = len(self.objects), value  # held, so that its id is not reused
            self.objects.append(entry)
        return self._places[id(value)][0]
