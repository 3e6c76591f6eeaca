import numpy as np
import pandas as pd
import pytest
from advise.tools import noise, quick, shop
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from encadvisor import AdvisedEncoder, InputError


def pipeline(**options):
    return make_pipeline(AdvisedEncoder(LogisticRegression(), n_trials=0, **options), LogisticRegression())


def test_nested_cross_validation_finds_signal_and_only_signal():
    scores = [
        cross_val_score(pipeline(), table.drop(columns="y"), table["y"], cv=3, scoring="roc_auc").mean()
        for table in (shop(), noise(600, 2, 150))
    ]
    assert scores[0] > 0.9
    assert scores[1] == pytest.approx(0.5, abs=0.08)


def test_it_gives_what_advise_gives():
    table = shop()
    encoder = AdvisedEncoder("linear", n_trials=0).set_output(transform="pandas")
    output = encoder.fit_transform(table.drop(columns="y"), table["y"])
    pd.testing.assert_frame_equal(output, quick(table).transformer.set_output(transform="pandas").transform(table))


def test_its_options_can_be_searched():
    table = shop()
    search = GridSearchCV(pipeline(), {"advisedencoder__columns": [{"city": "drop"}, None]}, cv=2)
    assert search.fit(table.drop(columns="y"), table["y"]).best_params_ == {"advisedencoder__columns": None}


def test_groups_arrive_as_a_fit_parameter():
    table = shop()
    fitted = pipeline().fit(table.drop(columns="y"), table["y"], advisedencoder__groups=np.arange(150) // 5)
    assert "each group on one side" in fitted[0].advice_.context.method


def test_it_gives_categories_only_to_a_model_that_is_set_to_take_them():
    table = shop()
    X, y = table.drop(columns="y"), table["y"] == "stay"
    options = {"n_trials": 0, "columns": {"city": "native"}}
    with pytest.raises(InputError, match="cannot be given categories"):
        AdvisedEncoder(XGBClassifier(n_estimators=2, enable_categorical=False), **options).fit(X, y)
    model = XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1)
    assert make_pipeline(AdvisedEncoder(model, **options), model).fit(X, y).score(X, y) > 0.8


def test_it_must_be_fitted_first():
    with pytest.raises(NotFittedError):
        AdvisedEncoder("linear").transform(shop())
