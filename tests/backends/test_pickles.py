import io
import pickle
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pytest
from backends.files import keys_in, with_keys
from encoders.cases import shops, target_for
from numpy.testing import assert_array_equal

from encadvisor import Advice, advise
from encadvisor.table import Column, Table

N_ROWS = 300


@pytest.fixture(scope="module")
def frame() -> pd.DataFrame:
    keys = np.random.default_rng(0).integers(16**11, 16**12, N_ROWS)
    frame = shops(N_ROWS).assign(key=[f"{key:x}" for key in keys], note=[f"private note {key}" for key in keys])
    frame = frame.assign(y=target_for(frame, "regression"), fine=np.random.default_rng(1).normal(size=N_ROWS))
    return frame.set_axis([f"person {k}" for k in range(N_ROWS)])


@pytest.fixture(scope="module")
def advice(frame: pd.DataFrame) -> Advice:
    advice = advise(frame, "y", "linear", n_trials=2, columns={"note": "drop"}, progress=False)
    advice.pipeline.predict(frame[:50])  # fills the caches
    return advice


def test_pickle_and_joblib_keep_the_out_of_fold_values(advice: Advice, frame: pd.DataFrame) -> None:
    joblib.dump(advice, file := io.BytesIO())
    for copy in (pickle.loads(pickle.dumps(advice)), joblib.load(io.BytesIO(file.getvalue()))):
        assert_array_equal(copy.transformer.transform(frame[::-2]), advice.transformer.transform(frame)[::-2])
        assert_array_equal(copy.pipeline.predict(frame[::-2]), advice.pipeline.predict(frame[::-2]))
        assert copy.to_python() == advice.to_python()


def test_no_pickle_holds_the_training_table(advice: Advice, frame: pd.DataFrame) -> None:
    held: list[Any] = []

    class Watcher(pickle.Pickler):
        def persistent_id(self, value: Any) -> None:
            held.append(value)

    Watcher(file := io.BytesIO()).dump(advice)  # and with it the pipeline and the transformer
    assert not [each for each in held if isinstance(each, Table | Column | pd.DataFrame | pd.Series)]
    content = file.getvalue()
    assert not [text for text in (*frame["key"], *frame["note"], *frame.index) if text.encode() in content]
    for name in ("y", "fine"):  # a few values are knots
        assert sum(value.tobytes() in content for value in frame[name].to_numpy()) < N_ROWS / 10


@pytest.mark.parametrize("dtype", [int, float, str])
def test_no_pickle_holds_a_key_of_the_index(dtype: type) -> None:
    frame = with_keys(shops(N_ROWS), dtype)
    advice = advise(frame, target_for(frame, "binary"), "linear", n_trials=0, progress=False)
    assert keys_in(pickle.dumps(vars(advice.transformer.training_rows_)["labels"]), frame) == N_ROWS  # as it is held
    for each in (advice.transformer, advice.pipeline, advice):
        assert keys_in(pickle.dumps(each), frame) == 0


def test_a_pickled_pipeline_does_not_grow_with_the_rows() -> None:
    def sizes(n_rows: int) -> np.ndarray:
        frame = shops(n_rows)[["shop", "amount"]]
        advice = advise(frame, target_for(shops(n_rows), "binary"), "linear", n_trials=0, progress=False)
        return np.array([len(pickle.dumps(each)) for each in (advice.pipeline, advice.transformer)])

    of_pipeline, of_transformer = sizes(10_000) / sizes(1000)
    assert of_pipeline < 1.1 < 2 < of_transformer


def test_nothing_is_kept_of_the_values_of_a_column_that_the_user_dropped() -> None:
    frame = shops(N_ROWS).assign(
        stage=["Stage II", "Stage III", "Stage IV"] * 100, illness=["Measles", " measles", "Scurvy"] * 100
    )
    columns = {"stage": "drop", "illness": "drop"}
    advice = advise(frame, target_for(frame, "binary"), "linear", n_trials=0, columns=columns, progress=False)
    assert advice.profile["stage"].kind == "ordinal"
    for content in (pickle.dumps(advice), advice.to_html().encode()):
        assert not [text for text in (b"Stage I", b"easles", b"Scurvy") if text in content]
