"""The search: try moves on one fold, confirm the promising ones on all, and keep only what is proven."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from math import isnan

from scipy.special import ndtri

from encadvisor.recommend import Choice, Plan, Space
from encadvisor.search.journal import Journal
from encadvisor.search.moves import Move, screen, single_columns, whole_plans, whole_views
from encadvisor.search.runner import Runner
from encadvisor.search.trial import Outcome, Trial

MARGIN = 0.0002
"""As a share of the score: the least gain worth a change, and the most that a narrower plan may lose."""
_LUCK_OF_FIRST_MOVE = 0.12
_SLACK_ON_FIRST_FOLD = 1.25
_MOVES_A_ROUND = 6


def evidence_needed(place: int) -> float:
    """The normal deviate that the move in this place, from 1, must reach.

    Earlier moves are broader and likelier to help, so they get more of the allowance for luck. Over a default
    search, moves that change nothing would win less than half a time in all.
    """
    return float(ndtri(1 - _LUCK_OF_FIRST_MOVE / place))


class Race:
    """Holds the best plan so far in `best`, so that it survives an interruption."""

    def __init__(self, space: Space, runner: Runner, journal: Journal, n_trials: int) -> None:
        self.space, self.runner, self.journal, self.n_trials = space, runner, journal, n_trials
        self.n_folds = len(runner.folds)
        self.best = space.default
        self.history: list[tuple[Choice, Trial]] = []
        self._tried: set[Plan] = set()
        self._value = 0.0

    def run(self) -> None:
        if not self.n_folds or not self.start():
            return
        self.round(whole_plans(self.space), self._left)
        self.round(whole_views(self.space, self.best, self._promise()), round(0.6 * self._left))
        self._tune(round(0.5 * self._left))
        moves = single_columns(self.space, self.best, self._promise())
        while self._left > 0 and self.runner.has_time():
            if not (batch := list(islice(moves, min(_MOVES_A_ROUND, self._left)))):
                break
            self.round(batch, self._left)
        self._tune(self._left)

    def start(self) -> bool:
        """Score the rules' plan. False if there is no time, or the folds are too small to search on."""
        trial = self.journal.recall(self.best, self.best)
        if trial is None:
            runner, plan = self.runner, self.space.plan(self.best)
            if not runner.run([plan], self.n_folds) or runner.failure(plan):
                return False
            if isnan(value := runner.estimate(plan, self.n_folds).value):
                return False
            width = self.space.width(self.best)
            trial = Trial("the rules' plan", (), "start", value, width=width, seconds=runner.seconds[plan])
            self.journal.record(self.best, self.best, trial)
        self._note(self.best, trial)
        return True

    def round(self, moves: Iterable[Move], budget: int) -> None:
        """Run moves on the first fold together, then judge them one by one, the best first."""
        against = self.best
        fresh: dict[Plan, tuple[Move, Choice]] = {}
        for move in moves:
            if len(fresh) < budget and self._is_new(choice := move.apply(against)):
                fresh.setdefault(self.space.plan(choice), (move, choice))
        recalled = {plan: self.journal.recall(choice, against) for plan, (_, choice) in fresh.items()}
        if unknown := [plan for plan, trial in recalled.items() if trial is None]:
            self.runner.run([self.space.plan(against), *unknown], 1)
        gains = {
            plan: trial.first_gain if trial else self._first_gain(plan, against)
            for plan, trial in recalled.items()
            if trial or self.runner.has_run(plan)
        }
        places = {plan: place for place, plan in enumerate(gains, len(self.history))}
        for plan in sorted(gains, key=lambda plan: -(gains[plan] or 0.0)):
            (move, choice), needed = fresh[plan], evidence_needed(places[plan])
            # Once another move has been kept, a promising one is judged on top of it.
            if self.best != against and (gains[plan] or 0) > 0 and self._is_new(on_top := move.apply(self.best)):
                self._judge(move, on_top, self.best, needed, gains[plan])
            elif plan not in self._tried:
                self._judge(move, choice, against, needed, gains[plan])

    @property
    def _left(self) -> int:
        return self.n_trials - len(self.history)

    def _promise(self) -> dict[str, float]:
        runner, plan = self.runner, self.space.plan(self.best)
        if self._left <= 0 or not runner.run([plan], 1):
            return {}
        return screen(self.space, self.best, runner.folds[0], runner.result(plan, 0).residuals, runner.has_time)

    def _tune(self, budget: int) -> None:
        active = [candidate.view for candidate in self.space.active(self.best) if candidate.id in self.space.searchable]
        views = list(dict.fromkeys(view.name for view in reversed(active) if view.tune))
        stop = len(self.history) + min(budget, self._left)
        for view in islice(cycle(views), 3 * max(0, budget)):
            if len(self.history) >= stop or not self.runner.has_time():
                break
            values = self.journal.suggest(view, self.history)
            words = ", ".join(f"{param}={value}" for (_, param), value in values.items())
            self.round([Move(f"{view} with {words}", partial(Choice.tuned_to, values=values))], 1)

    def _is_new(self, choice: Choice) -> bool:
        fits = self.space.width(choice) <= max(self.space.max_width, self.space.width(self.space.default))
        return fits and self.space.plan(choice) not in self._tried

    def _first_gain(self, plan: Plan, against: Choice) -> float | None:
        if self.runner.failure(plan):
            return None
        gain = self.runner.estimate(plan, 1) - self.runner.estimate(self.space.plan(against), 1)
        return None if isnan(gain.value) else gain.value

    def _judge(self, move: Move, choice: Choice, against: Choice, needed: float, first_gain: float | None) -> None:
        trial = self.journal.recall(choice, against)
        if trial is None:
            names = self.runner.folds[0].train.names
            columns, width = tuple(map(names.index, move.columns)), self.space.width(choice)
            unjudged = Trial(move.description, columns, "failed", needed=needed, first_gain=first_gain, width=width)
            if (trial := self._compare(choice, against, unjudged, needed)) is None:
                return
            self.journal.record(choice, against, trial)
        self._note(choice, trial)

    def _compare(self, choice: Choice, against: Choice, trial: Trial, needed: float) -> Trial | None:
        """None if time ran out."""
        runner, plan, rival = self.runner, self.space.plan(choice), self.space.plan(against)
        margin = MARGIN * abs(self._value)
        bound = -margin if self.space.narrows(choice, against) else 0.0
        # What a move that will just pass shows on one fold, less an allowance for bad luck there.
        to_go_on = needed / self.n_folds**0.5 - _SLACK_ON_FIRST_FOLD
        outcome: Outcome = "not proven"
        for n_folds in dict.fromkeys([1, self.n_folds]):
            if not runner.run([rival, plan], n_folds):
                return None
            trial = replace(trial, seconds=runner.seconds[plan])
            if error := runner.failure(plan):
                return replace(trial, failure=f"{type(error).__name__}: {error}"[:300])
            gain = runner.estimate(plan, n_folds) - runner.estimate(rival, n_folds)
            if isnan(gain.value) and n_folds == self.n_folds:
                return replace(trial, failure="The score is undefined.")
            if against != self.best or (n_folds < self.n_folds and gain.evidence(bound) < to_go_on):
                outcome = "pruned"
                break
        else:
            if gain.evidence() > needed and gain.value > margin:
                outcome = "kept"
            elif bound and gain.evidence(bound) > needed:
                outcome = "narrowed"
        value = next(each.value for tried, each in self.history if tried == against) or 0.0
        measured = replace(trial, gain=gain.value, error=gain.error, evidence=gain.evidence())
        return replace(measured, outcome=outcome, value=value + gain.value)

    def _note(self, choice: Choice, trial: Trial) -> None:
        self.history.append((choice, trial))
        self._tried.add(self.space.plan(choice))
        if trial.outcome in ("start", "kept", "narrowed"):
            self.best, self._value = choice, trial.value or 0.0
        self.runner.clock.advance(status=f"best {self.runner.folds[0].metric.name} {self._value:.4g}")
