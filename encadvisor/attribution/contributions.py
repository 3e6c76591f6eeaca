"""What each input column adds to the prediction for one row."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import config_context

from encadvisor.arrays import Array
from encadvisor.attribution import links, scores
from encadvisor.attribution.background import Background
from encadvisor.attribution.learners import Learner
from encadvisor.attribution.leaves import Leaves
from encadvisor.attribution.predictions import Predictor
from encadvisor.attribution.scores import Split
from encadvisor.attribution.survey import Survey
from encadvisor.errors import InputError

_CELLS_AT_ONCE = 2**23


def contributions(pipeline: Any, survey: Survey, rows: Any) -> pd.DataFrame:
    background, predictor = survey.background, Predictor(pipeline, survey.classes, survey.scale)
    graph = background.graph
    if pipeline[0].program_ is not graph.program:
        raise InputError(
            "The pipeline was fitted again after advise, so the averages that explain it are out of date. "
            "Get advice for the new rows with advice.revise(df, y), and ask that for its contributions."
        )
    table = pipeline[0].later_rows(rows)
    cells = (len(graph.program.outputs) * (pipeline[0].output != "sparse") + 4 * len(graph.names)) * predictor.width
    step = max(background.rows.n_rows, _CELLS_AT_ONCE // cells)
    splits = [Split(np.empty((0, len(graph.names), predictor.width)), np.zeros(predictor.width))]
    with config_context(transform_output="default"):
        for first in range(0, table.n_rows, step):
            leaves = Leaves.of(graph, table.take(np.arange(first, min(first + step, table.n_rows))))
            splits.append(_split(predictor, background, leaves))
    whole = Split(np.concatenate([each.amounts for each in splits]), splits[-1].base)
    return _frame(whole, graph.names, survey.classes, table.index)


def _split(predictor: Predictor, background: Background, rows: Leaves) -> Split:
    if not rows.values:  # the plan reads no column
        constant = predictor.of_leaves(Leaves({}, 1))[0]
        split = Split(np.zeros((rows.n_rows, len(background.graph.names), len(constant))), constant)
    elif exact := _exact(predictor, background, background.rows.above(rows)):
        return Split(exact.amounts[background.rows.n_rows :], exact.base)
    else:
        split = scores.of_any_model(predictor, background, rows)
    return links.in_log_odds(split) if predictor.scale == "probability" else split


def _exact(predictor: Predictor, background: Background, rows: Leaves) -> Split | None:
    """From the learner's own score, if the prediction is a function of it. The background shows which function."""
    learner, n_background = Learner.inside(predictor.pipeline[-1]), background.rows.n_rows
    if not (learner.is_linear or learner.is_booster):
        return None
    split = (scores.of_linear if learner.is_linear else scores.of_booster)(learner, predictor, background, rows)
    if len(split.base) != predictor.width:
        return None
    predictions, is_chance = predictor.of_leaves(rows), predictor.scale == "probability"
    own, usual = split.scores[:n_background], predictions[:n_background]
    if is_chance and _agree(expit(own) if predictor.width == 1 else softmax(own, axis=1), usual):
        return split if predictor.width == 1 else links.against_the_rest(split)
    if not is_chance and _agree(own, usual):
        return links.settled(split, predictions)
    if predictor.width > 1:
        return None
    base = links.log_odds(background.prediction) if is_chance else background.prediction
    changes = (links.log_odds(predictions) if is_chance else predictions) - base
    return Split(split.shares.through(changes, n_background).by_column(split.amounts.shape[1]), base)


def _agree(found: Array, expected: Array) -> bool:
    """To within the single precision in which XGBoost adds."""
    return bool(np.abs(found - expected).max() <= 1e-4 * np.abs(expected).max())


def _frame(split: Split, names: tuple[Hashable, ...], classes: tuple[Any, ...], index: Any) -> pd.DataFrame:
    base = "base"
    while base in names:
        base += "_"
    columns = pd.Index([*names, base], tupleize_cols=False)
    frames = [
        pd.DataFrame(np.column_stack([split.amounts[:, :, k] + 0.0, np.full(len(split.amounts), each)]), index, columns)
        for k, each in enumerate(split.base)
    ]
    return frames[0] if len(frames) == 1 else pd.concat(frames, axis=1, keys=classes)
