import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from category_encoders import MEstimateEncoder
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import encadvisor
from encadvisor import InputError
from encadvisor.search.study import Search


def advise(df, model=None, **options):
    return encadvisor.advise(df, "sales", model or Ridge(), **{"n_trials": 0, "progress": False, **options})


def own_encoders(advice):
    """Crosses are found by the fit, and are no choice."""
    return {name: set(each.encoders) - {"cross"} for name, each in advice.columns.items()}


@pytest.fixture(scope="module")
def searched(shops):
    advice = advise(shops, HistGradientBoostingRegressor(max_iter=12, learning_rate=0.3), n_trials=4)
    assert any(trial.outcome in ("kept", "narrowed") for trial in advice.trials)
    return advice


@pytest.fixture(scope="module")
def ruled(shops):
    return advise(shops)


def test_with_no_change_it_gives_the_same_plan_and_the_same_honest_score(shops, searched, monkeypatch):
    monkeypatch.delattr(Search, "run")
    same = pickle.loads(pickle.dumps(searched)).revise(shops, "sales")
    assert same.score == searched.score and same.trials == () and same.study is None
    np.testing.assert_array_equal(same.pipeline.predict(shops), searched.pipeline.predict(shops))


def test_one_column_changes_and_the_search_s_other_choices_stay(shops, searched):
    before = own_encoders(searched)
    revised = searched.revise(shops, "sales", columns={"shop": "binary"})
    assert own_encoders(revised) == {**before, "shop": {"binary"}} and own_encoders(searched) == before
    assert revised.gains["target"].high < 0  # a worse plan is reported, and not replaced
    assert "as you asked" in revised.columns["shop"].reason
    assert any("earlier advice was kept" in each.reason for each in revised.columns.values())
    assert "binary" in revised.to_html()


def test_changes_add_up_and_can_be_taken_back(shops, ruled):
    columns = {"shop": MEstimateEncoder(), "colour": "drop", ("size", "colour"): "cross", "price": "bins"}
    first, second = dict(list(columns.items())[:3]), {"price": "bins"}
    revised = ruled.revise(shops, "sales", columns=first).revise(shops, "sales", columns=second)
    assert revised.score.value == pytest.approx(advise(shops, columns=columns).score.value)
    assert revised.revise(shops, "sales", columns=dict.fromkeys(columns)).score == ruled.score


def test_a_new_kind_gets_the_rules_choice(shops, ruled):
    columns = {"colour": ["red", "green", "blue", "grey"]}
    assert ruled.revise(shops, "sales", columns=columns).score == advise(shops, columns=columns).score


@pytest.mark.parametrize("plan", ["one-hot", "codes", "average"])
def test_a_baseline_is_adopted_with_its_score(shops, ruled, plan):
    revised = ruled.revise(shops, "sales", plan=plan)
    assert revised.score == ruled.baselines[plan]
    assert "you asked for" in revised.columns["shop"].reason


def test_a_later_change_stays_within_the_baseline(shops, ruled):
    plain = ruled.revise(shops, "sales", plan="one-hot", columns={"shop": "target"})
    encoders = own_encoders(plain.revise(shops, "sales", columns={"size": "nominal"}))
    assert encoders == {"shop": {"target"}, "size": {"onehot"}, "colour": {"onehot"}, "price": {"number"}}


def test_other_rows_in_another_frame_keep_the_choices(shops, searched):
    fewer = shops.head(400).replace({"colour": {"red": "Red "}}).iloc[:, ::-1]
    fewer.loc[::7, "colour"] = "red"
    revised = searched.revise(pl.from_pandas(fewer.drop(columns="sales")), fewer["sales"].to_numpy())
    assert own_encoders(revised) == own_encoders(searched) and revised.context.n_rows == 400


def test_a_column_that_now_reads_otherwise_is_named(shops, ruled):
    revised = ruled.revise(shops.assign(size=shops["colour"].str[::-1]), "sales")
    assert any("'size' is not read as it was" in note for note in revised.notes)


def test_groups_weights_and_the_metric_are_kept(shops):
    weighted = shops.assign(weight=np.arange(600) % 3 + 1)
    advice = advise(weighted, groups=shops["shop"], sample_weight="weight", scoring="r2", random_state=3)
    assert advice.revise(weighted, "sales").score == advice.score


@pytest.mark.parametrize(
    "options",
    [{"groups": np.arange(600) // 20}, {"sample_weight": np.arange(600)}, {"cv": list(KFold(3).split(range(600)))}],
    ids=lambda options: next(iter(options)),
)
def test_values_for_each_row_are_not_kept_and_must_come_again(shops, options):
    advice = advise(shops, construct=False, **options)
    for method in (advice.revise, advice.folds):
        with pytest.raises(InputError, match=f"Pass {next(iter(options))}= to {method.__name__} too"):
            method(shops, "sales")
    assert advice.revise(shops, "sales", **options).score == advice.score


def test_a_scorer_of_your_own_does_not_keep_the_advice_from_pickling(shops):
    advice = advise(shops, construct=False, scoring=lambda model, X, y: -abs(model.predict(X) - y).mean())
    assert advice.revise(shops, "sales").score == advice.score
    with pytest.raises(InputError, match="Pass scoring= to revise too"):
        pickle.loads(pickle.dumps(advice)).revise(shops, "sales")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"plan": "onehot"}, "Did you mean 'one-hot'"),
        ({"plan": "native"}, "There is no baseline 'native'"),
        ({"plan": ["one-hot"]}, "plan must be the name"),
        ({"columns": {"shops": "target"}}, "Did you mean 'shop'"),
        ({"columns": {"shops": None}}, "Did you mean 'shop'"),
        ({"columns": ["shop"]}, "columns must be a dict"),
        ({"n_trials": 3}, "revise takes no n_trials="),
        ({"df": pd.DataFrame({"price": range(20), "sales": range(20)})}, "The table has no feature"),
    ],
)
def test_bad_input_is_named(shops, ruled, options, message):
    with pytest.raises(InputError, match=message):
        ruled.revise(**{"df": shops, "y": "sales", **options})
