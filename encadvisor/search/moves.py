"""The changes to a plan that are worth a trial, from the broadest to the finest."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.recommend import Choice, Space, Switch
from encadvisor.recommend.rulebook import CROSSES, DROP, EFFECT, JOINT
from encadvisor.search.fold import Fold

_MAX_SCREENED = 150
_MAX_SCREENED_WIDTH = 200
_MIN_PROMISE = 2.0
_EARLY_DROPS = 3  # a drop refits the additive model, so it costs more than other moves


@dataclass(frozen=True)
class Move:
    """`apply` makes the change to whichever plan is then the best. `columns` is empty if it concerns all."""

    description: str
    apply: Callable[[Choice], Choice]
    columns: tuple[Hashable, ...] = ()


def whole_plans(space: Space) -> list[Move]:
    return [Move(name, partial(lambda start, _: start, start)) for name, start in space.starts.items()]


def whole_views(space: Space, best: Choice, promise: dict[str, float]) -> list[Move]:
    """Take one kind of view out of every column, or put it in. The most promising additions come first."""
    by_view: dict[str, list[Switch]] = {}
    for switch in map(space.switches.__getitem__, space.searchable):
        if switch.view.name != DROP:
            by_view.setdefault(switch.view.name, []).append(switch)
    ranked = []
    for name, switches in by_view.items():
        on, off = ([switch for switch in switches if (switch.id in best.on) == state] for state in (True, False))
        if on:
            ranked.append((_MIN_PROMISE, _flip(f"without {name}", on, add=False)))
        # The screen cannot see what these offer, and the others must earn their trial.
        if off and name in (EFFECT, CROSSES, JOINT, "native", "label"):
            ranked.append((_MIN_PROMISE, _flip(f"with {name}", off, add=True)))
        elif off and (gain := sum(promise.get(each.id, 0) for each in off) / np.sqrt(len(off))) > 0:
            ranked.append((gain, _flip(f"with {name}", off, add=True)))
    return [move for _, move in sorted(ranked, key=lambda pair: -pair[0])]


def single_columns(space: Space, best: Choice, promise: dict[str, float]) -> Iterator[Move]:
    """Add the views that the residuals call for, then drop the widest columns, then flip each other switch."""
    switches = [space.switches[each] for each in space.searchable]
    called_for = sorted(
        (each for each in switches if promise.get(each.id, 0) > _MIN_PROMISE), key=lambda each: -promise[each.id]
    )
    widths: dict[Hashable, int] = {}
    for switch in space.active(best):
        widths.update({name: widths.get(name, 0) + switch.width for name in switch.columns})
    drops = sorted(
        (each for each in switches if each.view.name == DROP), key=lambda each: -widths.get(each.columns[0], 0)
    )
    others = sorted((each for each in switches if each.view.name != DROP), key=lambda each: -promise.get(each.id, 0))
    for switch in dict.fromkeys([*called_for, *drops[:_EARLY_DROPS], *others, *drops]):
        subject = "*".join(field.name for field in switch.fields)
        add = switch.id not in best.on
        if subject and switch.view.name == DROP:
            yield _flip(f"{subject} {'dropped' if add else 'restored'}", [switch], add)
        elif subject:
            yield _flip(f"{subject} {'with' if add else 'without'} {switch.view.name}", [switch], add)


def _flip(description: str, switches: list[Switch], add: bool) -> Move:
    ids = [switch.id for switch in switches]
    columns = tuple(dict.fromkeys(name for switch in switches for name in switch.columns))
    return Move(description, partial(Choice.switched, on=ids) if add else partial(Choice.switched, off=ids), columns)


def screen(space: Space, best: Choice, fold: Fold, residuals: Array, go_on: Callable[[], bool]) -> dict[str, float]:
    """For each unused view, how well it explains the best plan's validation residuals, in standard errors.

    It costs no model fit, and only decides the order in which moves are tried.
    """
    unused = [space.switches[each] for each in space.searchable if each not in best.on]
    unused = [each for each in unused if each.view.name not in (DROP, EFFECT, CROSSES, JOINT, "native")]
    promise = {}
    for switch in [each for each in unused if each.width <= _MAX_SCREENED_WIDTH][:_MAX_SCREENED]:
        if not go_on():
            break
        try:
            promise[switch.id] = _explains(fold.encoded(space.step(switch, best)).valid, residuals)
        except ValueError:  # its own trial will record why
            continue
    return promise


def _explains(block: Block, residuals: Array) -> float:
    values = np.nan_to_num(block.toarray() if sparse.issparse(block) else block)
    values = values - values.mean(axis=0)
    spread = (values**2).T @ residuals**2
    informative = spread > 1e-12
    chi_squares = (values.T @ residuals)[informative] ** 2 / spread[informative]
    return float((chi_squares - 1).sum() / np.sqrt(2 * max(1, len(chi_squares))))
