"""An ONNX graph, written as arithmetic on tensors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
import onnx
from onnx import compose, helper, numpy_helper

ML, RUNTIME = "ai.onnx.ml", "com.microsoft"
OPSETS = {"": 21, ML: 4, RUNTIME: 1}
"""The next version of `ML` drops the operators for trees that the converters write."""
_IR_VERSION = 10
_DOMAINS = {"LabelEncoder": ML, "TreeEnsembleRegressor": ML, "Tokenizer": RUNTIME}

type Shape = Sequence[int | str | None] | None


def _code(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _array(values: Any, dtype: Any = None) -> np.ndarray:
    return np.asarray(values, dtype=object if isinstance(values, str) else dtype)


def can_hold(text: str) -> bool:
    """ONNX's strings are UTF-8, which has no lone surrogates."""
    return text.isascii() or text == text.encode(errors="replace").decode()


def _binary(kind: str, dtype: Any = None) -> Callable[[Tensor, Any], Tensor]:
    def method(self: Tensor, other: Any) -> Tensor:
        return self.op(kind, self.like(other), dtype=dtype)

    return method


@dataclass(frozen=True, eq=False)
class Tensor:
    """Its `dtype` is `object` for strings."""

    graph: Graph
    name: str
    dtype: Any

    __add__, __sub__, __mul__, __truediv__ = map(_binary, ("Add", "Sub", "Mul", "Div"))
    __lt__, __gt__, equals = (_binary(kind, bool) for kind in ("Less", "Greater", "Equal"))
    __and__, __or__ = map(_binary, ("And", "Or"))

    def op(self, kind: str, *others: Any, dtype: Any = None, **attributes: Any) -> Tensor:
        """An operator on this tensor and others, which may be constants. By default it keeps the dtype."""
        return self.graph.node(kind, [self, *others], [dtype or self.dtype], **attributes)[0]

    def like(self, other: Any) -> Tensor:
        return other if isinstance(other, Tensor) else self.graph.constant(other, self.dtype)

    def __invert__(self) -> Tensor:
        return self.op("Not")

    def __floordiv__(self, divisor: float) -> Tensor:
        return (self / divisor).op("Floor")

    def __mod__(self, divisor: Any) -> Tensor:
        """With the divisor's sign, as in Python."""
        divisor = self.like(divisor)
        rest = self.op("Mod", divisor, fmod=1)
        return (rest + divisor).where(rest * divisor < 0, rest)

    def where(self, condition: Tensor, otherwise: Any) -> Tensor:
        return condition.op("Where", self, self.like(otherwise), dtype=self.dtype)

    def unless(self, condition: Tensor, instead: Any) -> Tensor:
        return self.like(instead).where(condition, self)

    @property
    def is_nan(self) -> Tensor:
        return self.op("IsNaN", dtype=bool)

    def filled(self, other: Any) -> Tensor:
        return self.unless(self.is_nan, other)

    def cast(self, dtype: Any) -> Tensor:
        is_cast = self.dtype is not None and np.dtype(dtype) == self.dtype
        return self if is_cast else self.op("Cast", dtype=dtype, to=_code(dtype))

    def take(self, positions: Any) -> Tensor:
        """Along the last axis."""
        return self.op("Gather", _array(positions, np.int64), axis=-1)

    def pick(self, table: Any) -> Tensor:
        """The row of a table at each of these positions. -1 is its last."""
        return self.graph.constant(table).op("Gather", self.cast(np.int64))

    def mapped(self, table: Mapping[Any, Any], otherwise: Any) -> Tensor:
        """Each value's entry. A NaN can be a key."""
        if self.dtype is object:
            table = {key: value for key, value in table.items() if can_hold(key)}
        default = _array(otherwise).reshape(1)
        table = table or {"" if self.dtype is object else 0: otherwise}
        return self.op(
            "LabelEncoder",
            dtype=object if default.dtype == object else default.dtype,
            keys_tensor=np.array(list(table), dtype=self.dtype),
            values_tensor=np.array(list(table.values()), dtype=default.dtype),
            default_tensor=default,
        )

    def mended(self, wrong: Tensor, mend: Callable[[], Tensor]) -> Tensor:
        """This tensor, or else what `mend` writes, which runs only for a batch in which any value is `wrong`."""
        branches = {"then_branch": self.graph.body(lambda: [mend()]), "else_branch": self.graph.body(lambda: [self])}
        is_needed = wrong.cast(np.int32).op("ReduceMax", keepdims=0) > 0  # of booleans, it fails on no rows
        return is_needed.op("If", dtype=self.dtype, **branches)

    def described(self, shape: Shape = None, doc: str = "") -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(self.name, _code(self.dtype), shape, doc)


class Graph:
    """`inputs` gives each input's dtype and description. Each is a column, of shape (n, 1)."""

    def __init__(self, inputs: Mapping[str, tuple[Any, str]]) -> None:
        self.inputs = {name: Tensor(self, name, dtype) for name, (dtype, _) in inputs.items()}
        self._described = [self.inputs[name].described(["n", 1], doc) for name, (_, doc) in inputs.items()]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._numbers = count()
        self._prefix = "_" * (1 + max((len(name) - len(name.lstrip("_")) for name in inputs), default=0))

    def _new(self, dtype: Any) -> Tensor:
        return Tensor(self, f"{self._prefix}{next(self._numbers)}", object if np.dtype(dtype).kind == "O" else dtype)

    def constant(self, values: Any, dtype: Any = None) -> Tensor:
        array = _array(values, dtype)
        tensor = self._new(array.dtype)
        self._constants.append(numpy_helper.from_array(array, tensor.name))
        return tensor

    def for_each_row(self, values: Any) -> Tensor:
        """Constants, of shape (1, ...), repeated for the rows of the batch."""
        constants = self.constant(values)
        rows = next(iter(self.inputs.values())).op("Shape", end=1, dtype=np.int64)
        return constants.op("Expand", rows.op("Concat", np.array(np.shape(values)[1:]), axis=0))

    def node(self, kind: str, inputs: Iterable[Any], dtypes: Iterable[Any], **attributes: Any) -> list[Tensor]:
        """An operator, with an output of each of these dtypes."""
        names = [(each if isinstance(each, Tensor) else self.constant(each)).name for each in inputs]
        outputs = [self._new(dtype) for dtype in dtypes]
        given = {k: numpy_helper.from_array(v) if isinstance(v, np.ndarray) else v for k, v in attributes.items()}
        self._nodes.append(
            helper.make_node(kind, names, [each.name for each in outputs], domain=_DOMAINS.get(kind), **given)
        )
        return outputs

    def body(self, write: Callable[..., list[Tensor]], *arguments: tuple[Any, Shape]) -> onnx.GraphProto:
        """An inner graph, with an input of each dtype and shape. It can read the tensors around it."""
        outer, self._nodes = self._nodes, []
        inputs = {self._new(dtype): shape for dtype, shape in arguments}
        outputs = [each.op("Identity") for each in write(*inputs)]
        inner, self._nodes = self._nodes, outer
        described = [each.described(shape) for each, shape in inputs.items()]
        return helper.make_graph(inner, outputs[0].name, described, [each.described() for each in outputs])

    def include(self, other: onnx.ModelProto, argument: Tensor, wanted: Sequence[str]) -> list[Tensor]:
        """Apply a model of one input, and give those of its outputs."""
        prefix = f"{self._new(float).name}_"
        graph = compose.add_prefix_graph(other.graph, prefix)
        self._nodes += [helper.make_node("Identity", [argument.name], [graph.input[0].name]), *graph.node]
        self._constants += graph.initializer
        # A converter may declare another dtype than it gives, so each is left unknown until a cast.
        return [Tensor(self, prefix + name, None) for name in wanted]

    def finish(self, outputs: Mapping[str, tuple[Tensor, Shape]]) -> onnx.ModelProto:
        """The model, with only what its outputs need. An output whose name an input has gets "output_" before it."""
        nodes, described = list(self._nodes), []
        for name, (tensor, shape) in outputs.items():
            while name in self.inputs:
                name = f"output_{name}"
            nodes.append(helper.make_node("Identity", [tensor.name], [name]))
            described.append(Tensor(self, name, tensor.dtype).described(shape))
        needed, kept = {each.name for each in described}, []
        for node in reversed(nodes):
            if not needed.isdisjoint(node.output):
                kept.append(node)
                needed.update(_read_by(node))
        constants = [each for each in self._constants if each.name in needed]
        graph = helper.make_graph(kept[::-1], "pipeline", self._described, described, constants)
        opsets = [helper.make_opsetid(*each) for each in OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="encadvisor")


def _read_by(node: onnx.NodeProto) -> Iterable[str]:
    yield from node.input
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from _read_by(inner)


def side_by_side(parts: Sequence[Tensor]) -> Tensor:
    return parts[0] if len(parts) == 1 else parts[0].op("Concat", *parts[1:], axis=-1)


def columns_of(tensor: Tensor, width: int) -> list[Tensor]:
    return tensor.graph.node("Split", [tensor], [tensor.dtype] * width, axis=1, num_outputs=width)
