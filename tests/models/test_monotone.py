"""A monotone constraint holds from the raw column to the prediction."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier, LGBMRegressor
from models.loans import CAT, FEW, SIZES, advised, as_classes, follows, is_monotone, loans
from sklearn import ensemble, linear_model
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

from encadvisor import AdvisedEncoder, InputError
from encadvisor.cli import main
from encadvisor.export.saved import load

X, Y = loans()
BOTH = {"income": 1, "debt": -1}
Histogram = ensemble.HistGradientBoostingRegressor
REGRESSORS = [
    linear_model.Ridge(),
    linear_model.LinearRegression(),
    linear_model.PoissonRegressor(alpha=0.01, max_iter=1000),
    DecisionTreeRegressor(min_samples_leaf=5),
    ensemble.RandomForestRegressor(5),
    Histogram(max_iter=20),
    LGBMRegressor(**FEW),
    XGBRegressor(**FEW),
    CatBoostRegressor(**CAT),
]
OTHERS = [
    linear_model.LogisticRegression(),
    LinearSVC(),
    ensemble.ExtraTreesClassifier(5),
    LGBMClassifier(**FEW),
    XGBClassifier(**FEW),
    XGBClassifier(booster="gblinear", **FEW),
    CatBoostClassifier(class_names=["yes", "no"], **CAT),
    CatBoostRegressor(loss_function="Quantile:alpha=0.8", **CAT),
    CalibratedClassifierCV(make_pipeline(StandardScaler(), LinearSVC()), method="isotonic", cv=2),
    GridSearchCV(linear_model.Ridge(), {"alpha": [0.1, 10]}, cv=2),
    TransformedTargetRegressor(linear_model.Ridge(), func=np.log, inverse_func=np.exp),
    ensemble.VotingRegressor([("line", linear_model.Ridge()), ("trees", LGBMRegressor(**FEW))]),
    ensemble.BaggingRegressor(linear_model.Ridge(), 3),
]


def name_of(value):
    return value if isinstance(value, str) else type(value).__name__


def target_for(model, y=Y):
    return as_classes(y) if model.__sklearn_tags__().estimator_type == "classifier" else y


@pytest.mark.parametrize("model", [*REGRESSORS, *OTHERS], ids=name_of)
def test_any_model_that_can_keeps_it_and_so_does_a_refit(model):
    gappy = X.assign(income=X["income"].mask(X.index % 11 == 0))
    pipeline = advised(gappy, target_for(model), model, monotone=BOTH).pipeline
    later, truth = loans(seed=1)
    for each in (pipeline, clone(pipeline).fit(later, target_for(model, truth))):
        assert follows(each, X, "income", 1)
        assert follows(each, X, "debt", -1)


@pytest.mark.parametrize("model", [linear_model.Ridge(), LGBMRegressor(**FEW)], ids=name_of)
def test_the_control_is_not_monotone(model):
    assert not is_monotone(advised(X, Y, model).pipeline, X, "income", 1)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(
    model=st.sampled_from(REGRESSORS),
    directions=st.fixed_dictionaries(
        dict.fromkeys(["income", "size", "day", "price", "month"], st.sampled_from([1, -1]))
    ),
    options=st.sampled_from([{"n_trials": 5}, {"construct": False}, {"time": "day"}, {"columns": {"city": "target"}}]),
    seed=st.integers(0, 100),
)
def test_it_holds_on_a_grid_for_every_kind_of_ordered_column_whatever_the_data_say(model, directions, options, seed):
    table, y = loans(seed=seed)
    random = np.random.default_rng(seed)
    grids = {
        "income": None,
        "size": SIZES,
        "day": pd.date_range("2023-01-01", periods=60, freq="5D").to_numpy(),
        "price": [f"${each:,}" for each in range(500, 5000, 100)],
        "month": np.arange(1, 13),
    }
    for name in list(grids)[1:]:
        place = random.integers(len(grids[name]), size=len(table))
        table[name], y = np.array(grids[name])[place], y + np.cos(2 * place)
    cv = {"cv": None} if "time" in options else {}
    pipeline = advised(table, y, model, monotone=directions, **options, **cv).pipeline
    assert [
        name for name, grid in grids.items() if not is_monotone(pipeline, table, name, directions[name], grid)
    ] == []


@pytest.mark.parametrize(
    "model",
    [
        XGBRegressor(monotone_constraints=(0, 1, -1), **FEW),
        XGBRegressor(monotone_constraints="(0,1,-1)", **FEW),
        XGBRegressor(monotone_constraints=BOTH, **FEW),
        LGBMRegressor(monotone_constraints=[0, 1, -1], **FEW),
        LGBMRegressor(mc="0,1,-1", **FEW),
        CatBoostRegressor(monotone_constraints=[0, 1, -1], **CAT),
        CatBoostRegressor(monotone_constraints="income:1,2:-1", **CAT),
        CatBoostClassifier(monotone_constraints={"income": -1, "debt": 1}, class_names=["yes", "no"], **CAT),
        Histogram(monotonic_cst=BOTH, max_iter=20),
        ensemble.RandomForestRegressor(5, monotonic_cst=np.array([0, 1, -1])),
        make_pipeline(StandardScaler(), Histogram(monotonic_cst=[0, 1, -1], max_iter=20)),
        CalibratedClassifierCV(LGBMClassifier(monotone_constraints=[0, 1, -1], **FEW), cv=2),
    ],
    ids=name_of,
)
def test_the_models_own_constraint_means_the_users_columns(model):
    before, y = repr(model.get_params()), target_for(model)
    table = pd.concat([pd.Series(y, name="y"), X], axis=1)  # the target is no feature, so it is not counted
    pipeline = advised(table, "y", model).pipeline
    reordered = X[["debt", "city", "income"]]
    for each in (pipeline, clone(pipeline).fit(reordered, y), pickle.loads(pickle.dumps(pipeline)).fit(X, y)):
        assert follows(each, X, "income", 1)
        assert follows(each, X, "debt", -1)
    assert repr(model.get_params()) == before


@pytest.mark.parametrize("model", REGRESSORS[5:], ids=name_of)
def test_it_holds_beside_native_categories(model):
    assert follows(advised(X, Y, model, monotone=BOTH, columns={"city": "native"}).pipeline, X, "income", 1)


def test_positive_coefficients_mean_that_every_number_rises():
    pipeline = advised(X, Y, linear_model.Ridge(positive=True)).pipeline
    assert follows(pipeline, X, "income", 1)
    assert is_monotone(pipeline, X, "debt", 1)
    assert pipeline[-1].positive


def test_the_baselines_keep_it_too():
    table = X.assign(size=np.array(SIZES)[X.index % 3])
    y = Y + 30 * (table["size"] == "medium")
    free, kept = (advised(table, y, linear_model.Ridge(), monotone=each) for each in (None, {"size": 1}))
    assert max(each.value for each in kept.baselines.values()) < -100 < free.baselines["one-hot"].value


def test_a_constraint_can_be_changed_on_a_clone():
    pipeline = advised(X, Y, LGBMRegressor(monotone_constraints=[0, 1, 0], **FEW)).pipeline
    assert clone(pipeline).get_params()["model__monotone_constraints"] == [0, 1, 0]
    other = clone(pipeline).set_params(model__monotone_constraints=[0, 0, -1]).fit(X, Y)
    assert follows(other, X, "debt", -1)
    assert not is_monotone(other, X, "income", 1)
    with pytest.raises(InputError, match="'city' is to be monotone"):
        clone(pipeline).set_params(model__monotone_constraints=[1, 0, 0]).fit(X, Y)


def test_the_encoder_says_how_to_constrain_the_next_step():
    encoder = AdvisedEncoder(Histogram(max_iter=20), monotone=BOTH, n_trials=0, cv=2, as_new=True).fit(X, Y)
    model = Histogram(max_iter=20, monotonic_cst=encoder.directions_).fit(encoder.advice_.transformer.transform(X), Y)
    assert follows(make_pipeline(encoder, model), X, "income", 1)


def test_the_command_line(tmp_path):
    X.assign(y=Y).to_csv(file := tmp_path / "loans.csv", index=False)
    flags = ["--target", "y", "--model", "linear", "--trials", "0", "--save", str(plan := tmp_path / "plan")]
    assert not main(["advise", str(file), *flags, "--monotone", "income=1", "--monotone", "debt=-1"])
    assert load(plan).monotone == BOTH


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (KNeighborsRegressor(), {}, "KNeighborsRegressor cannot keep"),
        (ensemble.GradientBoostingRegressor(), {}, "no such constraint"),
        (ensemble.StackingRegressor([("a", linear_model.Ridge())]), {}, "StackingRegressor may turn"),
        (make_pipeline(PCA(), linear_model.Ridge()), {}, "come from PCA"),
        (TransformedTargetRegressor(linear_model.Ridge(), func=np.reciprocal), {}, "turn the order"),
        (Histogram(loss="absolute_error"), {}, "ignore the constraint"),
        (LGBMRegressor(linear_tree=True), {}, "linear_tree"),
        (LGBMRegressor(objective="l1", monotone_constraints=[0, 1, 0]), {"monotone": None}, "ignore the constraint"),
        (linear_model.Ridge(positive=True), {}, "'debt' is to both rise and fall"),
        ("linear", {"monotone": {"city": 1}}, "'city' cannot be monotone"),
        ("linear", {"monotone": {"incom": 1}}, "Did you mean 'income'"),
        ("linear", {"monotone": {"income": "up"}}, "must be 1 to rise"),
        ("linear", {"monotone": ["income"]}, "must be a dict"),
        ("linear", {"columns": {"income": "bins"}}, "not keep the prediction monotone in 'income'"),
        ("linear", {"columns": {("city", "debt"): "cross"}}, "not keep the prediction monotone in 'debt'"),
    ],
    ids=name_of,
)
def test_what_cannot_keep_it_is_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        advised(X, Y, model, **{"monotone": BOTH, **options})


def test_several_classes_are_refused():
    with pytest.raises(InputError, match="'income' cannot be monotone for 3 classes"):
        advised(X, X.index % 3, "linear", monotone=BOTH)
