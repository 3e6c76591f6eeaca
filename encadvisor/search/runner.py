"""Runs plans on folds, several at once, and never the same one twice."""

from collections.abc import Sequence
from copy import copy

from encadvisor.recommend import Plan
from encadvisor.search.clock import Clock
from encadvisor.search.fold import Fold
from encadvisor.search.metric import Result
from encadvisor.search.score import Estimate
from encadvisor.search.workers import Workers


class Runner:
    """`reserve` is the time to leave on the clock. A plan's failure is kept, and raised when its result is read."""

    def __init__(self, folds: Sequence[Fold], workers: Workers, clock: Clock) -> None:
        self.folds, self.workers, self.clock = folds, workers, clock
        self.reserve = 0.0
        self.seconds: dict[Plan, float] = {}
        self._results: dict[tuple[Plan, int], Result | Exception] = {}
        self._fit_seconds = 0.0

    def on(self, folds: Sequence[Fold], workers: Workers) -> Runner:
        """With the same reserve. If the folds are the same too, the two share their results."""
        other = copy(self) if folds is self.folds else Runner(folds, workers, self.clock)
        other.workers, other.reserve = workers, self.reserve
        return other

    def has_time(self) -> bool:
        return self.clock.allows(self.reserve + self._fit_seconds)

    def run(self, plans: Sequence[Plan], n_folds: int, whatever_the_time: bool = False) -> bool:
        """Fit and score each plan on the first folds. False if time ran out."""
        return self._run([(plan, fold) for plan in dict.fromkeys(plans) for fold in range(n_folds)], whatever_the_time)

    def results(self, plans: Sequence[Plan]) -> list[Result]:
        """Of one plan for each fold, whatever the time."""
        tasks = list(zip(plans, range(len(self.folds)), strict=True))
        self._run(tasks, whatever_the_time=True)
        return [self.result(*task) for task in tasks]

    def _run(self, tasks: Sequence[tuple[Plan, int]], whatever_the_time: bool) -> bool:
        if todo := [task for task in tasks if task not in self._results]:
            done = self.workers.attempts(todo, lambda: whatever_the_time or self.has_time())
            for (result, seconds), (plan, fold) in zip(done, todo, strict=False):
                self._results[plan, fold] = result
                self.seconds[plan] = self.seconds.get(plan, 0.0) + seconds
                self._fit_seconds = max(seconds, 0.8 * self._fit_seconds)
        return all(task in self._results for task in tasks)

    def has_run(self, plan: Plan, n_folds: int = 1) -> bool:
        return all((plan, fold) in self._results for fold in range(n_folds))

    def failure(self, plan: Plan) -> Exception | None:
        results = (self._results.get((plan, fold)) for fold in range(len(self.folds)))
        return next((each for each in results if isinstance(each, Exception)), None)

    def result(self, plan: Plan, fold: int) -> Result:
        if isinstance(result := self._results[plan, fold], Exception):
            raise result
        return result

    def estimate(self, plan: Plan, n_folds: int) -> Estimate:
        return self.folds[0].metric.estimate([self.result(plan, fold) for fold in range(n_folds)])
