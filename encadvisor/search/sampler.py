"""The Optuna sampler that proposes each trial."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import cycle, islice
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.samplers import BaseSampler, TPESampler
from optuna.trial import FrozenTrial

from encadvisor.recommend import Choice, Plan
from encadvisor.search.moves import Move, called_for, single_columns, whole_plans, whole_views
from encadvisor.search.parameters import Parameters, Params
from encadvisor.search.start import RULED
from encadvisor.search.trial import Trial

_DRAWS_A_TRIAL = 3


@dataclass(eq=False)
class Progress:
    """The trials so far, each with its parameters. `best` survives an interruption."""

    parameters: Parameters
    n_trials: int
    best: Params
    history: list[tuple[Params, Trial]] = field(default_factory=list)
    tried: set[Plan] = field(default_factory=set)

    @property
    def left(self) -> int:
        return self.n_trials - len(self.history)

    @property
    def choice(self) -> Choice:
        return self.parameters.choice(self.best)

    def plan(self, params: Params) -> Plan:
        return self.parameters.space.plan(self.parameters.choice(params))

    def is_new(self, params: Params) -> bool:
        space = self.parameters.space
        fits = space.width(self.parameters.choice(params)) <= max(space.max_width, space.width(space.default))
        return fits and self.plan(params) not in self.tried


class BroadToFineSampler(BaseSampler):
    """Changes the best plan so far in one way at a time: the whole plan, then whole views, parameters and columns.

    A plan's score is nearly a sum over its columns, which a general sampler is slow to exploit. The values of an
    encoder's parameters have no such structure, so TPE proposes those. Once its search is over, TPE proposes all.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._progress: Progress | None = None
        self._stages: Iterator[tuple[Iterable[Move], int]] = iter(())
        self._waiting: deque[Move] = deque()
        self._stop = 0

    def start(self, progress: Progress, screen: Callable[[], Mapping[str, float]], free: Iterable[str]) -> None:
        """`screen` gives the promise of each view that the best plan lacks. `free` names plans that cost no fit."""
        self._progress, self._stages = progress, self._broad_to_fine(progress, screen, list(free))

    def close(self) -> None:
        """Let go of the table."""
        self._progress, self._stages, self._waiting = None, iter(()), deque()

    def upcoming(self, at_most: int) -> list[tuple[Move, Params]]:
        """The next trial, and those that follow it unless it is kept. Empty when nothing is left to try."""
        progress = self._progress
        assert progress is not None
        while progress.left > 0:
            while self._waiting and not progress.is_new(self._waiting[0].applied_to(progress.best)):
                self._waiting.popleft()
            if self._waiting and (room := self._stop - len(progress.history)) > 0:
                moves = islice(self._waiting, min(at_most, room, progress.left))
                return [(move, move.applied_to(progress.best)) for move in moves]
            if (stage := next(self._stages, None)) is None:
                break
            self._waiting, self._stop = deque(stage[0]), len(progress.history) + stage[1]
        return []

    def advance(self) -> None:
        """The next trial has been dealt with."""
        self._waiting.popleft()

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return {}

    def sample_relative(self, study: optuna.Study, trial: FrozenTrial, search_space: Any) -> dict[str, Any]:
        return {}

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        if self._progress is None:
            return TPESampler(seed=trial.number).sample_independent(study, trial, param_name, param_distribution)
        return self._waiting[0].applied_to(self._progress.best)[param_name]

    def _broad_to_fine(
        self, progress: Progress, screen: Callable[[], Mapping[str, float]], free: list[str]
    ) -> Iterator[tuple[Iterable[Move], int]]:
        """Each stage's moves, and the most trials that it may take. A stage is made once the last has ended."""
        parameters = progress.parameters
        space = parameters.space
        yield whole_plans(parameters, [RULED, *space.recipes, *free]), progress.left
        promise = screen()
        yield called_for(space, progress.choice, promise), progress.left // 4
        yield whole_views(parameters, progress.choice, promise), round(0.5 * progress.left)
        yield whole_plans(parameters, space.starts), progress.left // 3
        yield from self._tuning(progress, progress.left // 2)
        promise = screen()
        yield called_for(space, progress.choice, promise), progress.left
        yield single_columns(space, progress.choice, promise), progress.left
        yield from self._tuning(progress, progress.left)

    def _tuning(self, progress: Progress, budget: int) -> Iterator[tuple[Iterable[Move], int]]:
        tunable, space = progress.parameters.tunable, progress.parameters.space
        active = (each.view.name for each in reversed(space.active(progress.choice)) if each.id in space.searchable)
        stop = len(progress.history) + budget
        views = cycle(dict.fromkeys(view for view in active if view in tunable))
        for draw, view in enumerate(islice(views, _DRAWS_A_TRIAL * budget)):
            if len(progress.history) < stop:
                changes = self._by_tpe(progress, {f"{view}.{name}": each for name, each in tunable[view].items()}, draw)
                words = ", ".join(f"{name.removeprefix(f'{view}.')}={value}" for name, value in changes.items())
                yield [Move(f"{view} with {words}", changes)], 1

    def _by_tpe(self, progress: Progress, choices: Mapping[str, Iterable[str]], draw: int) -> Params:
        """TPE learns from the gains of the trials that tuned this view, since their values depend on other changes."""
        distributions: dict[str, Any] = {name: CategoricalDistribution(list(each)) for name, each in choices.items()}
        seed = (self._seed + 1000 * len(progress.history) + draw) % 2**32
        study = optuna.create_study(direction="maximize", sampler=TPESampler(seed=seed, n_startup_trials=3))
        seen = set()
        for params, trial in progress.history:
            own = {name: params[name] for name in distributions}
            is_tuned = all(value in distributions[name].choices for name, value in own.items())
            if is_tuned and trial.gain is not None and (key := tuple(own.values())) not in seen:
                seen.add(key)
                study.add_trial(optuna.trial.create_trial(value=trial.gain, params=own, distributions=distributions))
        return study.ask(distributions).params
