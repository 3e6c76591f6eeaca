"""Wrappers get their weights and groups, and the pipeline's last step is the user's own model."""

import pickle

import numpy as np
import pytest
from advise.tools import quick
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from models.loans import CAT, FEW, advised, as_classes, loans
from sklearn import config_context, ensemble
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RANSACRegressor, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, TunedThresholdClassifierCV, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from encadvisor import InputError

X, Y = loans()
CLASSES = as_classes(Y)
COIN = np.random.default_rng(1).choice(["no", "yes"], len(X))
WEIGHTS = np.where(COIN == "yes", 4.0, 1.0)
SCALED = make_pipeline(StandardScaler(), LogisticRegression())
SHALLOW = CatBoostClassifier(**CAT | {"depth": 1})


def name_of(value):
    return value if isinstance(value, str) else type(value).__name__


@pytest.mark.parametrize(
    "model",
    [
        SCALED,
        CalibratedClassifierCV(make_pipeline(StandardScaler(), LinearSVC()), cv=2),
        CalibratedClassifierCV(KNeighborsClassifier(), cv=2),
        ensemble.VotingClassifier([("a", SCALED), ("b", LGBMClassifier(num_leaves=2, **FEW))], voting="soft"),
        ensemble.VotingClassifier([("a", LogisticRegression()), ("b", SHALLOW)], voting="soft"),
        ensemble.StackingClassifier([("a", SCALED)], cv=2),
        ensemble.StackingClassifier([("a", SHALLOW)], cv=2),
        ensemble.BaggingClassifier(SCALED, 3),
        OneVsRestClassifier(LogisticRegression()),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=3),
        GridSearchCV(SCALED, {"logisticregression__C": [0.1, 1]}, scoring="neg_log_loss", cv=2),
        GridSearchCV(make_pipeline(StandardScaler(), SHALLOW), {}, cv=2),
        make_pipeline(StandardScaler(), CalibratedClassifierCV(SHALLOW, cv=2)),
    ],
    ids=name_of,
)
def test_weights_reach_the_model_inside_and_on_a_refit(model):
    table = X.assign(weight=WEIGHTS)
    pipeline = advised(table, COIN, model, sample_weight="weight").pipeline
    for each in (
        pipeline,
        clone(pipeline).fit(table, COIN),
        clone(pipeline).fit(X, COIN, model__sample_weight=WEIGHTS),
    ):
        assert each.predict_proba(X)[:, 1].mean() > 0.7  # 0.5 without them
    assert clone(pipeline).fit(X, COIN).predict_proba(X)[:, 1].mean() < 0.6


def test_a_request_of_the_users_own_is_followed():
    with config_context(enable_metadata_routing=True):
        model = OneVsRestClassifier(LogisticRegression().set_fit_request(sample_weight=False))
    advice = advised(X, COIN, model, sample_weight=WEIGHTS, columns={"city": "onehot"})
    assert advice.pipeline.predict_proba(X)[:, 1].mean() < 0.6


def test_a_voter_that_takes_no_weights_is_named():
    model = ensemble.VotingClassifier([("a", LogisticRegression()), ("b", KNeighborsClassifier())], voting="soft")
    notes = advised(X, COIN, model, sample_weight=WEIGHTS).notes
    assert "KNeighborsClassifier takes no sample weights, so it is fitted without them." in notes


def test_a_learner_that_asks_for_no_metadata_still_gets_the_weights():
    assert not advised(X, Y, make_pipeline(StandardScaler(), RANSACRegressor()), sample_weight=WEIGHTS).notes


def test_weights_that_cannot_be_passed_on_are_refused():
    with pytest.raises(InputError, match="OneVsRestClassifier cannot pass sample_weight on to CatBoostClassifier"):
        advised(X, COIN, OneVsRestClassifier(SHALLOW), sample_weight=WEIGHTS)


def test_a_refit_under_metadata_routing():
    pipeline = clone(advised(X, COIN, LogisticRegression()).pipeline)
    with config_context(enable_metadata_routing=True):
        pipeline[-1].set_fit_request(sample_weight=True)
        params = {"groups": X.index // 5, "sample_weight": WEIGHTS}

        def share(fitted, rows, _):
            return fitted.predict_proba(rows)[:, 1].mean()

        assert (
            cross_validate(pipeline, X, COIN, cv=GroupKFold(2), params=params, scoring=share)["test_score"].min() > 0.7
        )
        assert share(pipeline.fit(X, COIN, **params).fit(X, COIN, **params), X, COIN) > 0.7


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=GroupKFold(2)),
        GridSearchCV(CatBoostRegressor(**CAT), {"depth": [2]}, cv=GroupKFold(2)),
        make_pipeline(StandardScaler(), GridSearchCV(Ridge(), {"alpha": [1, 10]}, cv=GroupKFold(2))),
        ensemble.StackingRegressor([("a", Ridge())], cv=GroupKFold(2)),
        RidgeCV(cv=GroupKFold(2)),
    ],
    ids=name_of,
)
def test_a_splitter_by_group_gets_the_groups(model):
    table = X.assign(branch=X.index // 5, weight=1 + X.index % 2)
    pipeline = advised(table, Y, model, groups="branch", sample_weight="weight").pipeline
    assert clone(pipeline).fit(table, Y).score(table, Y) > 0.7
    assert "GroupKFold" in repr(pipeline[-1].get_params())
    with pytest.raises(InputError, match="needs groups="):
        advised(X, Y, model)


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss", "average_precision"])
def test_the_models_order_of_classes_is_followed(scoring):
    usual, turned = (
        advised(X, CLASSES, CatBoostClassifier(class_names=names, **CAT), scoring=scoring)
        for names in (["no", "yes"], ["yes", "no"])
    )
    assert list(turned.pipeline.classes_) == ["yes", "no"]
    assert turned.score.value == pytest.approx(usual.score.value, abs=0.03)


@pytest.mark.parametrize(
    ("model", "metric"),
    [
        (ensemble.StackingClassifier([("a", LogisticRegression())], cv=2), "neg_log_loss"),
        (GridSearchCV(LogisticRegression(), {"class_weight": [None, "balanced"]}, cv=2), "roc_auc"),
        (CatBoostClassifier(class_weights={"yes": 2, "no": 1}, custom_metric=["AUC"], **CAT), "roc_auc"),
        (QuadraticDiscriminantAnalysis(), "neg_brier_score"),
    ],
    ids=name_of,
)
def test_it_works_and_has_the_right_metric(model, metric):
    advice = advised(X, CLASSES, model)
    assert advice.score.metric == metric
    assert clone(advice.pipeline).fit(X, CLASSES).score(X, CLASSES) > 0.8


@pytest.mark.parametrize(
    "model",
    [
        ensemble.VotingRegressor([("a", Ridge()), ("b", CatBoostRegressor(custom_metric=["MAE"], **CAT))]),
        ensemble.StackingRegressor([("a", Ridge())], CatBoostRegressor(**CAT), cv=2),
        GridSearchCV(Pipeline([("model", Ridge())]), {"model": [Ridge(), CatBoostRegressor(**CAT)]}, cv=2),
        CatBoostRegressor(save_snapshot=True, **CAT),
    ],
    ids=name_of,
)
def test_catboost_writes_nothing_wherever_it_is(model, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    clone(advised(X, Y, model).pipeline).fit(X, Y)
    assert (list(tmp_path.iterdir()), capfd.readouterr()) == ([], ("", ""))


def test_a_seed_under_another_name_is_kept():
    models = (LGBMRegressor(subsample=0.5, subsample_freq=1, seed=seed, **FEW) for seed in (1, 2))
    assert len({advised(X, Y, model).score.value for model in models}) == 2


@pytest.mark.parametrize(
    ("model", "names_of"),
    [
        (LGBMClassifier(**FEW), lambda model: model.feature_name_),
        (XGBClassifier(**FEW), lambda model: model.get_booster().feature_names),
        (CatBoostClassifier(**CAT), lambda model: model.feature_names_),
        (ensemble.RandomForestClassifier(3), lambda model: model.feature_names_in_),
    ],
    ids=["lightgbm", "xgboost", "catboost", "sklearn"],
)
def test_the_model_sees_the_outputs_names(model, names_of, recwarn):
    advice = advised(X, CLASSES, model)
    names = list(advice.transformer.get_feature_names_out())
    refitted = clone(advice.pipeline).set_output(transform="polars").fit(X, CLASSES)
    for each in (advice.pipeline, refitted, pickle.loads(pickle.dumps(advice.pipeline))):
        assert list(names_of(each[-1])) == names
        assert len(each[-1].feature_importances_) == len(names)
        np.testing.assert_array_equal(each.predict(X), advice.pipeline.predict(X))
    has_categories = any(name.endswith("_category") for name in names)
    assert isinstance(advice.transformer.transform(X), np.ndarray) != has_categories
    assert not recwarn.list


def test_parameters_set_on_a_fitted_pipeline_count_at_the_next_fit():
    pipeline = advised(X, CLASSES, XGBClassifier(**FEW)).pipeline
    assert type(clone(pipeline)[-1]) is XGBClassifier
    assert pipeline.set_params(model__n_estimators=3).fit(X, CLASSES)[-1].get_booster().num_boosted_rounds() == 3
    assert isinstance(pipeline.set_params(model=LogisticRegression()).fit(X, CLASSES)[-1], LogisticRegression)


def test_a_pipeline_with_another_step_fits_as_any_other():
    pipeline = clone(quick(X, Y, Ridge()).pipeline)
    pipeline.steps.insert(1, ("scale", StandardScaler()))
    assert pipeline.fit(X, Y).score(X, Y) > 0.7
