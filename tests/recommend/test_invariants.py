"""What must hold of the rules, however they are tuned."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import outputs_of, quick, shop, words
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

from encadvisor.demo import TARGET, demo_table
from encadvisor.encoders import CATALOGUE
from encadvisor.models import FAMILIES
from encadvisor.recommend.width import estimate_width

SMOOTH = ("linear", "neighbors", "svm", "neural")
TREES = ("tree", "forest", "boosting")
CONTRASTS = {"polynomial", "helmert", "reverse_helmert", "forward_difference", "backward_difference"}
ROWS = np.arange(1200)


def table_with(column):
    random = np.random.default_rng(0)
    return pd.DataFrame({"c": column, "x": random.normal(size=len(column)), "y": random.integers(2, size=len(column))})


def defaults(space):
    return [candidate for candidate in space.active(space.default) if candidate.columns == ("c",)]


def candidates(space):
    return [candidate for candidate in map(space.candidates.get, space.searchable) if candidate.columns == ("c",)]


def encoders(candidates):
    return {candidate.view.encoder for candidate in candidates}


@pytest.mark.parametrize("construct", [True, False])
@pytest.mark.parametrize("n_levels", [3, 8, 40, 400])
@pytest.mark.parametrize("family", SMOOTH)
def test_a_nominal_column_never_reaches_a_smooth_model_as_one_integer(space_of, family, n_levels, construct):
    space = space_of(table_with(words(ROWS % n_levels)), family, construct=construct)
    reachable = [*candidates(space), *(each for start in space.starts.values() for each in space.active(start))]
    assert defaults(space)
    assert not encoders(each for each in reachable if each.columns == ("c",)) & {"label", "ordinal", "number", "native"}


@pytest.mark.parametrize("family", SMOOTH)
def test_nor_does_a_postcode_stored_as_an_integer(space_of, family):
    codes = np.random.default_rng(0).integers(10_000, 99_999, 30)[ROWS % 30]
    space = space_of(table_with(codes).rename(columns={"c": "postcode"}), family)
    own = [candidate for candidate in space.active(space.default) if candidate.columns == ("postcode",)]
    assert own
    assert not encoders(own) & {"number", "label", "ordinal"}


@pytest.mark.parametrize("construct", [True, False])
@pytest.mark.parametrize("model", [Ridge(), "tree"], ids=["linear", "tree"])
def test_an_ordered_column_keeps_its_order(model, construct):
    sizes = ["XS", "S", "M", "L", "XL"]
    table = shop(200, "regression").assign(c=sizes * 40, y=lambda df: df["y"] + 2 * (df.index % 5))
    outputs = outputs_of(quick(table, model=model, construct=construct), table[:5].assign(spend=0.12345), "c")
    assert (np.diff(outputs, axis=0) > 0).all(axis=0).any()


def test_a_distance_model_gets_the_order_of_an_ordered_column():
    sizes = ["XS", "S", "M", "L", "XL"]
    table = shop(400, "regression").assign(c=sizes * 80, y=lambda df: df["y"] + 2 * (df.index % 5))
    outputs = outputs_of(quick(table, model=KNeighborsRegressor()), table[:5].assign(spend=0.12345), "c")
    assert (np.diff(outputs, axis=0) > 0).all(axis=0).any()


@pytest.mark.parametrize("family", [*SMOOTH, *TREES])
def test_uneven_steps_make_contrasts_and_thermometer_candidates(space_of, family):
    space = space_of(table_with(np.array(["0-1", "2-5", "6-20", "21-100", "101-1000"])[ROWS % 5]), family)
    assert "thermometer" in encoders(candidates(space))
    assert CONTRASTS & encoders(candidates(space))


@pytest.mark.parametrize("construct", [True, False])
@pytest.mark.parametrize("n_levels", [57, 400])
@pytest.mark.parametrize("family", ["forest", "neural"])
def test_a_wide_one_hot_is_never_the_default_for_a_forest_or_a_net(space_of, family, n_levels, construct):
    space = space_of(table_with(words(ROWS % n_levels)), family, construct=construct)
    assert sum(candidate.width for candidate in defaults(space) if candidate.view.encoder == "onehot") <= 32


def pools(candidate):
    return candidate.view.encoder == "onehot" and candidate.params.get("min_rows", 1) > 1


@pytest.mark.parametrize("family", [*SMOOTH, *TREES])
def test_nearly_unique_levels_may_be_pooled_split_or_dropped(space_of, family):
    random = np.random.default_rng(0)
    cabins = [
        f"{deck}{number}"
        for deck, number in zip(random.choice(list("ABCDEF"), 900), random.integers(1, 70, 900), strict=True)
    ]
    space = space_of(table_with(pd.Series(cabins).mask(random.random(900) < 0.75)), family)
    assert any(pools(candidate) and not candidate.fields[0].part for candidate in candidates(space))
    assert any(candidate.fields[0].part for candidate in candidates(space))
    assert "drop" in encoders(candidates(space))


@pytest.mark.parametrize("family", [*SMOOTH, *TREES])
def test_a_column_that_repeats_another_may_be_pooled_or_left_out(space_of, family):
    table = table_with(words(50 + ROWS % 30))
    table.insert(0, "first", words(ROWS % 30))
    space = space_of(table, family)
    assert "first" in space.columns["c"].reason
    assert any(map(pools, candidates(space)))
    assert not defaults(space) or "drop" in encoders(candidates(space))


@pytest.mark.parametrize("family", [*SMOOTH, *TREES])
def test_hashing_and_binary_are_candidates_where_width_matters(space_of, family):
    assert {"hashing", "binary"} <= encoders(candidates(space_of(table_with(words(ROWS % 300)), family)))


@pytest.mark.parametrize("construct", [True, False])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_kind_of_column_has_a_rule(space_of, family, construct):
    space = space_of(demo_table(400).rename(columns={TARGET: "y"}), family, construct=construct)
    used = {name for step in space.plan(space.default).steps for name in step.columns}
    assert used == set(space.columns) - {"customer_id", "currency"}


def test_without_construction_each_output_has_one_column_and_numbers_stay_linear():
    table = demo_table(300)
    advice = quick(table, TARGET, construct=False, n_trials=3, cv=2)
    assert all(len(output.columns) == 1 for output in advice.transformer.outputs_)
    (spend,) = outputs_of(advice, table, "monthly_spend").T
    assert np.corrcoef(spend, table["monthly_spend"])[0, 1] == pytest.approx(1)


def test_a_new_encoder_states_its_own_width(monkeypatch):
    monkeypatch.setitem(CATALOGUE, "wide", type("Wide", (CATALOGUE["onehot"],), {}))
    assert estimate_width("wide", {"max_levels": 40}, 500, 1) == 42


@pytest.mark.parametrize("name", ["onehot", "helmert", "polynomial", "thermometer", "binary", "basen", "hashing"])
def test_an_estimated_width_is_near_the_real_one(name):
    width = CATALOGUE[name]().fit_transform(pd.DataFrame({"c": ROWS % 30})).shape[1]
    assert width <= estimate_width(name, {}, 30, 1) <= width + 1
