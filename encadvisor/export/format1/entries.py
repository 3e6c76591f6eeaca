"""Reads a format 1 file's list of objects.

A JSON list is a list. Anything else that JSON lacks is an object of one key, which names its kind.
"""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.backends.saved.kinds import Loading, Record, Saving, check_keys, check_known, checked_sparse, require
from encadvisor.backends.saved.tables import ORIGIN, OUTPUT, RECORDS
from encadvisor.export.saved_plan import TERM

_NUMERIC_DTYPE = re.compile(r"[<|][biuf][1248]")

_STILL_USED: dict[str, tuple[Record, str]] = {
    "AmountReader": (RECORDS["amount"], "decimal units dimension base sentinel"),
    "AsParsed": (RECORDS["as_parsed"], "source"),
    "ClockReader": (RECORDS["clock"], "packed"),
    "CompoundReader": (RECORDS["compound"], "pattern weights"),
    "CycleReader": (RECORDS["cycle"], "places cycle locale step"),
    "DatePart": (RECORDS["date_part"], "moment part"),
    "DateReader": (RECORDS["dates"], "format zone locale per_second variants last_short_year sentinels"),
    "DurationReader": (RECORDS["duration"], ""),
    "Field": (RECORDS["field"], "column reader part"),
    "LabelReader": (RECORDS["labels"], "aliases placeholders known folds"),
    "Origin": (ORIGIN, "declared_order categorical boolean duration single_precision timezone notes binary frequency"),
    "Output": (OUTPUT, "name columns n_categories"),
    "PartReader": (RECORDS["part"], "pattern numeric source"),
    "PeriodReader": (RECORDS["period"], "frequency"),
    "Piece": (RECORDS["piece"], "text separator position at_most"),
    "RankReader": (RECORDS["ranks"], "ranks off_scale folds scale topic anchors"),
    "SinglePrecision": (RECORDS["single_precision"], ""),
    "Term": (TERM, "field shape period"),
    "Vocabulary": (RECORDS["vocabulary"], "levels"),
    "WhichSentinel": (RECORDS["which_sentinel"], "dates"),
}
"""The classes that format 2 holds too, each with the keys that it had."""

_ADDED_LATER: dict[str, dict[str, Any]] = {
    "AmountReader": {"sentinel": None},
    "DateReader": {"last_short_year": 68, "sentinels": ()},
    "Origin": {"binary": False, "frequency": None},
    "RowMemory": {"left_out": None, "used_suffices": False},
}
"""What stands for a key that the earlier files lack."""

_GONE = {
    "Bins": "edges",
    "Buckets": "suffixes",
    "Calendar": "middle tables suffixes",
    "Cross": "keys cells",
    "Curve": "field knots period",
    "Effect": "shape values offset",
    "Finish": "scale weight fill flagged center spread",
    "Grams": "sizes buckets idf",
    "Items": "separator known suffixes",
    "Key": "field axis",
    "Levels": "field vocabulary",
    "Link": "kind center spread low high shift",
    "Lookup": "vocabulary table suffixes n_categories",
    "Respeller": "known",
    "RowMemory": "fields other used whole labels left_out used_suffices",
    "Spelling": "field grams",
    "Steps": "thresholds median suffixes",
}
_FITTED = frozenset(
    """axes_ base_ columns_in_ columns_used_ components_ effects_ feature_names_in_ fields_ finish_ grams_
    labelled_by_place_ link_ lookup_ lookups_ means_ measures_ memory_ n_features_in_ named_in_ offset_ out_of_fold_
    output_indices_ outputs_ parent_ respellers_ serial_dates_ sparse_output_ states_ stored_as_ sums_ target_mean_
    target_spread_ terms_ transformers_ width_ _sklearn_output_config""".split()  # noqa: SIM905
)


@dataclass(frozen=True, eq=False)
class Entry:
    """An object whose class is gone. An encoder goes by its name in the catalogue, and only estimators are `fitted`."""

    name: str
    parameters: dict[str, Any]
    fitted: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.fitted[key] if key.endswith("_") else self.parameters[key]


def last_entry(document: dict[str, Any], arrays: bytes) -> Entry:
    """Each object comes after those that it holds, so the last is the transformer."""
    file, read = Loading(arrays), partial(_object, checks=Saving())
    *_, last = (file.add(read, each) for each in document["objects"])
    require(isinstance(last, Entry) and last.name == "EncodingTransformer")
    return last


def _object(entry: dict[str, Any], file: Loading, checks: Saving) -> Any:
    def values(part: str) -> dict[str, Any]:
        return {key: _value(each, file) for key, each in entry[part].items()}

    name = entry["class"]
    parameters, fitted = _ADDED_LATER.get(name, {}) | values("parameters"), values("fitted")
    check_known(fitted, _FITTED)
    record, keys = _STILL_USED.get(name, (None, _GONE.get(name)))
    if keys is not None:
        check_keys(parameters, set(keys.split()))
    if name == "Origin":
        del parameters["declared_order"], parameters["notes"]
        parameters["held"] = "bytes" if parameters.pop("binary") else None
    if name == "AmountReader":
        sentinel = parameters.pop("sentinel")
        parameters |= {"sentinels": () if sentinel is None else (sentinel,), "within": None}
    if record:
        built = record.build(parameters)
        record.write(built, checks)  # checks its types before it is hashed, which could be made to take for ever
        return built
    return Entry(name, parameters, fitted)


def _value(value: Any, file: Loading) -> Any:
    if isinstance(value, list):
        return [_value(each, file) for each in value]
    if not isinstance(value, dict):
        return value
    match list(value.items()):
        case [("object", place)]:
            return file.referred_to(place)
        case [("float", str(text))]:
            return float(text)
        case [("moment", str(text))]:
            return pd.Timestamp(text)
        case [("tuple", list(items))]:
            return tuple(_value(items, file))
        case [("dict", list(pairs))]:
            return {_value(key, file): _value(item, file) for key, item in pairs}
        case [("slice", list(ends))]:
            return slice(*_value(ends, file))
        case [("texts", [list(shape), list(items)])]:
            return np.fromiter(_value(items, file), dtype=object).reshape(shape)
        case [("array", [str(dtype), list(shape), start])] if _NUMERIC_DTYPE.fullmatch(dtype):
            return file.array(np.dtype(dtype), shape, start)
        case [("sparse", [int(n_rows), int(width), *parts])]:
            return checked_sparse((n_rows, width), *_value(parts, file))
    raise ValueError("a value of no known kind")
