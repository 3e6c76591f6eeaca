"""The search: each trial is asked of one Optuna study, raced against the best plan, and told to the study."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from math import inf, isnan, nextafter
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

from encadvisor.recommend import Choice, Space
from encadvisor.search import evidence
from encadvisor.search.evidence import Standing
from encadvisor.search.moves import Move
from encadvisor.search.parameters import Parameters, Params
from encadvisor.search.race import RacePruner
from encadvisor.search.runner import Runner
from encadvisor.search.sampler import BroadToFineSampler, Progress
from encadvisor.search.screening import screen
from encadvisor.search.start import RULED
from encadvisor.search.storage import detached, open_study
from encadvisor.search.trial import TAKEN, Trial


@contextmanager
def quiet_optuna() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)


class Search:
    """It is deterministic, so it resumes by running again with the stored trials as answers."""

    def __init__(self, space: Space, runner: Runner, n_trials: int, storage: Any, fingerprint: str, seed: int) -> None:
        self.space, self.runner, self.n_folds = space, runner, len(runner.folds)
        parameters = Parameters(space)
        self.progress = Progress(parameters, n_trials, parameters.of_plan(RULED))
        self._sampler = BroadToFineSampler(seed)
        self._study = open_study(storage, "encadvisor", fingerprint)
        self._study.sampler, self._study.pruner = self._sampler, RacePruner()
        self._stored = self._ended()
        for killed in self._study.get_trials(states=[TrialState.RUNNING]):
            self._study.tell(killed.number, state=TrialState.FAIL)
        self._value = 0.0

    @property
    def trials(self) -> tuple[Trial, ...]:
        return tuple(trial for _, trial in self.progress.history)

    @property
    def choices(self) -> list[Choice]:
        return [self.progress.parameters.choice(params) for params, _ in self.progress.history]

    def run(self, free: Iterable[str] = ()) -> None:
        """`free` names the whole plans that have already run on these folds."""
        self._sampler.start(self.progress, self._promise, free)
        while upcoming := self._sampler.upcoming(self.runner.workers.at_once):
            move, params = upcoming[0]
            trial = self._recalled(params) or self._ask_and_tell(move, [params for _, params in upcoming])
            if trial is None or (trial.outcome == "failed" and not self.progress.history):
                return
            self._sampler.advance()
            self._note(params, trial)

    def overrule(self, name: str, trial: Trial) -> None:
        """Make a whole plan the best, on evidence from outside the search."""
        params = self.progress.parameters.of_plan(name)
        trial = replace(trial, value=nextafter(self._value, inf) + max(trial.gain or 0.0, 0.0))
        if self._recalled(params) is None:
            self._study.enqueue_trial(dict(params))
            self._tell(self._study.ask(self.progress.parameters.distributions(params)), trial)
        self._note(params, trial)

    def finished_study(self) -> optuna.Study:
        self._sampler.close()
        study = detached(self._study, self._ended())
        study.sampler, study.pruner = self._sampler, RacePruner()
        return study

    def _ended(self) -> list[FrozenTrial]:
        """The study's trials, less any that a kill or the time budget cut off."""
        return [each for each in self._study.trials if each.state.is_finished() and "trial" in each.user_attrs]

    def _recalled(self, params: Params) -> Trial | None:
        place = len(self.progress.history)
        if place >= len(self._stored) or self._stored[place].params != params:
            del self._stored[place:]
            return None
        stored = self._stored[place].user_attrs["trial"]
        return Trial(**{**stored, "columns": tuple(stored["columns"])})

    def _ask_and_tell(self, move: Move, upcoming: list[Params]) -> Trial | None:
        """None if time ran out."""
        progress, runner = self.progress, self.runner
        if not runner.has_time():
            return None
        asked = self._study.ask(progress.parameters.distributions(upcoming[0]))
        trial = None
        try:
            if len(upcoming) > 1 and progress.history and not runner.has_run(progress.plan(upcoming[0])):
                runner.run([progress.plan(each) for each in upcoming], 1)  # on cores that would be idle
            trial = self._race(asked, move)
        finally:
            self._tell(asked, trial)
        return trial

    def _race(self, asked: optuna.Trial, move: Move) -> Trial | None:
        progress, runner, space = self.progress, self.runner, self.space
        choice, is_first = progress.parameters.choice(asked.params), not progress.history
        plan, rival = space.plan(choice), progress.plan(progress.best)
        columns = tuple(map(runner.folds[0].train.names.index, move.columns))
        trial = Trial(move.description, columns, "failed", width=space.width(choice))
        for n_folds in dict.fromkeys([self.n_folds if is_first else 1, self.n_folds]):
            if not runner.run([rival, plan], n_folds):
                return None
            trial = replace(trial, seconds=runner.seconds[plan])
            if error := runner.failure(plan):
                return replace(trial, failure=f"{type(error).__name__}: {error}"[:300])
            estimate = runner.estimate(plan, n_folds)
            if isnan(estimate.value):
                if n_folds == self.n_folds:
                    return replace(trial, failure="The score is undefined.")
                continue
            if is_first:
                return replace(trial, outcome="start", value=estimate.value)
            gain, needed = estimate - runner.estimate(rival, n_folds), evidence.evidence_needed(len(progress.history))
            narrows = space.narrows(choice, progress.choice)
            standing = Standing.of(gain, self._value, narrows, needed, n_folds / self.n_folds)
            trial = replace(trial, gain=gain.value, error=gain.error, evidence=standing.evidence, needed=needed)
            trial = replace(trial, value=self._value + gain.value)
            asked.set_user_attr("standing", asdict(standing))
            asked.report(self._value + gain.value, n_folds)
            if asked.should_prune():
                return replace(trial, outcome="pruned" if n_folds < self.n_folds else "not proven")
        # A narrower plan that is no worse counts as the better one.
        return replace(
            trial, outcome=standing.outcome, value=max(self._value + gain.value, nextafter(self._value, inf))
        )

    def _tell(self, asked: optuna.Trial, trial: Trial | None) -> None:
        if trial is None:
            self._study.tell(asked, state=TrialState.FAIL)
            return
        for name, value in {"move": trial.move, "outcome": trial.outcome, "trial": asdict(trial)}.items():
            asked.set_user_attr(name, value)
        if trial.outcome in TAKEN:
            self._study.tell(asked, trial.value)
        else:
            self._study.tell(asked, state=TrialState.FAIL if trial.outcome == "failed" else TrialState.PRUNED)

    def _note(self, params: Params, trial: Trial) -> None:
        self.progress.history.append((params, trial))
        self.progress.tried.add(self.progress.plan(params))
        if trial.outcome in TAKEN:
            self.progress.best, self._value = params, trial.value or 0.0
        self.runner.clock.advance(status=f"best {self.runner.folds[0].metric.name} {self._value:.4g}")

    def _promise(self) -> Mapping[str, float]:
        runner, plan = self.runner, self.progress.plan(self.progress.best)
        if not runner.run([plan], 1):
            return {}
        return screen(
            self.space, self.progress.choice, runner.folds[0], runner.result(plan, 0).residuals, runner.has_time
        )
