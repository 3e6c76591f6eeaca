"""One definition of "the same level" and of "missing", for every dtype."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from encadvisor.errors import InputError
from encadvisor.table import Table, Vocabulary, to_column

NUMBERS, TEXTS = [3, None, 7, 3], ["b", None, "a", "b"]
WITH_NULS = ["a\0b", None, "a\0c", "a\0b"]
FLAGS = [True, None, False, True]
MOMENTS = [datetime(2024, 2, 29), None, datetime(1960, 1, 1), datetime(2024, 2, 29)]
DATES = [moment and date(moment.year, moment.month, moment.day) for moment in MOMENTS]
DURATIONS = [number and timedelta(seconds=number) for number in NUMBERS]
DECIMALS = [number and Decimal(number) for number in NUMBERS]
BYTES = [text and text.encode() for text in TEXTS]
LISTS = [["x", "y"], None, [], ["x", "y"]]


def spellings(values: list[Any], *pandas_dtypes: Any) -> list[Any]:
    arrow = pa.array(values)
    return [
        values,
        pd.Series(values, dtype=object),
        pd.Series(arrow, dtype=pd.ArrowDtype(arrow.type)),
        pl.Series(values),
        arrow,
        pa.chunked_array([arrow[:1], arrow[1:]]),
        *(pd.Series(values, dtype=dtype) for dtype in pandas_dtypes),
    ]


CASES = {
    ("number", 3, 7): [
        *spellings(NUMBERS, float, "float32", "Int8", "UInt64", "Float64", "category", pd.SparseDtype(float)),
        *spellings(DECIMALS),
        *spellings(DURATIONS, "timedelta64[ns]"),
        pl.Series(NUMBERS, dtype=pl.Float32),
        pa.array(NUMBERS).dictionary_encode(),
        np.array([3, np.inf, 7, 3]),
        [3, pd.NA, 7.0, np.int8(3)],
    ],
    ("number", True, False): spellings(FLAGS, "boolean", "category"),
    ("text", "b", "a"): [
        *spellings(TEXTS, None, "string", "string[pyarrow]", "category", pd.CategoricalDtype(["z", "a", "b"])),
        *spellings(BYTES),
        pl.Series(TEXTS, dtype=pl.Categorical),
        pl.Series(TEXTS, dtype=pl.Enum(["a", "b", "z"])),
        pa.array(TEXTS).dictionary_encode(),
        pa.array(TEXTS, pa.large_string()),
    ],
    ("text", "a\0b", "a\0c"): [
        *spellings(WITH_NULS, "string[python]", "string[pyarrow]", pd.CategoricalDtype(["a\0b", "a\0c"])),
        pl.Series(WITH_NULS, dtype=pl.Categorical),
        pl.Series(WITH_NULS, dtype=pl.Enum(["a\0b", "a\0c"])),
    ],
    ("text", '["x", "y"]', "[]"): spellings(LISTS),
    ("moment", MOMENTS[0], MOMENTS[2]): [
        *spellings(MOMENTS, "datetime64[ns]", "datetime64[s]", "category", "period[D]"),
        *spellings(DATES),
    ],
}


@pytest.mark.parametrize(("expected", "values"), [(key, each) for key, twins in CASES.items() for each in twins])
def test_every_dtype_reads_alike(expected: tuple[Any, ...], values: Any) -> None:
    column = to_column("c", values)
    assert (column.storage, *column.values) == expected
    assert_array_equal(column.codes, [0, -1, 1, 0])
    assert_array_equal(column.missing, [False, True, False, False])
    assert_array_equal(column.counts, [2, 1])


@pytest.mark.parametrize("values", [twins[k][1:2] for twins in CASES.values() for k in range(len(twins))])
def test_a_column_of_nothing_but_missing_or_of_nothing(values: Any) -> None:
    assert to_column("c", values).codes.tolist() == [-1]
    assert len(to_column("c", values[:0]).levels) == 0


def test_all_nulls_are_one_missing_value_and_no_text_is() -> None:
    column = to_column("c", ["tea", None, np.nan, pd.NA, pd.NaT, "None", "", "nan"])
    assert column.codes.tolist() == [0, -1, -1, -1, -1, 1, 2, 3]


@pytest.mark.parametrize("known", [[10, 20], [10.0, 20.0], ["10", "20"], ["10", "x"], [10, "x"]])
@pytest.mark.parametrize("later", [10, 10.0, "10", Decimal(10)])
def test_ten_is_ten_however_it_is_stored(known: list[Any], later: Any) -> None:
    assert to_column("c", [later]).slots(to_column("c", known).vocabulary).tolist() == [0]


def test_other_spellings_are_other_levels() -> None:
    vocabulary = Vocabulary.of([10])
    assert to_column("c", ["010", " 10", "ten", None]).slots(vocabulary).tolist() == [1, 1, 1, 2]
    assert len(to_column("c", ["00731", "0731", "731"]).levels) == 3


def test_a_fraction_is_one_level_in_both_precisions() -> None:
    assert to_column("c", np.float32([0.1])).slots(to_column("c", [0.1]).vocabulary).tolist() == [0]


@pytest.mark.parametrize("values", spellings([2**60, None, 2**60 + 1], "Int64"))
def test_long_keys_stay_apart(values: Any) -> None:
    assert to_column("c", values).texts == [str(2**60), str(2**60 + 1)]


def test_mixed_types_are_text_with_a_note() -> None:
    column = to_column("c", [3, "attic", 12, "3"])
    assert column.texts == ["3", "attic", "12"]
    assert "Mixed types" in column.origin.notes[0]


def test_a_zone_is_kept_and_the_moment_is_in_utc() -> None:
    noon = pd.Series(pd.to_datetime(["1970-01-01 12:00"]).tz_localize("Asia/Tokyo"))
    for values in (noon, noon.astype(object), pl.from_pandas(noon), pa.array(noon)):
        column = to_column("c", values)
        assert (column.numbers.tolist(), column.origin.timezone) == ([3 * 3600], "Asia/Tokyo")


def test_a_declared_order_is_kept() -> None:
    for values in (pd.Categorical(["S"], ["S", "M"], ordered=True), pl.Series(["S"], dtype=pl.Enum(["S", "M"]))):
        assert to_column("c", values).origin.declared_order == ("S", "M")


def test_intervals_and_dicts_are_text() -> None:
    assert to_column("c", pd.cut([1, 9], [0, 5, 10])).texts == ["(0, 5]", "(5, 10]"]
    assert to_column("c", [{"a": 1, "b": 2}, {"b": 2, "a": 1}]).codes.tolist() == [0, 0]


def test_complex_numbers_are_refused_by_name() -> None:
    with pytest.raises(InputError, match="'c'"):
        to_column("c", np.array([1j]))


def test_taken_rows_hold_only_their_own_levels() -> None:
    part = to_column("c", ["a", "b", None, "c"]).take(np.array([3, 2, 1]))
    assert (part.texts, part.codes.tolist()) == (["b", "c"], [1, -1, 0])


def test_an_instant_is_one_level_in_any_zone() -> None:
    paris = pd.to_datetime(["2024-01-01 09:00", "2024-07-01 09:00", "2025-01-01 09:00"]).tz_localize("Europe/Paris")
    assert to_column("c", paris.tz_convert("UTC")).slots(to_column("c", paris[:2]).vocabulary).tolist() == [0, 1, 2]


@pytest.mark.parametrize("stored", [list, pa.array, pl.Series, pd.Categorical])
def test_long_decimal_keys_stay_apart(stored: Any) -> None:
    keys = [10**18, 10**18 + 1, 10**18 + 2]
    assert to_column("c", stored([Decimal(key) for key in keys])).texts == to_column("c", keys).texts
    assert len(to_column("c", keys).texts) == 3


def test_long_keys_stay_apart_beside_fractions_and_large_amounts_stay_numbers() -> None:
    assert to_column("c", [10**18, 10**18 + 1, 10**400, 1.5]).texts == [*map(str, (10**18, 10**18 + 1, 10**400, 1.5))]
    assert to_column("c", [Decimal("1E+30"), Decimal("0.5")]).numbers.tolist() == [1e30, 0.5]


def test_a_masked_cell_is_missing() -> None:
    masked = np.ma.array([[1.0], [-999.0]], mask=[[False], [True]])
    assert_array_equal(Table.of(masked)[0].numbers, [1, np.nan])
    assert_array_equal(to_column("c", masked[:, 0]).numbers, [1, np.nan])


@pytest.mark.parametrize("dtype", [object, "string[python]"])
@pytest.mark.parametrize("texts", [["", "\0"], ["a\0b", "a\0c"], ["caf\udce9", "caf\udce8"]], ids=ascii)
def test_texts_that_c_cannot_tell_apart_stay_apart(texts: list[str], dtype: Any) -> None:
    assert to_column("c", pd.Series(texts, dtype=dtype)).texts == texts


@pytest.mark.parametrize("known", [np.float32([0.1, 0.7]), np.float32([0.1, 0.7]).astype(float), ["0.1", "0.7"]])
def test_a_widened_fraction_is_the_same_level_and_a_near_one_is_not(known: Any) -> None:
    later = to_column("c", [float(np.float32(0.7)), 0.1, 0.100000001])
    assert later.slots(to_column("c", known).vocabulary).tolist() == [1, 0, 2]


def test_both_forms_of_a_fraction_stay_apart_if_both_were_seen() -> None:
    both = [0.1, float(np.float32(0.1))]
    assert to_column("c", both).slots(Vocabulary.of(both)).tolist() == [0, 1]


@pytest.mark.parametrize("day", [date(9999, 12, 31), date(1500, 1, 1)])
def test_dates_beyond_the_range_of_nanoseconds_are_kept(day: date) -> None:
    period = pd.Period(str(day), "D")
    for values in (*spellings([day]), [period], pd.Series([period])):
        assert to_column("c", values).texts == [str(day)]


def test_integers_of_128_bits() -> None:
    assert to_column("c", pl.Series([3, 7], dtype=pl.Int128)).values == [3, 7]
    assert to_column("c", pl.Series([2**100], dtype=pl.Int128)).texts == [str(2**100)]


def test_a_null_in_an_arrow_dictionary_is_missing() -> None:
    encoded = pa.array(TEXTS).dictionary_encode(null_encoding="encode")
    assert to_column("c", encoded).codes.tolist() == [0, -1, 1, 0]
    chunked = pa.chunked_array([encoded, pa.array(["z", None]).dictionary_encode()])
    assert to_column("c", chunked).codes.tolist() == [0, -1, 1, 0, 2, -1]


def test_times_in_nanoseconds_are_read_to_the_microsecond() -> None:
    times = pa.array([3_600_000_001_999, None], pa.time64("ns"))
    for form in (times, times.dictionary_encode(), pd.Series(times, dtype=pd.ArrowDtype(times.type)), pl.Series(times)):
        column = to_column("c", form)
        assert (column.texts, column.codes.tolist()) == (["01:00:00.000001"], [0, -1])


def test_categories_of_periods_survive_arrow() -> None:
    quarters = pa.array(pd.Series(pd.period_range("2020", periods=2, freq="Q")))
    assert to_column("c", pa.DictionaryArray.from_arrays([0, 1], quarters)).texts == ["2020-01-01", "2020-04-01"]


def test_a_signalling_nan_is_missing() -> None:
    assert_array_equal(to_column("c", [Decimal("sNaN"), None, Decimal("1.5")]).numbers, [np.nan, np.nan, 1.5])
