"""On generated frames, every export of every encoder agrees with `transform`."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from encoders.cases import as_array
from export.engines import DuckDB, assert_sql_agrees
from export.plans import NOT_IN_SQL, catalogue_steps, fitted
from export.runtime import assert_onnx_agrees
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from encadvisor import load
from encadvisor.export.python import to_python
from encadvisor.export.saved import save

quick = settings(max_examples=8, derandomize=True, deadline=None, database=None)
_TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6) | st.sampled_from(["1", "1.0"])
_CELLS = {
    "shop": _TEXTS,
    "region": _TEXTS,
    "amount": st.floats(-1e6, 1e6).map(lambda number: round(number, 6)),
    "size": st.integers(-50, 50),
    "day": st.dates(pd.Timestamp("1900").date(), pd.Timestamp("2100").date()).map(str),
}


@st.composite
def cases(draw: st.DrawFn) -> tuple[pd.DataFrame, np.ndarray, str, pd.DataFrame]:
    """Training rows, their target and its kind, and new rows with unseen and missing values."""
    random = np.random.default_rng(draw(st.integers(0, 99)))
    training, new = {}, {}
    for name, cell in _CELLS.items():
        seen, unseen = draw(st.lists(cell, min_size=2, max_size=30, unique=True)), draw(st.lists(cell, max_size=3))
        training[name] = [*seen[:2], *random.choice(np.array(seen + [None] * draw(st.integers(0, 1)), object), 38)]
        unseen += [f" {seen[0].upper()}"] if cell is _TEXTS else []
        new[name] = [seen[0], *random.choice(np.array([*seen, *unseen, None], object), 24)]
    kind = draw(st.sampled_from(["binary", "multiclass", "regression"]))
    y = random.normal(size=40) if kind == "regression" else np.arange(40) % (2 + (kind == "multiclass"))
    return pd.DataFrame(training), y, kind, pd.DataFrame(new)


@pytest.fixture(scope="module")
def path(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("properties") / "plan"


@quick
@given(cases())
def test_files_pickles_and_source_agree(path: Path, case: Any) -> None:
    training, y, kind, new = case
    transformer = fitted(catalogue_steps(kind), training, y)
    save(transformer, path)
    exec(to_python(transformer), variables := {})
    copies = [pickle.loads(pickle.dumps(transformer)), variables["transformer"].fit(training, y)]
    # A file holds nothing about single rows, so it is compared with the transformer that takes every row as new.
    for copy, original in [*((each, transformer) for each in copies), (load(path, as_new=True), transformer.serving())]:
        for rows in (new, training):
            assert_array_equal(as_array(copy.transform(rows)), as_array(original.transform(rows)))


@quick
@given(cases())
def test_sql_and_onnx_agree(engine: DuckDB, case: Any) -> None:
    training, y, kind, new = case
    steps = [(step.set_params(guess=False), columns) for step, columns in catalogue_steps(kind, NOT_IN_SQL)]
    assert_sql_agrees(engine, transformer := fitted(steps, training, y), new)
    # ONNX takes "" for missing. Where "" was a level, spaces are a later spelling of it, and so are missing too.
    blank = {name: new[name].str.strip().eq("") for name in ("shop", "region") if training[name].eq("").any()}
    assert_onnx_agrees(transformer, new.assign(**{name: new[name].mask(each) for name, each in blank.items()}))
