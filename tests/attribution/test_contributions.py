import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from encadvisor import advise
from encadvisor.attribution import scores
from encadvisor.errors import InputError

QUICK = {"n_trials": 0, "progress": False}
LIGHT = {"n_estimators": 40, "verbose": -1, "n_jobs": 1}
CAT = {"iterations": 40, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
XG = {"n_estimators": 20, "max_depth": 4, "n_jobs": 1}


def planted(flats):
    """The Shapley values of the formula that made the rent."""
    garden, pets = flats["garden"].astype(float), (flats["pets"] == "yes").astype(float)
    both = 100 * (garden - 0.5) * (pets - 0.5)
    district = flats["district"].map({"north": 0, "south": 100, "harbour": 300})
    parts = {"district": district, "area": 5 * flats["area"], "rooms": 40 * flats["rooms"], "noise": 0 * garden}
    parts = pd.DataFrame(parts | {"garden": 100 * garden + both, "pets": 100 * pets + both})
    return parts - parts.mean()


@pytest.fixture
def exactly(monkeypatch):
    monkeypatch.setattr(scores, "of_any_model", None)


@pytest.fixture(scope="module")
def advice(flats):
    return advise(flats, "rent", "linear", **QUICK)


def check_amounts(advice, flats, error):
    rows = flats.head(200)
    found = advice.contributions(rows)
    assert list(found) == [*flats.columns.drop("rent"), "base"]
    assert found.index.equals(rows.index)
    assert found.sum(axis=1).to_numpy() == pytest.approx(advice.pipeline.predict(rows), rel=1e-6)
    assert found["base"].to_numpy() == pytest.approx(flats["rent"].mean(), rel=0.01)
    assert (found["flat_id"] == 0).all()
    assert (found - planted(flats).head(200)).abs().mean().max() < error


@pytest.mark.parametrize(
    ("model", "error"),
    [
        (Ridge(), 10),
        (GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [0.1, 1]}, cv=2), 10),
        (PoissonRegressor(alpha=0.1, max_iter=500), 20),
        (TransformedTargetRegressor(Ridge(), func=np.log, inverse_func=np.exp), 20),
        (LGBMRegressor(**LIGHT), 20),
        (LGBMRegressor(objective="gamma", **LIGHT), 20),
        (XGBRegressor(early_stopping_rounds=2, **XG), 20),
        (CatBoostRegressor(**CAT), 20),
    ],
    ids=lambda each: type(each).__name__,
)
def test_an_exact_split_finds_the_planted_parts(flats, model, error, exactly):
    check_amounts(advise(flats, "rent", model, **QUICK), flats, error)


@pytest.mark.parametrize("model", ["tree", LGBMRegressor(linear_tree=True, **LIGHT)], ids=["tree", "linear leaves"])
def test_any_other_model_finds_them_too(flats, model):
    check_amounts(advise(flats, "rent", model, **QUICK), flats, 20)


def test_a_plain_linear_model_gives_its_coefficient_times_the_distance_from_the_mean(flats):
    rows = flats[["area", "noise"]]
    advice = advise(rows, flats["rent"], Ridge(), construct=False, **QUICK)
    slope = np.diff(advice.pipeline.predict(pd.DataFrame({"area": [50, 51], "noise": 0})))
    assert advice.contributions(rows)["area"].to_numpy() == pytest.approx(slope * (rows["area"] - rows["area"].mean()))


def classes(flats, n_classes):
    rows = flats.head(500)
    blurred = rows["rent"] + np.random.default_rng(1).normal(0, 80, len(rows))
    return rows.drop(columns="rent"), pd.qcut(blurred, n_classes, labels=list("abc")[:n_classes]).astype(str)


def check_log_odds(advice, rows, n_classes):
    found, chances = advice.contributions(rows), advice.pipeline.predict_proba(rows)
    by_class = [found] if n_classes == 2 else [found[label] for label in "abc"]
    sums = np.column_stack([each.sum(axis=1) for each in by_class])
    assert expit(sums) == pytest.approx(chances[:, -len(by_class) :], abs=1e-5)
    dearest = by_class[-1]
    assert dearest["area"].corr(rows["area"]) > 0.7
    assert dearest["noise"].abs().mean() < dearest["area"].abs().mean() / 4


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize(
    "model",
    [LogisticRegression(), LGBMClassifier(**LIGHT), XGBClassifier(**XG), CatBoostClassifier(**CAT)],
    ids=lambda each: type(each).__name__,
)
def test_classes_add_up_to_their_log_odds(flats, model, n_classes, exactly):
    rows, band = classes(flats, n_classes)
    native = {} if isinstance(model, LogisticRegression) else {"district": "native"}
    check_log_odds(advise(rows, band, model, columns=native, **QUICK), rows.head(100), n_classes)


@pytest.mark.parametrize(
    ("model", "n_classes"),
    [(RandomForestClassifier(10), 3), (CalibratedClassifierCV(LinearSVC(), cv=2), 2)],
    ids=["certain at times", "calibrated"],
)
def test_so_do_those_of_any_other_model(flats, model, n_classes):
    rows, band = classes(flats, n_classes)
    check_log_odds(advise(rows, band, model, **QUICK), rows.head(100), n_classes)


def test_the_log_odds_follow_the_models_own_order_of_classes(flats, exactly):
    rows, band = classes(flats, 2)
    advice = advise(rows, band, CatBoostClassifier(class_names=["b", "a"], **CAT), **QUICK)
    chances = expit(advice.contributions(rows).sum(axis=1).to_numpy())
    assert chances == pytest.approx(advice.pipeline.predict_proba(rows)[:, 1])


def test_a_classifier_without_probabilities_adds_up_to_its_score(flats, exactly):
    rows, band = classes(flats, 2)
    advice = advise(rows, band, LinearSVC(), **QUICK)
    assert advice.contributions(rows).sum(axis=1).to_numpy() == pytest.approx(advice.pipeline.decision_function(rows))


@pytest.mark.parametrize("model", ["linear", "tree", LGBMRegressor(**LIGHT)], ids=["linear", "tree", "LightGBM"])
def test_outputs_of_several_columns_leave_no_share_behind(flats, model):
    rows = flats.head(400)
    together = {("district", "pets"): "cross", ("area", "rooms"): PolynomialFeatures(), "noise": "drop"}
    advice = advise(rows, "rent", model, columns=together, **QUICK)
    later = rows.head(6).assign(district=["moon", None, *["north"] * 4], noise=np.nan)
    found = advice.contributions(later)
    assert found.sum(axis=1).to_numpy() == pytest.approx(advice.pipeline.predict(later))
    assert (found["noise"] == 0).all()
    pd.testing.assert_frame_equal(advice.contributions(later.iloc[[3]]), found.iloc[[3]])


def test_a_difference_is_shared_between_its_two_columns():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(800, 3)), columns=["asked", "offered", "noise"])
    advice = advise(rows, (rows["asked"] - rows["offered"]).abs(), "linear", **QUICK)
    assert any(output.columns == ("asked", "offered") for output in advice.transformer.outputs_)
    found = advice.contributions(rows)
    assert found.sum(axis=1).to_numpy() == pytest.approx(advice.pipeline.predict(rows))
    assert found["asked"].std() == pytest.approx(found["offered"].std(), rel=0.2)
    assert found["noise"].abs().max() < 0.1


def test_every_kind_of_table_gets_one_answer(advice, flats):
    rows = flats.head(3)
    expected = advice.contributions(rows).to_numpy()
    for same in (pl.from_pandas(rows), rows.to_dict("records"), rows.drop(columns=["rent", "flat_id"]).iloc[:, ::-1]):
        assert advice.contributions(same).to_numpy() == pytest.approx(expected)
    assert pickle.loads(pickle.dumps(advice)).contributions(rows).to_numpy() == pytest.approx(expected)
    assert advice.contributions(rows.head(0)).shape == (0, expected.shape[1])
    with pytest.raises(InputError, match="area"):
        advice.contributions(rows.drop(columns="area"))


def test_a_column_called_base_keeps_its_name(flats):
    rows = flats[["area", "rent"]].rename(columns={"area": "base"})
    assert list(advise(rows, "rent", "linear", **QUICK).contributions(rows)) == ["base", "base_"]


def test_a_plan_that_reads_nothing_is_all_base(flats):
    rows = flats[["flat_id", "rent"]]
    found = advise(rows, "rent", "linear", **QUICK).contributions(rows.head(1))
    assert found.iloc[0].to_dict() == pytest.approx({"flat_id": 0, "base": flats["rent"].mean()})


def test_a_refitted_pipeline_is_refused(advice, flats):
    other = pickle.loads(pickle.dumps(advice))
    other.pipeline.fit(flats.drop(columns="rent").head(300), flats["rent"].head(300))
    with pytest.raises(InputError, match="fitted again"):
        other.contributions(flats)


def test_the_model_knows_the_outputs_by_name(flats):
    advice = advise(flats, "rent", LGBMRegressor(**LIGHT), **QUICK)
    assert advice.pipeline[-1].feature_name_ == [each.name for each in advice.transformer.outputs_]
