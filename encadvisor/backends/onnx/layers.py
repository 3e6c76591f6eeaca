"""A program's fused layers, each as a few operators. One record then takes little longer for having more steps."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

import numpy as np

from encadvisor.backends.fused import Add, Apply, Layer, Match, Pick, Search, fuse
from encadvisor.backends.obstacles import each_step
from encadvisor.backends.onnx.feeds import feeds_of
from encadvisor.backends.onnx.fields import Fields
from encadvisor.backends.onnx.graph import Graph, Tensor, side_by_side
from encadvisor.backends.onnx.leaves import numbers_of
from encadvisor.backends.onnx.refusals import check_leaves
from encadvisor.backends.onnx.trees import searched
from encadvisor.program import Program
from encadvisor.program import operations as op


def write_outputs(graph: Graph, program: Program, step_names: Mapping[int, str] | None = None) -> Tensor:
    """Rows by outputs, from a graph whose inputs are the program's `feeds_of`."""
    schema, feeds, fused = program.schema, feeds_of(program), fuse(program.steps)
    each_step("ONNX", program, step_names, lambda step: check_leaves(fuse([step]).leaves, schema, feeds))
    fields, registers = Fields(graph, schema, feeds, fused.leaves), _Registers(graph)
    if fused.leaves:
        registers.add(side_by_side([numbers_of(leaf, fields) for leaf in fused.leaves]), fused.n_read)
    registers.add_constants(fused.constants)
    for layer in fused.layers:
        registers.add(_written(layer, registers), layer.width)
    return registers.read(fused.outputs.tolist())


class _Registers:
    """Blocks of rows by registers. The register -1 is the constant 0."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._blocks: list[Tensor] = []
        self._places: list[tuple[int, int]] = []
        self._widths: list[int] = []
        self._constants: dict[int, float] = {}

    def add(self, block: Tensor, width: int) -> None:
        self._places += [(len(self._blocks), k) for k in range(width)]
        self._blocks.append(block)
        self._widths.append(width)

    def add_constants(self, numbers: np.ndarray) -> None:
        self._constants = dict(enumerate(numbers.tolist(), len(self._places)))
        self.add(self._graph.for_each_row(np.append(numbers, 0.0)[None]), len(numbers) + 1)
        self._zero = self._places.pop()

    def read(self, registers: Sequence[int]) -> Tensor:
        places = [self._zero if each < 0 else self._places[each] for each in registers]
        blocks = sorted({block for block, _ in places})
        *starts, total = accumulate((self._widths[block] for block in blocks), initial=0)
        start = dict(zip(blocks, starts, strict=True))
        positions = [start[block] + k for block, k in places]
        whole = side_by_side([self._blocks[block] for block in blocks])
        return whole if positions == list(range(total)) else whole.take(positions)

    def operand(self, registers: Sequence[int]) -> Tensor:
        """As `read`, but constants stay one row."""
        if all(each in self._constants for each in registers):
            return self._graph.constant([self._constants[each] for each in registers])
        return self.read(registers)


def _written(layer: Layer, registers: _Registers) -> Tensor:
    if isinstance(layer, Add):
        return _added(layer, registers)
    first, *rest = zip(*layer.sources, strict=True)
    values = registers.read(first)
    match layer:
        case Apply(function=function):
            return FUNCTIONS[function](values, *map(registers.operand, rest))
        case Pick(tables=tables):
            return (values + np.cumsum([0, *map(len, tables[:-1])])).pick(np.concatenate(tables).astype(float))
        case Search(edges=edges):
            return searched(values, edges)
    assert isinstance(layer, Match)
    # One table serves all the crosses. It gives each place less the count of keys, so that any other cell gets 0.
    width, counts = layer.width, [len(keys) for keys in layer.keys]
    table = {
        key * width + k: place - counts[k] for k in range(width) for place, key in enumerate(layer.keys[k].tolist())
    }
    return (values.cast(np.int64) * width + range(width)).mapped(table, 0.0) + counts


def _added(layer: Add, registers: _Registers) -> Tensor:
    """A running total adds in order, as NumPy does, so that a tree is given the very same number."""
    longest = max(map(len, layer.sources))
    terms = registers.read([each for own in layer.sources for each in (*own, *[-1] * (longest - len(own)))])
    return terms.op("Reshape", [0, layer.width, longest]).op("CumSum", 2).take(longest - 1)


def expit(values: Tensor) -> Tensor:
    """The operator Sigmoid rounds small results to zero."""
    return values.like(1) / (values.op("Neg").op("Exp") + 1)


def _squash(values: Tensor) -> Tensor:
    values = values.unless(values > 1e100, 1e100).unless(values < -1e100, -1e100)  # so that a square is finite
    scaled = values / op.SOFT_LIMIT
    return values / (scaled * scaled + 1).op("Sqrt")


def _bump(values: Tensor) -> Tensor:
    distance = values.op("Abs")
    beyond = (distance - 1.5).unless(distance > 1.5, 0)
    return (values.like(0.75) - distance * distance).where(distance < 0.5, beyond * beyond / 2)


FUNCTIONS: dict[op.Unary | op.Binary, Callable[..., Tensor]] = {
    "is_missing": lambda values: values.is_nan.cast(float),
    "floor": lambda values: values.op("Floor"),
    "square": lambda values: values * values,
    "exp": lambda values: values.op("Exp"),
    "expit": expit,
    "sin": lambda values: values.op("Sin"),
    "squash": _squash,
    "bump": _bump,
    "add": Tensor.__add__,
    "subtract": Tensor.__sub__,
    "multiply": Tensor.__mul__,
    "divide": Tensor.__truediv__,
    "ratio": lambda values, divisors: (values / divisors).unless(divisors.equals(0), 1),
    "modulo": Tensor.__mod__,
    "at_least": lambda values, bounds: values.op("Max", bounds),
    "at_most": lambda values, bounds: values.op("Min", bounds),
    "fill": Tensor.filled,
}
