"""One split of the rows, on which plans are fitted and scored. Each step is encoded once, so a trial costs one fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from encadvisor.arrays import Array, Block
from encadvisor.encoders import Encoder
from encadvisor.encoders.blocks import assemble
from encadvisor.encoders.training import Training
from encadvisor.models import Model
from encadvisor.recommend import Plan, Step
from encadvisor.search.metric import Answers, Metric, Result
from encadvisor.search.replay import Replay
from encadvisor.table import Table


@dataclass(frozen=True, eq=False)
class Problem:
    """Everything that is the same for every plan."""

    table: Table
    training: Training
    model: Model
    metric: Metric
    clusters: Array

    @cached_property
    def thread_pools(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="openmp")


@dataclass(frozen=True, eq=False)
class Encoded:
    encoder: Encoder
    train: Block
    valid: Block


class Fold:
    """Encoders learn from all of `train`. The model learns from `model_rows`, positions in it, if they are given."""

    def __init__(self, problem: Problem, train: Array, valid: Array, model_rows: Array | None = None) -> None:
        self.problem = problem
        self.train, self.training = problem.table.take(train), problem.training.take(train)
        self.valid_rows, self.valid = valid, problem.table.take(valid)
        self.model_rows = slice(None) if model_rows is None else model_rows
        self._encoded: dict[Step, Encoded] = {}
        self._lock = Lock()

    @cached_property
    def answers(self) -> Answers:
        training = self.problem.training
        return Answers(training.target, training.weights, self.problem.clusters).take(self.valid_rows)

    def encoded(self, step: Step) -> Encoded:
        with self._lock:
            if step not in self._encoded:
                encoder = step.build()
                train = encoder.learn(self.train.select(step.columns), self.training)[self.model_rows]
                self._encoded[step] = Encoded(encoder, train, encoder.encode(self.valid))
            return self._encoded[step]

    def evaluate(self, plan: Plan) -> Result:
        # OpenMP's limit is each thread's own, so a worker must set it again.
        with self.problem.thread_pools.limit(limits=1):
            return self.score(plan, self.fit(plan))

    def fit(self, plan: Plan) -> Any:
        model = self.problem.model if plan.steps else self.problem.model.for_no_columns()
        target = self.training.target
        labels = target.labels[self.model_rows]
        inputs = self._join(plan, [self.encoded(step).train for step in plan.steps], len(labels))
        weights = self.training.weights
        weights = weights[self.model_rows] if weights is not None and model.takes_weights else None
        return model.fitted(inputs, labels, weights, one_thread=True)

    def score(self, plan: Plan, fitted: Any) -> Result:
        inputs = self._join(plan, [self.encoded(step).valid for step in plan.steps], self.valid.n_rows)
        replay = Replay(fitted, inputs, self.training.target.classes)
        return self.problem.metric.result(replay, np.arange(self.valid.n_rows), self.answers)

    def replay(self, plan: Plan, fitted: Any, rows: Table) -> Replay:
        """The fitted plan on other rows."""
        blocks = [self.encoded(step).encoder.encode(rows) for step in plan.steps]
        return Replay(fitted, self._join(plan, blocks, rows.n_rows), self.training.target.classes)

    def _join(self, plan: Plan, blocks: Sequence[Block], n_rows: int) -> Any:
        outputs = [output for step in plan.steps for output in self.encoded(step).encoder.outputs_]
        if not outputs:
            return np.ones((n_rows, 1))
        if plan.output == "frame":
            outputs = [replace(output, name=f"x{k}") for k, output in enumerate(outputs)]
        return assemble(blocks, outputs, plan.output, n_rows)
