"""Runs ONNX graphs on frames."""

import numpy as np
import onnx
import onnxruntime
import pandas as pd
from export.engines import assert_same_outputs

from encadvisor.backends.onnx import Graph, feeds_of, write_outputs
from encadvisor.program.conform import conform
from encadvisor.reading import CompoundReader, DateReader
from encadvisor.table import Table


def fed(program, frame):
    """As a caller would supply the rows."""
    table, feeds = Table.of(frame), {}
    for name, feed in feeds_of(program).items():
        fitted = program.schema.inputs[name]
        if feed.is_text:
            values = np.array([*table[name].texts, ""], dtype=object)[table[name].codes]
        elif feed.parsed and fitted.storage != "moment":
            column = conform(program.schema, table, strict=False).table[name]
            if isinstance(fitted.reader, DateReader):
                seconds = column.read(fitted.reader).numbers  # in which a sentinel is missing
                column = column.with_numbers(
                    np.where(np.isnan(seconds), fitted.reader.as_written(column).numbers, seconds)
                )
            values = (column.read(fitted.reader) if isinstance(fitted.reader, CompoundReader) else column).numbers
        else:
            values = table[name].numbers
        feeds[feed.name] = values[:, None]
    return feeds


def run(model, feeds):
    onnx.checker.check_model(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
    session = onnxruntime.InferenceSession(source, options)
    return dict(zip([each.name for each in session.get_outputs()], session.run(None, feeds), strict=True))


def encoded_by_onnx(program, frame: pd.DataFrame):
    inputs, feeds = {feed.name: feed.declared for feed in feeds_of(program).values()}, fed(program, frame)
    if not inputs:  # a graph knows the number of rows from its inputs
        inputs, feeds = {"rows": (float, "")}, {"rows": np.zeros((len(frame), 1))}
    graph = Graph(inputs)
    outputs = write_outputs(graph, program)
    return run(graph.finish({"encoded": (outputs, ["n", len(program.outputs)])}), feeds)["encoded"]


def assert_onnx_agrees(transformer, frame: pd.DataFrame) -> None:
    frame = frame.mask(frame.isin([""]))
    assert_same_outputs(encoded_by_onnx(transformer.program_, frame), transformer, frame)
