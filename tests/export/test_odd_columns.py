"""Unusual dtypes and names are exported exactly, or refused with the way out."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from export.engines import DuckDB, as_new_rows, assert_sql_agrees
from export.plans import fitted
from export.runtime import assert_onnx_agrees

from encadvisor import advise, load, make_encoder
from encadvisor.encoders import Field
from encadvisor.encoders.effects import Term
from encadvisor.errors import ExportError
from encadvisor.export.python import to_python
from encadvisor.export.saved import save
from encadvisor.export.sql import to_sql
from encadvisor.reading import RankReader

LEVEL, SIDE = np.random.default_rng(0).integers([12, 2], size=(600, 2)).T
Y = (LEVEL + SIDE) % 2 + LEVEL % 3 + np.random.default_rng(1).normal(size=600) / 10


@pytest.mark.parametrize("at_fit", ["float32", "float64"])
def test_a_fraction_is_one_level_in_any_precision(engine: DuckDB, at_fit: str) -> None:
    frame = pd.DataFrame({"dose": LEVEL / 10, "side": np.array(["left", "right"])[SIDE]})
    rank = Field("dose", RankReader((("0.7", 0.0), ("0.1", 1.0)), folds=False))
    steps = [
        (make_encoder("onehot"), ["dose"]),
        (make_encoder("number", fields=[rank]), ["dose"]),
        (make_encoder("effects", terms=[Term(Field(name)) for name in frame], n_crosses=1), list(frame)),
    ]
    transformer = fitted(steps, frame.astype({"dose": at_fit}), Y)
    assert any(len(output.columns) == 2 for output in transformer.outputs_)
    single = frame.astype({"dose": "float32"})
    for later in (single, single.astype({"dose": "float64"})):
        np.testing.assert_array_equal(as_new_rows(transformer, later), as_new_rows(transformer, frame))
        assert_sql_agrees(engine, transformer, later)
        assert_onnx_agrees(transformer, later)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_sql_refuses_bytes(dtype: Any) -> None:
    frame = pd.DataFrame({"c": pd.Series([b"ab", "café".encode()], dtype=dtype)})
    with pytest.raises(ExportError, match=r"'c'.*bytes.*Decode"):
        to_sql(fitted([(make_encoder("onehot"), ["c"])], frame), "t")


@pytest.mark.parametrize("names", [[True, False], ["a", True]])
def test_columns_named_true_and_false(engine: DuckDB, names: list[Any], tmp_path: Path) -> None:
    frame = pd.DataFrame({0: LEVEL, 1: SIDE}).set_axis(names, axis=1)
    advice = advise(frame, Y, "linear", portable=True, n_trials=0, progress=False)
    advice.save(tmp_path / "plan")
    engine.fill("t", frame.rename(columns=str))
    _, values = engine.run(advice.to_sql("t", engine.dialect))
    np.testing.assert_allclose(values, as_new_rows(load(tmp_path / "plan"), frame), atol=1e-9)


@pytest.mark.parametrize("name", [pd.Period("2020-01"), pd.Interval(0, 1), b"a"], ids=repr)
def test_a_name_that_cannot_be_written_is_blamed(name: Any, tmp_path: Path) -> None:
    transformer = fitted([(make_encoder("onehot"), [name])], pd.DataFrame({name: SIDE}))
    with pytest.raises(ExportError, match=r"column name.*Rename"):
        save(transformer, tmp_path / "plan")
    if not isinstance(name, bytes):
        with pytest.raises(ExportError, match=r"column name.*Rename"):
            to_python(transformer)
