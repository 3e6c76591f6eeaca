"""The kinds of layer. Each reads the registers that its `sources` name, and fills the next `width` registers."""

from dataclasses import dataclass

from encadvisor.arrays import Array
from encadvisor.program.operations import Binary, Operation, Slots, Unary, Values


@dataclass(frozen=True, eq=False)
class Layer:
    sources: tuple[tuple[int, ...], ...]
    """Those of each number that it gives."""

    @property
    def width(self) -> int:
        return len(self.sources)


@dataclass(frozen=True, eq=False)
class Apply(Layer):
    function: Unary | Binary


@dataclass(frozen=True, eq=False)
class Add(Layer):
    """The sum of the sources, in order."""


@dataclass(frozen=True, eq=False)
class Search(Layer):
    """The count of `edges` below the source. NaN gives one more than there are edges."""

    edges: tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class Match(Layer):
    """The source's place among the ascending `keys`, or else their count."""

    keys: tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class Pick(Layer):
    """The entry of a table at the source."""

    tables: tuple[Array, ...]


@dataclass(frozen=True, eq=False)
class Fused:
    """The registers hold the leaves' numbers, then the constants, and then each layer's numbers.

    Attributes:
        leaves: The operations that each back end runs by its own means. Each reads one field.
        outputs: The register of each output.
    """

    leaves: tuple[Operation, ...]
    constants: Array
    layers: tuple[Layer, ...]
    outputs: Array

    @property
    def n_read(self) -> int:
        return sum(map(width_of, self.leaves))


def width_of(leaf: Operation) -> int:
    assert isinstance(leaf, Slots | Values)
    return leaf.width if isinstance(leaf, Values) else 1
