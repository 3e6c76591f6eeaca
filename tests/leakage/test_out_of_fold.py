"""No row is encoded with its own target, its own group's, or that of its own or a later time."""

import pickle
from collections.abc import Callable
from typing import Any

import category_encoders
import numpy as np
import pandas as pd
import polars as pl
import pytest
from encoders.cases import SUPERVISED, as_array, columns_for, encoder_for, new_rows, one_column
from numpy.testing import assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import TargetEncoder

from encadvisor.encoders import make_encoder
from encadvisor.errors import InputError
from encadvisor.estimator import EncodingTransformer
from encadvisor.leakage.folds import inner_folds

N_ROWS = 4000


def noise(seed: int) -> tuple[pd.DataFrame, pd.Series]:
    random = np.random.default_rng(seed)
    levels = random.integers(0, 1000, (3, N_ROWS))
    frame = pd.DataFrame({"a": [f"k{k}" for k in levels[0]], "b": levels[1], "x": levels[2] / 7})
    frame.index = pd.Index([f"row{seed}.{row}" for row in range(N_ROWS)])
    return frame, pd.Series(random.integers(0, 2, N_ROWS), frame.index)


FRAME, Y = noise(0)
SOME = np.random.default_rng(1).permutation(N_ROWS)[:3000]
ALL = np.arange(N_ROWS)
VIEWS: dict[str, tuple[Callable[[pd.DataFrame], Any], np.ndarray]] = {
    "whole": (lambda frame: frame, ALL),
    "subset": (lambda frame: frame.iloc[SOME], SOME),
    "subset without its index": (lambda frame: frame.iloc[SOME].reset_index(drop=True), SOME),
    "with new rows": (lambda frame: pd.concat([frame, noise(2)[0]], ignore_index=True), ALL),
    "other dtypes": (lambda frame: frame.iloc[SOME].astype({"a": "category", "b": str, "x": "float32"}), SOME),
    "other column order": (lambda frame: frame.iloc[SOME, ::-1].assign(extra=1), SOME),
    "polars": (lambda frame: pl.from_pandas(frame.iloc[SOME]), SOME),
}


def training_auc(transformer: Any, view: str) -> np.ndarray:
    show, rows = VIEWS[view]
    values = as_array(transformer.transform(show(FRAME)))[: len(rows)]
    return np.array([roc_auc_score(Y.iloc[rows], column) for column in values.T[:2]])


@pytest.fixture(scope="module")
def safe() -> EncodingTransformer:
    steps = [("t", make_encoder("m_estimate"), ["a", "b"]), ("x", make_encoder("number"), ["x"])]
    return EncodingTransformer(steps).fit(FRAME, Y)


@pytest.mark.parametrize("view", VIEWS)
def test_noise_stays_noise(safe: EncodingTransformer, view: str) -> None:
    copy = pickle.loads(pickle.dumps(safe))
    assert training_auc(safe, view) == pytest.approx(0.5, abs=0.05)
    assert_array_equal(training_auc(copy, view), training_auc(safe, view))
    copy.set_params(as_new=True)  # the control
    assert (training_auc(copy, view) > 0.7).all()


def test_a_plain_column_transformer_does_leak() -> None:
    plain = ColumnTransformer([("t", TargetEncoder(), ["a", "b"])]).fit(FRAME, Y)
    assert (training_auc(plain, "whole") > 0.7).all()


def test_new_rows_get_the_full_data_values_even_under_training_labels(safe: EncodingTransformer) -> None:
    later = noise(2)[0].set_axis(FRAME.index)
    expected = category_encoders.MEstimateEncoder(cols=["a", "b"]).fit(FRAME, Y).transform(later)
    np.testing.assert_allclose(safe.transform(later), expected)


def test_repeated_rows_are_known_by_their_labels() -> None:
    frame = FRAME[["a"]]
    transformer = EncodingTransformer([("t", make_encoder("m_estimate"), ["a"])])
    out_of_fold = transformer.fit_transform(frame, Y)
    assert_array_equal(transformer.transform(frame.iloc[SOME]), out_of_fold[SOME])
    assert_array_equal(transformer.transform(frame.reset_index(drop=True)), out_of_fold)
    unlabelled = frame.iloc[SOME].reset_index(drop=True)
    with pytest.raises(InputError, match="fit_transform"):
        transformer.transform(unlabelled)


@pytest.mark.parametrize("kind", ["float", "date", "zoned", "bool"])
@pytest.mark.parametrize("direction", [1, -1], ids=["to text", "from text"])
def test_a_row_is_known_across_a_trip_through_text(kind: str, direction: int) -> None:
    codes = FRAME["b"][:300] % 40
    days = pd.to_datetime(codes, unit="D")
    levels = {"float": codes / 2, "date": days, "zoned": days.dt.tz_localize("Asia/Tokyo"), "bool": codes > 20}[kind]
    typed = pd.DataFrame({"c": levels, "key": range(300)})
    first, then = [typed, typed.astype(str)][::direction]
    transformer = EncodingTransformer([("t", make_encoder("m_estimate"), ["c"])])
    out_of_fold = transformer.fit_transform(first, Y[:300])
    assert_array_equal(transformer.transform(then[::-1].reset_index(drop=True)), out_of_fold[::-1])


def test_a_standalone_encoder_knows_its_training_rows_but_not_a_list_of_levels() -> None:
    frame, encoder = one_column(list("aabbab") * 5), make_encoder("leave_one_out", task="regression")
    y = np.arange(30.0)
    out_of_fold = encoder.fit_transform(frame, y)
    assert_array_equal(encoder.transform(frame[3:20]), out_of_fold[3:20])
    assert encoder.transform(one_column(["a"])).item() == pytest.approx(y[frame["c"] == "a"].mean())


def test_pickles_hold_no_training_values_beyond_the_levels(safe: EncodingTransformer) -> None:
    assert b"row0." not in pickle.dumps(safe)


def blocky(shape: str) -> tuple[pd.DataFrame, np.ndarray, dict[str, np.ndarray]]:
    """Rows in units that share a target by chance. Only a row's own unit says anything about it."""
    random = np.random.default_rng(0)
    unit = random.permutation(2400) // (1 if shape == "rows" else 4)
    n_units = unit.max() + 1
    level = (random.permutation(n_units) % 600)[unit]
    spelling = np.array(["".join(word) for word in random.choice(list("abcdefghijklmnop"), (600, 6))])
    frame = pd.DataFrame({"shop": spelling[level], "region": "x", "amount": level % 25, "size": level // 25})
    given = {"rows": {}, "groups": {"groups": unit}, "time": {"time": unit}}
    both = {"groups": unit, "time": random.permutation(2400)}
    return frame, random.integers(0, 2, n_units)[unit], given.get(shape, both)


@pytest.mark.parametrize("shape", ["groups", "time", "groups in time"])
def test_bands_keep_a_unit_from_itself(shape: str) -> None:
    """The rows of a unit agree, so their levels look real and get bands. Single rows of noise would get none."""
    frame, y, given = blocky(shape)

    def best_area(**given: np.ndarray) -> float:
        values = encoder_for("bands").fit_transform(frame[["shop"]], y, **given)
        return max(abs(roc_auc_score(y, each) - 0.5) for each in values.T)

    assert best_area(**given) < 0.07
    assert best_area() > 0.2


@pytest.mark.parametrize("name", [name for name in SUPERVISED if name != "bands"])
@pytest.mark.parametrize("shape", ["rows", "groups", "time", "groups in time"])
def test_every_supervised_encoder_keeps_a_unit_from_itself(name: str, shape: str) -> None:
    frame, y, given = blocky(shape)
    params = {"grid": {"n_cells": 25}}.get(name, {})
    # Fixed, since on pure noise the estimated shrinkage would hide a leak.
    params |= {"smoothing": 1} if name in ("target", "cross", "grid", "hierarchy") else {}
    encoder, frame = encoder_for(name, **params), frame[["shop"] if name == "joint" else columns_for(name)]
    assert roc_auc_score(y, encoder.fit_transform(frame, y, **given)[:, 0]) == pytest.approx(0.5, abs=0.07)
    # The controls: full-data values, and folds that ignore the units.
    leaking = encoder.fit_transform(frame, y) if given else new_rows(encoder, frame)
    assert roc_auc_score(y, leaking[:, 0]) > 0.7


@pytest.mark.parametrize("name", ["m_estimate", "leave_one_out", "woe", "catboost", "hierarchy", "cross"])
def test_later_targets_do_not_move_earlier_rows(name: str) -> None:
    frame, y, _ = blocky("rows")
    time, params = np.arange(2400) // 100, {"smoothing": 1} if name in ("hierarchy", "cross") else {}
    reshuffled = np.append(y[:1200], y[:1199:-1])  # the prior is the same

    def early(y: np.ndarray, **given: np.ndarray) -> np.ndarray:
        return encoder_for(name, **params).fit_transform(frame[columns_for(name)], y, **given)[:1300]

    assert np.allclose(early(y, time=time), early(reshuffled, time=time))
    assert not np.allclose(early(y), early(reshuffled))


def test_the_folds_of_a_long_table_are_even_and_do_not_repeat() -> None:
    fold = inner_folds(200_000, None, None, seed=0).of_row
    assert np.bincount(fold) == pytest.approx(40_000, rel=0.01)
    for lag in (1, 5, 2**16):
        assert np.mean(fold[lag:] == fold[:-lag]) == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("timed", [False, True])
def test_what_a_row_may_see(grouped: bool, timed: bool) -> None:
    groups, time = np.random.default_rng(0).integers(0, 60, (2, 300))
    folds = inner_folds(300, groups if grouped else None, time if timed else None, seed=0)
    sees = folds.sees[folds.of_row][:, folds.of_row]
    assert not sees.diagonal().any()
    assert not (grouped and sees[groups[:, None] == groups].any())
    assert not (timed and sees[time[:, None] <= time].any())
    assert sees.mean() > 0.2


@pytest.mark.parametrize("label", ["y", 7, ("y", "")])
def test_a_target_given_by_any_label_is_not_a_feature(label: Any) -> None:
    frame = {"c": list("ab") * 10, label: [0, 1, 1, 0] * 5}
    assert make_encoder("target").fit(frame, label).get_feature_names_out().tolist() == ["c_target"]
    transformer = EncodingTransformer([("all", make_encoder("label"), slice(None))])
    assert transformer.fit(frame, label).get_feature_names_out().tolist() == ["c_label"]
