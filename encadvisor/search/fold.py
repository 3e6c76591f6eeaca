"""One split of the rows, on which plans are fitted and scored. Each step is encoded once, so a trial costs one fit."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from time import monotonic
from typing import Any, Self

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
    outputs: tuple[Output, ...]
    train: Block
    valid: Block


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

    def with_model(self, model: Model) -> Self:
        """It shares this fold's encoded values."""
        other = copy(self)
        other.model = model
        return other

    def encoded(self, step: Step) -> FittedStep:
        return self._encoded(step, lambda: self._encode(step))

    def steps_of(self, plan: Plan) -> list[FittedStep]:
        with one_thread():
            return [self.encoded(step) for step in plan.steps]

    def attempt(self, plan: Plan, n_threads: int = 1) -> Attempt:
        started = monotonic()
        try:
            result: Result | Exception = self._result(plan, n_threads)
        except Exception as error:
            result = error
        return result, monotonic() - started

    def _result(self, plan: Plan, n_threads: int) -> Result:
        steps, training, n_valid = self.steps_of(plan), self.model_training, len(self.answers.clusters)
        outputs = [output for step in steps for output in step.outputs]
        with one_thread(), self.model.spread_over(n_threads):
            if outputs:
                inputs = _join(plan, outputs, [each.train for each in steps], training.n_rows)
                model = self.model.fitted(inputs, training, outputs, one_thread=True)
                inputs = _join(plan, outputs, [each.valid for each in steps], n_valid)
            else:
                model, inputs = self.model.constant(training), np.ones((n_valid, 1))
        with one_thread():
            return self.metric.result(Replay(model, inputs, training.target.classes), np.arange(n_valid), self.answers)

    def _encode(self, step: Step) -> FittedStep:
        encoder, table = step.build(), self.train.select(step.columns)
        encoder.choose_fields(table)
        learnt = encoder.learn(table, self.training)
        return FittedStep(learnt.outputs, learnt.block[self.model_rows], evaluate(learnt.operation, self.valid))


class InnerFold(Fold):
    """A split of another fold's training rows, along its encoders' own folds. It reuses their out-of-fold values."""

    def __init__(self, outer: Fold, train: Array, valid: Array, clusters: Array) -> None:
        vars(self).update(vars(outer))
        self._outer, self._sides = outer, (train, valid)
        self.model_training = outer.training.take(train)
        self.answers = Answers(outer.training.target, outer.training.weights, clusters).take(valid)

    def encoded(self, step: Step) -> FittedStep:
        whole = self._outer.encoded(step)
        return FittedStep(whole.outputs, *(whole.train[rows] for rows in self._sides))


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


def _join(plan: Plan, outputs: Sequence[Output], blocks: Sequence[Block], n_rows: int) -> Any:
    if plan.output == "frame":
        outputs = [replace(output, name=f"x{k}") for k, output in enumerate(outputs)]
    return assemble(blocks, outputs, plan.output, n_rows)
