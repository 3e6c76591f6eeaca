import numpy as np
import pandas as pd
import pytest
from advise.tools import quick, shop
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import Ridge

WEIGHTS = 1.0 + np.arange(150) % 3


@pytest.mark.parametrize("task", ["regression", "multiclass", "binary"])
def test_the_score_of_a_guess_is_that_of_a_constant_model(task):
    constant = DummyRegressor() if task == "regression" else DummyClassifier()
    advice = quick(shop(task=task), model=constant, sample_weight=WEIGHTS)
    assert advice.baselines["average"].value == pytest.approx(advice.score.value)


def test_noisier_later_rows_do_not_make_a_good_model_lose_to_the_average():
    random, day = np.random.default_rng(0), np.arange(2500)
    x = random.normal(size=2500)
    table = pd.DataFrame({"day": day, "x": x, "y": 3 * x + np.where(day < 2000, 1, 6) * random.normal(size=2500)})
    assert "did worse than" not in quick(table, time="day").to_html()


@pytest.mark.parametrize(
    ("model", "is_worse"), [(DummyRegressor(strategy="constant", constant=0), True), (Ridge(), False)]
)
def test_a_model_that_loses_to_the_average_is_called_out(model, is_worse):
    assert ("did worse than" in quick(shop(task="regression"), model=model).to_html()) == is_worse


def test_the_text_spells_a_column_as_it_is_named():
    table = shop()
    assert 'columns={"m²": "drop"}' in str(quick(table.assign(**{"m²": table["y"]})))
