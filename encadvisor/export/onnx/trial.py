"""Runs a model in ONNX Runtime before it is written, since a converter can be wrong without saying so."""

import warnings
from collections.abc import Hashable
from typing import Any

import numpy as np
import onnx
import onnxruntime
from sklearn import config_context
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline

from encadvisor.arrays import Array
from encadvisor.backends.numpy.blocks import assemble
from encadvisor.backends.onnx import Tensor, feeds_of
from encadvisor.backends.onnx.graph import can_hold
from encadvisor.drift.summary import Gauge
from encadvisor.errors import Inexpressible
from encadvisor.table import level_text
from encadvisor.table.levels import level_number

_N_ROWS = 300
_ODD_SHARE = 0.05
_TOLERANCE = 1e-4
"""Of a probability, or of the spread of predictions."""
_SINGLE_ROUNDING = 1e-5


class Trial:
    """Made-up rows, of the levels and quantiles that the plan knows, with some values missing or unseen."""

    def __init__(self, features: Tensor, pipeline: Pipeline) -> None:
        transformer, random = pipeline[0], np.random.default_rng(0)
        gauges: dict[Hashable, Gauge] = {each.name: each.gauge for each in transformer.summary_.columns}
        outputs = transformer.program_.outputs
        self.width = len(outputs)
        self._rows = {
            feed.name: _values(gauges.get(name), feed.is_text, random)[:, None]
            for name, feed in feeds_of(transformer.program_).items()
        }
        (encoded,) = self._run(features.graph.finish({"features": (features, None)}))
        self._inputs = assemble([encoded], outputs, "frame" if transformer.output == "frame" else "dense", _N_ROWS)

    def _run(self, whole: onnx.ModelProto) -> list[Array]:
        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        session = onnxruntime.InferenceSession(whole.SerializeToString(), options, ["CPUExecutionProvider"])
        return session.run(None, self._rows)

    def check(self, whole: onnx.ModelProto, model: Any) -> None:
        """The model, on the same encoded rows, must give what the graph gives."""
        try:
            given = self._run(whole)
        except Exception as error:  # its errors share no class
            raise Inexpressible(f"ONNX Runtime cannot run its conversion ({str(error)[:200]})") from error
        with warnings.catch_warnings(action="ignore"), config_context(transform_output="default"):
            expected = np.ravel(model.predict(self._inputs))
            shares = model.predict_proba(self._inputs) if given[1:] else None
        if not is_classifier(model):
            slack = _TOLERANCE * expected.std()
            wrong = ~np.isclose(given[0][:, 0], expected, rtol=_SINGLE_ROUNDING, atol=slack)
        else:
            wrong = (given[0] != expected) & (given[0].astype(str) != expected.astype(str))
        if shares is not None:
            is_tied = np.diff(np.sort(shares)[:, -2:])[:, 0] < 2 * _TOLERANCE
            wrong = (wrong & ~is_tied) | ~np.isclose(given[1], shares, rtol=0, atol=_TOLERANCE).all(axis=1)
        if wrong.any():
            raise Inexpressible(f"its conversion predicts otherwise for {wrong.sum()} of {_N_ROWS} trial rows")


def _values(gauge: Gauge | None, is_text: bool, random: np.random.Generator) -> Array:
    known: list[Any] = []
    if gauge and gauge.levels:
        known += gauge.levels.vocabulary.labels
    if gauge and (ranges := gauge.ranges) and ranges.unit != "characters":
        bounds = np.array([ranges.low, *ranges.edges, ranges.high])
        between = np.interp(random.uniform(0, len(bounds) - 1, _N_ROWS), range(len(bounds)), bounds)
        known += map(level_text, between.round() if ranges.whole else between)
    if is_text:
        usual, odd = np.array([*filter(can_hold, known), ""], dtype=object), np.array(["", "unseen"], dtype=object)
    else:
        usual, odd = np.array([*map(level_number, known), np.nan]), np.array([np.nan, 0.0])
    return np.where(random.random(_N_ROWS) < _ODD_SHARE, random.choice(odd, _N_ROWS), random.choice(usual, _N_ROWS))
