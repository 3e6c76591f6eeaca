"""Chooses a plan, and scores that choice on rows that played no part in it."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.effects import Term
from encadvisor.errors import InputError
from encadvisor.recommend import Choice, Plan, Space
from encadvisor.recommend.rulebook import DROP
from encadvisor.search.clock import Clock
from encadvisor.search.fold import FittedPlan, Fold, Problem, one_thread
from encadvisor.search.importance import importances
from encadvisor.search.metric import Result
from encadvisor.search.runner import Runner
from encadvisor.search.score import Score
from encadvisor.search.splits import Splitter
from encadvisor.search.workers import local_attempts, on_threads, workers

if TYPE_CHECKING:
    from optuna import Study

    from encadvisor.search.trial import Trial

MAX_SEARCH_ROWS = 20_000
MAX_SCORED_MODEL_ROWS = 50_000
# Folds share training rows, so cross-validated losses vary more than independent ones would.
_CROSS_VALIDATION_WIDENING = 1.3


@dataclass(frozen=True)
class Settings:
    n_trials: int
    n_jobs: int
    storage: Any = None
    fingerprint: str = ""


@dataclass(frozen=True, eq=False)
class Findings:
    """`gains` holds, for each baseline, our score less its score, paired on the same rows."""

    choice: Choice
    score: Score
    baselines: dict[str, Score]
    gains: dict[str, Score]
    guess_score: float | None
    importance: dict[Hashable, float]
    method: str
    trials: tuple[Trial, ...]
    study: Study | None
    notes: tuple[str, ...]


def choose_and_score(
    problem: Problem, space: Space, baselines: Mapping[str, Plan], splitter: Splitter, settings: Settings, clock: Clock
) -> Findings:
    """A large table is searched once, on the rows that are not held back.

    A small one is searched on all rows, and again within each scoring fold: the score is the procedure's.
    """
    splits = splitter.for_score()
    folds = [Fold(problem, train, valid, _model_rows(train, splitter)) for train, valid in splits]
    searched = (
        [splits[0][0]] if splitter.holds_back else [np.arange(problem.table.n_rows), *(train for train, _ in splits)]
    )
    with clock.progress(len(baselines) + 2 + settings.n_trials * len(searched)):
        # The rules' plan comes first, so that a model that cannot fit at all fails at once.
        started, ruled = monotonic(), space.plan(space.default)
        fitted = list(on_threads([partial(fold.fit, ruled) for fold in folds], settings.n_jobs))
        scoring_seconds = 2 * (monotonic() - started)
        if np.isnan(value := problem.metric.estimate(list(map(Fold.score, folds, fitted))).value):
            raise _undefined(problem, folds[-1])
        clock.advance(status=f"rules' plan {problem.metric.name} {value:.4g}")
        plain, notes = _score_baselines(folds, baselines, settings.n_jobs, clock, scoring_seconds)
        choices, trials, study = _search(problem, space, searched, splitter, settings, clock, scoring_seconds)
        if settings.n_trials and not trials and not (clock.interrupted or clock.cut_short):
            notes.append("The search's folds are too small for this model or metric, so the rules' plan stands.")
        chosen = zip(folds, map(space.plan, choices[-len(folds) :]), fitted, strict=True)
        scored = on_threads([partial(_score_choice, *each, len(folds)) for each in chosen], settings.n_jobs)
        results, falls = zip(*scored, strict=True)
    metric, n_scored = problem.metric, sum(fold.valid.n_rows for fold in folds)
    widen = _CROSS_VALIDATION_WIDENING if len(folds) > 1 else 1.0
    ours, theirs = metric.estimate(results), {name: metric.estimate(each) for name, each in plain.items()}
    return Findings(
        choices[0],
        metric.score(ours, widen, n_scored),
        {name: metric.score(each, widen, n_scored) for name, each in theirs.items()},
        {name: (ours - each).score(metric.name, widen) for name, each in theirs.items()},
        metric.estimate([fold.score_of_guess() for fold in folds]).value if metric.is_mean_loss else None,
        {name: float(np.nan_to_num([each.get(name, 0.0) for each in falls]).mean()) for name in problem.table.names},
        _method(folds, splitter, settings),
        trials,
        study,
        tuple(notes),
    )


def _undefined(problem: Problem, fold: Fold) -> InputError:
    target = fold.answers.target
    absent = [label for code, label in enumerate(target.classes) if code not in target.values]
    cause = f", which lack the class {absent[0]!r}" if absent else ""
    return InputError(
        f"The metric {problem.metric.name!r} is undefined on this target's validation rows{cause}. Choose another."
    )


def _model_rows(train: Array, splitter: Splitter) -> Array | None:
    if len(train) <= MAX_SCORED_MODEL_ROWS:
        return None
    return train.searchsorted(splitter.sample(train, MAX_SCORED_MODEL_ROWS))


def _score_choice(
    fold: Fold, plan: Plan, ruled: FittedPlan, n_folds: int, n_threads: int
) -> tuple[Result, dict[Hashable, float]]:
    fitted = ruled if plan == ruled.plan else fold.fit(plan, n_threads)
    with one_thread():
        return fold.score(fitted), importances(fold, fitted, n_folds)


def _score_baselines(
    folds: Sequence[Fold], plans: Mapping[str, Plan], n_jobs: int, clock: Clock, seconds: float
) -> tuple[dict[str, list[Result]], list[str]]:
    runner = Runner(folds, local_attempts(folds, n_jobs), clock, reserve=1.5 * seconds)
    with clock.until_interrupted():
        runner.run(list(plans.values()), len(folds))
    clock.advance(len(plans))
    results, notes = {}, []
    for name, plan in plans.items():
        if error := runner.failure(plan):  # a baseline is only reported
            notes.append(f"The {name} baseline could not be fitted: {type(error).__name__}.")
        elif runner.has_run(plan, len(folds)):
            results[name] = [runner.result(plan, fold) for fold in range(len(folds))]
    return results, notes


def _search(
    problem: Problem,
    space: Space,
    searched: Sequence[Array],
    splitter: Splitter,
    settings: Settings,
    clock: Clock,
    scoring_seconds: float,
) -> tuple[list[Choice], tuple[Trial, ...], Study | None]:
    """The choice on each set of rows, with the trials and the study of the first."""
    if not settings.n_trials:
        return [space.default] * len(searched), (), None
    # Optuna keeps the tracebacks of optional imports that fail, and so would keep this stack and its tables for good.
    with ThreadPoolExecutor(1) as other_stack:
        other_stack.submit(import_module, "encadvisor.search.journal").result()
    from encadvisor.search.journal import Journal, quiet_optuna
    from encadvisor.search.race import Race
    from encadvisor.search.storage import detached

    races = []
    with quiet_optuna():
        for number, rows in enumerate(searched):
            sample = splitter.sample(rows, MAX_SEARCH_ROWS)
            folds = [Fold(problem, *split) for split in splitter.for_search(sample)]
            name = f"encadvisor-fold-{number}" if number else "encadvisor"
            journal = Journal(space, settings.storage, name, settings.fingerprint, problem.training.seed)
            later = len(searched) - 1 - number
            shared = (clock.left - scoring_seconds) * later / (later + 1) if np.isfinite(clock.left) else 0.0
            with workers(folds, space, settings.n_jobs) as attempts:
                runner = Runner(folds, attempts, clock, reserve=scoring_seconds + max(0.0, shared))
                race = Race(_safe_on_sample(space, problem, sample, rows), runner, journal, settings.n_trials)
                with clock.until_interrupted():
                    race.run()
            clock.hold_status()
            races.append((race.best, tuple(trial for _, trial in race.history), detached(journal.study)))
    return [best for best, _, _ in races], races[0][1], races[0][2]


def _safe_on_sample(space: Space, problem: Problem, sample: Array, rows: Array) -> Space:
    """A sample understates what many thin levels are worth on the whole table, so it may not remove their views."""
    if len(sample) > len(rows) / 2:
        return space
    thin = {
        field.column
        for candidate in space.active(space.default)
        for field in candidate.fields
        if candidate.supervised
        and Term(field) in space.terms
        and len(field.of(problem.table).levels) > len(sample) / 10
    }
    if not thin:
        return space
    fixed = {
        each.id
        for each in space.active(space.default)
        if each.supervised and (not each.columns or thin & set(each.columns))
    }
    drops = {each.id for each in space.candidates.values() if each.view.name == DROP and each.columns[0] in thin}
    return replace(
        space,
        searchable=tuple(each for each in space.searchable if each not in fixed | drops),
        starts={name: start.toggled(on=fixed) for name, start in space.starts.items()},
    )


def _method(folds: Sequence[Fold], splitter: Splitter, settings: Settings) -> str:
    held, how = sum(fold.valid.n_rows for fold in folds), splitter.describe()
    if not splitter.holds_back and len(folds) > 1:
        return (
            f"Too few rows or groups could be held back, so the whole procedure was cross-validated in "
            f"{len(folds)} folds, split {how}. The score is the procedure's, on {held:,} predictions."
        )
    method = f"Scored once on {held:,} held-back rows that played no part in the choice, split {how}."
    if settings.n_trials and folds[0].train.n_rows > MAX_SEARCH_ROWS:
        method += f" The search ran on a sample of {MAX_SEARCH_ROWS:,} rows."
    if folds[0].train.n_rows > MAX_SCORED_MODEL_ROWS:
        method += f" The scored models learnt from {MAX_SCORED_MODEL_ROWS:,} rows; the one returned learnt from all."
    return method
