"""Runs fused layers on the registers of one row."""

from collections.abc import Callable, Sequence

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.fused import Add, Apply, Fused, Layer, Match, Pick, Search
from encadvisor.backends.numpy.evaluation import FUNCTIONS

Run = Callable[[Array], Array]
_LARGEST = np.finfo(float).max


class Registers:
    def __init__(self, fused: Fused) -> None:
        self._outputs = fused.outputs
        ends = np.cumsum([fused.n_read + len(fused.constants), *(layer.width for layer in fused.layers)]).tolist()
        self._layers = [(slice(*ends[k : k + 2]), _prepared(layer)) for k, layer in enumerate(fused.layers)]
        self._blank = np.zeros(ends[-1])
        self._blank[fused.n_read : ends[0]] = fused.constants

    def blank(self) -> Array:
        """With zeros where the leaves' numbers go."""
        return self._blank.copy()

    def outputs(self, registers: Array) -> Array:
        for filled, run in self._layers:
            registers[filled] = run(registers)
        return registers[self._outputs]


def _prepared(layer: Layer) -> Run:
    sources = np.array([each for own in layer.sources for each in own], dtype=np.intp)
    match layer:
        case Apply(function=name):
            function, first, second = FUNCTIONS[name], sources[::2].copy(), sources[1::2].copy()
            if len(sources) == layer.width:
                return lambda registers: function(registers[sources])
            return lambda registers: function(registers[first], registers[second])
        case Add():
            owners = np.arange(layer.width).repeat([len(each) for each in layer.sources])
            return lambda registers: np.bincount(owners, registers[sources])  # which adds in order
        case Pick(tables=tables):
            entries, starts = np.concatenate(tables), _starts(tables)
            return lambda registers: entries[registers[sources].astype(np.intp) + starts]
        case Search(edges=edges):
            lists = _SortedLists([np.append(np.minimum(each, _LARGEST), _LARGEST) for each in edges])
            # NaN becomes infinite, and so passes the added edge.
            return lambda registers: lists.places(np.fmin(np.minimum(registers[sources], _LARGEST), np.inf))
    assert isinstance(layer, Match)
    lists, counts = _SortedLists([np.append(each, np.inf) for each in layer.keys]), np.array([*map(len, layer.keys)])

    def matched(registers: Array) -> Array:
        places = lists.places(cells := registers[sources])
        return np.where(lists.at(places) == cells, places, counts)

    return matched


def _starts(parts: Sequence[Array]) -> Array:
    return np.cumsum([0, *map(len, parts[:-1])])


class _SortedLists:
    """Searches many lists in one call. Complex numbers sort by their real part first, which is the list's number."""

    def __init__(self, lists: Sequence[Array]) -> None:
        self._starts, self._numbers = _starts(lists), np.arange(len(lists), dtype=complex)
        self._entries = self._numbers.repeat([len(each) for each in lists])
        self._entries.imag = np.concatenate(lists)

    def places(self, values: Array) -> Array:
        """For a value for each list, the count of its entries below that."""
        sought = self._numbers.copy()
        sought.imag = values
        return self._entries.searchsorted(sought) - self._starts

    def at(self, places: Array) -> Array:
        return self._entries[places + self._starts].imag
