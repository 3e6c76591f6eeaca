"""The model's own loss sets the metric, the encoders and the constant model."""

from functools import partial

import numpy as np
import pytest
from catboost import CatBoostRanker, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRanker, LGBMRegressor
from models.loans import CAT, FEW, advised, as_classes, loans
from sklearn import ensemble, linear_model, metrics
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier, XGBRanker, XGBRegressor

from encadvisor import InputError
from encadvisor.models.objectives import loss_of
from encadvisor.models.parts import Part

X, Y = loans()


@pytest.mark.parametrize(
    ("model", "loss"),
    [
        (linear_model.Ridge(), "squared_error"),
        (linear_model.HuberRegressor(), "huber"),
        (linear_model.SGDRegressor(loss="huber", alpha=0.3), "huber"),
        (linear_model.QuantileRegressor(quantile=0.2, alpha=0.7), "quantile:0.2"),
        (linear_model.GammaRegressor(), "gamma"),
        (linear_model.TweedieRegressor(), "squared_error"),
        (linear_model.TweedieRegressor(power=1.3), "tweedie:1.3"),
        (ensemble.RandomForestRegressor(criterion="poisson"), "poisson"),
        (ensemble.GradientBoostingRegressor(loss="quantile", alpha=0.8), "quantile:0.8"),
        (ensemble.GradientBoostingRegressor(loss="absolute_error"), "absolute_error"),
        (ensemble.HistGradientBoostingRegressor(loss="quantile", quantile=0.7), "quantile:0.7"),
        (LGBMRegressor(objective="quantile"), "quantile:0.9"),
        (LGBMRegressor(application="mae"), "absolute_error"),
        (LGBMRegressor(objective="tweedie", tweedie_variance_power=1.2), "tweedie:1.2"),
        (XGBRegressor(objective="reg:quantileerror", quantile_alpha=[0.1]), "quantile:0.1"),
        (XGBRegressor(objective="reg:tweedie"), "tweedie:1.5"),
        (XGBRegressor(objective="count:poisson"), "poisson"),
        (XGBRegressor(objective="reg:pseudohubererror"), "huber"),
        (CatBoostRegressor(), "squared_error"),
        (CatBoostRegressor(loss_function="Quantile:alpha=0.95;delta=1e-5"), "quantile:0.95"),
        (CatBoostRegressor(objective="Tweedie:variance_power=1.7"), "tweedie:1.7"),
        (CatBoostRegressor(loss_function="Huber:delta=1"), "huber"),
        (make_pipeline(StandardScaler(), linear_model.PoissonRegressor()), "poisson"),
        (GridSearchCV(LGBMRegressor(), {"objective": ["quantile"], "alpha": [0.3]}), "quantile:0.3"),
        (TransformedTargetRegressor(linear_model.PoissonRegressor(), func=np.log), "squared_error"),
        (
            ensemble.VotingRegressor([("a", linear_model.Ridge()), ("b", linear_model.HuberRegressor())]),
            "squared_error",
        ),
        (ensemble.StackingRegressor([("a", linear_model.Ridge())], linear_model.HuberRegressor()), "huber"),
    ],
)
def test_the_objective_is_read(model, loss):
    found, notes = loss_of(Part(model))
    assert (str(found), notes) == (loss, [])


@pytest.mark.parametrize(
    ("model", "title", "reference"),
    [
        (
            LGBMRegressor(objective="quantile", alpha=0.8, **FEW),
            "mean pinball loss",
            partial(metrics.mean_pinball_loss, alpha=0.8),
        ),
        (CatBoostRegressor(loss_function="Poisson", **CAT), "mean Poisson deviance", metrics.mean_poisson_deviance),
        (linear_model.GammaRegressor(alpha=0.01), "mean Gamma deviance", metrics.mean_gamma_deviance),
        (
            XGBRegressor(objective="reg:tweedie", tweedie_variance_power=1.3, **FEW),
            "mean Tweedie deviance",
            partial(metrics.mean_tweedie_deviance, power=1.3),
        ),
        (linear_model.HuberRegressor(max_iter=1000), "mean absolute error", metrics.mean_absolute_error),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_score_is_the_models_own_loss(model, title, reference):
    advice = advised(X, Y, model, construct=False, columns={"city": "label"})
    expected = reference(Y[225:], clone(advice.pipeline).fit(X[:225], Y[:225]).predict(X[225:]))
    assert advice.score.metric == "neg_" + title.lower().replace(" ", "_")
    assert -advice.score.value == pytest.approx(expected, rel=0.03)
    assert advice.score.low < advice.score.value < advice.score.high <= 0
    assert title.removeprefix("mean ") in repr(advice)
    assert advice.transformer.loss == str(loss_of(Part(model))[0])


def test_the_constant_model_minimises_the_same_loss():
    advice = advised(X, Y, LGBMRegressor(objective="quantile", alpha=0.9, **FEW))
    constant = np.full(75, np.quantile(Y[:225], 0.9))
    expected = metrics.mean_pinball_loss(Y[225:], constant, alpha=0.9)
    assert -advice.baselines["average"].value == pytest.approx(expected)


def test_the_encoders_follow_a_quantile_that_is_set_later():
    model = LGBMRegressor(objective="quantile", alpha=0.9, **FEW)
    upper = advised(X, Y, model, columns={"city": "target"}).pipeline
    lower = clone(upper).set_params(model__alpha=0.1).fit(X, Y)
    assert lower[0].loss == "quantile:0.1"
    assert (lower[0].transform(X)[:, 0] < upper[0].transform(X)[:, 0]).all()
    later, truth = loans(seed=1)
    assert (truth < lower.predict(later)).mean() < 0.25 < 0.75 < (truth < upper.predict(later)).mean()


def test_a_regressor_with_a_function_as_its_objective_works_and_says_what_was_assumed():
    def squares(truth, guess):
        return guess - truth, np.ones(len(truth))

    advice = advised(X, Y, LGBMRegressor(objective=squares, **FEW))
    assert advice.pipeline.score(X, Y) > 0.7
    assert "do not know LGBMRegressor's objective" in advice.notes[0]


def test_margins_are_not_scored_as_probabilities():
    model = XGBClassifier(objective="binary:logitraw", **FEW)
    assert advised(X, as_classes(Y), model).score.metric == "roc_auc"
    with pytest.raises(InputError, match="needs probabilities"):
        advised(X, as_classes(Y), model, scoring="neg_log_loss")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LGBMRanker(), "ranks rows"),
        (XGBRanker(), "ranks rows"),
        (CatBoostRanker(), "ranks rows"),
        (XGBRegressor(objective="rank:pairwise"), "ranks rows"),
        (make_pipeline(XGBRegressor(objective="survival:cox")), "survival model"),
        (CatBoostRegressor(loss_function="Cox"), "survival model"),
        (CatBoostRegressor(loss_function="RMSEWithUncertainty"), "several numbers"),
        (XGBRegressor(objective="reg:quantileerror", quantile_alpha=[0.1, 0.9]), "several numbers"),
        (LGBMClassifier(objective=lambda truth, guess: None), "raw scores"),
        (linear_model.PoissonRegressor(), "needs a target of at least 0"),
    ],
)
def test_what_cannot_be_scored_is_refused(model, message):
    with pytest.raises(InputError, match=message):
        advised(X, Y - 12, model)
