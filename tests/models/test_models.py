"""Each model is recognised, and gets input that it accepts and can learn from."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import dense, noise, quick, shop, words
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import config_context, ensemble, naive_bayes
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from xgboost import XGBClassifier, XGBRegressor

from encadvisor import InputError
from encadvisor.cli.arguments import FAMILY_NAMES
from encadvisor.models import FAMILIES

TASKS = ("binary", "multiclass", "regression")
ONE_SPLIT = [(np.arange(200), np.arange(200, 260))]
FEW = {"n_estimators": 8, "learning_rate": 0.4, "n_jobs": 1}
BOOSTERS = {
    "lightgbm": tuple(
        cls(**FEW, min_child_samples=5, min_data_per_group=5, cat_smooth=1) for cls in (LGBMClassifier, LGBMRegressor)
    ),
    "xgboost": (XGBClassifier(**FEW), XGBRegressor(**FEW)),
    "catboost": tuple(
        cls(iterations=8, learning_rate=0.5, depth=3, thread_count=1) for cls in (CatBoostClassifier, CatBoostRegressor)
    ),
    "sklearn": (
        ensemble.HistGradientBoostingClassifier(max_iter=8, learning_rate=0.4),
        ensemble.HistGradientBoostingRegressor(max_iter=8, learning_rate=0.4),
    ),
}
WRAPPERS = {
    "pipeline": lambda model: make_pipeline(model),
    "search": lambda model: GridSearchCV(make_pipeline(model), {}, cv=2),
    "calibration": lambda model: CalibratedClassifierCV(model, method="isotonic", cv=2),
    "transformed target": lambda model: TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp),
}


class LeastSquares(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.coef_ = np.linalg.lstsq(np.c_[X, np.ones(len(X))], y, rcond=1e-6)[0]
        return self

    def predict(self, X):
        return np.c_[X, np.ones(len(X))] @ self.coef_


def table_for(task, seed=0):
    """With gaps, and with names and levels that LightGBM and XGBoost refuse."""
    table = shop(260, task, seed).rename(columns={"spend": 'spend: "net" [<1]'})
    table.iloc[::13, 1] = np.nan
    return table.assign(city=("[" + table["city"] + ", <x>]").mask(table.index % 29 == 0))


def assert_learns(model, task, **options):
    advice = quick(table_for(task), model=model, cv=ONE_SPLIT, **options)
    later = table_for(task, seed=1)
    later.loc[0, "city"] = "unseen"
    assert advice.pipeline.score(later, later["y"]) > {"binary": 0.7, "multiclass": 0.55, "regression": 0.4}[task]
    assert len(advice.baselines) >= 6
    assert not [note for note in advice.notes if "could not be fitted" in note]
    return advice


def test_the_command_line_lists_every_family():
    assert FAMILY_NAMES == FAMILIES


@pytest.mark.parametrize(
    ("family", "task"),
    [(family, task) for family in FAMILIES for task in TASKS if (family, task) != ("naive_bayes", "regression")],
)
def test_a_family_by_name(family, task):
    table = table_for(task)
    if task == "regression":
        table["y"] -= 20  # a neural net does not travel that far in its default number of steps
    advice = quick(table[:140], model=family, cv=[(np.arange(100), np.arange(100, 140))])
    assert (advice.context.family, advice.context.task) == (family, task)
    assert advice.pipeline.score(table[140:], table["y"][140:]) > (0.7 if task == "binary" else 0.45)
    assert ("an amount" if task == "regression" else "classes") in advice.notes[0]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("library", BOOSTERS)
def test_a_booster_gets_its_own_categories_and_gaps_and_stays_quiet(library, task, capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    advice = assert_learns(BOOSTERS[library][task == "regression"], task, columns={"city": "native"})
    table = table_for(task)
    output = advice.transformer.transform(table)
    assert advice.context.family == "boosting"
    assert output.dtypes.iloc[0] == "category"
    assert output.isna().any(axis=None)
    assert cross_val_score(advice.pipeline, table, table["y"], cv=2, error_score="raise").mean() > 0.3
    assert capfd.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("library", BOOSTERS)
def test_a_wrapped_booster_with_weights(library, wrapper):
    task = "regression" if wrapper == "transformed target" else "binary"
    model = WRAPPERS[wrapper](BOOSTERS[library][task == "regression"])
    advice = assert_learns(model, task, columns={"city": "native"}, sample_weight=1 + np.arange(260) % 2)
    assert advice.context.family == "boosting"
    assert not advice.notes


@pytest.mark.parametrize("task", TASKS[:2])
@pytest.mark.parametrize(
    ("model", "family"),
    [
        *((getattr(naive_bayes, name)(), "naive_bayes") for name in naive_bayes.__all__),
        (SVC(), "svm"),
        (LinearSVC(), "linear"),
        (RidgeClassifier(), "linear"),
        (MLPClassifier((8,), solver="lbfgs", max_iter=20), "neural"),
        (KNeighborsClassifier(), "neighbors"),
        (ensemble.ExtraTreesClassifier(5), "forest"),
        (ensemble.GradientBoostingClassifier(n_estimators=8), "boosting"),
        (ensemble.BaggingClassifier(LogisticRegression(), 2), "linear"),
        (ensemble.StackingClassifier([("only", LogisticRegression())], cv=2), "linear"),
        (OneVsRestClassifier(LogisticRegression()), "linear"),
        (make_pipeline(StandardScaler(), XGBClassifier(**FEW)), "boosting"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_other_classifiers_with_weights(model, family, task):
    assert assert_learns(model, task, sample_weight=1 + np.arange(260) % 2).context.family == family


@pytest.mark.parametrize("name", ["MultinomialNB", "ComplementNB", "CategoricalNB"])
def test_a_counting_model_never_gets_a_negative_or_unknown_value(name):
    advice = quick(shop(), model=getattr(naive_bayes, name)())
    extreme = pd.DataFrame({"city": ["unseen", None, "Oslo"], "spend": [-1e9, 1e9, np.nan]})
    assert dense(advice.transformer.transform(extreme)).min() >= 0
    assert np.isfinite(advice.pipeline.predict_proba(extreme)).all()


def test_an_unknown_model_gets_dense_imputed_scaled_input_and_a_note():
    advice = assert_learns(LeastSquares(), "regression")
    table = table_for("regression")
    table.iloc[:, 1] *= 1000
    output = clone(advice.transformer).fit_transform(table, table["y"])
    assert isinstance(output, np.ndarray)
    assert np.abs(output).max() < 10
    assert "LeastSquares is not a model that we know" in advice.to_html()


def test_a_column_with_outliers_is_softened_for_a_linear_model():
    outlier, table = {"city": "Oslo", "spend": 1e9}, shop(task="regression")
    table.loc[0, "spend"] = 50
    softened, plain = (quick(table, construct=construct) for construct in (True, False))
    assert softened.pipeline.predict(outlier) < 100 < plain.pipeline.predict(outlier)


@pytest.mark.parametrize(("model", "is_sparse"), [(Ridge(), True), (XGBRegressor(**FEW), False)])
def test_a_wide_one_hot_is_sparse_only_for_a_model_that_reads_zeros_as_zeros(model, is_sparse):
    table = shop(1000, "regression").assign(city=words(np.arange(1000) % 500))
    transformer = quick(table, model=model, cv=ONE_SPLIT, columns={"city": "onehot"}).transformer
    assert (
        sparse.issparse(transformer.transform(table)) == sparse.issparse(transformer.transform(table[:1])) == is_sparse
    )


def test_more_levels_than_a_booster_takes_are_pooled():
    table = shop(900, "regression").assign(city=words(np.arange(900) % 300))
    advice = quick(table, model=BOOSTERS["sklearn"][1], cv=KFold(2), columns={"city": "native"})
    assert advice.transformer.transform(table).iloc[:, 0].nunique() <= 255


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("forrest", "Did you mean 'forest'"),
        ("naive_bayes", "only classes"),
        (Ridge, "must be an estimator"),
        (None, "must be an estimator"),
        (StandardScaler(), "is neither"),
        (KMeans(), "is neither"),
        (type("Bare", (), {"fit": None, "get_params": None})(), "must inherit from BaseEstimator"),
    ],
)
def test_what_is_no_model_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        quick(shop(task="regression"), model=model)


@pytest.mark.parametrize(
    ("model", "table"),
    [(NearestCentroid(), noise(100, 2, 4)), (LinearDiscriminantAnalysis(), shop().assign(city="Oslo", spend=1))],
    ids=["no effects", "only constants"],
)
def test_a_model_that_refuses_constant_outputs_gives_way_to_a_constant_one(model, table):
    advice = quick(table, model=model)
    shares = table["y"].value_counts(normalize=True).sort_index()
    np.testing.assert_allclose(advice.pipeline.predict_proba(table[:1])[0], shares)
    assert "the pipeline ends in a DummyClassifier" in advice.to_html()


def test_a_models_own_error_says_where_it_arose_and_what_to_do():
    table = shop(task="regression")
    with pytest.raises(ValueError, match="alpha") as raised:
        quick(table, model=PoissonRegressor(alpha=-1))
    (note,) = raised.value.__notes__
    assert note.startswith("PoissonRegressor raised this")
    assert "Change its parameters" in note


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("family", "name"), [("svm", "SVR"), ("neural", "MLPRegressor")])
def test_a_named_regressor_learns_a_target_of_any_scale(family, name):
    table = shop(200, "regression")
    X, y = table.drop(columns="y"), table["y"] * 1e5 + 1e7
    advice = quick(X[:150], y[:150], family, cv=[(np.arange(100), np.arange(100, 150))], random_state=3)
    learner = advice.pipeline["model"].regressor_
    assert advice.pipeline.score(X[150:], y[150:]) > 0.5
    assert name in repr(advice)
    assert (type(learner).__name__, learner.get_params().get("random_state", 3)) == (name, 3)


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_a_named_regressor(routing):
    with config_context(enable_metadata_routing=routing):
        advice = quick(shop(100, "regression"), model="svm", sample_weight=1 + 99 * (np.arange(100) % 2))
    assert np.abs(advice.pipeline["model"].regressor_.dual_coef_).max() > 1.1  # C is 1


@pytest.mark.parametrize("scoring", [None, "f1_macro"])
def test_a_model_that_fails_to_predict_gets_a_way_out(scoring):
    with pytest.raises(ValueError, match="n_neighbors") as raised:
        quick(shop(20), model=KNeighborsClassifier(50), scoring=scoring)
    assert "Change its parameters" in raised.value.__notes__[0]
