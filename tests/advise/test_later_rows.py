"""Any later row works, and every kind of frame gives the same advice."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from advise.tools import dense, quick
from sklearn.base import clone
from sklearn.compose import ColumnTransformer

from encadvisor import InputError
from encadvisor.demo import TARGET, demo_table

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
