"""A record has one prediction, and training rows get their out-of-fold values or an error."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from advise.tools import quick
from numpy.testing import assert_array_equal
from sklearn.inspection import permutation_importance
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.pipeline import Pipeline

from encadvisor import EncodingTransformer, make_encoder
from encadvisor.errors import TrainingRowsError


def customers(n_rows=2500, seed=0):
    """`shop` drives the target. Its levels are thin, so a row's own target shows in their means."""
    random = np.random.default_rng(seed)
    shop = random.integers(600, size=n_rows)
    effect = np.random.default_rng(99).normal(size=600)[shop]
    return pd.DataFrame(
        {
            "customer_id": [f"C{seed}{row:06d}" for row in range(n_rows)],
            "shop": [f"shop {each}" for each in shop],
            "channel": random.choice(["web", "app", "store"], n_rows),
            "amount": np.where(random.random(n_rows) < 0.3, np.nan, random.lognormal(3, 1, n_rows)),
            "noise": random.normal(size=n_rows),
            "y": (effect + random.normal(size=n_rows) > 0).astype(int),
        }
    )


def target_means(table, *columns, **options):
    steps = [("means", make_encoder("m_estimate"), ["shop"]), ("rest", make_encoder("label"), list(columns))]
    return EncodingTransformer(steps, ignore=["y"], **options).fit(table, table["y"])


@pytest.fixture(scope="module")
def table():
    return customers()


@pytest.fixture(scope="module")
def advice(table):
    return quick(table, columns={"shop": "m_estimate"})


def test_a_record_has_one_prediction(advice, table):
    expected = advice.pipeline.predict_proba(table)
    rekeyed = table.assign(customer_id="new").set_axis(table.index + 10**6)
    assert_array_equal(advice.pipeline.predict_proba(rekeyed), expected)
    np.testing.assert_allclose(advice.pipeline.predict_proba(table.iloc[7].to_dict()), expected[[7]])
    assert_array_equal(pickle.loads(pickle.dumps(advice.pipeline)).predict_proba(table), expected)
    assert np.abs(Pipeline(advice.pipeline.steps).predict_proba(table) - expected).max() > 0.1  # the control


def test_the_oldest_rows_are_predicted_as_well_as_the_others(table):
    rows = table.assign(day=np.arange(len(table)), y=table["shop"].str[5:].astype(int) % 7 + table["noise"] / 4)
    pipeline = quick(rows, time="day", columns={"shop": "target", "noise": "drop"}).pipeline
    assert r2_score(rows["y"][:100], pipeline.predict(rows[:100])) > 0.8
    assert r2_score(rows["y"][:100], Pipeline(pipeline.steps).predict(rows)[:100]) < 0.2  # the control


def test_permutation_importance_on_training_rows_finds_the_driver(advice, table):
    X = table.drop(columns="y")
    falls = permutation_importance(advice.pipeline, X, table["y"], scoring="roc_auc", n_repeats=1, random_state=0)
    by_column = pd.Series(falls.importances_mean, X.columns)
    assert by_column["shop"] > 0.2 > 0.01 > abs(by_column["noise"])
    with pytest.raises(TrainingRowsError):  # the control
        permutation_importance(Pipeline(advice.pipeline.steps), X, table["y"], n_repeats=1)


def test_a_pickled_advice_still_knows_its_rows_and_a_pickled_pipeline_stops(advice, table):
    again = pickle.loads(pickle.dumps(advice))
    assert again.pipeline[0] is again.transformer
    assert_array_equal(again.transformer.transform(table), advice.transformer.transform(table))
    with pytest.raises(TrainingRowsError, match="fit_transform"):
        pickle.loads(pickle.dumps(advice.pipeline))[0].transform(table)


def shuffled(table):
    return table.sample(frac=1, random_state=0)


LOST = {
    "shuffled": lambda df: shuffled(df).reset_index(drop=True),
    "split": lambda df: shuffled(df)[:1800].reset_index(drop=True),
    "a small part": lambda df: shuffled(df)[:200].reset_index(drop=True),
    "sorted in Polars": lambda df: pl.from_pandas(df).sort("shop"),
    "oversampled": lambda df: pd.concat([df, df[df["y"] == 1].sample(500, random_state=0)], ignore_index=True),
}


@pytest.mark.parametrize("how", LOST)
def test_repeated_rows_that_lost_their_index_are_refused(table, how):
    narrow = table[["shop", "channel", "y"]].assign(y=table["noise"] > 0)
    transformer, rows = target_means(narrow, "channel"), LOST[how](narrow)
    with pytest.raises(TrainingRowsError, match="fit_transform"):
        transformer.transform(rows)
    assert roc_auc_score(rows["y"], transformer.serving().transform(rows)[:, 0]) > 0.7  # the control


KEPT = {
    "with their index": lambda df: shuffled(df)[:900],
    "the first, in Polars": lambda df: pl.from_pandas(df).head(2400),
    "under another index": lambda df: df.set_axis(df.index + 10**6),
    "before new rows": lambda df: pd.concat([df, customers(900, 1)[list(df)]], ignore_index=True),
    "drawn again with their index": lambda df: df.sample(frac=1, replace=True, random_state=0),
}


@pytest.mark.parametrize("how", KEPT)
def test_repeated_rows_are_known_by_their_index_or_place(table, how):
    narrow = table[["shop", "channel", "y"]].assign(y=(table["noise"] > 0) * 1)
    rows = KEPT[how](narrow)
    values = target_means(narrow, "channel").transform(rows)[:2400, 0]
    assert roc_auc_score(rows["y"][:2400], values) == pytest.approx(0.5, abs=0.06)


def test_a_dropped_key_tells_repeated_rows_apart(table):
    transformer = target_means(table, "channel")
    rows = shuffled(table)
    assert_array_equal(transformer.transform(rows.reset_index(drop=True)), transformer.transform(table)[rows.index])


EDITS = {
    "rounded": lambda df: df.round({"amount": 1}),
    "all rounded": lambda df: df.round(1),
    "filled": lambda df: df.fillna(20.0),
    "a few clipped": lambda df: df.assign(amount=df["amount"].clip(upper=100)),
    "filled and split": lambda df: shuffled(df.fillna(20.0))[:1800].reset_index(drop=True),
    "rounded in Polars": lambda df: pl.from_pandas(df.round({"noise": 1})).sort("noise"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_edited_training_rows_are_refused(advice, table, edit):
    with pytest.raises(TrainingRowsError, match=r"changed since.*fit_transform"):
        advice.transformer.transform(EDITS[edit](table))
    assert len(advice.pipeline.predict(EDITS[edit](table)))


@pytest.mark.parametrize("columns", [["shop"], ["channel", "shop"], ["channel", "noise", "shop"]])
@pytest.mark.parametrize("n_rows", [1, 30, 500, 2500, 9000])
def test_new_rows_are_never_refused_or_taken_for_training_rows(table, columns, n_rows):
    transformer = target_means(table[[*columns, "y"]], *columns[:-1])
    for seed in range(1, 11):
        rows = customers(n_rows, seed)[columns]
        expected = transformer.serving().transform(rows)
        assert_array_equal(transformer.transform(rows), expected)
        assert_array_equal(transformer.without_rows().transform(rows), expected)


@pytest.mark.parametrize("period", [pd.date_range("2024-01-01", periods=24), range(24)], ids=["dates", "numbers"])
def test_the_next_days_of_a_grid_are_new(period):
    grid = pd.MultiIndex.from_product([period, range(30), range(8)], names=["day", "shop", "item"]).to_frame(
        index=False
    )
    grid["y"] = np.random.default_rng(0).normal(size=len(grid))
    past, future = grid[: len(grid) // 2], grid[len(grid) // 2 :].reset_index(drop=True)
    transformer = target_means(past, "day", "item")
    assert_array_equal(transformer.transform(future), transformer.serving().transform(future))
