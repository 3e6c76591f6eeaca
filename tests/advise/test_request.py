"""What `advise` makes of its target, groups and stored search, before any model is fitted."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick, shop
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV

from encadvisor import InputError
from encadvisor.request import Request

SHOP = shop(120)
AMOUNTS = shop(120, "regression")
ROWS = np.arange(120)
NUMBERS = np.random.default_rng(0).normal(size=(120, 3))


def request(df, y="y", model="linear", **per_row):
    return Request.of(df, model, None, 0, y=y, **per_row)


@pytest.mark.parametrize("y", [2 * NUMBERS[:, :1], pd.DataFrame(NUMBERS.sum(axis=1))], ids=["array", "frame"])
def test_a_column_vector_is_not_taken_for_the_first_column(y):
    assert request(NUMBERS, y).table.names == [0, 1, 2]


def test_a_target_among_an_arrays_columns_is_refused_unless_it_is_the_last():
    assert request(NUMBERS, 2).table.names == [0, 1]
    with pytest.raises(InputError, match="go by position"):
        request(NUMBERS, 0)


@pytest.mark.parametrize("name", ["price", 2])
@pytest.mark.parametrize(
    ("values", "restate"),
    [(np.exp(NUMBERS[:, 2]), np.log), (NUMBERS[:, 2], np.abs), (SHOP["y"], lambda y: y.map({"stay": 0, "churn": 1}))],
    ids=["log", "abs", "map"],
)
def test_a_column_that_the_target_restates_is_no_feature(name, values, restate):
    table = pd.DataFrame({0: NUMBERS[:, 0], 1: SHOP["city"], name: values})
    found = request(table, restate(table[name]))
    assert found.table.names == [0, 1]
    assert f"also holds the target, {name!r}" in found.notes[0]


def test_a_column_that_only_shares_the_targets_name_is_a_feature():
    assert request(SHOP, SHOP["y"].shift(-1, fill_value="stay")).table.names == ["city", "spend", "y"]


def test_a_blank_beside_one_label_is_a_class():
    ticks = SHOP.assign(y=SHOP["y"].map({"stay": "", "churn": "x"}).mask(ROWS < 3))
    advice = quick(ticks)
    assert advice.context.n_rows == 117
    assert set(advice.pipeline.predict(ticks)) == {"", "x"}


def test_tick_boxes_read_as_missing_get_a_way_out():
    with pytest.raises(InputError, match="empty cells mean no"):
        request(SHOP.assign(y=SHOP["y"].map({"churn": "x"})))


def test_a_blank_target_is_missing_and_no_class():
    found = request(SHOP.assign(y=SHOP["y"].mask(ROWS < 6, "").mask(ROWS < 3, " ")))
    assert found.training.target.classes == ("churn", "stay")
    assert "6 rows have no target" in found.notes[0]


@pytest.mark.parametrize("model", ["linear", Ridge()], ids=str)
def test_a_word_among_amounts_is_named(model):
    table = AMOUNTS.assign(y=AMOUNTS["y"].round(2).astype(str).mask(ROWS < 13, "soon"))
    with pytest.raises(InputError, match=r"'y' holds text such as 'soon' in 13 of 120 rows.*to_numeric"):
        request(table, model=model)


@pytest.mark.parametrize("model", [LogisticRegression(), Ridge()], ids=str)
def test_a_target_of_dates_is_refused(model):
    with pytest.raises(InputError, match="The target 'y' holds dates"):
        request(SHOP.assign(y=pd.to_datetime(ROWS % 2, unit="D")), model=model)


def test_short_classes_that_differ_only_in_case_get_a_note():
    assert "differ only in case" in request(SHOP.assign(y=np.resize(["AA", "Aa", "B"], len(SHOP)))).notes[-1]
    assert "differ only in case" not in request(SHOP).notes[-1]


def test_rows_without_a_group_are_counted():
    assert "20 rows have no group" in request(SHOP, groups=np.where(ROWS < 20, np.nan, ROWS // 4)).notes[-1]


def test_every_column_can_be_dropped():
    assert "The plan uses no column" in str(quick(SHOP, columns={"city": "drop", "spend": "drop"}))


@pytest.mark.parametrize(
    ("table", "make", "values"),
    [
        (SHOP, lambda weight: LogisticRegression(class_weight={"stay": weight}), (2, 3)),
        (AMOUNTS, lambda most: GridSearchCV(Ridge(), {"alpha": np.array([1, most])}), (2, 3)),
        (AMOUNTS, lambda func: TransformedTargetRegressor(Ridge(), func=func), (np.log, np.sqrt)),
    ],
    ids=["dict", "array", "function"],
)
def test_the_fingerprint_follows_every_parameter(table, make, values):
    first, again, other = (request(table, model=make(value)).fingerprint() for value in (values[0], *values))
    assert first == again != other


def test_a_logarithm_restates_a_column_that_holds_a_zero():
    table = pd.DataFrame({"x": NUMBERS[:, 0], "price": np.where(ROWS == 3, 0, np.exp(NUMBERS[:, 2]))})
    assert request(table, np.log(table["price"].replace(0, np.nan))).table.names == ["x"]


def test_todays_price_does_not_restate_tomorrows():
    table = pd.DataFrame({"price": 100 + NUMBERS[:, 2].cumsum()})
    assert request(table[:-1], table["price"].shift(-1)[:-1]).table.names == ["price"]


def test_huge_keys_are_no_fault_in_a_column_of_labels():
    table = SHOP.assign(key=1e40 * (1 + ROWS % 3))
    assert quick(table, model="tree", columns={"key": "nominal"}).profile["key"].n_levels == 3
    with pytest.raises(InputError, match="'key'"):
        quick(table, model="tree", columns={"key": "numeric"})


def test_a_metric_that_the_classes_do_not_suit_names_the_cause():
    table = shop(task="multiclass")
    with pytest.raises(InputError, match="Try 'roc_auc_ovr'"):
        quick(table, scoring="roc_auc")
    table.loc[0, "y"] = "burnt"
    with pytest.raises(InputError, match="lack the class 'burnt'"):
        quick(table, scoring="roc_auc_ovr")
