"""The search: try moves on one fold, confirm the promising ones on all, and keep only what is proven."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from math import isnan
from time import monotonic

from joblib import Parallel, delayed
from scipy.special import ndtri

from encadvisor.recommend import Choice, Plan, Space
from encadvisor.search.clock import Clock
from encadvisor.search.fold import Fold
from encadvisor.search.journal import Journal, Outcome, Trial
from encadvisor.search.metric import Result
from encadvisor.search.moves import Move, screen, single_columns, whole_plans, whole_views
from encadvisor.search.score import Estimate

NARROWING_MARGIN = 0.0002
"""A narrower plan is taken if it is shown to lose less than this share of the score."""
_FALSE_WINS = 0.5
_EVIDENCE_TO_GO_ON = 0.25
_MOVES_A_ROUND = 6


def evidence_needed(n_tried: int) -> float:
    """About what the luckiest of this many useless moves would show."""
    return float(ndtri(1 - _FALSE_WINS / max(n_tried, 10)))


class Race:
    """Holds the best plan so far in `best`, so that it survives an interruption.

    `reserve` is the time to leave on the clock.
    """

    def __init__(
        self,
        space: Space,
        folds: Sequence[Fold],
        journal: Journal,
        clock: Clock,
        n_trials: int,
        n_jobs: int,
        reserve: float,
    ) -> None:
        self.space, self.folds, self.journal, self.clock = space, folds, journal, clock
        self.n_trials, self.n_jobs, self.reserve = n_trials, n_jobs, reserve
        self.best = space.default
        self.history: list[tuple[Choice, Trial]] = []
        self._results: dict[tuple[Plan, int], Result | Exception] = {}
        self._seconds: dict[Plan, float] = {}
        self._tried: set[Plan] = set()
        self._fit_seconds = 0.0
        self._value = 0.0

    def run(self) -> None:
        if not self.folds or not self._start():
            return
        self._round(whole_plans(self.space), self._left)
        self._round(whole_views(self.space, self.best, self._promise()), round(0.65 * self._left))
        self._tune(round(0.4 * self._left))
        moves = single_columns(self.space, self.best, self._promise())
        while self._left > 0 and self._has_time() and (batch := list(islice(moves, min(_MOVES_A_ROUND, self._left)))):
            self._round(batch, self._left)
        self._tune(self._left)

    @property
    def _left(self) -> int:
        return self.n_trials - len(self.history)

    def _has_time(self, n_fits: int = 1) -> bool:
        return self.clock.allows(self.reserve + self._fit_seconds * -(-n_fits // self.n_jobs))

    def _start(self) -> bool:
        trial = self.journal.recall(self.best, self.best)
        if trial is None:
            plan = self.space.plan(self.best)
            if not self._evaluate([(plan, fold) for fold in range(len(self.folds))]):
                return False
            # It was fitted and scored on more rows before, so these folds are too small to search on.
            failed = any(isinstance(each, Exception) for each in self._results.values())
            if failed or isnan(self._estimate(plan).value):
                return False
            trial = Trial(
                "the rules' plan",
                (),
                "start",
                self._estimate(plan).value,
                width=self.space.width(self.best),
                seconds=self._seconds[plan],
            )
            self.journal.record(self.best, self.best, trial)
        self._note(self.best, trial)
        return True

    def _promise(self) -> dict[str, float]:
        plan = self.space.plan(self.best)
        if self._left <= 0 or not self._evaluate([(plan, 0)]):
            return {}
        return screen(self.space, self.best, self.folds[0], self._result(plan, 0).residuals, self._has_time)

    def _tune(self, budget: int) -> None:
        active = [switch.view for switch in self.space.active(self.best) if switch.id in self.space.searchable]
        views = list(dict.fromkeys(view.name for view in reversed(active) if view.tune))
        stop = len(self.history) + min(budget, self._left)
        for view in islice(cycle(views), 3 * max(0, budget)):
            if len(self.history) >= stop or not self._has_time():
                break
            values = self.journal.suggest(view, self.history)
            words = ", ".join(f"{param}={value}" for (_, param), value in values.items())
            self._round([Move(f"{view} with {words}", partial(Choice.tuned_to, values=values))], 1)

    def _round(self, moves: Iterable[Move], budget: int) -> None:
        """Run moves on the first fold together, then judge them one by one, the best first."""
        against = self.best
        fresh: dict[Plan, tuple[Move, Choice]] = {}
        for move in moves:
            choice = move.apply(against)
            if len(fresh) < budget and self._is_new(choice):
                fresh.setdefault(self.space.plan(choice), (move, choice))
        recalled = {plan: self.journal.recall(choice, against) for plan, (_, choice) in fresh.items()}
        if unknown := [plan for plan, trial in recalled.items() if trial is None]:
            self._evaluate([(plan, 0) for plan in (self.space.plan(against), *unknown)])
        gains = {
            plan: trial.first_gain if trial else self._first_gain(plan, against) for plan, trial in recalled.items()
        }
        ranked = sorted(
            (plan for plan in fresh if gains[plan] is not None or recalled[plan] or (plan, 0) in self._results),
            key=lambda plan: -(gains[plan] or 0.0),
        )
        needed = evidence_needed(len(self.history) + len(ranked))
        for plan in ranked:
            move, choice = fresh[plan]
            # Once another move has been kept, a promising one is judged on top of it.
            if self.best != against and (gains[plan] or 0) > 0 and self._is_new(on_top := move.apply(self.best)):
                self._judge(move, on_top, self.best, needed, gains[plan])
            elif plan not in self._tried:
                self._judge(move, choice, against, needed, gains[plan])

    def _is_new(self, choice: Choice) -> bool:
        fits = self.space.width(choice) <= max(self.space.max_width, self.space.width(self.space.default))
        return fits and self.space.plan(choice) not in self._tried

    def _first_gain(self, plan: Plan, against: Choice) -> float | None:
        if not isinstance(self._results.get((plan, 0)), Result):
            return None
        return (self._estimate(plan, 1) - self._estimate(self.space.plan(against), 1)).value

    def _judge(self, move: Move, choice: Choice, against: Choice, needed: float, first_gain: float | None) -> None:
        trial = self.journal.recall(choice, against)
        if trial is None:
            columns = tuple(self.folds[0].problem.table.names.index(name) for name in move.columns)
            trial = self._compare(
                choice, against, Trial(move.description, columns, "failed", needed=needed, first_gain=first_gain)
            )
            if trial is None:
                return
            self.journal.record(choice, against, trial)
        self._note(choice, trial)

    def _compare(self, choice: Choice, against: Choice, trial: Trial) -> Trial | None:
        """None if time ran out."""
        plan, rival = self.space.plan(choice), self.space.plan(against)
        width = self.space.width(choice)
        margin = NARROWING_MARGIN * abs(self._value) if width < self.space.width(against) else 0.0
        outcome: Outcome = "not proven"
        for n_folds in dict.fromkeys([1, len(self.folds)]):
            if not self._evaluate([(each, fold) for each in (rival, plan) for fold in range(n_folds)]):
                return None
            trial = replace(trial, width=width, seconds=self._seconds[plan])
            try:
                gain = self._estimate(plan, n_folds) - self._estimate(rival, n_folds)
            except Exception as error:  # a plan that this model cannot fit is recorded and skipped
                return replace(trial, failure=f"{type(error).__name__}: {error}"[:300])
            if gain.value != gain.value and n_folds == len(self.folds):
                return replace(trial, failure="The score is undefined.")
            if against != self.best or (n_folds < len(self.folds) and gain.evidence(-margin) < _EVIDENCE_TO_GO_ON):
                outcome = "pruned"
                break
        assert trial.needed is not None
        if outcome != "pruned" and gain.evidence(-margin) > trial.needed:
            outcome = "kept" if gain.evidence() > trial.needed else "narrowed"
        value = next(each.value for tried, each in self.history if tried == against) or 0.0
        return replace(
            trial,
            outcome=outcome,
            value=value + gain.value,
            gain=gain.value,
            error=gain.error,
            evidence=gain.evidence(),
        )

    def _note(self, choice: Choice, trial: Trial) -> None:
        self.history.append((choice, trial))
        self._tried.add(self.space.plan(choice))
        if trial.outcome in ("start", "kept", "narrowed"):
            self.best, self._value = choice, trial.value or 0.0
        self.clock.advance(status=f"best {self.folds[0].problem.metric.name} {self._value:.4g}")

    def _evaluate(self, tasks: Sequence[tuple[Plan, int]]) -> bool:
        """Fit and score each plan on its fold, unless that is known. False if time ran out."""
        todo = [task for task in dict.fromkeys(tasks) if task not in self._results]
        if todo:
            started = (delayed(_attempt)(self.folds[fold], plan) for plan, fold in todo if self._has_time())
            done = Parallel(self.n_jobs, prefer="threads", return_as="generator", pre_dispatch="n_jobs")(started)
            for (result, seconds), (plan, fold) in zip(done, todo, strict=False):
                self._results[plan, fold] = result
                self._seconds[plan] = self._seconds.get(plan, 0.0) + seconds
                self._fit_seconds = max(seconds, 0.8 * self._fit_seconds)
        return all(task in self._results for task in todo)

    def _result(self, plan: Plan, fold: int) -> Result:
        if isinstance(result := self._results[plan, fold], Exception):
            raise result
        return result

    def _estimate(self, plan: Plan, n_folds: int | None = None) -> Estimate:
        results = [self._result(plan, fold) for fold in range(n_folds or len(self.folds))]
        return self.folds[0].problem.metric.estimate(results)


def _attempt(fold: Fold, plan: Plan) -> tuple[Result | Exception, float]:
    started = monotonic()
    try:
        result: Result | Exception = fold.evaluate(plan)
    except Exception as error:
        result = error
    return result, monotonic() - started
