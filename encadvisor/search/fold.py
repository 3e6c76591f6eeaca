"""One split of the rows, on which plans are fitted and scored. Each step is encoded once, so a trial costs one fit."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from time import monotonic
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn import config_context
from threadpoolctl import ThreadpoolController

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import evaluate
from encadvisor.backends.numpy.blocks import assemble
from encadvisor.leakage.training import Training
from encadvisor.memo import Memo
from encadvisor.models import Model
from encadvisor.program import Output
from encadvisor.program.operations import Values
from encadvisor.recommend import Plan, Step
from encadvisor.search.metric import Answers, Metric, Result
from encadvisor.search.replay import Replay
from encadvisor.table import Table

Attempt = tuple[Result | Exception, float]
"""A plan's result or failure, and the seconds that it took."""
_MAX_BLOCK_BYTES = 2**28


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything that is the same for every plan."""

    table: Table
    training: Training
    model: Model
    metric: Metric
    clusters: Array


@dataclass(frozen=True, eq=False)
class FittedStep:
    operation: Values
    outputs: tuple[Output, ...]
    train: Block
    valid: Block


@dataclass(frozen=True, eq=False)
class FittedPlan:
    plan: Plan
    steps: list[FittedStep]
    model: Any


class Fold:
    """Encoders learn from all of `train`. The model learns from `model_rows`, positions in it, if they are given.

    It holds only its own rows, so that it can be sent to another machine.
    """

    def __init__(self, problem: Problem, train: Array, valid: Array, model_rows: Array | None = None) -> None:
        self.model, self.metric, whole = problem.model, problem.metric, problem.training
        self.train, self.training = problem.table.take(train), whole.take(train)
        self.valid = problem.table.take(valid)
        self.answers = Answers(whole.target, whole.weights, problem.clusters).take(valid)
        self.model_rows = slice(None) if model_rows is None else model_rows
        self.model_training = self.training if model_rows is None else self.training.take(model_rows)
        self._encoded = Memo(_MAX_BLOCK_BYTES)

    def encoded(self, step: Step) -> FittedStep:
        return self._encoded(step, lambda: self._encode(step))

    def attempt(self, plan: Plan, n_threads: int = 1) -> Attempt:
        started = monotonic()
        try:
            result: Result | Exception = self.score(self.fit(plan, n_threads))
        except Exception as error:
            result = error
        return result, monotonic() - started

    def fit(self, plan: Plan, n_threads: int = 1) -> FittedPlan:
        with one_thread():
            steps = [self.encoded(step) for step in plan.steps]
            inputs = _join(plan, steps, [each.train for each in steps], self.model_training.n_rows)
            outputs = [output for step in steps for output in step.outputs]
            with self.model.spread_over(n_threads):
                return FittedPlan(plan, steps, self.model.fitted(inputs, self.model_training, outputs, one_thread=True))

    def score(self, fitted: FittedPlan) -> Result:
        replay = self._replay(fitted, [each.valid for each in fitted.steps], self.valid.n_rows)
        with one_thread():
            return self.metric.result(replay, np.arange(self.valid.n_rows), self.answers)

    def score_of_guess(self) -> Result:
        """Every row gets the constant that minimises the model's loss on the training rows."""
        constant = self.model.constant(self.training)
        return self.score(FittedPlan(Plan((), "dense"), [], constant))

    def replay(self, fitted: FittedPlan, rows: Table) -> Replay:
        """The fitted plan on other rows."""
        return self._replay(fitted, [evaluate(each.operation, rows) for each in fitted.steps], rows.n_rows)

    def _replay(self, fitted: FittedPlan, blocks: Sequence[Block], n_rows: int) -> Replay:
        return Replay(fitted.model, _join(fitted.plan, fitted.steps, blocks, n_rows), self.training.target.classes)

    def _encode(self, step: Step) -> FittedStep:
        encoder, table = step.build(), self.train.select(step.columns)
        encoder.choose_fields(table)
        learnt = encoder.learn(table, self.training)
        return FittedStep(
            learnt.operation, learnt.outputs, learnt.block[self.model_rows], evaluate(learnt.operation, self.valid)
        )


@contextmanager
def one_thread() -> Iterator[None]:
    """These settings are each thread's own, so every worker must make them again."""
    with (
        _openmp(len(sys.modules)).limit(limits=1),
        parallel_config(backend="sequential"),
        config_context(transform_output="default", enable_metadata_routing=False),
    ):
        yield


@lru_cache(maxsize=1)
def _openmp(n_modules: int) -> ThreadpoolController:
    """The search for libraries is slow, so it is repeated only after an import, which may have loaded one."""
    return ThreadpoolController().select(user_api="openmp")


def _join(plan: Plan, steps: Sequence[FittedStep], blocks: Sequence[Block], n_rows: int) -> Any:
    outputs = [output for step in steps for output in step.outputs]
    if not outputs:
        return np.ones((n_rows, 1))
    if plan.output == "frame":
        outputs = [replace(output, name=f"x{k}") for k, output in enumerate(outputs)]
    return assemble(blocks, outputs, plan.output, n_rows)
