"""A label that comes back in another case or with other spaces is that label, in `transform` and in every export."""

import pickle
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import pytest
from encoders.cases import one_column
from export.engines import DuckDB, assert_sql_agrees
from export.plans import fitted
from export.runtime import assert_onnx_agrees
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from encadvisor import Advice, advise, load, make_encoder, profile
from encadvisor.export.sql import to_sql

LABELS = ["Paris", "New York", "Oslo", "McAllen", "Évry", "Straße", "İzmir", "mW", "AB12", "Yes", "城市"]
SAME = {
    "paris ": "Paris",
    "\tpARIS\u00a0": "Paris",
    "new  York": "New York",
    "OSLO": "Oslo",
    "Ｎｅｗ\u3000ＹＯＲＫ": "New York",
    "ＡＢ１２": "AB12",
    "MCALLEN": "McAllen",
    "E\u0301VRY": "Évry",
    "STRASSE": "Straße",
    " İZMIR": "İzmir",
    " mW": "mW",
    "AB12 ": "AB12",
    "yES": "Yes",
    "城市\u3000": "城市",
}
OTHERS = ["MW", "ab12", "oSLo", "ａｂ１２", "Par is", "Evry", "Rome"]
ROWS = pd.DataFrame({"city": LABELS * 24, "size": ["small", "medium", "large"] * 88})
Y = np.arange(264) % 11 + np.arange(264) % 3 + np.random.default_rng(0).normal(size=264)


def later(cities: Any, size: str) -> pd.DataFrame:
    return pd.DataFrame({"city": list(cities), "size": size}).set_axis(range(1000, 1000 + len(cities)))


@pytest.fixture(scope="module", params=["linear", "boosting"])
def advice(request: pytest.FixtureRequest) -> Advice:
    return advise(ROWS, Y, request.param, columns={"city": "nominal"}, portable=True, n_trials=0, progress=False)


@pytest.mark.parametrize("text", [*SAME, *OTHERS])
def test_transform_merges_what_fit_would_have_merged(text: str) -> None:
    at_fit = profile(one_column([*LABELS * 20, text]))["c"].aliases.get(text)
    assert at_fit == SAME.get(text)
    transformer = fitted([(make_encoder("label"), ["c"])], one_column(LABELS))
    assert transformer.transform({"c": text}).item() == (sorted(LABELS).index(at_fit) if at_fit else -1)


@pytest.mark.parametrize("portable", [False, True])
@pytest.mark.parametrize("city", ["nominal", "target"])
def test_advice_and_its_copies_know_a_new_spelling(city: str, portable: bool, tmp_path: Path) -> None:
    advice = advise(ROWS, Y, "linear", columns={"city": city}, portable=portable, n_trials=0, progress=False)
    expected = advice.transformer.transform(later(SAME.values(), "large"))
    assert not np.allclose(expected[0], advice.transformer.transform(later(["Rome"], "large")))
    advice.save(tmp_path / "plan")
    exec(advice.to_python(), variables := {})
    refitted = variables["transformer"].fit(ROWS, Y)
    for each in (advice.transformer, load(tmp_path / "plan"), pickle.loads(pickle.dumps(advice)).transformer, refitted):
        assert_array_equal(each.transform(later(SAME, " LARGE")), expected)


def test_sql_knows_them_too(engine: DuckDB, advice: Advice) -> None:
    assert_sql_agrees(engine, advice.transformer, later([*SAME, *OTHERS, *LABELS, None], " LARGE"))


def test_onnx_knows_them_too(advice: Advice) -> None:
    assert_onnx_agrees(advice.transformer, later([*SAME, *OTHERS, *LABELS, None], " LARGE"))


_PIECES = ["ash", "ASH", "Birch", "bIRCH", "a", "B", "1", "-", " ", "\t", "ß", "SS", "ς", "Σ", "İ", "ı", "É", "e\u0301"]
_TEXTS = st.lists(st.sampled_from([*_PIECES, "Ａ", "ǅ", "yes", "No", "true"]), max_size=3).map("".join)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(_TEXTS, min_size=1, max_size=25), st.sampled_from([None, 3]))
def test_exports_agree_on_any_spellings_and_training_rows_are_left_alone(
    engine: DuckDB, labels: list[str], max_levels: int | None
) -> None:
    training = one_column(labels)
    transformer = fitted([(make_encoder("onehot", max_levels=max_levels), ["c"])], training)
    assert_array_equal(transformer.transform(training), transformer.fit_transform(training))
    changes = (str, str.lower, str.upper, str.title, str.swapcase, str.strip, " {}\n".format)
    respelt = one_column([change(label) for label in labels for change in changes])
    assert_sql_agrees(engine, transformer, respelt)
    assert_onnx_agrees(transformer, respelt)


def test_a_training_row_in_another_spelling_keeps_its_out_of_fold_values() -> None:
    rows = ROWS.assign(key=range(len(ROWS)))
    transformer = fitted([(make_encoder("target"), ["city"])], rows, Y)
    assert_array_equal(
        transformer.transform(rows.assign(city=rows["city"] + " ")[::-1])[::-1], transformer.transform(rows)
    )


def test_without_respelling_a_new_spelling_is_unseen() -> None:
    transformer = fitted([(make_encoder("label"), ["city"])], ROWS, respell=False)
    assert transformer.transform({"city": "paris"}).item() == -1


def test_it_keeps_no_label_that_the_encoders_forget() -> None:
    frame = pd.DataFrame({"c": ["Paris"] * 5 + ["secret town"], "note": [f"secret note {k}" for k in range(6)]})
    steps = [(make_encoder("onehot", min_rows=2), ["c"]), (make_encoder("ngrams"), ["note"])]
    assert b"secret" not in pickle.dumps(fitted(steps, frame))


@pytest.mark.parametrize("labels", [("Yes", "No"), ("t", "f"), ("True", "False")])
def test_labels_that_a_loader_turned_into_booleans_are_still_known(labels: tuple[str, str], tmp_path: Path) -> None:
    transformer = fitted([(make_encoder("label"), ["c"])], one_column(labels))
    one_column(labels).to_csv(tmp_path / "rows.csv", index=False)
    with duckdb.connect() as connection:
        connection.read_csv(str(tmp_path / "rows.csv")).create("t")
        assert connection.table("t").df()["c"].dtype == bool
        assert_allclose(connection.sql(to_sql(transformer, "t")).df(), [[1], [0]])
    assert_array_equal(transformer.transform(one_column([True, False])), [[1], [0]])


def test_sql_reads_serial_numbers_and_loosely_spelt_numbers(engine: DuckDB) -> None:
    rows = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=60).strftime("%d/%m/%Y"), "x": np.arange(60.0)})
    transformer = fitted([(make_encoder("datetime"), ["day"]), (make_encoder("number"), ["x"])], rows)
    new = pd.DataFrame({"day": ["25/02/2024", "45347", "45347,26", "4534", None], "x": ["2", " 2", "+3", ".5", "1e3"]})
    assert_array_equal(*transformer.transform(new)[:2])
    assert_sql_agrees(engine, transformer, new)


@pytest.mark.parametrize("pooled", [["true", "TRUE"], [" False", "yes"]])
def test_a_pooled_training_label_is_not_respelt(engine: DuckDB, pooled: list[str]) -> None:
    rows = ROWS.assign(flag=["Yes", "No"] * 131 + pooled)
    transformer = fitted([(make_encoder("onehot", min_rows=5), ["flag"]), (make_encoder("target"), ["city"])], rows, Y)
    assert_array_equal(transformer.fit_transform(rows, Y), transformer.transform(rows))
    assert_sql_agrees(engine, transformer, later(["Oslo"] * 2, "large").assign(flag=pooled))
