"""The changes to a plan that are worth a trial, from the broadest to the finest."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from encadvisor.recommend import Candidate, Choice, Space
from encadvisor.recommend.rulebook import CROSSES, DROP, EFFECT, JOINT
from encadvisor.search.parameters import OFF, ON, PLAN, Parameters, Params, view_parameter

_MIN_PROMISE = 2.0


@dataclass(frozen=True)
class Move:
    """`changes` are laid over the best plan's parameters. `columns` is empty if it concerns all."""

    description: str
    changes: Params
    columns: tuple[Hashable, ...] = ()

    def applied_to(self, best: Params) -> Params:
        return self.changes if PLAN in self.changes else {**best, **self.changes}


def whole_plans(parameters: Parameters, names: Iterable[str]) -> list[Move]:
    return [Move(name, parameters.of_plan(name)) for name in names]


def whole_views(parameters: Parameters, best: Choice, promise: Mapping[str, float]) -> list[Move]:
    """Take one kind of view out of every column, or put it in. The most promising additions come first."""
    ranked = []
    for view, ids in parameters.views.items():
        on, off = (
            [parameters.space.candidates[each] for each in ids if (each in best.on) == is_on] for is_on in (1, 0)
        )
        if on:
            ranked.append((_MIN_PROMISE, Move(f"without {view}", {view_parameter(view): OFF}, _columns(on))))
        # The screen cannot see what these offer, and the others must earn their trial.
        unseen = view in (EFFECT, CROSSES, JOINT, "native", "label")
        gain = _MIN_PROMISE if unseen else sum(promise.get(each.id, 0) for each in off) / np.sqrt(max(1, len(off)))
        if off and gain > 0:
            ranked.append((gain, Move(f"with {view}", {view_parameter(view): ON}, _columns(off))))
    return [move for _, move in sorted(ranked, key=lambda pair: -pair[0])]


def called_for(space: Space, best: Choice, promise: Mapping[str, float]) -> Iterator[Move]:
    """Add the single views that the residuals call for."""
    wanted = (each for each in space.searchable if promise.get(each, 0) > _MIN_PROMISE and each not in best.on)
    return _flips((space.candidates[each] for each in sorted(wanted, key=lambda each: -promise[each])), best)


def single_columns(space: Space, best: Choice, promise: Mapping[str, float]) -> Iterator[Move]:
    """Flip each view of each column. Then drop columns, the widest first, which refits the additive model."""
    candidates = [space.candidates[each] for each in space.searchable]
    widths: dict[Hashable, int] = {}
    for candidate in space.active(best):
        widths.update({name: widths.get(name, 0) + candidate.width for name in candidate.columns})
    views = sorted((each for each in candidates if each.view.name != DROP), key=lambda each: -promise.get(each.id, 0))
    drops = sorted(
        (each for each in candidates if each.view.name == DROP), key=lambda each: -widths.get(each.columns[0], 0)
    )
    return _flips([*views, *drops], best)


def _flips(candidates: Iterable[Candidate], best: Choice) -> Iterator[Move]:
    for candidate in (each for each in candidates if each.fields):
        subject, add = "*".join(field.name for field in candidate.fields), candidate.id not in best.on
        if candidate.view.name == DROP:
            description = f"{subject} {'dropped' if add else 'restored'}"
        else:
            description = f"{subject} {'with' if add else 'without'} {candidate.view.name}"
        yield Move(description, {candidate.id: ON if add else OFF}, candidate.columns)


def _columns(candidates: Iterable[Candidate]) -> tuple[Hashable, ...]:
    return tuple(dict.fromkeys(name for candidate in candidates for name in candidate.columns))
