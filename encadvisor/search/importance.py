"""How much the returned pipeline's score falls when one input column is shuffled.

The pipeline has seen every row, so their real targets would flatter whatever it has learnt by heart. The rows are
scored against targets drawn from its own predictions. That gives the fall to expect on new rows, as far as those
predictions are right.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.program.operations import fields_of
from encadvisor.search.fold import Problem, one_thread
from encadvisor.search.metric import Answers
from encadvisor.search.replay import Replay
from encadvisor.table import Table

_PREDICTIONS = 12_000
_MIN_ROWS = 100
_DRAWS = 16
_CELLS_AT_ONCE = 2**24


def importances(pipeline: Any, problem: Problem, residuals: Array) -> dict[Hashable, float]:
    """Shuffling the input, and not its outputs, keeps a one-hot column's importance in one piece.

    `residuals` are those of held-back rows.
    """
    transformer, training, metric = pipeline[0], problem.training, problem.metric
    columns = list(dict.fromkeys(field.column for field in fields_of(transformer.program_.steps)))
    random = np.random.default_rng([training.seed, 4])
    rows = random.permutation(np.flatnonzero(training.row_weights))[
        : max(_MIN_ROWS, _PREDICTIONS // (len(columns) + 1))
    ]
    step = max(1, _CELLS_AT_ONCE // (len(rows) * len(transformer.outputs_)))
    falls = dict.fromkeys(problem.table.names, 0.0)
    answers = None
    with one_thread():
        for first in range(0, len(columns), step):
            batch = columns[first : first + step]
            inputs = pipeline.model_inputs(_shuffled_copies(problem.table, rows, batch))
            replay = Replay(pipeline[-1], inputs, training.target.classes)
            answers = answers or _drawn_answers(replay, problem, rows, residuals, random)
            copies = np.tile(np.arange((len(batch) + 1) * len(rows)).reshape(-1, len(rows)), _DRAWS)
            intact, *shuffled = (
                metric.estimate([metric.result(replay, each, answers, False)]).value for each in copies
            )
            falls |= {name: float(np.fmax(intact - score, 0)) for name, score in zip(batch, shuffled, strict=True)}
    return falls


def _drawn_answers(
    replay: Replay, problem: Problem, rows: Array, residuals: Array, random: np.random.Generator
) -> Answers:
    """`_DRAWS` targets for each row, spread evenly over what the pipeline expects of it."""
    training, own = problem.training, np.arange(len(rows))
    target = training.target
    places = (np.arange(_DRAWS)[:, None] + random.random(len(rows))) / _DRAWS
    if not target.classes:
        is_rate = training.loss.kind == "tweedie"  # its deviance takes no negative target, and needs no noise
        noise = np.quantile(residuals, places.clip(0.01, 0.99)) * (not is_rate)
        values = replay.predict(own) + noise - (0 if training.loss.is_robust else noise.mean(axis=0))
        values = np.maximum(values, 1e-12) if target.values.min() >= 0 and problem.metric.scorer else values
    elif hasattr(replay, "predict_proba"):
        values = (replay.predict_proba(own).cumsum(axis=1)[:, :-1] < places[:, :, None]).sum(axis=2)
    else:
        values = np.tile((replay.predict(own)[:, None] == np.array(target.classes)).argmax(axis=1), _DRAWS)
    weights = None if training.weights is None else np.tile(training.weights[rows], _DRAWS)
    return Answers(replace(target, values=values.ravel()), weights, np.tile(own, _DRAWS))


def _shuffled_copies(table: Table, rows: Array, columns: list[Hashable]) -> Table:
    """The rows intact, then once for each column with that column moved on by a row. One pass encodes them all."""

    def positions(name: Hashable) -> Array:
        copies = np.tile(rows, (len(columns) + 1, 1))
        if name in columns:
            copies[columns.index(name) + 1] = np.roll(rows, 1)
        return copies.ravel()

    n_rows = (len(columns) + 1) * len(rows)
    return Table(table.names, n_rows, lambda name: table[name].take(positions(name)), named=table.named)
