"""The changes to a plan that are worth a trial, from the broadest to the finest."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.recommend import Candidate, Choice, Space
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
    by_view: dict[str, list[Candidate]] = {}
    for candidate in map(space.candidates.__getitem__, space.searchable):
        if candidate.view.name != DROP:
            by_view.setdefault(candidate.view.name, []).append(candidate)
    ranked = []
    for name, candidates in by_view.items():
        on, off = (
            [candidate for candidate in candidates if (candidate.id in best.on) == state] for state in (True, False)
        )
        if on:
            ranked.append((_MIN_PROMISE, _flip(f"without {name}", on, add=False)))
        # The screen cannot see what these offer, and the others must earn their trial.
        if off and name in (EFFECT, CROSSES, JOINT, "native", "label"):
            ranked.append((_MIN_PROMISE, _flip(f"with {name}", off, add=True)))
        elif off and (gain := sum(promise.get(each.id, 0) for each in off) / np.sqrt(len(off))) > 0:
            ranked.append((gain, _flip(f"with {name}", off, add=True)))
    return [move for _, move in sorted(ranked, key=lambda pair: -pair[0])]


def single_columns(space: Space, best: Choice, promise: dict[str, float]) -> Iterator[Move]:
    """Add the views that the residuals call for, then drop the widest columns, then flip each other candidate."""
    candidates = [space.candidates[each] for each in space.searchable]
    called_for = sorted(
        (each for each in candidates if promise.get(each.id, 0) > _MIN_PROMISE), key=lambda each: -promise[each.id]
    )
    widths: dict[Hashable, int] = {}
    for candidate in space.active(best):
        widths.update({name: widths.get(name, 0) + candidate.width for name in candidate.columns})
    drops = sorted(
        (each for each in candidates if each.view.name == DROP), key=lambda each: -widths.get(each.columns[0], 0)
    )
    others = sorted((each for each in candidates if each.view.name != DROP), key=lambda each: -promise.get(each.id, 0))
    for candidate in dict.fromkeys([*called_for, *drops[:_EARLY_DROPS], *others, *drops]):
        subject = "*".join(field.name for field in candidate.fields)
        add = candidate.id not in best.on
        if subject and candidate.view.name == DROP:
            yield _flip(f"{subject} {'dropped' if add else 'restored'}", [candidate], add)
        elif subject:
            yield _flip(f"{subject} {'with' if add else 'without'} {candidate.view.name}", [candidate], add)


def _flip(description: str, candidates: list[Candidate], add: bool) -> Move:
    ids = [candidate.id for candidate in candidates]
    columns = tuple(dict.fromkeys(name for candidate in candidates for name in candidate.columns))
    return Move(description, partial(Choice.toggled, on=ids) if add else partial(Choice.toggled, off=ids), columns)


def screen(space: Space, best: Choice, fold: Fold, residuals: Array, go_on: Callable[[], bool]) -> dict[str, float]:
    """For each unused view, how well it explains the best plan's validation residuals, in standard errors.

    It costs no model fit, and only decides the order in which moves are tried.
    """
    unused = [space.candidates[each] for each in space.searchable if each not in best.on]
    unused = [each for each in unused if each.view.name not in (DROP, EFFECT, CROSSES, JOINT, "native")]
    promise = {}
    for candidate in [each for each in unused if each.width <= _MAX_SCREENED_WIDTH][:_MAX_SCREENED]:
        if not go_on():
            break
        try:
            promise[candidate.id] = _explains(fold.encoded(space.step(candidate, best)).valid, residuals)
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
