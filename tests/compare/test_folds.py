import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold

import encadvisor
from encadvisor import InputError


def advise(df, y, model, **options):
    return encadvisor.advise(df, y, model, n_trials=0, progress=False, **options)


@pytest.fixture(scope="module")
def advice(shops):
    return advise(shops, "sales", Ridge())


def test_each_fold_is_what_a_refit_of_the_transformer_gives(shops, advice):
    cv = KFold(3, shuffle=True, random_state=1)
    folds = advice.folds(shops, "sales", cv)
    assert len(folds) == len(list(folds)) == len(list(folds)) == 3 and "3 encoded folds" in repr(folds)
    for (X_train, y_train, X_valid, y_valid), (train, valid) in zip(folds, cv.split(shops), strict=True):
        refit = clone(advice.transformer)  # it numbers the levels afresh, which moves the additive model's draws
        np.testing.assert_allclose(X_train, refit.fit_transform(shops.iloc[train], y_train), atol=0.03)
        np.testing.assert_allclose(X_valid, refit.transform(shops.iloc[valid]), atol=0.03)
        np.testing.assert_array_equal(y_valid, shops["sales"].iloc[valid])
        assert X_train.shape[1] == len(advice.transformer.get_feature_names_out())


def test_the_validation_targets_play_no_part(shops, advice):
    cv = [(np.arange(400), np.arange(400, 600))]
    other = shops.assign(sales=shops["sales"].where(shops.index < 400, -shops["sales"]))
    (first,), (second,) = (advice.folds(each, "sales", cv) for each in (shops, other))
    assert np.array_equal(first[0], second[0]) and np.array_equal(first[2], second[2])


def test_no_side_holds_its_own_targets():
    random = np.random.default_rng(0)
    X, y = (
        pd.DataFrame({"key": [f"k{each}x" for each in random.integers(250, size=1000)]}),
        random.choice(["n", "y"], 1000),
    )
    advice = advise(X, y, LogisticRegression(), columns={"key": "leave_one_out"})
    folds = advice.folds(X, y)
    for side in (0, 2):
        assert np.mean([roc_auc_score(fold[side + 1], fold[side][:, 0]) for fold in folds]) < 0.55
    assert roc_auc_score(y, advice.transformer.serving().transform(X)[:, 0]) > 0.7
    assert set(folds[0][1]) == {"n", "y"}


def test_the_folds_follow_groups_and_time(shops):
    dated = shops.assign(day=np.arange(600)[::-1], weight=np.arange(600) % 3 + 1.0)
    dated.loc[:9, "sales"] = np.nan
    folds = advise(dated, "sales", Ridge(), groups="shop", sample_weight="weight", construct=False).folds(
        dated, "sales"
    )
    assert sorted(np.concatenate([valid for _, valid in folds.splits])) == list(range(10, 600))
    for (train, valid), (_, weights), fold in zip(folds.splits, folds.weights, folds, strict=True):
        assert set(dated["shop"][train]).isdisjoint(dated["shop"][valid])
        assert (weights == dated["weight"][valid]).all() and (fold[3] == dated["sales"][valid]).all()
    timed = advise(dated, "sales", Ridge(), time="day", construct=False)
    assert all(train.min() > valid.max() for train, valid in timed.folds(dated, "sales", 3).splits)
    with pytest.raises(InputError, match="earlier than its training rows"):
        timed.folds(dated, "sales", KFold(3))


@pytest.mark.parametrize("container", [np.ndarray, pd.DataFrame, sparse.csr_matrix])
def test_a_grid_search_on_the_stacked_folds_scores_as_the_loop_does(shops, container):
    table = shops.assign(key=[f"k{each % 450}x" for each in range(600)])
    model = LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1) if container is pd.DataFrame else Ridge()
    encoder = {np.ndarray: "target", pd.DataFrame: "native", sparse.csr_matrix: "onehot"}[container]
    advice = advise(table, "sales", model, columns={"key": encoder}, construct=False)
    folds = advice.folds(table, "sales", 3)
    X, y, cv = folds.stacked()
    assert isinstance(X, container) and isinstance(folds[0][2], container)
    by_loop = [clone(model).fit(*fold[:2]).score(*fold[2:]) for fold in folds]
    assert GridSearchCV(model, {}, cv=cv, refit=False).fit(X, y).best_score_ == pytest.approx(np.mean(by_loop))


def test_a_plan_without_columns_gives_a_constant(shops, advice):
    X_train, *_ = advice.revise(shops, "sales", plan="average").folds(shops, "sales", 2)[0]
    assert X_train.shape == (300, 1) and np.ptp(X_train) == 0


def test_bad_input_is_named(shops, advice):
    with pytest.raises(InputError, match="no feature 'shop'"):
        advice.folds(shops.drop(columns="shop"), "sales")
    with pytest.raises(InputError, match="cv must be at least 2"):
        advice.folds(shops, "sales", 1)
