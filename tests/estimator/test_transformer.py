"""`EncodingTransformer` among scikit-learn's tools."""

from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from encoders.cases import as_array, shops, target_for
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_html_repr

from encadvisor.encoders import make_encoder
from encadvisor.errors import InputError
from encadvisor.estimator import EncodingTransformer

FRAME, LATER = shops(), shops(30, seed=3).set_axis(range(500, 530))
Y = target_for(FRAME, "binary")
UNIT = np.arange(len(FRAME)) // 6


def plan(**options: Any) -> EncodingTransformer:
    steps = [
        ("mean", make_encoder("target"), ["shop"]),
        ("own", make_encoder("native"), ["region"]),
        ("amounts", make_encoder("number", impute=True, scale="standard"), ["amount", "size"]),
        ("unused", "drop", ["day"]),
    ]
    return EncodingTransformer(steps, **options)


def pipeline(**options: Any) -> Pipeline:
    return Pipeline([("encode", plan(**options)), ("model", LogisticRegression())])


@pytest.mark.parametrize(
    ("output", "kind"), [("dense", np.ndarray), ("sparse", sparse.csr_matrix), ("frame", pd.DataFrame)]
)
def test_the_container_is_fixed_at_fit(output: str, kind: type) -> None:
    transformer, expected = plan(output=output).fit(FRAME, Y), plan().fit(FRAME, Y).transform(LATER)
    for n_rows in (0, 1, 30):
        values = transformer.transform(LATER[:n_rows])
        assert isinstance(values, kind)
        assert_array_equal(as_array(values), expected[:n_rows])


@pytest.mark.parametrize("output", ["dense", "sparse", "frame"])
@pytest.mark.parametrize(("library", "kind"), [("pandas", pd.DataFrame), ("polars", pl.DataFrame)])
@pytest.mark.parametrize("source", [LATER, pl.from_pandas(LATER)], ids=["from pandas", "from polars"])
def test_set_output(output: str, library: str, kind: type, source: Any) -> None:
    transformer = clone(plan(output=output).set_output(transform=library))
    assert isinstance(transformer.fit_transform(FRAME, Y), kind)
    values = transformer.transform(source)
    assert isinstance(values, kind)
    assert list(values.columns) == list(transformer.get_feature_names_out())
    assert_array_equal(values.to_numpy().astype(float), plan().fit(FRAME, Y).transform(LATER))
    assert len(transformer.transform(source[:0])) == 0


def test_a_frame_keeps_the_index_and_the_categories() -> None:
    with config_context(transform_output="pandas"):
        values = plan(output="frame").fit(FRAME, Y).transform(LATER)
    assert values.index.equals(LATER.index)
    assert values["region_category"].dtype == "category"


def test_it_can_be_inspected_like_any_column_transformer() -> None:
    transformer = plan().fit(FRAME, Y)
    assert list(transformer.named_transformers_["mean"].get_feature_names_out()) == ["shop_target"]
    assert transformer["own"] is transformer.named_transformers_.own
    assert transformer.output_indices_["amounts"] == slice(2, 6)
    assert clone(transformer).set_params(mean__smoothing=3).get_params()["mean__smoothing"] == 3
    for shown in (plan(), transformer, pipeline().fit(FRAME, Y)):
        assert "TargetEncoder" in repr(shown)
        assert "TargetEncoder" in estimator_html_repr(shown)


def test_only_the_columns_in_use_are_needed() -> None:
    transformer = plan().fit(FRAME, Y)
    assert_array_equal(transformer.transform(LATER.drop(columns="day")), transformer.transform(LATER))
    with pytest.raises(InputError, match="'region'"):
        transformer.transform(LATER.drop(columns="region"))


def test_writing_to_the_output_changes_nothing_else() -> None:
    frame = FRAME.copy()
    for step in (("t", make_encoder("target"), ["shop"]), ("n", make_encoder("number"), ["amount"])):
        transformer = EncodingTransformer([step])
        values = transformer.fit_transform(frame, Y)
        expected, values[:] = values.copy(), -1
        assert_array_equal(transformer.transform(frame), expected)


def test_no_steps_give_a_constant() -> None:
    assert_array_equal(EncodingTransformer([]).fit(FRAME, Y).transform(LATER), np.ones((30, 1)))


@pytest.mark.parametrize(
    "columns",
    [
        ["amount", "size"],
        pd.Index(["amount", "size"]),
        [2, -2],
        slice(2, 4),
        slice("amount", "size"),
        np.array([False, False, True, True, False]),
        make_column_selector(dtype_include="number"),
    ],
)
def test_each_way_to_select_columns(columns: Any) -> None:
    transformer = EncodingTransformer([("n", "passthrough", columns), ("none", StandardScaler(), [])]).fit(FRAME)
    assert list(transformer.get_feature_names_out()) == ["amount", "size"]
    assert_array_equal(transformer.transform(LATER), LATER[["amount", "size"]])


@pytest.mark.parametrize(
    ("columns", "message"), [(["amont"], "Did you mean 'amount'"), ([True], "needs 5"), ([9], "no column 9")]
)
def test_a_bad_selection_is_refused(columns: Any, message: str) -> None:
    with pytest.raises(InputError, match=message):
        EncodingTransformer([("n", "passthrough", columns)]).fit(FRAME)


def test_integer_labels_are_not_positions() -> None:
    frame = pd.DataFrame({5: list("pqp"), 0: [1.5, 2.5, 0.5], "size": [1, 2, 3]})
    transformer = EncodingTransformer([("n", make_encoder("number"), [0]), ("c", make_encoder("count"), 5)])
    assert_array_equal(transformer.fit_transform(frame), [[1.5, 2], [2.5, 1], [0.5, 2]])


@pytest.mark.parametrize("role", ["groups", "time"])
@pytest.mark.parametrize("passed", ["by name", "as an array", "by routing"])
def test_a_clone_is_refitted_with_the_right_folds(role: str, passed: str) -> None:
    frame, cv = FRAME.assign(unit=UNIT), list(GroupKFold(2).split(FRAME, groups=UNIT))
    options = {role: "unit"} if passed == "by name" else {"required": [role]}
    params = {"by name": {}, "as an array": {f"encode__{role}": UNIT}, "by routing": {role: UNIT}}[passed]
    with config_context(enable_metadata_routing=passed == "by routing"):
        found = cross_validate(
            pipeline(**options), frame, Y, cv=cv, params=params, return_estimator=True, error_score="raise"
        )
        search = GridSearchCV(pipeline(**options), {"encode__mean__smoothing": ["auto"]}, cv=cv, error_score="raise")
        search.fit(frame, Y, **params)
    assert search.best_score_ == pytest.approx(found["test_score"].mean())
    for model, rows in [(found["estimator"][0], cv[0][0]), (search.best_estimator_, slice(None))]:
        values = model["encode"].transform(frame.iloc[rows])
        assert_allclose(values, plan().fit_transform(frame.iloc[rows], Y[rows], **{role: UNIT[rows]}))
        assert not np.allclose(values, plan().fit_transform(frame.iloc[rows], Y[rows]))


@pytest.mark.parametrize("role", ["groups", "time"])
def test_a_clone_never_falls_back_to_shuffled_folds(role: str) -> None:
    with pytest.raises(InputError, match=f"encode__{role}="):
        cross_val_score(pipeline(required=[role]), FRAME, Y, error_score="raise")
    with pytest.raises(InputError, match=f"{role}='unit' is not a column"):
        plan(**{role: "unit"}).fit(FRAME, Y)


def test_weights_come_from_a_column_or_from_fit() -> None:
    weights = 1 + UNIT % 5
    named = plan(sample_weight="w", ignore=["w"]).fit_transform(FRAME.assign(w=weights), Y)
    assert_array_equal(named, plan().fit_transform(FRAME, Y, sample_weight=weights))
    assert not np.allclose(named, plan().fit_transform(FRAME, Y))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sample_weight": -UNIT}, "at least 0"),
        ({"sample_weight": 0 * UNIT}, "Every sample_weight is zero"),
        ({"time": "day"}, "time='day' is missing"),
        ({"time": "shop"}, "time='shop' must hold"),
        ({"groups": UNIT[:5]}, "5 values"),
    ],
)
def test_unusable_fit_parameters_are_refused(given: dict[str, Any], message: str) -> None:
    with pytest.raises(InputError, match=message):
        plan().fit(FRAME, Y, **given)


def test_dates_as_text_order_the_rows_as_dates_do() -> None:
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(UNIT * 9, "D")
    assert_array_equal(
        plan().fit_transform(FRAME, Y, time=days.strftime("%d/%m/%Y")), plan().fit_transform(FRAME, Y, time=UNIT)
    )


def test_a_column_named_as_the_target_is_not_a_feature() -> None:
    frame, encoder = FRAME[["shop"]].assign(sold=Y), make_encoder("target")
    for transformer in (encoder, EncodingTransformer([("all", encoder, slice(None))])):
        assert list(transformer.fit(frame, "sold").get_feature_names_out()) == ["shop_target"]
        assert transformer.transform(LATER).shape == (30, 1)


def test_an_array_keeps_its_positions_when_a_column_is_ignored() -> None:
    array = np.arange(12).reshape(4, 3)
    transformer = EncodingTransformer([("n", "passthrough", [2])], ignore=[0]).fit(array)
    assert_array_equal(transformer.transform(array), array[:, 2:])


def test_category_codes_are_never_scaled() -> None:
    with pytest.raises(InputError, match="Categories cannot be scaled"):
        make_encoder("native", scale="standard").fit(FRAME[["shop"]])


def test_steps_that_give_nothing_give_the_constant_on_partitions_too() -> None:
    transformer = EncodingTransformer([("none", make_encoder("drop"), ["shop"])]).fit(FRAME)
    assert_array_equal(transformer.transform(dd.from_pandas(LATER, 2)).compute(), np.ones((len(LATER), 1)))


def test_the_remainder_weights_and_names_work_as_in_scikit_learn() -> None:
    frame = pd.DataFrame({"a": [1.0, 2.0, 4.0], "b": [3.0, 1.0, 2.0], "c": [5.0, 6.0, 9.0], "d": list("xyz")})
    steps = [("scale", StandardScaler(), ["a"]), ("gone", "drop", ["d"])]
    for remainder in ("passthrough", "drop", StandardScaler()):
        options = {"remainder": remainder, "transformer_weights": {"scale": 2}, "verbose_feature_names_out": True}
        ours, theirs = EncodingTransformer(steps, n_jobs=2, **options), ColumnTransformer(steps, **options)
        np.testing.assert_allclose(ours.fit_transform(frame), theirs.fit_transform(frame))
        assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
        assert ours.output_indices_ == theirs.output_indices_
        assert list(ours.named_transformers_) == list(theirs.named_transformers_)
        assert ours["scale"].mean_ == theirs["scale"].mean_


def test_text_can_be_passed_through() -> None:
    frame = pd.DataFrame({"a": [1.0, 2.0], "key": ["x", "y"]})
    transformer = EncodingTransformer([("a", make_encoder("number"), ["a"])], remainder="passthrough")
    assert transformer.fit_transform(frame).tolist() == [[1.0, "x"], [2.0, "y"]]
    pd.testing.assert_frame_equal(transformer.set_output(transform="pandas").transform(frame), frame, check_dtype=False)


def test_a_sparse_threshold_chooses_the_container_at_fit() -> None:
    frame, steps = pd.DataFrame({"a": range(50)}), [("a", make_encoder("onehot"), ["a"])]
    assert sparse.issparse(EncodingTransformer(steps, sparse_threshold=0.3).fit(frame).transform(frame[:1]))
    assert not EncodingTransformer(steps).fit(frame).sparse_output_
