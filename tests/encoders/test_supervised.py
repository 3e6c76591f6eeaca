"""The target encoders' formulas."""

from typing import Any

import category_encoders as ce
import numpy as np
import pandas as pd
import pytest
from encoders.cases import new_rows, one_column
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from encadvisor.encoders import make_encoder
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.table import Table

random = np.random.default_rng(0)
CODES = random.integers(0, 9, 400)
FRAME = one_column([None if code == 8 else f"k{code}" for code in CODES])
AMOUNT = CODES / 4 + random.normal(size=400)
CLASS = (AMOUNT > 1).astype(int)
WEIGHTS = random.integers(0, 4, 400)
PROBE = one_column([*(f"k{code}" for code in range(8)), None, "unseen"])

PEERS = [
    ("target", {"weighting": "sigmoid"}, ce.TargetEncoder(), AMOUNT),
    ("m_estimate", {"m": 7}, ce.MEstimateEncoder(m=7), AMOUNT),
    ("m_estimate", {}, ce.MEstimateEncoder(), CLASS),
    ("james_stein", {"variance": "level"}, ce.JamesSteinEncoder(), AMOUNT),
    ("james_stein", {"variance": "level"}, ce.JamesSteinEncoder(), CLASS),
    ("woe", {"regularization": 2}, ce.WOEEncoder(regularization=2), CLASS),
    ("leave_one_out", {}, ce.LeaveOneOutEncoder(), AMOUNT),
    ("catboost", {"a": 3}, ce.CatBoostEncoder(a=3), AMOUNT),
    ("quantile", {"quantile": 0.3, "m": 4}, ce.QuantileEncoder(quantile=0.3, m=4), AMOUNT),
]


@pytest.mark.parametrize(("name", "params", "theirs", "y"), PEERS)
def test_against_category_encoders(name: str, params: dict[str, Any], theirs: Any, y: np.ndarray) -> None:
    expected = theirs.fit(FRAME.fillna("gap"), y).transform(PROBE.fillna("gap"))
    assert_allclose(new_rows(make_encoder(name, **params).fit(FRAME, y), PROBE), expected)


@pytest.mark.parametrize(("name", "params", "y"), [(name, params, y) for name, params, _, y in PEERS])
def test_a_whole_weight_is_that_many_rows(name: str, params: dict[str, Any], y: np.ndarray) -> None:
    weighted = make_encoder(name, **params).fit(FRAME, y, sample_weight=WEIGHTS)
    repeated = make_encoder(name, **params).fit(FRAME.loc[FRAME.index.repeat(WEIGHTS)], y.repeat(WEIGHTS))
    assert_allclose(new_rows(weighted, PROBE), new_rows(repeated, PROBE))


@pytest.mark.parametrize(
    ("name", "params"), [("target", {}), ("glmm", {}), ("james_stein", {}), ("quantile", {"m": 0})]
)
@pytest.mark.parametrize("y", [AMOUNT, CLASS])
def test_estimated_shrinkage_ignores_the_scale_of_the_weights(name: str, params: dict[str, Any], y: np.ndarray) -> None:
    small = make_encoder(name, **params).fit_transform(FRAME, y, sample_weight=np.full(400, 1 / 1024))
    assert_allclose(small, make_encoder(name, **params).fit_transform(FRAME, y), atol=1e-9)


@pytest.mark.parametrize("name", ["m_estimate", "woe", "probability_ratio", "leave_one_out", "catboost", "glmm"])
def test_each_class_is_set_against_the_rest(name: str) -> None:
    labels = np.array(["red", "green", "blue"])[np.digitize(AMOUNT, [0.5, 1.5])]
    values = make_encoder(name).set_output(transform="pandas").fit_transform(FRAME, labels)
    assert list(values) == [f"c_{name}_{label}" for label in ("blue", "green", "red")]
    assert_allclose(values.iloc[:, 1:2], make_encoder(name).fit_transform(FRAME, labels == "green"), atol=1e-3)


@pytest.mark.parametrize(("name", "statistic"), [("leave_one_out", "mean"), ("quantile", "median")])
def test_a_training_row_gets_the_statistic_of_the_other_folds(name: str, statistic: str) -> None:
    fold = Training.of(Table.of(FRAME)).folds.of_row
    rows = pd.Series(AMOUNT)
    expected = [rows[(CODES[row] == CODES) & (fold != fold[row])].agg(statistic) for row in range(30)]
    encoder = make_encoder(name, ordered=False, **({"m": 0} if name == "quantile" else {}))
    assert_allclose(encoder.fit_transform(FRAME, AMOUNT)[:30, 0], expected)


def test_probability_ratio_is_finite_for_a_pure_level() -> None:
    encoder = make_encoder("probability_ratio", m=2).fit(one_column(list("aaabbb")), [1, 1, 1, 0, 0, 0])
    assert_allclose(new_rows(encoder, one_column(["a", "b", "new"]))[:, 0], [4, 1 / 4, 1])


def test_catboost_in_time_is_the_classic_running_mean() -> None:
    shuffle = np.random.default_rng(1).permutation(400)
    ours = make_encoder("catboost").fit_transform(FRAME.iloc[shuffle], AMOUNT[shuffle], time=shuffle)
    assert_allclose(ours, ce.CatBoostEncoder().fit_transform(FRAME.fillna("gap"), AMOUNT).iloc[shuffle])


def test_catboost_learns_nothing_from_rows_sorted_by_target() -> None:
    noise, y = one_column(np.random.default_rng(2).integers(0, 5, 2000).astype(str)), np.repeat([0, 1], 1000)
    assert roc_auc_score(y, ce.CatBoostEncoder().fit_transform(noise, y)) > 0.9
    assert roc_auc_score(y, make_encoder("catboost").fit_transform(noise, y)) == pytest.approx(0.5, abs=0.06)


def test_a_tree_cannot_read_the_target_back_from_leave_one_out() -> None:
    noise, y = one_column(np.random.default_rng(2).integers(0, 5, 2000).astype(str)), np.arange(2000) % 2

    def accuracy(values: Any) -> float:
        return DecisionTreeClassifier(random_state=0).fit(values, y).score(values, y)

    assert accuracy(ce.LeaveOneOutEncoder().fit_transform(noise, y)) > 0.95
    assert accuracy(make_encoder("leave_one_out").fit_transform(noise, y)) < 0.6


@pytest.mark.parametrize("name", ["target", "james_stein"])
def test_a_level_of_one_row_is_shrunk(name: str) -> None:
    frame = pd.concat([FRAME, one_column(["lone"])], ignore_index=True)
    value = new_rows(make_encoder(name).fit(frame, [*AMOUNT, 5.0]), one_column(["lone"])).item()
    assert AMOUNT.mean() < value < 3.5


@pytest.mark.parametrize("binary", [False, True])
def test_glmm_recovers_planted_effects_without_bias(binary: bool) -> None:
    random = np.random.default_rng(3)
    effects, level = random.normal(0, 0.8, 400), random.integers(0, 400, 8000)
    y = random.random(8000) < expit(effects[level] - 1) if binary else 50 + effects[level] + random.normal(0, 2, 8000)
    found = new_rows(make_encoder("glmm").fit(one_column(level), y), one_column(range(401)))[:, 0]
    slope, offset = np.polyfit(found[:-1], effects, 1)
    assert (slope, offset, found[-1]) == (pytest.approx(1, abs=0.12), pytest.approx(0, abs=0.12), 0)
    assert np.corrcoef(found[:-1], effects)[0, 1] > 0.8


def test_quantile_refuses_labels() -> None:
    with pytest.raises(InputError, match="numeric target"):
        make_encoder("quantile").fit(FRAME, np.array(list("xyz"))[CODES % 3])


def test_a_cross_sees_what_neither_column_shows() -> None:
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"side": random.choice(["l", "r"], 2000), "x": random.normal(size=2000)})
    y = (frame["side"] == "l") ^ (frame["x"] > 0)
    assert roc_auc_score(y, make_encoder("cross").fit_transform(frame, y)) > 0.97
    assert roc_auc_score(y, make_encoder("target").fit_transform(frame[["side"]], y)) < 0.55
    assert new_rows(make_encoder("cross").fit(frame, y), {"side": "up", "x": 1}) == pytest.approx(y.mean())


def test_a_grid_finds_a_spot_despite_a_stray_point() -> None:
    places = pd.DataFrame(np.random.default_rng(5).uniform([50, 3], [54, 7], (3000, 2)), columns=["lat", "lon"])
    places.iloc[0] = -80
    y = np.hypot(places["lat"] - 52, places["lon"] - 5) < 1
    assert roc_auc_score(y, make_encoder("grid", n_cells=10).fit_transform(places, y)) > 0.97


def test_a_child_is_shrunk_toward_its_parent() -> None:
    frame = pd.DataFrame({"city": list("aabccc"), "land": list("NNNSSS")})
    encoder = make_encoder("hierarchy", smoothing=1, task="regression").fit(frame, [9, 9, 6, 0, 0, 0])
    later = pd.DataFrame({"city": ["b", "new", "c", "new"], "land": ["N", "N", "N", "new"]})
    north = (24 + 4) / 4
    assert_allclose(new_rows(encoder, later)[:, 0], [(6 + north) / 2, north, north, 4])


def test_a_hierarchy_beats_the_child_alone_on_rare_children() -> None:
    random = np.random.default_rng(6)
    city = random.integers(0, 1000, 2000)
    truth = random.normal(size=10)[city % 10] + random.normal(0, 0.3, 1000)[city]
    frame, y = pd.DataFrame({"city": city, "land": city % 10}), truth + random.normal(size=2000)
    alone = make_encoder("target", ordered=False).fit_transform(frame[["city"]], y)[:, 0]
    assert (
        np.std(make_encoder("hierarchy", ordered=False).fit_transform(frame, y)[:, 0] - truth)
        < np.std(alone - truth) / 2
    )


@pytest.mark.parametrize("name", ["cross", "grid", "hierarchy", "relative"])
def test_a_wrong_number_of_fields_is_refused(name: str) -> None:
    with pytest.raises(InputError, match=f"The {name} encoder reads .* got 1 feature"):
        make_encoder(name).fit(FRAME, CLASS)
