"""Gathers nodes into as few layers as their order allows."""

from collections.abc import Iterator, Sequence

import numpy as np

from encadvisor.backends.fused.layers import Add, Apply, Fused, Layer, Match, Pick, Search
from encadvisor.backends.fused.lowering import Lowering, Node
from encadvisor.program.operations import Values

_SHORT_SUM = 8
_WITH_DATA = {"search": Search, "match": Match, "pick": Pick}


def fuse(steps: Sequence[Values]) -> Fused:
    """What no output needs is left out."""
    lowering = Lowering()
    outputs = [node for step in steps for node in lowering.nodes(step)]
    users = _users(outputs)
    leaves = {leaf: nodes for leaf, nodes in lowering.leaves.items() if any(node in users for node in nodes)}
    constants = [node for node in users if node.work == "constant"]
    given = [*(node for nodes in leaves.values() for node in nodes), *constants]
    registers = {node: place for place, node in enumerate(given)}
    layers = []
    for nodes in _rounds(users):
        layers.append(_layer(nodes, registers))
        registers |= {node: place for place, node in enumerate(nodes, len(registers))}
    return Fused(
        tuple(leaves),
        np.array([node.data for node in constants], dtype=float),
        tuple(layers),
        np.array([registers[node] for node in outputs], dtype=np.intp),
    )


def _users(outputs: Sequence[Node]) -> dict[Node, list[Node]]:
    """Each node that is needed, after its sources, with the nodes that read it."""
    users: dict[Node, list[Node]] = {}

    def visit(node: Node) -> None:
        if node not in users:
            for source in node.sources:
                visit(source)
                users[source].append(node)
            users[node] = []

    for node in outputs:
        visit(node)
    return users


def _rounds(users: dict[Node, list[Node]]) -> Iterator[list[Node]]:
    """Of the kinds of work that can be done, the one with the longest way to an output goes first."""
    way: dict[Node, int] = {}
    for node in reversed(users):
        way[node] = 1 + max((way[user] for user in users[node]), default=0)
    order, waiting = {node: place for place, node in enumerate(users)}, {node: len(node.sources) for node in users}
    ready: dict[tuple[str, bool], list[Node]] = {}
    done = [node for node in users if not node.sources]
    while True:
        for user in (user for node in done for user in users[node]):
            waiting[user] -= 1
            if not waiting[user]:
                ready.setdefault((user.work, len(user.sources) > _SHORT_SUM), []).append(user)
        if not ready:
            return
        done = sorted(
            ready.pop(max(ready, key=lambda work: max(map(way.__getitem__, ready[work])))), key=order.__getitem__
        )
        yield done


def _layer(nodes: Sequence[Node], registers: dict[Node, int]) -> Layer:
    work, sources = nodes[0].work, tuple(tuple(registers[each] for each in node.sources) for node in nodes)
    if work in _WITH_DATA:
        return _WITH_DATA[work](sources, tuple(node.data for node in nodes))
    return Add(sources) if work == "sum" else Apply(sources, work)  # type: ignore[arg-type]
