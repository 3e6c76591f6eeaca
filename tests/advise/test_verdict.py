"""What the advice says must be true of the pipeline that it returns."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import POOR_RULES, quick, shop, words
from lightgbm import LGBMRegressor
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.svm import SVR

from encadvisor.search import clock


def test_baselines_do_not_depend_on_a_forced_encoder():
    table = shop(600, "regression")
    free, forced = quick(table), quick(table, columns={"city": "hashing"})
    assert forced.baselines == free.baselines
    assert "joint prediction" in forced.columns["city"].reason


def test_the_baselines_include_the_average_and_the_models_own_categories():
    assert {"average", "native"} <= set(
        quick(shop(300, "regression"), model=LGBMRegressor(verbose=-1, n_jobs=1)).baselines
    )


def test_a_plan_that_is_shown_to_be_worse_gives_way_to_a_baseline(tmp_path):
    (tmp_path / "poor.toml").write_text(POOR_RULES)
    table, new = shop(1200, "regression").groupby("city").head(150), shop(500, "regression", seed=1)
    advice = quick(table, model=Ridge(), rules=tmp_path / "poor.toml", n_trials=1)
    assert advice.context.overruled_by
    assert advice.pipeline.score(new, new["y"]) > 0.75
    assert all(gain.high >= 0 for gain in advice.gains.values())
    assert advice.study.best_trial.user_attrs["move"] == advice.trials[-1].move


def test_a_model_that_does_worse_than_the_average_is_not_recommended():
    table = shop(800, "regression")
    advice = quick(table.assign(y=1e6 * np.exp(table["y"] - 20).clip(upper=20)), model=SVR())
    assert advice.context.overruled_by == "average"


def test_importances_are_those_of_the_returned_pipeline():
    random = np.random.default_rng(0)
    table = shop(3000, "regression")
    table = table.assign(echo=table["spend"] + random.normal(0, 0.5, 3000), idle=random.normal(size=3000))
    advice, new = quick(table[:1500], scoring="neg_mean_squared_error"), table[1500:]
    measured = permutation_importance(
        advice.pipeline, new.drop(columns="y"), new["y"], scoring="neg_mean_squared_error", random_state=0
    )
    assert advice.summary["importance"].tolist() == pytest.approx(measured.importances_mean, rel=0.15, abs=0.05)


def many_classes(n_rows, n_classes):
    random = np.random.default_rng(0)
    codes = random.integers(30, size=(n_rows, 3))
    leanings = sum(random.normal(0, 0.7, (30, n_classes))[each] for each in codes.T)
    y = (leanings + random.gumbel(size=leanings.shape)).argmax(axis=1)
    return pd.DataFrame({**{f"c{k}": words(each) for k, each in enumerate(codes.T)}, "y": words(y)})


def test_many_classes_do_no_worse_than_their_shares():
    table = many_classes(6000, 40)
    advice, new = quick(table[:2000], model=LogisticRegression()), table[2000:]
    shares = table["y"][:2000].value_counts(normalize=True).sort_index()
    assert log_loss(new["y"], advice.pipeline.predict_proba(new)) <= log_loss(new["y"], [shares] * len(new))


def test_a_budget_too_small_for_the_additive_model_says_so_and_leaves_it_out(monkeypatch):
    monkeypatch.setattr(clock, "monotonic", lambda: 0.0)
    advice = quick(many_classes(4000, 60), model=LogisticRegression(max_iter=5), time_budget=1)
    assert any("time_budget" in note for note in advice.notes)
    assert not any("joint" in name for name in advice.transformer.get_feature_names_out())


@pytest.mark.parametrize("n_rows", [300, 2500])
def test_the_studys_best_trial_is_the_plan_that_was_kept(tmp_path, n_rows):
    (tmp_path / "poor.toml").write_text(POOR_RULES)
    advice = quick(shop(n_rows, "regression"), rules=tmp_path / "poor.toml", n_trials=8)
    taken = [place for place, trial in enumerate(advice.trials) if trial.outcome in ("start", "kept", "narrowed")]
    assert len(taken) > 1
    assert advice.study.best_trial.number == taken[-1]
