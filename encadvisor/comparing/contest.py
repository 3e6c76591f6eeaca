"""One model's encoders, scored on the folds."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from math import inf
from time import monotonic

import numpy as np

from encadvisor.comparing.entrants import Entrant
from encadvisor.comparing.plans import Params, Plans
from encadvisor.models.cheaper import cheaper
from encadvisor.recommend import Plan, Space, Step
from encadvisor.search.clock import Clock
from encadvisor.search.fold import FittedStep, Fold, Problem
from encadvisor.search.procedure import CROSS_VALIDATION_WIDENING, model_rows
from encadvisor.search.runner import Runner
from encadvisor.search.score import Estimate, Score
from encadvisor.search.search_folds import MAX_SEARCH_ROWS, safe_on_sample, search_folds
from encadvisor.search.splits import SEARCH_FOLDS, Splitter
from encadvisor.search.start import starting_space
from encadvisor.search.users_cv import Split
from encadvisor.search.workers import local_workers

_ROWS_TO_TUNE_ON = 2000


@dataclass(frozen=True)
class Measured:
    """An encoder's result. `params` has an entry for each fold, and the width and the seconds are a fold's mean."""

    estimate: Estimate
    width: int
    seconds: float
    params: Sequence[Params] = ()

    @property
    def usual_params(self) -> dict[str, object]:
        """Those that most folds chose, or else those of the last, which in time has the most rows."""
        counts = Counter(tuple(each.items()) for each in reversed(self.params))
        return dict(counts.most_common(1)[0][0]) if counts else {}


class TimedFold(Fold):
    """Plans share their encoded steps, and yet each is to be charged for them."""

    def __init__(self, problem: Problem, split: Split, splitter: Splitter) -> None:
        super().__init__(problem, *split, model_rows(split[0], splitter))
        self.rows = split[0]
        self._seconds: dict[Step, float] = {}

    def seconds_to_encode(self, plan: Plan) -> float:
        """The additive model is solved only for the first step that needs it."""
        solving = max((each for step, each in list(self._seconds.items()) if step.encoder == "effects"), default=0.0)
        return sum(solving if step.encoder == "effects" else self._seconds[step] for step in plan.steps)

    def _encode(self, step: Step) -> FittedStep:
        started = monotonic()
        fitted = super()._encode(step)
        self._seconds[step] = monotonic() - started
        return fitted


class Contest:
    """All that is chosen for a fold is chosen within its training rows."""

    def __init__(
        self, problem: Problem, splitter: Splitter, splits: Sequence[Split], plans: Plans, space: Space
    ) -> None:
        self.problem, self.plans = problem, plans
        self.folds = [TimedFold(problem, split, splitter) for split in splits]
        self.results: dict[Hashable, Measured | Exception] = {}
        self._splitter, self._space = splitter, space
        self._widen = CROSS_VALIDATION_WIDENING if len(splits) > 1 else 1.0
        self._quick_model = copy.model if (copy := cheaper(problem.model)) else problem.model

    @property
    def reference(self) -> Measured:
        """One-hot's result, which is the first."""
        if isinstance(found := next(iter(self.results.values())), Exception):
            raise found
        return found

    def score(self, measured: Measured) -> Score:
        return self.problem.metric.score(measured.estimate, self._widen, sum(each.valid.n_rows for each in self.folds))

    def gain(self, measured: Measured) -> Score:
        return (measured.estimate - self.reference.estimate).score(self.problem.metric.name, self._widen)

    def untuned(self, entrant: Entrant) -> Measured | Exception:
        if entrant.is_our_plan:
            return self._advised(0, inf)
        return self._with_params(entrant, [self.plans.untuned(entrant)] * len(self.folds))

    def tuned(self, entrant: Entrant, n_trials: int, clock: Clock) -> Measured | Exception:
        from encadvisor.comparing.tuning import tuned

        if entrant.is_our_plan:
            return self._advised(n_trials, clock.deadline)
        seed, before = self.problem.training.seed, self.results[entrant.name]
        params = [tuned(entrant, self.plans, self._within(fold), n_trials, seed, clock) for fold in self.folds]
        is_unchanged = isinstance(before, Measured) and params == before.params and not self.plans.too_wide(entrant)
        return before if is_unchanged else self._with_params(entrant, params)

    def on_column(self, entrant: Entrant, column: Hashable) -> Score | None:
        """The gain of giving it to that column alone, or None if it cannot have that column."""
        whole = self.results.get(entrant.name)
        if not isinstance(whole, Measured) or column in self.plans.too_wide(entrant):
            return None
        if whole is self.reference:
            return self.gain(whole)
        pairs = zip(whole.params, self.reference.params, strict=True)
        found = self._measured([self.plans.plan(entrant, own, onehot, [column]) for own, onehot in pairs])
        return self.gain(found) if isinstance(found, Measured) else None

    def _with_params(self, entrant: Entrant, params: Sequence[Params]) -> Measured | Exception:
        pairs = zip(params, self.reference.params if self.results else params, strict=True)
        found = self._measured([self.plans.plan(entrant, own, onehot) for own, onehot in pairs])
        return replace(found, params=params) if isinstance(found, Measured) else found

    def _measured(self, plans: Sequence[Plan]) -> Measured | Exception:
        """Of one plan for each fold."""
        results, widths, seconds = [], [], []
        for fold, plan in zip(self.folds, plans, strict=True):
            try:
                widths.append(sum(len(each.outputs) for each in fold.steps_of(plan)))
            except Exception as error:
                return error
            result, fitting = fold.attempt(plan)
            if isinstance(result, Exception):
                return result
            results.append(result)
            seconds.append(fitting + fold.seconds_to_encode(plan))
        return Measured(self.problem.metric.estimate(results), round(np.mean(widths)), float(np.mean(seconds)))

    def _within(self, fold: TimedFold) -> list[Fold]:
        """As many splits of its training rows as give enough rows to choose on."""
        splits = self._splitter.for_search(self._splitter.sample(fold.rows, MAX_SEARCH_ROWS))[:SEARCH_FOLDS]
        enough = 1 + np.cumsum([len(valid) for _, valid in splits]).searchsorted(_ROWS_TO_TUNE_ON)
        return [Fold(replace(self.problem, model=self._quick_model), *split) for split in splits[:enough]]

    def _advised(self, n_trials: int, deadline: float) -> Measured | Exception:
        """The plan that `advise` would start from, or would find, given each fold's training rows."""
        try:
            return self._measured([self._advised_plan(fold, n_trials, deadline) for fold in self.folds])
        except Exception as error:
            return error

    def _advised_plan(self, fold: TimedFold, n_trials: int, deadline: float) -> Plan:
        problem, quick = self.problem, fold.with_model(self._quick_model)
        space = starting_space(self._space, problem, [fold], Clock(None, False), [], 1, lambda *_: None)
        if not n_trials or not (folds := search_folds(problem, quick, fold.rows, self._splitter)[:SEARCH_FOLDS]):
            return space.plan(space.default)
        from encadvisor.search.study import Search

        space = safe_on_sample(space, problem, len(fold.rows))
        runner = Runner(folds, local_workers(folds, 1), Clock(deadline - monotonic(), show=False))
        search = Search(space, runner, n_trials, None, "", problem.training.seed)
        search.run()
        return space.plan(search.progress.choice)
