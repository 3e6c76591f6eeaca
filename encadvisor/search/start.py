"""Settles the plan that the search starts from, by what the rules could not know: the signal, and the time left."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from encadvisor.recommend import Plan, Space
from encadvisor.recommend.plain import UNCONSTRUCTED
from encadvisor.recommend.rulebook import CROSSES, EFFECT, JOINT
from encadvisor.search.clock import Clock
from encadvisor.search.fold import Fold, Problem
from encadvisor.search.workers import on_threads

RULED, EVERY_VIEW = "the rules' plan", "each column's own views"
_STRONG_SIGNAL = 0.55
_SECONDS_A_CELL = 2e-6  # for each row, term and class of an additive model, on an ordinary core


def starting_space(
    space: Space,
    problem: Problem,
    folds: Sequence[Fold],
    clock: Clock,
    notes: list[str],
    n_jobs: int,
    ahead: Callable[[Plan, bool], object],
) -> Space:
    """It also encodes that plan on the folds."""
    cells = sum(fold.train.n_rows for fold in folds) * len(space.terms) * (1 + problem.training.target.width)
    if space.terms and space.fallbacks and (seconds := cells * _SECONDS_A_CELL) > max(clock.left, 1.0):
        clock.cut_short = True
        notes.append(
            f"The additive model needs about {seconds:.0f} s here, so time_budget left room only for plain encodings."
        )
        space = _without_additive_model(space)
    plan = space.plan(space.default)
    tasks: list[Callable[[int], object]] = [partial(_encode, fold, plan) for fold in folds]
    if n_jobs > 1:
        tasks.append(lambda _: ahead(plan, False))
    list(on_threads(tasks, n_jobs))
    for name, at_most in space.defaults_by_signal.items():
        others = {key: each for key, each in space.starts.items() if key != name}
        recipes = tuple(each for each in space.recipes if each != name)
        signal = np.mean([_signal(fold, space.plan(space.starts[name])) for fold in folds])
        if signal <= at_most:
            starts, recipes = {EVERY_VIEW: space.default} | others, (EVERY_VIEW, *recipes)
            return replace(space, default=space.starts[name], starts=starts, recipes=recipes, started_from=name)
        if len(folds) == 1 and signal > _STRONG_SIGNAL:
            # A large table's search fits the model on fewer rows than the additive model, which flatters that recipe.
            space = replace(space, starts=others, recipes=recipes)
    return space


def _encode(fold: Fold, plan: Plan, n_threads: int) -> None:
    fold.steps_of(plan)


def _signal(fold: Fold, plan: Plan) -> float:
    """The share of the training rows' target that the additive model explains out of fold."""
    responses = fold.model_training.target.responses
    step = next((each for each in plan.steps if each.encoder == "effects"), None)
    if step is None or not (total := responses.var(axis=0).sum()):
        return np.inf
    joint = np.column_stack([np.ones(len(responses)), fold.encoded(step).train[:, -responses.shape[1] :]])
    return float(1 - (responses - joint @ np.linalg.lstsq(joint, responses, rcond=None)[0]).var(axis=0).sum() / total)


def _without_additive_model(space: Space) -> Space:
    plain = {name: each for name, each in space.starts.items() if name not in space.recipes}
    searchable = (each for each in space.searchable if space.candidates[each].view.name not in (EFFECT, CROSSES, JOINT))
    default = space.fallbacks[UNCONSTRUCTED]
    return replace(
        space, default=default, starts=plain, recipes=(), defaults_by_signal={}, terms=(), searchable=tuple(searchable)
    )
