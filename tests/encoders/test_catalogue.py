"""What every encoder in the catalogue does."""

import dataclasses
import inspect
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from encoders.cases import NAMES, NEED_CLASSES, SUPERVISED, as_array, columns_for, encoder_for, shops, target_for
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator

from encadvisor.encoders import CATALOGUE, make_encoder
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.program.operations import PYTHON_ONLY, in_order
from encadvisor.table import Table

TRAIN, LATER = shops(), shops(40, seed=5).set_axis(range(1000, 1040))
Y = target_for(TRAIN, "binary")
every_encoder = pytest.mark.parametrize("name", NAMES)


def fitted(name: str) -> Any:
    return encoder_for(name).fit(TRAIN[columns_for(name)], Y)


@every_encoder
@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_training_rows_get_the_same_finite_named_values_again(name: str, kind: str) -> None:
    frame, y, encoder = TRAIN[columns_for(name)], target_for(TRAIN, kind), encoder_for(name)
    if kind == "regression" and name in NEED_CLASSES:
        with pytest.raises(InputError, match="needs a target of classes"):
            encoder.fit(frame, y)
        return
    before = frame.copy(deep=True)
    values = as_array(encoder.fit_transform(frame, y, sample_weight=np.arange(len(frame)) % 4))
    assert values.shape == (len(frame), len(set(encoder.get_feature_names_out())))
    assert np.isfinite(values).all()
    assert name == "drop" or values.std(axis=0).any()
    assert_array_equal(as_array(encoder.transform(frame)), values)
    pd.testing.assert_frame_equal(frame, before)


@every_encoder
def test_any_later_row_works(name: str) -> None:
    encoder = fitted(name)
    width = len(encoder.get_feature_names_out())
    for cell in ("never seen", None, np.nan, pd.NA, 1e9, np.inf, True, ["a", "list"], pd.Timestamp("2200-01-01")):
        values = as_array(encoder.transform([dict.fromkeys(columns_for(name), cell)]))
        assert values.shape == (1, width)
        assert np.isfinite(values).all()
    assert encoder.transform(LATER[:0]).shape == (0, width)


@every_encoder
def test_the_container_and_the_batch_change_nothing(name: str) -> None:
    encoder = fitted(name)
    expected = as_array(encoder.transform(LATER))
    twins = [
        LATER.iloc[:, ::-1],
        LATER.astype("category"),
        LATER.astype(object),
        LATER.convert_dtypes(),
        LATER.convert_dtypes(dtype_backend="pyarrow"),
        pl.from_pandas(LATER),
        pa.Table.from_pandas(LATER),
        LATER.to_dict("records"),
    ]
    for twin in twins:
        assert_allclose(as_array(encoder.transform(twin)), expected, atol=1e-12)
    assert_allclose(as_array(encoder.transform(LATER.iloc[7].to_dict())), expected[7:8], atol=1e-12)
    assert_array_equal(as_array(pickle.loads(pickle.dumps(encoder)).transform(LATER)), expected)


@every_encoder
@pytest.mark.parametrize("shape", ["one row", "one level", "all missing", "one class"])
def test_a_degenerate_table_gives_finite_values(name: str, shape: str) -> None:
    whole = TRAIN.dropna()[columns_for(name)][:12]
    frame = {"one row": whole[:1], "one level": whole.iloc[[0] * 12], "all missing": whole.mask(whole.notna())}
    frame = frame.get(shape, whole)
    encoder = encoder_for(name)
    values = encoder.fit_transform(frame, np.arange(len(frame)) % (1 if shape == "one class" else 2))
    assert np.isfinite(np.vstack([as_array(values), as_array(encoder.transform(LATER))])).all()


def assert_plain(value: Any) -> None:
    assert not isinstance(value, pd.Index | pd.Series | pd.DataFrame | BaseEstimator)
    if dataclasses.is_dataclass(value):
        assert_plain([getattr(value, field.name) for field in dataclasses.fields(value)])
    elif isinstance(value, dict):
        assert_plain(list(value.items()))
    elif isinstance(value, list | tuple):
        for item in value:
            assert_plain(item)
    elif isinstance(value, np.ndarray):
        assert value.dtype != object or all(isinstance(item, str) for item in value)
    else:
        assert value is None or isinstance(value, str | int | float | np.number | sparse.csr_matrix)


@every_encoder
def test_fitted_state_is_plain_data(name: str) -> None:
    encoder, table = encoder_for(name), Table.of(TRAIN[columns_for(name)])
    encoder.choose_fields(table)
    learnt = encoder.learn(table, Training.of(table, Y))
    assert_plain([learnt, *vars(encoder).values()])
    special = {type(each) for each in in_order([learnt.operation])} & set(PYTHON_ONLY)
    assert special <= set(encoder.operations)


@every_encoder
def test_it_is_documented(name: str) -> None:
    description = (inspect.getdoc(CATALOGUE[name]) or "").split("Parameters:")[0]
    assert "missing" in description.lower()
    assert f"`{name}`" in (Path(__file__).parents[2] / "docs" / "encoders.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", SUPERVISED)
def test_a_supervised_encoder_asks_for_its_target(name: str) -> None:
    with pytest.raises(InputError, match="requires y"):
        encoder_for(name).fit(TRAIN[columns_for(name)])


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("basen", "base", 1),
        ("bins", "n_bins", 0),
        ("catboost", "a", -1),
        ("count", "scale", "robust"),
        ("count", "weight", "heavy"),
        ("cross", "n_bins", 1.5),
        ("cyclic", "basis", "waves"),
        ("datetime", "parts", "all"),
        ("dummy", "order", ["a", "a"]),
        ("grid", "n_cells", 0),
        ("hashing", "n_components", 0),
        ("hierarchy", "smoothing", "much"),
        ("james_stein", "variance", "both"),
        ("m_estimate", "m", float("nan")),
        ("multi_hot", "max_items", 0),
        ("ngrams", "max_size", 2),
        ("onehot", "max_levels", -3),
        ("ordinal", "order", 5),
        ("polynomial", "degree", 0),
        ("polynomial", "positions", [1, 2]),
        ("probability_ratio", "m", 0),
        ("quantile", "quantile", 1.5),
        ("relative", "how", "sum"),
        ("split", "separator", ""),
        ("target", "smoothing", -2),
        ("woe", "regularization", 0),
    ],
)
def test_a_bad_parameter_is_refused_with_the_rule_and_the_value(name: str, parameter: str, value: Any) -> None:
    with pytest.raises(InputError, match=f"{parameter}.* must ") as refusal:
        encoder_for(name, **{parameter: value}).fit(TRAIN[columns_for(name)], Y)
    assert repr(value) in str(refusal.value)


def test_a_wrong_name_points_to_the_right_one() -> None:
    with pytest.raises(InputError, match="Did you mean 'helmert'"):
        make_encoder("helmet")
    with pytest.raises(InputError, match="Did you mean 'smoothing'"):
        make_encoder("target", smooth=3)
