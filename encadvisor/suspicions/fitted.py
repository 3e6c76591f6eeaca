"""What the fitted plan says of its columns, and how it scores on groups that it has not seen."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from encadvisor.arrays import Array
from encadvisor.final_fit import FinalFit
from encadvisor.leakage.training import Training
from encadvisor.recommend import Plan
from encadvisor.request import Request
from encadvisor.search.fold import one_thread
from encadvisor.search.metric import Answers, Metric
from encadvisor.search.replay import Replay
from encadvisor.search.score import Score

_HELD_OUT_ONE_IN = 3
_MOST_ROWS = 20_000
_PAST = 0.7


@dataclass(frozen=True)
class ForNewGroups:
    """The plan's score for groups that it was not fitted on, and that of a constant prediction for the same rows."""

    score: Score
    constant: float


@dataclass(frozen=True, eq=False)
class Fitted:
    """`may_refit` is false once the time is nearly up. `score_without` scores the plan less one column."""

    plan: Plan
    metric: Metric
    score: Score
    importance: Mapping[Hashable, float]
    may_refit: bool
    score_without: Callable[[Hashable], Score | None]

    @property
    def reliance(self) -> dict[Hashable, float]:
        """Each column's share of all the importance."""
        falls = {name: max(0.0, fall) for name, fall in self.importance.items()}
        total = sum(falls.values()) or 1.0
        return {name: fall / total for name, fall in falls.items()}

    def for_new_groups(self, request: Request, groups: Array) -> ForNewGroups | None:
        """It costs one fit. None if the model or the metric cannot work with what the split leaves."""
        if not self.may_refit:
            return None
        train, valid = _split(request, groups)
        table, training = request.table, request.training
        known = training.take(train)
        smaller = replace(
            request, source=None, table=table.take(train), training=known, has_target=np.ones(len(train), dtype=bool)
        )
        answers = Answers(training.target, training.weights, groups).take(valid)
        try:
            with one_thread():
                pipeline = FinalFit(smaller).pipeline(self.plan)
                ours = Replay(pipeline[-1], pipeline.model_inputs(table.take(valid)), training.target.classes)
                estimate = self.metric.estimate([self.metric.result(ours, np.arange(len(valid)), answers)])
        except Exception:  # the advice stands without this score
            return None
        if np.isnan(estimate.value):
            return None
        return ForNewGroups(self.metric.score(estimate, 1.0, len(valid)), self._of_constant(request, known, answers))

    def _of_constant(self, request: Request, known: Training, answers: Answers) -> float:
        n_rows = len(answers.clusters)
        constant = Replay(request.model.constant(known), np.ones((n_rows, 1)), answers.target.classes)
        try:
            return self.metric.estimate([self.metric.result(constant, np.arange(n_rows), answers, False)]).value
        except Exception:  # a scorer of the user's may look into the model
            return np.nan


def _split(request: Request, groups: Array) -> tuple[Array, Array]:
    """Every third group by its mean target is held out, so that a few groups are still a fair sample of all."""
    training = request.training
    random, sizes = np.random.default_rng([training.seed, 5]), np.bincount(groups)
    shuffled = random.permutation(np.flatnonzero(sizes))
    # Whole groups, but enough of them to learn from and to score on.
    drawn = shuffled[: max(30 * _HELD_OUT_ONE_IN, int(sizes[shuffled].cumsum().searchsorted(_MOST_ROWS)))]
    means = np.bincount(groups, training.target.values)[drawn] / sizes[drawn]
    held = np.isin(groups, drawn[np.argsort(means, kind="stable")][1::_HELD_OUT_ONE_IN])
    sides = [np.isin(groups, drawn) & ~held, held]
    if training.time is not None:
        past = training.time <= np.quantile(training.time, _PAST, method="lower")
        sides = [sides[0] & past, sides[1] & ~past]
    train, valid = (np.sort(random.permutation(np.flatnonzero(side))[:_MOST_ROWS]) for side in sides)
    return train, valid
