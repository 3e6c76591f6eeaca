"""Sets ONNX Runtime's predictions, and its time for one record, against the pipeline's."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.speed.timing import median_once_each
from encadvisor.export.onnx import to_onnx
from encadvisor.table import Table

N_ROWS = 500
N_RECORDS = 30
_SPOILT = 0.05


def spoilt(rows: pd.DataFrame, inputs: pd.DataFrame) -> pd.DataFrame:
    """With missing and unseen values in every column."""
    random, changed = np.random.default_rng(0), {}
    for name, fed in inputs.iterrows():
        column, lot = rows[name], random.random(len(rows))
        if not fed["parsed"]:
            column = column.astype(object if fed["type"] == "string" else float)
            column = column.mask(lot < _SPOILT, "never seen" if fed["type"] == "string" else 987.5)
        changed[name] = column.mask(lot > 1 - _SPOILT)
    return rows.assign(**changed)


def supplied(rows: pd.DataFrame, inputs: pd.DataFrame, pipeline: Any) -> dict[str, list[Any]]:
    table, fitted, columns = Table.of(rows), pipeline[0].program_.schema.inputs, {}
    for name, fed in inputs.iterrows():
        if fed["type"] == "string":
            columns[name] = ["" if pd.isna(each) else str(each) for each in rows[name]]
        else:
            columns[name] = table[name].read(fitted[name].reader if fed["parsed"] else None).numbers.tolist()
    return columns


def measure(pipelines: Mapping[str, Any], later: pd.DataFrame, python: str) -> Iterator[dict[str, Any]]:
    """`error` is the greatest, in a probability or in standard deviations of the predictions.

    The rows that are timed come first, as they are. A spoilt copy of them follows.
    """
    later, expected = later[:N_ROWS], {}
    with TemporaryDirectory() as folder:
        for name, pipeline in pipelines.items():
            inputs = to_onnx(pipeline, path := Path(folder, f"{name}.onnx"))
            rows = pd.concat([later.astype(object), spoilt(later, inputs).astype(object)]).infer_objects()
            path.with_suffix(".json").write_text(json.dumps(supplied(rows, inputs, pipeline)))
            expected[name] = getattr(pipeline, "predict_proba", pipeline.predict)(rows).reshape(len(rows), -1)
        server = [python, "-I", Path(__file__).with_name("server.py"), *Path(folder).glob("*.onnx")]
        answers = json.loads(subprocess.run(server, stdout=subprocess.PIPE, check=True).stdout)
    records = [later[k : k + 1] for k in range(N_RECORDS)]
    for name, (given, seconds) in answers.items():
        unit = 1 if hasattr(pipelines[name], "classes_") else expected[name].std()
        yield {
            "model": name,
            "error": np.abs(given - expected[name]).max() / unit,
            "onnx µs": 1e6 * seconds,
            "python µs": 1e6 * median_once_each(pipelines[name].predict, records),
        }
