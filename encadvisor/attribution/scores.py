"""Three ways to split a model's score among the input columns.

The two exact ones are given rows that start with the background's.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.attribution.background import Background
from encadvisor.attribution.learners import Learner
from encadvisor.attribution.leaves import Leaves
from encadvisor.attribution.outputs import Tracer
from encadvisor.attribution.predictions import Predictor, evenly_along
from encadvisor.attribution.shapley import shapley
from encadvisor.attribution.shares import Shares, summed_by
from encadvisor.program.operations import Values

_SAMPLED_STARTS = 12


@dataclass(frozen=True, eq=False)
class Split:
    """`amounts` is rows by columns by scores. With `base`, they add up to the scores."""

    amounts: Array
    base: Array

    @property
    def scores(self) -> Array:
        return self.base + self.amounts.sum(axis=1)

    @property
    def shares(self) -> Shares:
        moving = np.flatnonzero(self.amounts.any(axis=(0, 2)))  # so that an unused column never gets a remainder
        return Shares.of(self.amounts[:, moving], moving.tolist())


def of_linear(learner: Learner, predictor: Predictor, background: Background, rows: Leaves) -> Split:
    """A coefficient times the distance of its output from the mean."""
    graph, tracer = background.graph, Tracer(background, rows)
    n_columns, pair = len(graph.names), Leaves({}, 2).table
    slopes, base = learner.line(
        lambda ends: predictor.pipeline.as_model_inputs([ends], pair), len(graph.program.outputs)
    )
    amounts = np.zeros((rows.n_rows, n_columns, slopes.shape[1]))
    for step, outputs in _steps(background):
        mean, columns = background.means[step] @ slopes[outputs], graph.columns[step]
        base = base + mean
        if len(columns) == 1:  # a wide one-hot stays sparse
            amounts[:, columns[0]] += rows.evaluate(step) @ slopes[outputs] - mean
        else:
            shares = tracer.shares(step)
            for score, own in enumerate(slopes[outputs].T):
                amounts[:, :, score] += summed_by(shares.times(own).amounts, shares.columns, n_columns)
    return Split(amounts, base)


def of_booster(learner: Learner, predictor: Predictor, background: Background, rows: Leaves) -> Split:
    """Each output's TreeSHAP value goes to the columns that moved that output."""
    graph, tracer = background.graph, Tracer(background, rows)
    values, base = learner.tree_shap(predictor.inputs_of(rows))
    amounts = np.zeros((rows.n_rows, len(graph.names), len(base)))
    for step, outputs in _steps(background):
        if len(columns := graph.columns[step]) == 1:
            amounts[:, columns[0]] += values[:, :, outputs].sum(axis=2)
            continue
        for score in range(len(base)):
            shares = tracer.shares(step).through(values[:, score, outputs], background.rows.n_rows)
            amounts[:, :, score] += summed_by(shares.amounts, shares.columns, len(graph.names))
    return Split(amounts, base)


def of_any_model(predictor: Predictor, background: Background, rows: Leaves) -> Split:
    """Sampled Shapley values of the prediction itself, with the input columns as the players."""
    graph, starts = background.graph, _typical_starts(predictor, background)
    shares = shapley(predictor.of_leaves, graph, rows, starts, predictor.rows_at_once // 4)
    shares = shares.settled(predictor.of_leaves(rows) - background.prediction)
    return Split(shares.by_column(len(graph.names)), background.prediction)


def _typical_starts(predictor: Predictor, background: Background) -> Leaves:
    """A few rows in which each column's values are spread evenly over what they do to the prediction."""
    graph, rows, random = background.graph, background.rows, np.random.default_rng(0)
    every, columns = np.arange(rows.n_rows), sorted({graph.columns[each][0] for each in rows.values})
    host = np.full(rows.n_rows, np.abs(predictor.of_leaves(rows) - background.prediction).sum(axis=1).argmin())
    picks = {}
    for column in columns:
        moved = predictor.of_leaves(rows.gathered(graph, dict.fromkeys(columns, host) | {column: every}))
        order = np.argsort(moved[:, moved.std(axis=0).argmax()], kind="stable")
        picks[column] = random.permutation(evenly_along(order, np.ones(rows.n_rows), _SAMPLED_STARTS))
    return rows.gathered(graph, picks)


def _steps(background: Background) -> Iterator[tuple[Values, slice]]:
    """Each step, and the places of its outputs."""
    start = 0
    for step in background.graph.program.steps:
        yield step, slice(start, start := start + step.width)
