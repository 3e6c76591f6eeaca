"""Writes a program as an ONNX graph. Importing this package needs the `onnx` extra."""

from encadvisor.backends.onnx.feeds import Feed, feeds_of
from encadvisor.backends.onnx.graph import Graph, Tensor
from encadvisor.backends.onnx.layers import write_outputs

__all__ = ["Feed", "Graph", "Tensor", "feeds_of", "write_outputs"]
