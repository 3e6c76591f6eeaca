"""No row is encoded with its own target."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from advise.tools import dense, noise, quick
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score

from encadvisor.errors import TrainingRowsError

FORMS = {
    "whole": lambda df: df,
    "shuffled subset": lambda df: df.sample(3000, random_state=0),
    "subset that lost its labels": lambda df: df.sample(3000, random_state=0).reset_index(drop=True),
    "among new rows": lambda df: pd.concat([noise(500, 2, 1000, seed=1), df], ignore_index=True),
    "as categories": lambda df: df.astype({"c0": "category", "c1": "category"}),
    "in polars": pl.from_pandas,
}


@pytest.fixture(scope="module")
def table():
    return noise(4000, 2, 1000)


@pytest.fixture(scope="module")
def advice(table):
    return quick(table, columns={"c0": "m_estimate", "c1": "woe"})


def worst_auc(transformer, rows):
    aucs = [roc_auc_score(rows["y"], output) for output in dense(transformer.transform(rows)).T]
    return 0.5 + max(abs(auc - 0.5) for auc in aucs)


@pytest.mark.parametrize("form", FORMS)
def test_noise_stays_noise(advice, table, form):
    assert worst_auc(advice.transformer, FORMS[form](table)) < 0.55


def test_noise_would_leak_if_training_rows_were_not_recognised(advice, table):
    assert worst_auc(advice.transformer.serving(), table) > 0.7


@pytest.mark.parametrize("family", ["linear", "tree", "neighbors", "naive_bayes"])
def test_the_rules_own_plans_do_not_leak(table, family):
    assert worst_auc(quick(table, model=family).transformer, table) < 0.55


def test_a_pickled_transformer_still_recognises_its_rows(advice, table):
    assert worst_auc(pickle.loads(pickle.dumps(advice.transformer)), table.sample(frac=1, random_state=0)) < 0.55


def test_a_clone_of_the_pipeline_cross_fits_again(advice, table):
    assert cross_val_score(advice.pipeline, table, table["y"], scoring="roc_auc").mean() == pytest.approx(0.5, abs=0.04)


def test_repeated_rows_are_known_by_label_and_otherwise_refused():
    table = noise(4000, 1, 1000)
    transformer = quick(table, columns={"c0": "m_estimate"}).transformer
    assert worst_auc(transformer, table.sample(3000, random_state=0)) < 0.55
    relabelled = table.set_axis(table.index + len(table))[::-1]
    assert worst_auc(transformer.serving(), relabelled) > 0.7
    with pytest.raises(TrainingRowsError, match="lost their index"):
        transformer.transform(relabelled)


@pytest.mark.parametrize("form", [pl.from_pandas, pd.DataFrame.to_numpy])
def test_repeated_rows_with_no_index_are_known_among_rows_without_a_target(form):
    table = noise(3000, 1, 750)
    features, known = form(table[["c0"]]), table.index % 10 > 0
    column = "c0" if form is pl.from_pandas else 0
    transformer = quick(features, np.where(known, table["y"], np.nan), columns={column: "m_estimate"}).transformer
    assert roc_auc_score(table["y"][known], transformer.transform(features)[known, 0]) < 0.55


def test_with_no_index_positions_count_only_for_the_whole_training_table():
    table = pl.from_pandas(noise(3000, 1, 750))
    transformer = quick(table[:2000], columns={"c0": "m_estimate"}).transformer
    np.testing.assert_array_equal(transformer.transform(table)[:2000], transformer.transform(table[:2000]))
    with pytest.raises(TrainingRowsError, match="lost their index"):
        transformer.transform(table[:2000][::-1])
    new = table[2000:]
    assert np.all(pd.DataFrame(transformer.transform(new)).groupby(new["c0"].to_numpy()).nunique() == 1)


def through_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv(index=False)))


ROWS = np.arange(300)
LARGE = 10**8 + ROWS**2 * 1009 % 10**8
HARMLESS = {
    "a padded key": ([f"{row:06d}" for row in ROWS], through_csv),
    "a padded key with gaps": ([f"{row:06d}" if row % 50 else "NA" for row in ROWS], through_csv),
    "phone numbers": ([f"+49170{row:04d}" for row in ROWS], through_csv),
    "booleans": (np.array(["TRUE", "FALSE"])[ROWS % 2], through_csv),
    "padded fractions": ([f" 0{row}.50" for row in ROWS], through_csv),
    "postcodes": ([f"{row % 40 * 50:05d}" for row in ROWS], through_csv),
    "a level called None": (np.array(["None", "Gold", "Blue"])[ROWS % 3], through_csv),
    "a step called None": (np.array(["None", "Low", "Medium", "High"])[ROWS % 4], through_csv),
    "blanks": ("", through_csv),
    "placeholders": (np.array(["", "N/A", "a", "b"])[ROWS % 4], through_csv),
    "dates with gaps": (
        [f"{1 + row % 28:02d}/03/2025" if row % 50 else "" for row in ROWS],
        lambda table: table.assign(extra=pd.to_datetime(table["extra"], format="%d/%m/%Y")),
    ),
    "durations": (pd.to_timedelta(ROWS, unit="h"), through_csv),
    "durations as text": (pd.to_timedelta(ROWS, unit="h").astype(str), lambda table: table.astype({"extra": "m8[ns]"})),
    "a constant": ("2025-01-01", lambda table: table.assign(extra="2025-01-02")),
    "large amounts": (LARGE, lambda table: table.astype({"extra": "float32"})),
}


@pytest.mark.parametrize("dropped", [False, True])
@pytest.mark.parametrize("case", HARMLESS)
def test_rows_are_known_after_a_harmless_change_to_another_column(case, dropped):
    values, change = HARMLESS[case]
    table = noise(300, 2, 60).assign(extra=values)  # a few rows differ in `extra` alone
    forced = {"extra": "drop"} if dropped else {"extra": "number"} if values is LARGE else {}
    transformer = pickle.loads(pickle.dumps(quick(table, columns={"c0": "target", **forced}).transformer))
    own = transformer.output_indices_["c0_target"]
    changed = transformer.transform(change(table)[::-1])[::-1]
    np.testing.assert_array_equal(changed[:, own], transformer.transform(table)[:, own])


def test_keys_that_float32_would_merge_still_tell_rows_apart():
    table = noise(300, 1, 100).assign(key=1_700_000_000 + 1000 * ROWS)
    table = pd.concat([table, table[:20].assign(key=table["key"] + 2)], ignore_index=True)
    transformer = quick(table, columns={"c0": "target", "key": "drop"}).transformer
    backwards = table[::-1].reset_index(drop=True)
    np.testing.assert_array_equal(transformer.transform(backwards)[::-1], transformer.transform(table))


def test_a_row_with_the_next_key_is_new():
    table = noise(300, 2, 60).assign(key=10**9 + ROWS)
    transformer = quick(table, columns={"c0": "target", "key": "drop"}).transformer
    known = table[:4].set_axis(ROWS[:4] + 300)  # many more would plainly be training rows under any key
    np.testing.assert_array_equal(transformer.transform(known), transformer.transform(table)[:4])
    later = known.assign(key=known["key"] + 300)
    np.testing.assert_array_equal(transformer.transform(later), transformer.serving().transform(later))


def test_the_whole_table_is_known_with_its_rows_without_a_target_under_any_index():
    table = noise(300, 1, 100).set_axis(2 * ROWS)
    table["y"] = table["y"].where(ROWS % 7 > 0)
    transformer = pickle.loads(pickle.dumps(quick(table, columns={"c0": "target"}).transformer))
    expected = transformer.transform(table)
    assert table.assign(value=expected[:, 0]).groupby("c0")["value"].nunique().max() > 1
    np.testing.assert_array_equal(transformer.transform(table.reset_index(drop=True)), expected)


def test_rows_that_no_new_row_would_match_are_known_under_a_new_key():
    table = noise(400, 1, 100).assign(x=np.random.default_rng(1).normal(size=400), key=np.arange(400))
    transformer = quick(table, columns={"c0": "target", "key": "drop"}).transformer
    renumbered = table[::-1].assign(key=np.arange(400)).reset_index(drop=True)
    np.testing.assert_array_equal(transformer.transform(renumbered)[::-1], transformer.transform(table))


def test_the_same_things_at_a_later_time_are_new():
    table = noise(400, 1, 20).assign(x=np.random.default_rng(1).normal(size=400), day=np.arange(400))
    transformer = quick(table, time="day", columns={"c0": "target", "day": "drop"}).transformer
    later = table.assign(day=table["day"] + 400)
    assert later.assign(value=transformer.transform(later)[:, 0]).groupby("c0")["value"].nunique().max() == 1
    both = transformer.transform(pd.concat([later, table]))
    np.testing.assert_array_equal(both, np.vstack([transformer.transform(later), transformer.transform(table)]))


def test_a_cast_that_merges_two_amounts_but_no_rows_changes_nothing():
    table = noise(300, 1, 100).assign(revenue=np.append(LARGE[1:], LARGE[1] + 1))
    transformer = quick(table, columns={"c0": "target", "revenue": "number"}).transformer
    cast = table.astype({"revenue": "float32"})
    assert cast["revenue"].nunique() < table["revenue"].nunique()
    np.testing.assert_array_equal(transformer.transform(cast)[:, 0], transformer.transform(table)[:, 0])
