"""A plan gives the same outputs whatever rows it is fitted on, in whatever container."""

import numpy as np
import pytest
from advise.tools import quick, shop
from catboost import CatBoostRegressor
from lightgbm import LGBMRegressor
from sklearn import config_context
from sklearn.base import clone
from xgboost import XGBRegressor

from encadvisor.demo import TARGET, demo_table


@pytest.fixture(scope="module")
def advice():
    return quick(demo_table(1500), TARGET)


def names_after_refit(transformer, rows):
    return list(clone(transformer).fit(rows, rows[TARGET]).get_feature_names_out())


def test_a_refit_has_the_same_outputs(advice):
    rows = demo_table(400, seed=3).dropna().query("plan != 'student'")
    names = list(advice.transformer.get_feature_names_out())
    assert any("*" in name for name in names)
    assert names_after_refit(advice.transformer, rows) == names
    free = clone(advice.transformer).set_params(
        **{f"{name}__outputs": None for name, _, _ in advice.transformer.steps_}
    )
    assert names_after_refit(free, rows) != names  # the control


def test_a_refit_on_the_same_rows_has_the_same_values(advice):
    rows = demo_table(1500)
    np.testing.assert_array_equal(
        clone(advice.transformer).fit_transform(rows, TARGET), advice.transformer.transform(rows)
    )


def test_setting_a_parameter_frees_that_steps_outputs():
    transformer = clone(quick(shop(), columns={"city": "onehot"}).transformer).set_params(city_onehot__max_levels=2)
    assert "city_other" in transformer.fit(shop(), "y").get_feature_names_out()


def test_a_level_keeps_its_output_in_another_dtype():
    rows = shop().assign(member=lambda df: df["spend"] > 0)
    transformer = quick(rows, columns={"member": "onehot"}).transformer
    again = clone(transformer).fit_transform(rows.astype({"member": int}), "y")
    np.testing.assert_allclose(again, transformer.transform(rows))


@pytest.mark.parametrize(
    "model", [LGBMRegressor(n_estimators=5), XGBRegressor(n_estimators=5), CatBoostRegressor(iterations=5)], ids=str
)
def test_native_categories_reach_the_model_under_polars_output(model):
    rows = shop(task="regression")
    advice = quick(rows, model=model, columns={"city": "native"})
    with config_context(transform_output="polars"):
        predicted, encoded = advice.pipeline.predict(rows), advice.transformer.transform(rows)
    np.testing.assert_array_equal(predicted, advice.pipeline.predict(rows))
    assert str(encoded["city_category"].dtype).startswith("Enum")
