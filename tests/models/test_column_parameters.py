"""Parameters that name inputs mean the user's columns."""

import numpy as np
import pytest
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from models.loans import CAT, FEW, advised, along, loans
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingRegressor, HistGradientBoostingRegressor, StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LinearRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBRegressor

from encadvisor import AdvisedEncoder, InputError

X, Y = loans()
CODED = X.assign(city=X["city"].map({"Oslo": 7.5, "Lima": 1.5, "Pune": 30.5, "Kobe": 2.5}))


def name_of(value):
    return value if isinstance(value, str) else type(value).__name__


def is_additive_in(pipeline, column):
    steps = np.diff(along(pipeline, X, column))
    return np.allclose(steps, steps[0], atol=1e-4)


@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingRegressor(max_iter=20, interaction_cst="no_interactions"),
        HistGradientBoostingRegressor(max_iter=20, interaction_cst=[{1}]),
        LGBMRegressor(interaction_constraints=[[0, 2], [1]], **FEW),
        LGBMRegressor(interaction_constraints="[0,2],[1]", **FEW),
        XGBRegressor(interaction_constraints=[["city", "debt"]], **FEW),
        XGBRegressor(interaction_constraints="[[0, 2], [1]]", **FEW),
    ],
    ids=name_of,
)
def test_columns_that_are_kept_apart_do_not_interact(model):
    pipeline = advised(X, Y, model, n_trials=6).pipeline
    for each in (pipeline, clone(pipeline).fit(*loans(seed=1))):
        assert is_additive_in(each, "income")
        assert np.ptp(along(each, X, "income")[0]) > 1


def test_columns_of_one_group_still_interact_and_a_free_model_mixes_all():
    assert not is_additive_in(
        advised(X, Y, LGBMRegressor(interaction_constraints=[[0, 2], [1]], **FEW)).pipeline, "debt"
    )
    free = advised(X, Y, LGBMRegressor(**FEW)).pipeline
    assert not is_additive_in(free, "income")
    crossed = advised(X, Y, LGBMRegressor(**FEW), columns={("income", "debt"): "cross"}).pipeline
    with pytest.raises(InputError, match="keeps apart columns that the plan's output"):
        clone(crossed).set_params(model__interaction_constraints=[[0, 2], [1]]).fit(X, Y)


@pytest.mark.parametrize("columns", [None, {"city": "native"}], ids=["ours", "native"])
@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingRegressor(max_iter=20, categorical_features=["city"]),
        HistGradientBoostingRegressor(max_iter=20, categorical_features=[True, False, False]),
        LGBMRegressor(categorical_feature="name:city", **FEW),
        LGBMRegressor(cat_feature=[0], **FEW),
        XGBRegressor(feature_types=["c", "q", "float"], enable_categorical=True, **FEW),
        CatBoostRegressor(cat_features=["city"], **CAT),
        CatBoostRegressor(cat_features=np.array([0]), **CAT),
    ],
    ids=name_of,
)
def test_a_number_that_the_model_calls_a_category_is_read_as_one(model, columns, recwarn):
    advice = advised(CODED, Y, model, columns=columns)
    assert advice.profile["city"].kind == "nominal"
    assert clone(advice.pipeline).fit(CODED, Y).score(CODED, Y) > 0.7
    assert not recwarn.list


def test_the_control_reads_that_column_as_a_number():
    assert advised(CODED, Y, Ridge()).profile["city"].kind == "numeric"


def test_a_fit_parameter_that_names_columns_is_carried_too():
    pipeline = advised(X, Y, CatBoostRegressor(**CAT)).pipeline
    assert pipeline.fit(X, Y, model__cat_features=["city"]).score(X, Y) > 0.7
    assert "cat_features" not in clone(pipeline)[-1].get_params()


def test_text_features_are_read_as_text():
    table = X.assign(city="a branch in " + X["city"])
    advice = advised(table, Y, CatBoostRegressor(text_features=["city"], **CAT))
    assert advice.profile["city"].kind == "text"
    assert advice.pipeline.score(table, Y) > 0.7


@pytest.mark.parametrize(
    "model",
    [
        CatBoostRegressor(ignored_features=[1], **CAT),
        CatBoostRegressor(ignored_features=["income"], **CAT),
        CatBoostRegressor(feature_weights={"income": 0}, random_strength=0, **CAT),
        CatBoostRegressor(first_feature_use_penalties="1:1e9", **CAT),
        LGBMRegressor(interaction_constraints=[[0, 2]], **FEW),
        LGBMRegressor(feature_contri=[1, 0, 1], **FEW),
        LGBMRegressor(cegb_penalty_feature_coupled=[0, 1e9, 0], **FEW),
        XGBRegressor(feature_weights=[1, 0, 1], colsample_bytree=0.5, **FEW),
    ],
    ids=name_of,
)
def test_a_column_that_the_model_is_to_shun_reaches_it_by_no_output(model):
    pipeline = advised(X, Y, model).pipeline
    assert np.ptp(along(pipeline, X, "income"), axis=1).max() == 0
    assert np.ptp(along(pipeline, X, "debt"), axis=1).mean() > 1


def test_a_stacks_final_estimator_keeps_its_own_parameters():
    stack = StackingRegressor([("line", Ridge())], LinearRegression(positive=True), cv=2)
    assert advised(X, Y, stack).transformer.monotone is None


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LGBMRegressor(monotone_constraints=[1, 0]), "has 2 values.*3 features: 'city', 'income', 'debt'"),
        (XGBRegressor(monotone_constraints={"incme": 1}), "Did you mean 'income'"),
        (XGBRegressor(monotone_constraints=(0, 2, 0)), "only 1, 0 and -1"),
        (CatBoostRegressor(cat_features=[5]), "cat_features names position 5"),
        (CatBoostRegressor(embedding_features=["city"]), "embedding_features speaks of raw values"),
        (LGBMRegressor(forcedsplits_filename="splits.json"), "forcedsplits_filename"),
        (LGBMRegressor(interaction_constraints=[0, 1]), "must list groups"),
        (GridSearchCV(XGBRegressor(), {"monotone_constraints": [(0, 1, 0), None]}), "a search cannot vary it"),
        (make_pipeline(PCA(), XGBRegressor(monotone_constraints=(0, 1, 0))), "come from PCA"),
        (BaggingRegressor(Ridge(positive=True), max_features=0.5), "come from BaggingRegressor"),
        (make_pipeline(make_column_transformer((StandardScaler(), [1])), Ridge()), "selects raw columns"),
        (GaussianProcessRegressor(RBF([1, 2, 3])), "kernel is made for the raw columns"),
        (RidgeCV(cv=[([0, 1], [2, 3])]), "cv lists rows"),
        (CalibratedClassifierCV(FrozenEstimator(Ridge())), "already fitted"),
    ],
    ids=name_of,
)
def test_what_cannot_be_carried_is_refused_by_name(model, message):
    with pytest.raises(InputError, match=message):
        advised(X, Y, model)


def test_an_encoder_alone_cannot_carry_them():
    with pytest.raises(InputError, match="monotone_constraints names columns, and AdvisedEncoder"):
        AdvisedEncoder(XGBRegressor(monotone_constraints=(0, 1, 0))).fit(X, Y)
