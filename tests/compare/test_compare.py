import pickle

import category_encoders as ce
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import encadvisor
from encadvisor import InputError, advise, make_encoder
from encadvisor.cli import main
from encadvisor.report.scatter import Scatter

FIGURES = ["score", "low", "high", "gain", "gain_low", "gain_high", "width"]


def compare(*args, **options):
    return encadvisor.compare(*args, **{"n_trials": 0, "progress": False, **options})


def noise(n_rows=600, n_levels=150):
    random = np.random.default_rng(1)
    labels = {name: [f"{name}{each}x" for each in random.integers(n_levels, size=n_rows)] for name in "abc"}
    return pd.DataFrame(labels), random.integers(2, size=n_rows)


@pytest.fixture(scope="module")
def found(shops):
    return compare(shops, "sales", Ridge(), cv=3)


def test_every_family_is_there_by_default_and_the_best_comes_first(found):
    table = found.table.loc["Ridge"]
    families = {"onehot", "label", "ordinal", "binary", "basen", "hashing", "frequency", "helmert", "target", "advised"}
    assert families <= set(table.index) and {"woe", "native"}.isdisjoint(table.index)
    assert table["score"].is_monotonic_decreasing and (table["seconds"] > 0).all()
    assert ((table["low"] < table["score"]) & (table["score"] < table["high"])).all()
    assert table["gain"].to_numpy() == pytest.approx(table["score"] - table.loc["onehot", "score"])
    assert table.loc[["onehot", "binary", "target"], "width"].tolist() == [38, 11, 4]
    assert table.loc["label", "gain_high"] < -1 < -0.3 < table.loc["target", "gain"]


def test_a_score_is_that_of_cross_val_score_on_the_same_folds(shops):
    cv, X = KFold(3, shuffle=True, random_state=0), shops.drop(columns="sales")
    steps = make_column_transformer((OneHotEncoder(), ["shop", "size", "colour"]), remainder=StandardScaler())
    theirs = cross_val_score(make_pipeline(steps, Ridge()), X, shops["sales"], cv=cv, scoring="r2").mean()
    ours = compare(X, shops["sales"], Ridge(), [OneHotEncoder()], cv=cv, scoring="r2").table.loc["Ridge", "score"]
    assert ours[["onehot", "OneHotEncoder"]].tolist() == pytest.approx([theirs, theirs], abs=1e-4)


def test_your_own_encoder_may_be_called_onehot(shops):
    found = compare(shops, "sales", Ridge(), {"onehot": make_encoder("onehot", max_levels=3)}, cv=2)
    assert found.table.loc[("Ridge", found.reference), "gain"] == 0 > found.table.loc[("Ridge", "onehot"), "gain_high"]
    assert "One-hot does best" in found.to_html()


def test_our_plan_scores_as_it_does_in_advise(shops):
    table = compare(shops, "sales", Ridge(), ["advised"]).table.loc["Ridge"]
    advice = advise(shops, "sales", Ridge(), n_trials=0, progress=False)
    assert table.loc["advised", "score"] == pytest.approx(advice.score.value)
    assert table.loc["onehot", "score"] == pytest.approx(advice.baselines["one-hot"].value)


def test_by_column_finds_the_column_that_an_encoder_harms(shops):
    gains = compare(shops, "sales", Ridge(), ["label", "ordinal"], cv=3).by_column
    assert gains.index.names == ["model", "column", "encoder"] and len(gains) == 9
    assert gains.loc[("Ridge", "shop", "label"), "gain_high"] < -1
    assert gains.loc[("Ridge", "size", "ordinal"), "gain"] == pytest.approx(0, abs=0.02)
    assert gains.loc[("Ridge", "colour"), "gain"].abs().max() < 0.02


@pytest.mark.parametrize("encoder", [ce.WOEEncoder(), ce.MEstimateEncoder(cols=["a", "b", "c"])], ids=repr)
def test_a_plugged_encoder_is_cross_fitted(encoder):
    """On noise, a model that has read its own targets is sure of itself, and wrong."""
    X, y = noise()
    leaky = cross_val_score(make_pipeline(encoder, LogisticRegression()), X, y, cv=2, scoring="neg_log_loss").mean()
    table = compare(X, y, LogisticRegression(), {"theirs": encoder}, cv=2).table
    assert leaky < -0.85 < -0.72 < table.loc[("LogisticRegression", "theirs"), "score"]


def test_tuning_helps_where_the_default_is_poor_at_any_n_jobs(shops):
    untuned, tuned, at_once = (
        compare(shops, "sales", Ridge(), ["hashing", "advised"], cv=2, **options).table.loc["Ridge"]
        for options in ({}, {"n_trials": 4}, {"n_trials": 4, "n_jobs": 2})
    )
    assert tuned.loc["hashing", "score"] > untuned.loc["hashing", "score"] + 1
    assert make_encoder("hashing", **tuned.loc["hashing", "params"]).n_components > 30
    pd.testing.assert_frame_equal(tuned.drop(columns="seconds"), at_once.drop(columns="seconds"))


def test_tuning_never_sees_the_scored_rows(shops):
    cv, options = [(np.arange(400), np.arange(400, 600))], {"n_trials": 4}
    other = shops.assign(sales=shops["sales"].where(shops.index < 400, -shops["sales"]))
    first, second = (
        compare(each, "sales", Ridge(), ["hashing", "basen", "advised"], cv=cv, **options) for each in (shops, other)
    )
    assert first.table["params"].to_dict() == second.table["params"].to_dict()
    assert first.table["width"].to_dict() == second.table["width"].to_dict()


def test_noise_scores_as_noise_after_tuning():
    table = compare(*noise(), LogisticRegression(), ["target", "advised"], scoring="roc_auc", cv=3, n_trials=4).table
    assert table["score"].between(0.42, 0.58).all()


@pytest.mark.parametrize("cv", [None, GroupKFold(3)])
def test_groups_stay_whole(shops, cv):
    grouped = compare(shops, "sales", Ridge(), ["target", "advised"], groups="shop", cv=cv)
    assert grouped.table["score"].max() < -2.5  # with its shop known, a row's error is about 1
    assert any("leave 'shop' out" in note for note in grouped.notes)


def test_time_runs_forward_and_weights_count(shops):
    later = shops.assign(sales=shops["sales"] + 10 * (shops.index >= 540))
    options = {"time": np.arange(600), "columns": {"price": "drop"}}
    assert compare(later, "sales", Ridge(), ["onehot"], **options).table["score"].max() < -15
    weights = (shops.index < 540).astype(float)
    assert compare(later, "sales", Ridge(), ["onehot"], sample_weight=weights, **options).table["score"].min() > -4


def test_several_models_share_one_metric_and_only_some_take_categories(shops):
    boosting = HistGradientBoostingClassifier(max_iter=5)
    models = [LogisticRegression(), DecisionTreeClassifier(max_depth=2), DecisionTreeClassifier(), boosting]
    found = compare(shops.drop(columns="sales"), shops["sales"] > 1, models, ["native"], cv=2)
    names = ["LogisticRegression", "DecisionTreeClassifier", "DecisionTreeClassifier-2", type(boosting).__name__]
    assert found.metric == "neg_brier_score" and found.table.index.unique("model").tolist() == names
    assert found.table.xs("native", level="encoder").index.tolist() == names[-1:]


def test_any_frame_gives_the_same_table(shops):
    frames = (shops, pl.from_pandas(shops), shops.set_axis([("a", 1), 2, "c", "d", "sales"], axis=1))
    first, *others = (compare(each, "sales", "linear", ["binary"], cv=2) for each in frames)
    for other in others:
        pd.testing.assert_frame_equal(other.table[FIGURES], first.table[FIGURES])
    assert others[-1].by_column.index.unique("column").tolist() == [("a", 1), 2, "c"]
    assert "(&#39;a&#39;, 1)" in others[-1].to_html()


def test_a_column_of_many_levels_is_spared_the_contrasts():
    found = compare(*noise(1000, 320), LogisticRegression(), ["helmert"], cv=2, n_trials=1)
    assert found.table["params"].iloc[0]["min_rows"] > 1 and (found.table["gain"] == 0).all()
    assert found.by_column.xs("helmert", level="encoder")["gain"].isna().all()
    assert any("stay one-hot: 'a', 'b', 'c'" in note for note in found.notes)


def test_a_transformer_that_fails_gets_no_score_and_the_page_quotes_no_cell(shops):
    with pytest.warns(UserWarning, match="broken has no score with Ridge"):
        found = compare(shops, "sales", Ridge(), {"broken": FunctionTransformer(), "fine": "target"}, cv=2)
    assert found.table["score"].isna().tolist() == [False, False, True]
    assert "not numbers" in found.failures["Ridge", "broken"] and "shop" in repr(found).split("Note:")[1]
    assert "broken has no score" in (page := found.to_html()) and "not numbers" not in page


def test_a_spent_budget_leaves_one_hot_and_says_so(shops):
    found = compare(shops, "sales", Ridge(), ["target"], time_budget=1e-6, n_trials=3, cv=2)
    assert found.table["score"].dropna().index.tolist() == [("Ridge", "onehot")]
    assert "ran out of its time budget" in found.to_html()


@pytest.mark.parametrize(
    ("models", "encoders", "options", "message"),
    [
        ([], None, {}, "models is empty"),
        (Ridge(), [], {}, "encoders is empty"),
        ("lineal", None, {}, "Did you mean 'linear'"),
        ([Ridge(), LogisticRegression()], None, {"y": np.arange(600) % 2}, "a classifier and Ridge a regressor"),
        (Ridge(), ["one-hot"], {}, "Did you mean 'onehot'"),
        (Ridge(), ["piecewise"], {}, "does not encode categories"),
        (Ridge(), [ce.TargetEncoder], {}, "with its brackets"),
        (Ridge(), {"advised": "target"}, {}, "our own plan"),
        (Ridge(), ["woe"], {}, "needs a target of classes"),
        (Ridge(), ["native"], {}, "none of these models"),
        (Ridge(), None, {"y": "sale"}, "Did you mean 'sales'"),
        (Ridge(), None, {"cv": 1}, "cv must be at least 2"),
        (Ridge(), None, {"n_trials": -1}, "n_trials must be"),
        (Ridge(), None, {"columns": dict.fromkeys(["shop", "size", "colour"], "drop")}, "no categorical column"),
    ],
)
def test_bad_input_is_named(shops, models, encoders, options, message):
    with pytest.raises(InputError, match=message):
        compare(shops, **{"y": "sales", "models": models, "encoders": encoders, **options})


def test_a_pickle_has_every_figure_and_no_row(shops):
    found = compare(shops, "sales", DecisionTreeRegressor(), ["binary"], cv=2)
    kept = pickle.dumps(found)
    assert b"shop aa" not in kept
    assert pickle.loads(kept).to_html() == found.to_html()


def test_the_page_has_both_plots_and_keeps_text_as_text(shops, tmp_path):
    named = shops.rename(columns={"shop": "<i>shop"})
    found = compare(named, "sales", {"<b>model": Ridge()}, {"<u>mine": "label", "advised": "advised"}, cv=2)
    page = found.to_html(tmp_path / "page.html")
    assert page == (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count('<g class="dot') == 3 and page.count('style="--strength') == 3
    assert 'class="worse clear"' in page and "<iframe" in found._repr_html_()
    assert not any(each in page for each in ("<i>shop", "<b>model", "<u>mine"))


def test_labels_of_equal_points_do_not_cover_each_other():
    dots = Scatter.of([f"encoder {k}" for k in range(12)], [10] * 12, [0.5] * 12).dots
    for side in (True, False):
        assert np.diff(sorted(each.label_y for each in dots if each.on_the_left == side)).min() >= 12


def test_the_command(shops, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shops.to_csv("shops.csv", index=False)
    flags = "--target sales --model linear tree --encoder label --trials 0 --cv 2 --by-column"
    assert main(f"compare shops.csv {flags} --out scores.csv --report page.html".split()) == 0
    scores = pd.read_csv("scores.csv", index_col=["model", "encoder"])["score"]
    expected = compare(shops, "sales", ["linear", "tree"], ["label"], cv=2).table["score"]
    assert scores.to_dict() == pytest.approx(expected.to_dict())
    printed = capsys.readouterr().out
    assert "linear: No encoder clearly beats one-hot." in printed and "best encoder" in printed
    assert "Which encoder suits which column" in (tmp_path / "page.html").read_text(encoding="utf-8")
