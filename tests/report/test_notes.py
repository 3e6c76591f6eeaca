import numpy as np
import pytest
from advise.tools import quick, shop
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import brier_score_loss, log_loss, mean_squared_error

WEIGHTS = 1.0 + np.arange(150) % 3


@pytest.mark.parametrize(
    ("task", "metric", "loss"),
    [
        ("regression", "neg_mean_squared_error", mean_squared_error),
        ("multiclass", "neg_log_loss", log_loss),
        ("binary", "neg_brier_score", brier_score_loss),
    ],
)
def test_the_score_of_a_guess_is_that_of_a_constant_model(task, metric, loss):
    table = shop(task=task)
    y = table["y"] == "stay" if task == "binary" else table["y"]
    constant = (DummyRegressor() if task == "regression" else DummyClassifier()).fit(table, y, sample_weight=WEIGHTS)
    guess = constant.predict(table) if task == "regression" else constant.predict_proba(table)
    expected = loss(y, guess[:, 1] if task == "binary" else guess, sample_weight=WEIGHTS)
    assert quick(table, sample_weight=WEIGHTS).context.guess_scores[metric] == pytest.approx(-expected)


@pytest.mark.parametrize(
    ("model", "is_worse"), [(DummyRegressor(strategy="constant", constant=0), True), (Ridge(), False)]
)
def test_a_model_that_loses_to_the_average_is_called_out(model, is_worse):
    assert ("does worse than" in quick(shop(task="regression"), model=model).to_html()) == is_worse


def test_the_text_spells_a_column_as_it_is_named():
    table = shop()
    assert 'columns={"m²": "drop"}' in str(quick(table.assign(**{"m²": table["y"]})))
