"""Unusual dtypes and names give the same meaning in any form, or one clear error."""

import io
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from advise.tools import dense, quick
from numpy.testing import assert_allclose, assert_array_equal

from encadvisor import InputError, load, make_encoder, profile

RANDOM = np.random.default_rng(0)
LEVEL, NOISE = RANDOM.integers(12, size=300), RANDOM.normal(size=300)
Y = LEVEL % 3 + 0.3 * RANDOM.normal(size=300)
TENTHS, HOURS = (LEVEL / 10).astype("float32"), pd.to_timedelta(LEVEL - 2, unit="h")


def table(values):
    return pd.DataFrame({"c": values, "x": NOISE.round(3)})


def assert_same_outputs(advice, df, other):
    assert_allclose(dense(advice.transformer.transform(other)), dense(advice.transformer.transform(df)), atol=1e-6)


@pytest.mark.parametrize("model", ["linear", "neighbors", "tree"])
@pytest.mark.parametrize("values", [TENTHS, pd.Categorical(TENTHS, ordered=True)], ids=["plain", "ordered"])
def test_float32_may_come_back_widened(values, model):
    df = table(values)
    advice = quick(df[:250], Y[:250], model, portable=True)
    for other in (df.astype(float), df.to_dict("records"), df.to_numpy()):
        assert_same_outputs(advice, df, other)


def test_float32_stays_in_its_bin_when_it_comes_back_as_printed():
    df = pd.DataFrame({"c": np.float32([0.1, 0.7, 0.9])[LEVEL % 3], "side": np.where(NOISE > 0, "up", "down")})
    crossed = make_encoder("effects", n_crosses=1).fit(df[:250], ((LEVEL % 3 == 1) ^ (NOISE > 0))[:250] + Y[:250] / 9)
    assert any(len(output.columns) == 2 for output in crossed.outputs_)
    new = df[250:]
    assert_allclose(crossed.transform(new.astype({"c": float}).round(1)), crossed.transform(new), atol=1e-5)


@pytest.mark.parametrize("frequency", ["Y", "Q", "Q-MAR", "M", "W", "D", "h"])
def test_periods_may_come_back_as_objects_or_text(frequency):
    df = table(pd.period_range("2020", periods=12, freq=frequency)[LEVEL])
    advice = quick(df[:250], Y[:250])
    text = pd.read_csv(io.StringIO(df.to_csv(index=False)))
    for other in (df.astype(object), df.to_dict("records"), df.to_numpy(), text):
        assert_same_outputs(advice, df, other)


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Europe/Paris"])
def test_zoned_moments_may_lie_at_the_ends_of_the_calendar(zone):
    ends = [datetime.min, datetime.max, datetime(9999, 12, 31), datetime(2024, 5, 1)]
    df = table(pd.Series([each.replace(tzinfo=ZoneInfo(zone)) for each in ends] * 75, dtype=object))
    advice = quick(df, Y)
    assert (advice.profile["c"].kind, advice.profile["c"].missing_share) == ("datetime", 0)
    assert np.isfinite(advice.pipeline.predict(df)).all()


@pytest.mark.parametrize("frequency", ["Y", "Q", "W"])
def test_periods_may_have_been_text_at_fit(frequency):
    df = table(pd.period_range("2020", periods=12, freq=frequency)[LEVEL])
    printed = df.astype({"c": str})
    assert_same_outputs(quick(printed[:250], Y[:250]), printed, df.astype(object))


@pytest.mark.parametrize("values", [HOURS.where(LEVEL > 0), HOURS * 24, pd.to_timedelta(NOISE * 1e5, unit="s")])
def test_durations_may_come_back_as_text(values, tmp_path):
    df = table(values)
    advice = quick(df[:250], Y[:250])
    text = pd.read_csv(io.StringIO(df.to_csv(index=False)))
    assert_same_outputs(advice, df, text)
    advice.save(tmp_path / "plan")
    loaded = load(tmp_path / "plan", as_new=True)
    assert_array_equal(dense(loaded.transform(text)), dense(advice.transformer.serving().transform(df)))


def test_only_a_column_of_durations_reads_days_as_seconds():
    later = pd.DataFrame({"c": ["3 days", "60", "1,000"]})
    durations, numbers = (make_encoder("number").fit(table(each)[["c"]]) for each in (HOURS, LEVEL))
    assert_array_equal(durations.transform(later), durations.transform(pd.DataFrame({"c": [259200, 60, None]})))
    assert_array_equal(numbers.transform(later), numbers.transform(pd.DataFrame({"c": [None, 60, 1000]})))


@pytest.mark.parametrize(
    "levels",
    [
        pd.to_timedelta(range(12), unit="D"),
        np.arange(12, dtype="float32") / 10,
        pd.date_range("2020", periods=12),
        pd.date_range("2020", periods=12, tz="Asia/Tokyo"),
        pd.period_range("2020", periods=12, freq="Q"),
        [Decimal(k) / 10 for k in range(12)],
        pd.interval_range(0, 12),
    ],
    ids=["durations", "float32", "dates", "zoned", "periods", "decimals", "intervals"],
)
def test_ordered_categories_keep_their_order(levels):
    df = pd.DataFrame({"c": pd.Categorical.from_codes(LEVEL, levels[::-1], ordered=True)})
    assert not profile(df)["c"].off_scale
    advice = quick(df, Y, "tree", columns={"c": "ordinal"}, construct=False)
    assert not advice.profile["c"].off_scale
    assert_array_equal(dense(make_encoder("ordinal").fit_transform(df))[:, 0], LEVEL)


@pytest.mark.parametrize("convert", [pa.Table.from_pandas, pl.from_pandas])
def test_quantile_bins_survive_arrow_and_polars(convert):
    df = table(pd.qcut(NOISE, 4))
    advice = quick(convert(df), Y)
    assert advice.profile["c"].kind == "ordinal"
    assert_same_outputs(advice, convert(df), df)


@pytest.mark.parametrize("model", ["linear", "neighbors", "tree"])
@pytest.mark.parametrize("values", [LEVEL * 1e-310, 10.0 ** RANDOM.uniform(-323, -290, 300)], ids=["all", "some"])
def test_subnormal_numbers_give_finite_outputs(values, model):
    assert np.isfinite(dense(quick(table(values), Y, model).transformer.transform(table(values[::-1])))).all()


def test_a_vanishing_target_is_refused_by_name():
    with pytest.raises(InputError, match=r"'y'.*Rescale"):
        quick(table(LEVEL).assign(y=Y * 1e-200))


@pytest.mark.parametrize("name", [pd.NA, np.nan, pd.NaT, ("a", np.nan)], ids=repr)
def test_a_column_with_a_missing_name_is_refused(name):
    with pytest.raises(InputError, match=r"missing value for a name.*Rename"):
        quick(table(LEVEL).set_axis(pd.Index([name, "x"], dtype=object), axis=1), Y)


def test_sql_for_zoned_moments_logs_nothing(caplog):
    df = table(pd.Timestamp("2024", tz="Europe/Paris") + HOURS * 100)
    assert "SELECT" in quick(df, Y, portable=True).to_sql("t")
    assert not caplog.records
