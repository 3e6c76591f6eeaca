"""A model stops early on rows that are held back as our folds are."""

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from advise.tools import quick
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from models.loans import advised, as_classes, loans
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import SGDRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter
from xgboost import XGBClassifier, XGBRegressor

from encadvisor import InputError

X, Y = loans()
LONG = {"n_estimators": 400, "learning_rate": 0.5}
ONE = {"n_jobs": 1}
STOPPERS = [
    XGBClassifier(early_stopping_rounds=3, **LONG, **ONE),
    XGBRegressor(callbacks=[xgboost.callback.EarlyStopping(rounds=3)], **LONG, **ONE),
    LGBMClassifier(early_stopping_round=3, class_weight="balanced", **LONG, **ONE),
    LGBMRegressor(n_iter_no_change=3, **LONG, **ONE),
    CatBoostClassifier(early_stopping_rounds=3, depth=3, thread_count=1, **LONG),
    CatBoostRegressor(od_type="Iter", od_wait=3, eval_fraction=0.2, depth=3, thread_count=1, **LONG),
]


def rounds_of(model):
    if hasattr(model, "get_booster"):
        return model.get_booster().num_boosted_rounds()
    return model.booster_.current_iteration() if hasattr(model, "booster_") else model.tree_count_


def watched(base, seen, **params):
    """A model that records the row numbers that it learns from and stops on, which are its first input."""

    class Watched(base):
        def fit(self, X, y, **params):
            stop = params["X_val"] if "X_val" in params else params["eval_set"][0][0]
            if np.shape(X)[1] > 1:
                seen.append([np.asarray(each)[:, 0].astype(int) for each in (X, stop)])
            return super().fit(X, y, **params)

    return Watched(**params)


@pytest.mark.parametrize("model", STOPPERS, ids=lambda model: type(model).__name__)
def test_it_stops_in_the_search_the_final_fit_and_a_refit(model, capfd, recwarn):
    y = as_classes(Y) if "Classifier" in type(model).__name__ else Y
    table = X.assign(weight=1 + X.index % 2)
    advice = advised(table, y, model, n_trials=2, columns={"city": "native"}, sample_weight="weight")
    assert "failed" not in [trial.outcome for trial in advice.trials]
    assert any("stops early on a random" in note for note in advice.notes)
    for each in (advice.pipeline, clone(advice.pipeline).fit(table, y)):
        assert 1 < rounds_of(each[-1]) < 100
        assert each.score(table, y) > 0.7
    assert (capfd.readouterr(), recwarn.list) == (("", ""), [])


@pytest.mark.parametrize("role", ["groups", "time"])
@pytest.mark.parametrize(
    ("base", "params"),
    [(LGBMRegressor, {"early_stopping_round": 3, **ONE}), (HistGradientBoostingRegressor, {"early_stopping": True})],
    ids=["lightgbm", "sklearn"],
)
def test_groups_stay_whole_and_time_runs_forward(base, params, role):
    if base is HistGradientBoostingRegressor and not has_fit_parameter(base(), "X_val"):
        pytest.skip("this scikit-learn takes no rows to stop on")
    unit, seen = np.random.default_rng(0).integers(40, size=len(X)), []
    table = pd.concat([pd.Series(X.index, name="row"), X.assign(unit=unit)], axis=1)
    options = {role: "unit", "columns": {"row": "number"}, "construct": False}
    pipeline = quick(table, Y, watched(base, seen, **params), **options).pipeline
    numbered = [each for each in seen if len(np.unique(each[0])) == len(each[0])]  # a baseline may lack the numbers
    clone(pipeline).fit(table, Y)
    assert len(numbered) > 3
    for learn, stop in [*numbered, seen[-1]]:
        assert not set(unit[learn]) & set(unit[stop])
        assert role == "groups" or unit[learn].max() < unit[stop].min()
    assert sorted(np.concatenate(seen[-1])) == list(X.index)


def test_copies_stay_together():
    table, seen = pd.concat([pd.Series(X.index, name="row"), X], axis=1), []
    pipeline = advised(
        table, Y, watched(LGBMRegressor, seen, early_stopping_round=3, **ONE), columns={"row": "number"}
    ).pipeline
    pipeline.fit(pd.concat([table] * 3, ignore_index=True), np.tile(Y, 3))
    assert not set(seen[-1][0]) & set(seen[-1][1])


def test_a_class_that_comes_only_late_is_still_learnt():
    y = np.where(X.index >= 297, "late", as_classes(Y))
    pipeline = quick(X, y, STOPPERS[0], time=X.index.to_numpy()).pipeline
    assert list(pipeline.classes_) == ["late", "no", "yes"]


@pytest.mark.parametrize("model", STOPPERS[::2], ids=lambda model: type(model).__name__)
def test_raw_rows_to_stop_on_are_encoded(model):
    y, (later, truth) = as_classes(Y), loans(seed=1)
    pipeline = advised(X, y, model).pipeline
    right = clone(pipeline).fit(X, y, model__eval_set=[(later, as_classes(truth))])
    wrong = clone(pipeline).fit(X, y, model__eval_set=[(later, as_classes(-truth))])
    assert rounds_of(wrong[-1]) <= 4 < rounds_of(right[-1]) < 100
    encoded = clone(pipeline).fit(X, y, model__eval_set=[(pipeline[0].transform(later), as_classes(truth))])
    assert rounds_of(encoded[-1]) == rounds_of(right[-1])


def test_a_callback_given_to_fit_gets_rows_too():
    pipeline = advised(X, Y, LGBMRegressor(**LONG, **ONE)).pipeline
    assert rounds_of(pipeline.fit(X, Y, model__callbacks=[lightgbm.early_stopping(3, verbose=False)])[-1]) < 100


def test_a_subclass_that_holds_its_own_rows_back_is_left_to_it():
    class Stopping(LGBMRegressor):
        def fit(self, X, y):
            held = np.arange(len(y)) % 5 == 0
            return super().fit(X[~held], y[~held], eval_set=[(X[held], y[held])])

    advice = advised(X, Y, Stopping(early_stopping_round=3, **LONG, **ONE), columns={"city": "native"})
    assert rounds_of(advice.pipeline[-1]) < 100
    assert not [note for note in advice.notes if "stops early" in note]


@pytest.mark.parametrize("model", STOPPERS[::2], ids=lambda model: type(model).__name__)
def test_it_stops_inside_a_search_and_a_calibration(model):
    y, weights = as_classes(Y), 1 + X.index % 2
    searched = advised(X, y, GridSearchCV(make_pipeline(model), {}, cv=2), sample_weight=weights).pipeline[-1]
    calibrated = advised(X, y, CalibratedClassifierCV(model, method="isotonic", cv=2), sample_weight=weights).pipeline[
        -1
    ]
    assert 1 < rounds_of(searched.best_estimator_[-1]) < 100
    assert 1 < rounds_of(calibrated.calibrated_classifiers_[0].estimator) < 100


def test_a_step_before_the_model_is_refused():
    with pytest.raises(InputError, match="cannot be passed through Pipeline"):
        advised(X, Y, make_pipeline(StandardScaler(), STOPPERS[1]))


def test_a_split_that_we_cannot_replace_is_noted():
    advice = quick(X, Y, SGDRegressor(early_stopping=True), groups=X.index // 5)
    assert any("ignores the groups" in note for note in advice.notes)
