"""`advise` and `transform` on Dask DataFrames, in this process."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from encadvisor import EncodingTransformer, InputError, advise, make_encoder, profile
from encadvisor.table.partitions import draw_sample

QUICK = {"n_trials": 0, "progress": False}


@pytest.fixture(autouse=True)
def small_samples():
    with dask.config.set({"encadvisor.sample-rows": 3000, "scheduler": "synchronous"}):
        yield


@pytest.fixture(scope="module")
def df():
    random, n_rows = np.random.default_rng(0), 8000
    shop, size = random.integers(300, size=n_rows), random.normal(size=n_rows)
    return pd.DataFrame(
        {
            "shop": [f"shop {each}" for each in shop],
            "size": size,
            "customer": random.integers(800, size=n_rows),
            "day": np.arange(n_rows) // 40,
            "y": np.sin(shop) + size + random.normal(size=n_rows),
        }
    )


def test_a_table_that_fits_gets_the_same_advice_as_in_pandas(df):
    ours, theirs = (advise(each, "y", Ridge(), **QUICK) for each in (dd.from_pandas(df[:2500], 3), df[:2500]))
    assert ours.score == theirs.score
    assert "All 2,500 rows" in ours.notes[0]


def test_a_sample_keeps_groups_whole_and_rows_in_order(df):
    drawn = draw_sample(dd.from_pandas(df, 4), {"y": "y", "groups": "customer"}, 0)
    sample, note = drawn.rows, drawn.note
    assert 2900 < len(sample) <= 3000
    assert sample.index.equals(df.index[df["customer"].isin(sample["customer"])])
    assert f"{len(sample):,} of the Dask DataFrame's 8,000 rows, in whole groups" in note


def test_a_few_large_groups_are_all_sampled(df):
    drawn = draw_sample(dd.from_pandas(df.assign(site=df["day"] % 2), 4), {"y": "y", "groups": "site"}, 0)
    sample, note = drawn.rows, drawn.note
    assert len(sample) <= 3000 and set(sample["site"]) == {0, 1}
    assert "too large to take whole" in note


def test_series_do_what_names_do(df):
    frame = dd.from_pandas(df, 4)
    by_name = advise(frame, "y", Ridge(), groups="customer", time="day", **QUICK)
    by_series = advise(frame.drop(columns="y"), frame["y"], Ridge(), groups=frame.customer, time=frame.day, **QUICK)
    assert by_series.score == by_name.score
    assert by_series.context.target == "y"
    assert "random sample" in by_series.notes[0]


def test_a_table_that_fits_is_known_again_though_its_rows_and_labels_repeat(df):
    frame = dd.from_pandas(df[["shop", "y"]][:2500], 4).reset_index(drop=True)
    transformer = advise(frame, "y", Ridge(), columns={"shop": "target"}, **QUICK).transformer
    encoded = transformer.transform(frame).compute()
    assert list(encoded.columns) == list(transformer.get_feature_names_out())
    assert encoded.index.equals(frame.compute().index)
    np.testing.assert_allclose(encoded["shop_target"], transformer.training_rows_.out_of_fold[0][:, 0])


@pytest.mark.parametrize("asked", ["default", "pandas"])
def test_transform_reads_nothing_until_it_is_computed(df, asked):
    def unreadable(_):
        raise OSError("was read")

    transformer = advise(df, "y", Ridge(), **QUICK).transformer.set_output(transform=asked)
    frame = dd.from_map(unreadable, [0, 1], meta=df[:0])
    lazy = transformer.transform(frame)
    with pytest.raises(OSError, match="was read"):
        lazy.compute()
    with pytest.raises(InputError, match="'shop'"):
        transformer.transform(frame.drop(columns="shop"))


def test_sparse_values_and_categories_survive_partitions_even_empty_ones(df):
    frame = dd.from_pandas(df, 4)
    frame, later = frame[frame["day"] >= 120], df[df["day"] >= 120]
    wide = EncodingTransformer([("shop", make_encoder("onehot"), ["shop"])], output="sparse").fit(df)
    assert (wide.transform(frame).compute() != wide.transform(later)).nnz == 0
    native = EncodingTransformer([("shop", make_encoder("native"), ["shop"])], output="frame").fit(df)
    pd.testing.assert_frame_equal(native.transform(frame).compute(), native.transform(later), check_column_type=False)
    advised = advise(df, "y", Ridge(), **QUICK).transformer
    np.testing.assert_allclose(advised.transform(frame).compute(), advised.transform(later))


def test_what_cannot_be_partitioned_is_refused_by_name(df):
    frame = dd.from_pandas(df, 4)
    with pytest.raises(InputError, match="y must be a column's name or a Dask Series"):
        advise(frame, df["y"], Ridge())
    with pytest.raises(InputError, match="Did you mean 'customer'"):
        advise(frame, "y", Ridge(), groups="custmer")
    with pytest.raises(InputError, match="fits in memory"):
        profile(frame)
