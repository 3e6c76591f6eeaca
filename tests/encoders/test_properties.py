"""Properties of every encoder over generated tables."""

import pickle
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from encoders.cases import NAMES, NEED_CLASSES, SUPERVISED, columns_for, encoder_for
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from encadvisor.estimator import EncodingTransformer

quick = settings(
    max_examples=6, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
_LEVELS = (
    st.none()
    | st.sampled_from(["ash", "Ash ", "elm-1", "a,b", "10", "010", "None", "", "\0", "🌲"])
    | st.text(max_size=4)
)
_CELLS = {
    "shop": _LEVELS,
    "region": st.sampled_from(["hill", "coast", None]),
    "amount": st.none() | st.floats(-1e6, 1e6, allow_subnormal=False).map(lambda number: round(number, 3)),
    "size": st.integers(-3, 40),
    "day": st.dates(pd.Timestamp("1950").date(), pd.Timestamp("2100").date()).map(str),
}
tables = st.lists(st.fixed_dictionaries(_CELLS), min_size=6, max_size=20).map(pd.DataFrame)
DTYPES = st.sampled_from(["object", "category", "nullable", "arrow", "polars"])


def plan(name: str, **params: Any) -> EncodingTransformer:
    return EncodingTransformer(
        [("step", encoder_for(name, **params), columns_for(name)), ("key", "passthrough", "key")]
    )


def retyped(frame: pd.DataFrame, dtype: str) -> Any:
    if dtype == "polars":
        return pl.from_pandas(frame)
    if dtype in ("category", "object"):
        return frame.astype(dtype)
    return frame.convert_dtypes(dtype_backend="pyarrow" if dtype == "arrow" else "numpy_nullable")


@pytest.mark.parametrize("name", NAMES)
@quick
@given(train=tables, later=tables, dtype=DTYPES, order=st.permutations([*_CELLS, "key"]))
def test_a_new_row_s_values_depend_on_the_row_alone(
    name: str, train: pd.DataFrame, later: pd.DataFrame, dtype: str, order: list[str]
) -> None:
    train, later = train.assign(key=range(len(train))), later.assign(key=-1)
    transformer = plan(name).fit(train, np.arange(len(train)) % 2)
    expected = transformer.transform(later)
    assert np.isfinite(expected).all()
    same = {
        "alone": np.vstack([transformer.transform(later[row : row + 1].set_axis([0])) for row in range(3)]),
        "beside the training rows": transformer.transform(later.to_dict("records") + train.to_dict("records")),
        "retyped": transformer.transform(retyped(later[order], dtype)),
        "unpickled": pickle.loads(pickle.dumps(transformer)).transform(later),
    }
    for how, values in same.items():
        assert_allclose(values[: len(later)], expected[: len(values)], atol=1e-9, err_msg=how)


@pytest.mark.parametrize("name", NAMES)
@quick
@given(train=tables, later=tables, dtype=DTYPES, order=st.permutations([*_CELLS, "key"]))
def test_dtypes_and_column_order_at_fit_change_nothing(
    name: str, train: pd.DataFrame, later: pd.DataFrame, dtype: str, order: list[str]
) -> None:
    train, later, y = train.assign(key=range(len(train))), later.assign(key=-1), np.arange(len(train)) % 2
    # To the additive model, the category dtype declares that numbers are levels.
    kept = train.select_dtypes("number") if dtype == "category" and name == "joint" else {}
    twin = retyped(train[order], dtype).assign(**kept) if len(kept) else retyped(train[order], dtype)
    first, second = plan(name), plan(name)
    assert_allclose(second.fit_transform(twin, y), first.fit_transform(train, y), atol=1e-9)
    assert_allclose(second.transform(later), first.transform(later), atol=1e-9)
    assert second.get_feature_names_out().tolist() == first.get_feature_names_out().tolist()


@pytest.mark.parametrize("name", [name for name in NAMES if name not in SUPERVISED])
@quick
@given(train=tables)
def test_an_encoder_that_is_not_cross_fitted_ignores_the_target(name: str, train: pd.DataFrame) -> None:
    train, rows = train.assign(key=range(len(train))), np.arange(len(train))
    assert_allclose(plan(name).fit_transform(train, rows % 2), plan(name).fit_transform(train, rows % 3 == 0), atol=0)


# Promise 1 lets the prior and the strength of shrinkage use all rows, so both are held still.
FIXED_SHRINKAGE: dict[str, dict[str, Any]] = {
    **{name: {} for name in ("m_estimate", "probability_ratio", "leave_one_out", "catboost", "quantile")},
    **{name: {"smoothing": 2} for name in ("target", "cross", "grid", "hierarchy")},
}


@pytest.mark.parametrize("name", FIXED_SHRINKAGE)
@quick
@given(train=tables, seed=st.integers(0, 100))
def test_a_row_s_own_target_does_not_reach_it(name: str, train: pd.DataFrame, seed: int) -> None:
    # A last row that shares no level with the others takes the opposite change, which keeps the prior.
    apart = {"shop": "set apart", "region": "set apart", "amount": 1.0, "size": None}
    train = pd.DataFrame([*train.to_dict("records"), apart]).assign(key=range(len(train) + 1))
    transformer = plan(name, **FIXED_SHRINKAGE[name]).set_params(random_state=seed)
    others = list(np.arange(len(train) - 2) % 2)
    as_0, as_1 = (transformer.fit(train, [own, *others, 1 - own]).transform(train)[0] for own in (0, 1))
    assert_allclose(as_0, as_1, atol=1e-9)


@pytest.mark.parametrize("name", SUPERVISED)
@quick
@given(train=tables, seed=st.integers(0, 100))
@pytest.mark.parametrize("kind", ["binary", "multiclass", "regression"])
def test_twins_that_swap_targets_keep_their_values(name: str, kind: str, train: pd.DataFrame, seed: int) -> None:
    # Twins in one group: the swap moves no prior and no estimate of shrinkage, whatever the encoder.
    train = pd.concat([train[:1], train], ignore_index=True).assign(key=range(len(train) + 1))
    groups, others = np.maximum(train["key"], 1), list(np.arange(len(train) - 2) % (2 if kind == "binary" else 3))
    task = "regression" if kind == "regression" and name not in NEED_CLASSES else "classification"
    transformer = plan(name).set_params(random_state=seed, task=task)
    first, second = (transformer.fit(train, [own, 1 - own, *others], groups=groups).transform(train) for own in (0, 1))
    assert_allclose(first[:2], second[:2], atol=1e-6)
