"""The values of the encoders that do not read the target."""

import os
import subprocess
import sys

import category_encoders
import numpy as np
import pandas as pd
import pytest
from encoders.cases import one_column
from numpy.testing import assert_allclose, assert_array_equal

from encadvisor.encoders import DatePart, Field, make_encoder
from encadvisor.errors import InputError

TREES = one_column(["ash", "ash", "elm", "fir", "oak", "oak", "oak", "yew"])


@pytest.mark.parametrize(
    ("name", "params", "expected"),
    [
        ("label", {}, [[3], [-1], [-2]]),
        ("ordinal", {"order": ["yew", "oak", "fir", "elm", "ash"]}, [[1], [1.5], [1.5]]),
        ("thermometer", {"order": ["ash", "elm", "fir", "oak", "yew"]}, [[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0]]),
        ("count", {}, [[3], [0], [0]]),
        ("frequency", {}, [[3 / 8], [0], [0]]),
        ("onehot", {"min_rows": 2}, [[0, 1, 0], [0, 0, 1], [0, 0, 0]]),
        ("native", {"max_levels": 2}, [[1], [2], [3]]),
        ("binary", {}, [[1, 0, 0], [0, 0, 0], [0, 0, 0]]),
        ("basen", {"base": 3}, [[1, 1], [0, 0], [0, 0]]),
    ],
)
def test_a_known_an_unseen_and_a_missing_level(
    name: str, params: dict[str, object], expected: list[list[float]]
) -> None:
    encoder = make_encoder(name, **params).fit(TREES)
    assert_array_equal(encoder.transform(one_column(["oak", "larch", None])), expected)


@pytest.mark.parametrize(
    ("name", "params", "theirs"),
    [
        ("binary", {}, category_encoders.BinaryEncoder()),
        ("basen", {"base": 3}, category_encoders.BaseNEncoder(base=3)),
        ("hashing", {"n_components": 50}, category_encoders.HashingEncoder(n_components=50, max_process=1)),
        ("count", {}, category_encoders.CountEncoder()),
    ],
)
def test_against_category_encoders(name: str, params: dict[str, object], theirs: object) -> None:
    assert_array_equal(make_encoder(name, **params).fit_transform(TREES), theirs.fit_transform(TREES))


def test_missing_takes_the_next_binary_number_if_training_had_gaps() -> None:
    assert_array_equal(make_encoder("binary").fit_transform(one_column(["a", None, "b"])), [[0, 1], [1, 1], [1, 0]])


def test_a_thermometer_of_ranks_places_unseen_numbers() -> None:
    encoder = make_encoder("thermometer").fit(one_column([0, 1, 1, 2, 3]))
    later = encoder.transform(one_column([-5, 1.3, 1.7, 9, np.nan]))
    assert_array_equal(later, [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1], [1, 0, 0]])


def test_a_number_hashes_alike_however_it_is_stored() -> None:
    encoder = make_encoder("hashing", n_components=1000).fit(TREES)
    buckets = [encoder.transform(one_column([ten])).argmax() for ten in (10, 10.0, "10", "10.0", "010")]
    assert buckets[:4] == [buckets[0]] * 4
    assert buckets[4] != buckets[0]
    assert not encoder.transform(one_column([None])).any()


def test_hashing_is_the_same_in_another_process() -> None:
    code = "from encadvisor import make_encoder as m; print(m('hashing').fit_transform([['fig'], ['plum']]).tolist())"
    other = subprocess.check_output([sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": "7"}, text=True)
    assert other.strip() == str(make_encoder("hashing").fit_transform([["fig"], ["plum"]]).tolist())


@pytest.mark.parametrize("params", [{}, {"separator": "/"}])
def test_split_keeps_the_known_parts_of_an_unseen_level(params: dict[str, str]) -> None:
    encoder = make_encoder("split", **params).fit(one_column(["red/S", "red/M", "blue/M"]))
    assert list(encoder.get_feature_names_out()) == ["c_part1=blue", "c_part1=red", "c_part2=M", "c_part2=S"]
    assert_array_equal(
        encoder.transform(one_column(["blue/S", "green/M", "red"])), [[1, 0, 0, 1], [0, 0, 1, 0], [0, 1, 0, 0]]
    )


def test_split_takes_the_parts_that_the_profiler_finds() -> None:
    mails = one_column([f"user{k}@{('a.org', 'b.com')[k % 2]}" for k in range(60)])
    encoder = make_encoder("split").set_output(transform="pandas").fit(mails)
    assert encoder.transform(one_column(["new@b.com"])).filter(like="b.com").to_numpy().tolist() == [[1]]


@pytest.mark.parametrize("write", [list, "; ".join, "|".join])
def test_multi_hot_reads_new_combinations(write: object) -> None:
    cells = [write(items) for items in (["wifi", "pool"], ["wifi"], ["spa", "wifi"], ["pool", "gym"], ["spa"])]
    encoder = make_encoder("multi_hot", min_rows=2).fit(one_column([*cells, None]))
    assert list(encoder.get_feature_names_out()) == ["c_has_pool", "c_has_spa", "c_has_wifi", "c_missing"]
    later = one_column([write(["spa", "pool", "spa"]), write(["sauna"]), None])
    assert_array_equal(encoder.transform(later), [[1, 1, 0, 0], [0, 0, 0, 0], [0, 0, 0, 1]])


def test_multi_hot_counts_rows_and_not_combinations() -> None:
    frame = one_column(["tea"] * 5 + ["jam,a", "jam,b"])
    assert list(make_encoder("multi_hot", max_items=1).fit(frame).get_feature_names_out()) == ["c_has_tea"]


MOMENTS = pd.Series(pd.date_range("1969-03-01", periods=500, freq="37h"))


def test_date_parts_agree_with_pandas() -> None:
    parts = ["year", "month", "day", "weekday", "hour", "day_of_year"]
    encoder = make_encoder("number", fields=[Field("c", DatePart(None, part), part) for part in parts])
    expected = [MOMENTS.map(lambda t: t.year), MOMENTS.dt.month, MOMENTS.dt.day, MOMENTS.map(pd.Timestamp.weekday)]
    assert_array_equal(
        encoder.fit_transform(one_column(MOMENTS)).T, [*expected, MOMENTS.dt.hour, MOMENTS.dt.day_of_year]
    )


def test_datetime_reads_text_by_the_format_found_at_fit() -> None:
    encoder = make_encoder("datetime", parts="categories").set_output(transform="pandas")
    encoder.fit(one_column(MOMENTS.dt.strftime("%d/%m/%Y")))
    june = encoder.transform(one_column(["05/06/2025"])).iloc[0]
    assert list(june.index[june == 1]) == ["c_weekday=3", "c_day=5", "c_month=6"]
    assert june["c_trend"] == pytest.approx((pd.Timestamp("2025-06-05") - MOMENTS.median()).days / 365.25, abs=0.01)
    assert not encoder.transform(one_column([None, "soon"])).to_numpy().any()


def test_datetime_takes_hours_on_the_local_clock() -> None:
    local = MOMENTS.dt.tz_localize("Asia/Tokyo")
    encoder = make_encoder("datetime").set_output(transform="pandas").fit(one_column(local))
    values = encoder.transform(one_column(local.dt.tz_convert("UTC")))
    assert_allclose(values["c_hour_sin1"], np.sin(2 * np.pi * MOMENTS.dt.hour / 24), atol=1e-12)


def test_datetime_refuses_what_is_not_a_date() -> None:
    with pytest.raises(InputError, match="'c'"):
        make_encoder("datetime").fit(TREES)


@pytest.mark.parametrize("basis", ["harmonics", "splines"])
def test_a_cycle_ends_where_it_starts(basis: str) -> None:
    hours = make_encoder("cyclic", period=24, basis=basis).fit_transform(one_column([0, 24, 23, 1, 12]))
    distances = np.linalg.norm(hours - hours[0], axis=1)
    assert_allclose(distances[:3], [0, 0, distances[3]], atol=1e-12)
    assert distances[4] > 2 * distances[3]


def test_ramps_and_bins() -> None:
    frame, later = one_column(np.arange(101)), one_column([25, 200, None])
    assert_allclose(make_encoder("piecewise", n_bins=2).fit(frame).transform(later), [[0.5, 0], [1, 1], [1, 0]])
    assert_array_equal(make_encoder("bins", n_bins=2).fit(frame).transform(later), [[1, 0], [0, 1], [0, 0]])


def test_a_number_is_read_from_text_then_imputed_and_flagged() -> None:
    values = make_encoder("number", impute=True).fit_transform(one_column(["1.5 kg", "2 kg", "7 kg", None]))
    assert_allclose(values, [[1.5, 0], [2, 0], [7, 0], [2, 1]])


@pytest.mark.parametrize(("how", "expected"), [("difference", [2, -7, 0]), ("ratio", [2, 4 / 11, 1])])
def test_relative(how: str, expected: list[float]) -> None:
    prices = pd.DataFrame({"price": [1, 3, 29, None], "district": list("aabb")})
    later = pd.DataFrame({"price": [4, 4, None], "district": ["a", "new", "b"]})
    assert_allclose(make_encoder("relative", how=how).fit(prices).transform(later)[:, 0], expected)


def test_similar_spellings_get_similar_ngrams() -> None:
    encoder = make_encoder("ngrams", n_components=None).fit(one_column(["police officer", "bus driver", "nurse"]))
    officer, typo, driver = encoder.transform(one_column(["police officer", "polise officer", "bus driver"]))
    assert officer @ typo > 0.7 > 0.2 > officer @ driver


@pytest.mark.parametrize("name", ["ordinal", "thermometer", "helmert", "polynomial"])
def test_every_spelling_of_a_label_has_its_place_in_a_found_order(name: str) -> None:
    clean = ["low", "low", "low", "medium", "high", "high", "high"]
    messy = ["low", "low", "Low ", "medium", "high", "high", "HIGH"]
    values, expected = (make_encoder(name).fit_transform(one_column(each)) for each in (messy, clean))
    assert_array_equal(values, expected)
