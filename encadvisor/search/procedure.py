"""Chooses a plan, and scores that choice on rows that played no part in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.models.cheaper import cheaper
from encadvisor.recommend import Choice, Plan, Space
from encadvisor.recommend.plain import AVERAGE, plain_name
from encadvisor.search.clock import Clock
from encadvisor.search.fold import Fold, Problem
from encadvisor.search.metric import Result
from encadvisor.search.runner import Runner
from encadvisor.search.score import Estimate, Score
from encadvisor.search.search_folds import MAX_SEARCH_ROWS, safe_on_sample, search_folds
from encadvisor.search.splits import Splitter
from encadvisor.search.start import EVERY_VIEW, RULED, starting_space
from encadvisor.search.trial import Trial
from encadvisor.search.verdict import better_rival, chosen_without_each_fold, luck_of_giving_way, luck_of_the_better
from encadvisor.search.workers import local_workers, on_threads, workers

if TYPE_CHECKING:
    from optuna import Study

    from encadvisor.search.study import Search

MAX_SCORED_MODEL_ROWS = 50_000
# Folds share training rows, so cross-validated losses vary more than independent ones would.
CROSS_VALIDATION_WIDENING = 1.3
_FOLDS_FOR_A_SLOW_MODEL = 3


@dataclass(frozen=True)
class Settings:
    n_trials: int
    n_jobs: int
    storage: Any = None
    fingerprint: str = ""


@dataclass(frozen=True, eq=False)
class Findings:
    """
    Attributes:
        space: The plans that were allowed. Its default is the one that the search started from.
        gains: For each baseline, our score less its score, paired on the same rows.
        residuals: Those of the scored rows.
        overruled_by: The baseline that took the chosen plan's place, if one was shown to be better.
        tried: The plan of each trial.
        by_fold: The plan that each fold scored, where the other folds chose it.
        luck: What was taken off the score, because the plan was picked on the scored rows.
    """

    space: Space
    choice: Choice
    score: Score
    baselines: dict[str, Score]
    gains: dict[str, Score]
    residuals: Array
    method: str
    trials: tuple[Trial, ...]
    study: Study | None
    notes: tuple[str, ...]
    overruled_by: str | None = None
    tried: tuple[Choice, ...] = ()
    by_fold: tuple[Choice, ...] = ()
    luck: float = 0.0


Ahead = Callable[[Plan, bool], object]
"""Work on the final fit that an idle core may do early: a plan's encoders alone, or with True its model too."""


class Procedure:
    """A large table is searched on the rows that are not held back, and scored on those that are.

    A small one is searched on the folds that score it. Each fold scores the plan that the other folds would choose.
    """

    def __init__(self, problem: Problem, splitter: Splitter, settings: Settings, clock: Clock, ahead: Ahead) -> None:
        self.problem, self.splitter, self.settings, self.clock, self.ahead = problem, splitter, settings, clock, ahead
        self.cheaper = cheaper(problem.model)
        self.is_slow = self.cheaper is not None and self.cheaper.is_needed_for_baselines
        self.splits = splitter.for_score(_FOLDS_FOR_A_SLOW_MODEL) if self.is_slow else splitter.for_score()
        self.folds = [Fold(problem, train, valid, model_rows(train, splitter)) for train, valid in self.splits]
        self.widen = CROSS_VALIDATION_WIDENING if len(self.folds) > 1 else 1.0
        self.real = Runner(self.folds, local_workers(self.folds, settings.n_jobs), clock)
        quick = [fold.with_model(self.cheaper.model) for fold in self.folds] if self.cheaper else None
        self.quick = Runner(quick, local_workers(quick, settings.n_jobs), clock) if quick else self.real
        self.for_baselines = self.quick if self.is_slow else self.real
        self.notes: list[str] = []

    def run(self, space: Space, earlier: Sequence[Choice] = (), luck: float = 0.0) -> Findings:
        """`earlier` and `luck` are the `by_fold` and the `luck` of the search that found the default, if one did."""
        earlier = earlier if len(earlier) == len(self.folds) > 1 else ()
        with self.clock.progress(len(space.baselines) + 2 + self.settings.n_trials):
            space = self._start(space)
            baselines = self._score_baselines(space)
            with self._searched(space) as search:
                choice = search.progress.choice if search else space.default
                by_fold = self._choices_by_fold(space, search) or earlier or [choice] * len(self.folds)
                plans = [space.plan(each) for each in by_fold]
                self._score_while_fitting(plans, space.plan(choice))
                findings = replace(self._findings(space, choice, plans, baselines, luck), by_fold=tuple(by_fold))
                if search is not None and search.trials and self.cheaper:
                    findings = self._confirmed(findings, baselines, search)
                findings = self._unless_a_baseline_is_better(findings, baselines, search)
                if search is None:
                    return findings
                tried = tuple(search.choices)
                return replace(findings, trials=search.trials, tried=tried, study=search.finished_study())

    def score_of(self, plan: Plan) -> Score | None:
        """On the rows that score the advice. None if the plan cannot be fitted."""
        metric, n_folds = self.problem.metric, len(self.folds)
        if not self.real.run([plan], n_folds, whatever_the_time=True) or self.real.failure(plan):
            return None
        score = metric.score(self.real.estimate(plan, n_folds), self.widen, sum(len(rows) for _, rows in self.splits))
        return None if np.isnan(score.value) else score

    def _start(self, space: Space) -> Space:
        """The rules' plan comes first, so that a model that cannot fit at all fails at once."""
        started, n_jobs = monotonic(), self.settings.n_jobs
        space = starting_space(space, self.problem, self.folds, self.clock, self.notes, n_jobs, self.ahead)
        first = self.quick if self.settings.n_trials or self.is_slow else self.real
        plan = space.plan(space.default)
        if np.isnan(value := self.problem.metric.estimate(first.results([plan] * len(self.folds))).value):
            raise undefined_metric(self.problem, self.folds[-1])
        self.real.reserve = self.quick.reserve = 1.5 * (monotonic() - started)
        self.clock.advance(status=f"rules' plan {self.problem.metric.name} {value:.4g}")
        return space

    def _score_baselines(self, space: Space) -> dict[str, list[Result]]:
        runner, n_folds = self.for_baselines, len(self.folds)
        plans = {name: space.plan(choice) for name, choice in space.baselines.items()}
        with self.clock.until_interrupted():
            runner.run(list(plans.values()), n_folds)
        self.clock.advance(len(plans))
        results = {}
        for name, plan in plans.items():
            if error := runner.failure(plan):
                self.notes.append(f"The {name} baseline could not be fitted: {type(error).__name__}.")
            elif runner.has_run(plan, n_folds) or name == AVERAGE:
                results[name] = runner.results([plan] * n_folds)
        return results

    @contextmanager
    def _searched(self, space: Space) -> Iterator[Search | None]:
        settings, problem = self.settings, self.problem
        if not settings.n_trials:
            yield None
            return
        # Optuna keeps the tracebacks of optional imports that fail, and so would keep this stack's tables for good.
        with ThreadPoolExecutor(1) as other_stack:
            other_stack.submit(import_module, "encadvisor.search.study").result()
        from encadvisor.search.study import Search, quiet_optuna

        folds, runner = self.quick.folds, self.quick
        if len(self.folds) == 1:
            rows = self.splits[0][0]
            folds = search_folds(problem, folds[0], rows, self.splitter)
        space = safe_on_sample(space, problem, len(self.splits[0][0]))
        with quiet_optuna(), workers(folds, space, settings.n_jobs) as attempts:
            self._search_runner = runner = self.quick.on(folds, attempts)
            search = Search(
                space, runner, settings.n_trials, settings.storage, settings.fingerprint, problem.training.seed
            )
            # The search must not depend on which baselines a time budget left room for.
            are_free = len(self.folds) > 1 and self.for_baselines is self.quick
            with self.clock.until_interrupted():
                if folds:
                    search.run([name for name in space.starts if are_free and name not in space.recipes])
            self.clock.hold_status()
            if len(search.trials) < 1 and not (self.clock.interrupted or self.clock.cut_short):
                self.notes.append(
                    "The search's folds are too small for this model or metric, so the rules' plan stands."
                )
            yield search

    def _choices_by_fold(self, space: Space, search: Search | None) -> list[Choice] | None:
        if search is None or len(self.folds) == 1:
            return None
        runner, n_folds = self._search_runner, len(self.folds)
        raced = {
            choice: (place, runner.results([space.plan(choice)] * n_folds))
            for place, (choice, trial) in enumerate(zip(search.choices, search.trials, strict=True))
            if trial.outcome not in ("pruned", "failed")
        }
        return chosen_without_each_fold(space, self.problem.metric, raced) if raced else None

    def _score_while_fitting(self, plans: Sequence[Plan], final: Plan) -> None:
        if self.settings.n_jobs > 1:
            tasks = [lambda _: self.ahead(final, True), lambda _: self.real.results(plans)]
            list(on_threads(tasks, self.settings.n_jobs))

    def _findings(
        self,
        space: Space,
        choice: Choice,
        plans: Sequence[Plan],
        baselines: Mapping[str, list[Result]],
        luck: float = 0.0,
    ) -> Findings:
        metric, results = self.problem.metric, self.real.results(plans)
        n_scored = sum(fold.valid.n_rows for fold in self.folds)
        ours, compared = metric.estimate(results), metric.estimate(self.for_baselines.results(plans))
        theirs = {name: metric.estimate(each) for name, each in baselines.items()}
        # With a slow model, a baseline keeps its distance from our plan under the cheaper copy.
        shift = {name: (ours.value - compared.value) * (name != AVERAGE) for name in theirs}
        return Findings(
            space,
            choice,
            metric.score(replace(ours, value=ours.value - luck), self.widen, n_scored),
            {
                name: metric.score(replace(each, value=each.value + shift[name]), self.widen, n_scored)
                for name, each in theirs.items()
            },
            {
                name: ((ours if name == AVERAGE else compared) - each).score(metric.name, self.widen)
                for name, each in theirs.items()
            },
            np.concatenate([each.residuals for each in results]),
            self._method(luck),
            (),
            None,
            tuple(self.notes),
            luck=luck,
        )

    def _confirmed(self, findings: Findings, baselines: Mapping[str, list[Result]], search: Search) -> Findings:
        """A cheaper copy tends to prefer few outputs, so the real model decides between its plan and the rules'."""
        space, n_folds = findings.space, len(self.folds)
        name, ruled = (EVERY_VIEW, space.starts[EVERY_VIEW]) if space.started_from else (RULED, space.default)
        plan, plans = space.plan(ruled), [space.plan(each) for each in findings.by_fold]
        if plan == space.plan(findings.choice) or not self.real.run([plan], n_folds) or self.real.failure(plan):
            return findings
        gain = self.real.estimate(plan, n_folds) - self.problem.metric.estimate(self.real.results(plans))
        luck = luck_of_the_better(gain, self.widen)
        if not gain.value > 0:
            return replace(self._findings(space, findings.choice, plans, baselines, luck), by_fold=findings.by_fold)
        search.overrule(name, _overruling(name, gain, space.width(ruled)))
        return replace(self._findings(space, ruled, [plan] * n_folds, baselines, luck), by_fold=(ruled,) * n_folds)

    def _unless_a_baseline_is_better(
        self, findings: Findings, baselines: Mapping[str, list[Result]], search: Search | None
    ) -> Findings:
        """Each baseline that beat the plan is tried with the real model, and with the encoders that the user forced."""
        space, metric, n_folds = findings.space, self.problem.metric, len(self.folds)
        ahead = [name for name, gain in findings.gains.items() if gain.high < 0 and name in space.fallbacks]
        ahead = sorted(ahead, key=lambda name: findings.gains[name].value)[: 1 if self.is_slow else None]
        rivals: dict[str, Estimate] = {}
        for each in ahead:
            plan = space.plan(space.fallbacks[each])
            if self.real.run([plan], n_folds, whatever_the_time=True) and not self.real.failure(plan):
                rivals[each] = self.real.estimate(plan, n_folds)
        ours = metric.estimate(self.real.results([space.plan(each) for each in findings.by_fold]))
        if (name := better_rival(ours, rivals, self.widen)) is None:
            return findings
        choice, gain = space.fallbacks[name], rivals[name] - ours
        if search is not None and search.trials:
            search.overrule(plain_name(name), _overruling(plain_name(name), gain, space.width(choice)))
        others = list(rivals.values()) if self.is_slow else [metric.estimate(each) for each in baselines.values()]
        luck = luck_of_giving_way(ours, others, self.widen, self.problem.training.seed)
        self.notes.append(
            f"The {name} baseline did better on the scored rows than the chosen plan, and takes its place."
        )
        return replace(
            self._findings(space, choice, [space.plan(choice)] * n_folds, baselines, luck), overruled_by=name
        )

    def _method(self, luck: float) -> str:
        folds, how = self.folds, self.splitter.describe()
        held = sum(fold.valid.n_rows for fold in folds)
        if len(folds) > 1:
            method = (
                f"Too few rows or groups could be held back, so the whole procedure was cross-validated in "
                f"{len(folds)} folds, split {how}. The score is the procedure's, on {held:,} predictions."
            )
        else:
            method = f"Scored once on {held:,} held-back rows that played no part in the search, split {how}."
        if self.settings.n_trials and len(folds) == 1 and folds[0].train.n_rows > MAX_SEARCH_ROWS:
            method += f" The search ran on a sample of {MAX_SEARCH_ROWS:,} rows."
        if folds[0].train.n_rows > MAX_SCORED_MODEL_ROWS:
            method += f" The scored models learnt from {MAX_SCORED_MODEL_ROWS:,} rows, and yours from all."
        if luck:
            method += " The last choice of plan was made on these rows, and the score allows for that luck."
        if self.cheaper and self.is_slow:
            method += f" The baselines were compared with a copy of the model that has {self.cheaper.n_trees:,} trees."
        return method


def _overruling(name: str, gain: Estimate, width: int) -> Trial:
    return Trial(f"{name}, on the scored rows", (), "kept", gain=gain.value, error=gain.error, width=width)


def undefined_metric(problem: Problem, fold: Fold) -> InputError:
    target = fold.answers.target
    absent = [label for code, label in enumerate(target.classes) if code not in target.values]
    cause = f", which lack the class {absent[0]!r}" if absent else ""
    return InputError(
        f"The metric {problem.metric.name!r} is undefined on this target's validation rows{cause}. Choose another."
    )


def model_rows(train: Array, splitter: Splitter) -> Array | None:
    if len(train) <= MAX_SCORED_MODEL_ROWS:
        return None
    return train.searchsorted(splitter.sample(train, MAX_SCORED_MODEL_ROWS))
