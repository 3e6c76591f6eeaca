"""Any later row works, and every kind of frame gives the same advice."""

import warnings

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from advise.tools import dense, quick, shop
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from encadvisor import InputError, make_encoder
from encadvisor.demo import TARGET, demo_table
from encadvisor.export.sql import to_sql

FRAMES = {
    "polars": pl.from_pandas,
    "arrow": pa.Table.from_pandas,
    "nullable": lambda df: df.convert_dtypes(),
    "arrow dtypes": lambda df: df.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda df: df.astype(object),
}
FOR_SERVING = {
    **FRAMES,
    "dict of lists": lambda df: df.to_dict("list"),
    "list of dicts": lambda df: df.to_dict("records"),
    "all text": lambda df: df.astype(str).mask(df.isna()),
    "categories": lambda df: df.astype("category"),
    "other columns, in another order": lambda df: df.iloc[:, ::-1].assign(extra=1),
}


@pytest.fixture(scope="module")
def table():
    return demo_table(300)


@pytest.fixture(scope="module")
def advice(table):
    return quick(table, TARGET)


@pytest.fixture(scope="module")
def later():
    return demo_table(40, seed=1).drop(columns=TARGET)


@pytest.mark.parametrize("form", FRAMES)
def test_every_kind_of_frame_gives_the_same_advice(advice, table, later, form):
    other = quick(FRAMES[form](table), TARGET)
    pd.testing.assert_frame_equal(other.summary, advice.summary)
    assert other.score == advice.score
    for rows in (table, later):
        np.testing.assert_allclose(other.transformer.transform(rows), advice.transformer.transform(rows))


@pytest.mark.parametrize("form", FOR_SERVING)
def test_the_same_rows_in_another_form_give_the_same_output(advice, table, later, form):
    for rows in (later, table[:40]):
        np.testing.assert_allclose(
            advice.transformer.transform(FOR_SERVING[form](rows)), advice.transformer.transform(rows)
        )


def test_one_row_alone_is_encoded_as_in_its_batch(advice, later):
    alone = advice.pipeline.predict_proba(later.iloc[7].to_dict())
    np.testing.assert_allclose(alone, advice.pipeline.predict_proba(later)[[7]])


@pytest.mark.parametrize("value", [None, np.nan, "never seen", 10**9, np.inf])
def test_a_row_of_missing_or_unseen_values_is_predicted(advice, later, value):
    assert np.isfinite(advice.pipeline.predict_proba(dict.fromkeys(later, value))).all()


def test_no_rows_give_no_rows(advice, later):
    assert advice.transformer.transform(later[:0]).shape == (0, len(advice.transformer.get_feature_names_out()))


def test_a_missing_column_is_named(advice, later):
    with pytest.raises(InputError, match="'town'"):
        advice.transformer.transform(later.drop(columns="town"))


@pytest.mark.parametrize(("library", "frame"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
@pytest.mark.parametrize("given", [pd.DataFrame.copy, pl.from_pandas])
def test_set_output(advice, table, later, library, frame, given):
    transformer = clone(advice.transformer).set_output(transform=library).fit(table, table[TARGET])
    output = transformer.transform(given(later))
    assert isinstance(transformer, ColumnTransformer)
    assert isinstance(output, frame)
    assert list(output.columns) == list(advice.transformer.get_feature_names_out())
    np.testing.assert_allclose(dense(output), advice.transformer.transform(later), atol=1e-8)


@pytest.mark.parametrize("kind", ["nominal", "ordinal"])
@pytest.mark.parametrize("spelling", [" {} ", "+{}", "0{}", "{}e0"])
def test_numbers_that_come_back_as_any_text_of_theirs_are_read(spelling, kind):
    rows = shop().assign(spend=lambda df: df["spend"].abs(), floor=np.arange(150) % 4)
    spelt = rows.assign(spend=rows["spend"].map(spelling.format), floor=rows["floor"].map(spelling.format))
    transformer = quick(rows[:120], columns={"floor": kind}).transformer
    np.testing.assert_array_equal(transformer.transform(spelt), transformer.transform(rows))


def test_an_encoder_of_numbers_reads_them_too():
    encoder = make_encoder("number").fit({"x": [1.0, 2.0]})
    read = encoder.transform({"x": [" 2", "+3", ".5", "1e3", "４.", "1_0", "inf", None]})
    np.testing.assert_array_equal(read.ravel(), [2, 3, 0.5, 1000, 4, np.nan, np.nan, np.nan])


@pytest.mark.parametrize("form", [float, str])
def test_serial_numbers_are_dates(advice, table, later, form):
    for rows in (later, table[:40]):
        serials = (rows["signed_up"] - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
        given = rows.assign(signed_up=serials.astype(form))
        np.testing.assert_array_equal(advice.transformer.transform(given), advice.transformer.transform(rows))


def test_a_stray_serial_number_is_a_date_at_fit_too():
    rows = pd.DataFrame({"day": [*pd.date_range("2024-01-01", periods=60).astype(str), "45347"]})
    encoder = make_encoder("datetime")
    np.testing.assert_array_equal(encoder.fit_transform(rows), encoder.transform(rows))
    np.testing.assert_array_equal(encoder.transform(rows[-1:]), encoder.transform({"day": "2024-02-25"}))


@pytest.mark.parametrize("name", ["signed_up", "monthly_spend", "parcel_weight"])
def test_a_stray_is_missing_and_counted_and_an_unreadable_column_is_refused(advice, later, name):
    with warnings.catch_warnings(action="error"):
        missing = advice.transformer.transform(later.assign(**{name: "unknown"}))
        np.testing.assert_array_equal(advice.transformer.transform(later[:3].assign(**{name: "week 7"})), missing[:3])
    with pytest.warns(UserWarning, match=f"'{name}'.*2, such as 'week 7'"):
        strays = advice.transformer.transform(
            later.assign(**{name: later[name].astype(str).mask(later.index < 2, "week 7")})
        )
    np.testing.assert_array_equal(strays[:2], missing[:2])
    with pytest.raises(InputError, match=f"'{name}' held .* 'week 7'"):
        advice.pipeline.predict(later.assign(**{name: "week 7"}))


def _with_sentinel():
    return shop().assign(spend=lambda df: df["spend"].abs().mask(df.index < 20, -99))


@pytest.mark.parametrize("model", ["linear", "tree", "boosting", "neighbors", "svm", "naive_bayes"])
def test_a_sentinel_is_noted_and_its_rows_stay_apart(model):
    rows = _with_sentinel()
    advice = quick(rows, model=model, cv=2)
    assert any("-99 in 'spend'" in note and "columns={'spend': 'numeric'}" in note for note in advice.notes)
    later = pd.DataFrame({"city": "Rome", "spend": [-99, rows["spend"][20:].median()]})
    assert not np.array_equal(*dense(advice.transformer.transform(later)), equal_nan=True)


def test_a_sentinel_stays_a_number_if_declared():
    rows = _with_sentinel()
    advice = quick(rows, model="tree", columns={"spend": "numeric"})
    assert not any("-99" in note for note in advice.notes)
    assert -99 in advice.transformer.transform(rows[10:11])


@pytest.mark.parametrize("store", [float, str])
def test_an_encoder_on_its_own_keeps_a_sentinel(store):
    rows = _with_sentinel()[["spend"]]
    np.testing.assert_array_equal(make_encoder("number").fit_transform(rows.astype(store)), rows)


def test_codes_that_come_back_as_numbers_get_their_zeros_again():
    codes = np.array(["00501", "00751", "90210", "0042", "00042", "1.50"])
    table = pd.DataFrame({"zip": codes[np.arange(120) % 6], "y": np.arange(120) % 6 / 7})
    transformer = quick(table, columns={"zip": "onehot"}).transformer
    as_numbers = transformer.transform({"zip": [501, 90210, 1.5, 42, 7, None]})
    as_text = transformer.transform({"zip": ["00501", "90210", "1.50", "unseen", "unseen", None]})
    np.testing.assert_array_equal(as_numbers, as_text)
    bare = pd.DataFrame({"zip": ["501", "90210", "1.50", "42", "7", None]}, index=range(200, 206))
    np.testing.assert_array_equal(transformer.transform(bare), as_text)
    np.testing.assert_array_equal(duckdb.connect().from_df(bare).query("t", to_sql(transformer, "t")).df(), as_text)
