"""Turns one column of any library and dtype into a `Column`."""

from collections.abc import Hashable
from dataclasses import replace
from datetime import UTC, timezone, tzinfo
from decimal import InvalidOperation
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.table.column import Column, Origin
from encadvisor.table.levels import LARGEST_EXACT_INTEGER, is_long_key, is_missing, level_text

_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "empty"}
_FINEST_TIME = "time64[ns]"  # Python's times of day end at microseconds


def library_of(value: Any) -> str:
    """The package that defines a value's type, found without importing optional ones."""
    return type(value).__module__.partition(".")[0]


def is_partitioned(value: Any) -> bool:
    """Whether this is a Dask DataFrame or Series."""
    return library_of(value) == "dask" and hasattr(value, "map_partitions")


def to_column(name: Hashable, values: Any) -> Column:
    """Read a pandas, Polars or Arrow column, an array or a list. The values are never changed."""
    values = _as_array(values)
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _from_categorical(name, values)
    if dtype.kind == "c":
        raise InputError(f"Complex data not supported: column {name!r}. Split it into its real and imaginary parts.")
    if dtype.kind in "biuf":
        return _from_numbers(name, values)
    if isinstance(dtype, pd.PeriodDtype):
        starts = values.asfreq("us", how="start")
        column = _from_moments(name, pd.DatetimeIndex(starts.asi8.view("datetime64[us]")))
        column.origin = Origin(frequency=values.freqstr)
        return column
    if dtype.kind == "M":
        return _from_moments(name, pd.DatetimeIndex(values))
    if dtype.kind == "m":
        seconds = pd.TimedeltaIndex(values).total_seconds().to_numpy()
        origin = Origin(duration=True, notes=("Durations are read as seconds.",))
        return Column(name, "number", numbers=seconds, origin=origin)
    try:
        codes, distinct = pd.factorize(values)
    except TypeError, NotImplementedError, InvalidOperation:  # lists, sets, dicts or a signalling NaN in the cells
        texts = [None if is_missing(cell) else level_text(cell) for cell in values]
        column = _from_objects(name, *pd.factorize(np.array(texts, dtype=object)))
        column.origin = replace(column.origin, held=_held_type(values))
        return column
    return _from_objects(name, codes, np.asarray(distinct, dtype=object))


def _as_array(values: Any) -> Any:
    if isinstance(values, pd.Series | pd.Index):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    elif library_of(values) == "polars":
        values = _from_polars(values)
    elif library_of(values) == "pyarrow":
        return _from_arrow(values)
    elif isinstance(values, np.ma.MaskedArray):
        values = np.fromiter(values.tolist(), dtype=object)  # with None where it is masked
    elif not hasattr(values, "dtype"):
        values = np.fromiter(values, dtype=object)
    if isinstance(values.dtype, pd.ArrowDtype):
        return _from_arrow(values.__arrow_array__())
    return np.asarray(values) if isinstance(values.dtype, pd.SparseDtype) else values


def _from_polars(series: Any) -> Any:
    dtype = series.dtype
    if hasattr(dtype, "categories") and type(dtype).__name__ == "Enum":
        return pd.Categorical(series.to_numpy(), categories=dtype.categories.to_list(), ordered=True)
    if type(dtype).__name__ == "Categorical":
        return pd.Categorical.from_codes(*pd.factorize(series.to_numpy()))
    if type(dtype).__name__ == "Extension":  # pandas' intervals and periods
        return _from_arrow(series.to_arrow())
    if getattr(dtype, "time_zone", None):
        return pd.DatetimeIndex(series.to_numpy()).tz_localize("UTC").tz_convert(dtype.time_zone).array
    if dtype.is_nested() or (dtype.is_integer() and (series.null_count() or type(dtype).__name__.endswith("128"))):
        return np.fromiter(series.to_list(), dtype=object)
    return series.to_numpy()


def _from_arrow(array: Any) -> Any:
    if str(array.type) == _FINEST_TIME:
        array = array.cast("time64[us]", safe=False)
    if hasattr(array.type, "index_type"):
        chunks = getattr(array, "chunks", [array])
        entries = array.type.value_type
        is_odd = hasattr(entries, "extension_name") or str(entries) == _FINEST_TIME
        if is_odd or any(chunk.dictionary.null_count for chunk in chunks):
            parts = [pd.Series(_from_dictionary(chunk)) for chunk in chunks]
            return _as_array(pd.concat(parts) if parts else [])
    return _as_array(array.to_pandas(integer_object_nulls=True, date_as_object=False))


def _from_dictionary(array: Any) -> pd.Categorical:
    """Arrow cannot convert a dictionary that holds a null, intervals, periods or nanoseconds."""
    entries = pd.Categorical.from_codes(*pd.factorize(_from_arrow(array.dictionary)), ordered=array.type.ordered)
    return entries.take(array.indices.cast("int64").fill_null(-1).to_numpy(), allow_fill=True)


def _from_numbers(name: Hashable, values: Any) -> Column:
    plain = isinstance(values, np.ndarray)
    numbers = values.astype(float, copy=False) if plain else values.to_numpy(dtype=float, na_value=np.nan)
    kind = values.dtype.kind
    origin = Origin(boolean=kind == "b", single_precision=kind == "f" and values.dtype.itemsize == 4)
    if (np.abs(numbers) > LARGEST_EXACT_INTEGER - 1).any():
        if kind != "f":  # as floats, neighbouring keys would merge
            codes, distinct = pd.factorize(values)
            return Column(name, "text", factors=(codes, np.array([str(key) for key in distinct], dtype=object)))
        if (infinite := np.isinf(numbers)).any():
            numbers = np.where(infinite, np.nan, numbers)
            origin = replace(origin, notes=(f"{infinite.sum():,} infinite values are read as missing.",))
    return Column(name, "number", numbers=numbers, origin=origin)


def _from_moments(name: Hashable, moments: pd.DatetimeIndex) -> Column:
    zone = None
    if moments.tz is not None:
        zone, moments = _zone_name(moments.tz), moments.tz_convert(None)
    seconds = (moments.to_numpy().astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
    return Column(name, "moment", numbers=seconds, origin=Origin(timezone=zone))


def _zone_name(zone: tzinfo) -> str:
    if named := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(named)
    offset = zone.utcoffset(None)
    return str(UTC if offset is None else timezone(offset))


def _from_categorical(name: Hashable, values: pd.Categorical) -> Column:
    # `used` holds pandas' codes, in order of first appearance. Its -1, for missing, picks the appended last entry.
    codes, used = pd.factorize(values.codes)
    categories = to_column(name, values.categories)
    if categories.storage == "text":
        texts = np.array([*categories.levels, None], dtype=object)[np.append(categories.codes, -1)][used]
        column = Column(name, "text", factors=(codes, used)).with_texts(texts.tolist())
    else:
        column = Column(name, categories.storage, numbers=np.append(categories.numbers, np.nan)[used][codes])
    order = None
    if values.ordered:  # as the levels are read: a duration in seconds, a period by its start
        order = tuple(values.categories.tolist() if categories.storage == "text" else categories.values)
    column.origin = replace(categories.origin, declared_order=order, categorical=True)
    return column


def _from_objects(name: Hashable, codes: Array, distinct: Array) -> Column:
    """Decide the storage from the distinct values, so that an object column reads like a typed one."""
    held = infer_dtype(distinct, skipna=False)
    if held == "string":
        return Column(name, "text", factors=(codes, distinct))
    typed: Any = None
    if held == "boolean":
        typed = distinct.astype(bool)
    elif held in _NUMBERS and not _holds_long_keys(distinct):
        typed = distinct.astype(float)
    elif held in ("date", "datetime", "datetime64"):
        typed = _as_moments(name, distinct)
    elif held in ("timedelta", "timedelta64"):
        typed = pd.to_timedelta(distinct)
    elif len(distinct) and all(type(each) is pd.DateOffset for each in distinct):
        typed = pd.to_timedelta([_length_of(each) for each in distinct])
    if typed is not None:
        levels = to_column(name, typed)
        return Column(name, levels.storage, numbers=np.append(levels.numbers, np.nan)[codes], origin=levels.origin)
    column = Column(name, "text", factors=(codes, distinct)).with_texts([level_text(value) for value in distinct])
    types = sorted({type(value).__name__ for value in distinct})
    notes = (f"Mixed types ({', '.join(types)}) are read as text.",) if len(types) > 1 else ()
    column.origin = Origin(notes=notes, held=_held_type(distinct))
    return column


def _length_of(interval: pd.DateOffset) -> pd.Timedelta:
    """An interval from Arrow. A month has 30 days, as it has when DuckDB gives pandas the same interval."""
    parts = dict(interval.kwds)
    months = 12 * parts.pop("years", 0) + parts.pop("months", 0)
    return pd.Timedelta(days=30 * months + parts.pop("days", 0), **parts)


def _held_type(values: Any) -> str | None:
    """The first type that is neither text nor a number."""
    odd = (each for each in values if not isinstance(each, str | Number | np.bool_) and not is_missing(each))
    if (value := next(odd, None)) is None:
        return None
    return "list" if isinstance(value, list | tuple | np.ndarray) else type(value).__name__


def _as_moments(name: Hashable, moments: Array) -> pd.DatetimeIndex:
    zones = {getattr(moment, "tzinfo", None) for moment in moments}
    zone = UTC if len(zones) > 1 else zones.pop()
    try:  # in microseconds: nanoseconds end in 2262
        return pd.DatetimeIndex(moments, dtype=pd.DatetimeTZDtype("us", zone) if zone else "datetime64[us]")
    except pd.errors.OutOfBoundsDatetime as error:
        raise InputError(f"Column {name!r} has a date too far off to be read. Make it missing. {error}") from error


def _holds_long_keys(numbers: Array) -> bool:
    return any(map(is_long_key, numbers[np.abs(numbers) >= LARGEST_EXACT_INTEGER]))
