"""Works a saved plan's out-of-fold values out again, from the file that it was fitted on."""

from collections.abc import Hashable

import numpy as np
from sklearn.base import clone

from encadvisor.arrays import Array
from encadvisor.backends.numpy import evaluate
from encadvisor.backends.numpy.blocks import dense
from encadvisor.cli.files.numbers import with_amounts
from encadvisor.errors import InputError, TrainingRowsError
from encadvisor.estimator import EncodingTransformer
from encadvisor.profiling.text.target import lacks_target
from encadvisor.table import Column, Table

_TOLERANCE = 0.05
"""As a share of each output's spread. A model must get the same scale from this file as from later ones."""


def values_for_new_rows(plan: EncodingTransformer, table: Table) -> Array:
    return dense([evaluate(step, table) for step in plan.program_.steps], table.n_rows)


def values_out_of_fold(plan: EncodingTransformer, table: Table) -> Array:
    """For a conformed table. Rows without a target were not trained on, so they get the plan's own values."""
    target = plan.target_name_
    if target is None or target not in table:
        raise _cannot("it lacks the target" if target is None else f"it lacks the target {target!r}")
    stored = {
        name: _as_numbers(table[name]) for name, each in plan.program_.schema.inputs.items() if each.storage == "number"
    }
    amounts: list[Hashable] = [plan.sample_weight, plan.exposure, target if plan.task == "regression" else None]
    table = with_amounts(table.replaced(stored), amounts).select(
        name for name in table.names if name in plan.program_.schema.columns or name in plan.ignore
    )
    rows = np.flatnonzero(~lacks_target(table[target]))
    again, trained_on = clone(plan).set_params(output="dense").set_output(transform="default"), table.take(rows)
    try:
        out_of_fold = again.fit_transform(trained_on, target)
    except InputError as error:
        raise _cannot(f"the plan cannot be fitted on it: {str(error).rstrip('.')}") from error
    values, relearnt = values_for_new_rows(plan, table), values_for_new_rows(again, trained_on)
    if relearnt.shape != values[rows].shape or not _are_alike(relearnt, values[rows]):
        raise _cannot("it does not give the same plan, as the whole table in its order would")
    values[rows] = out_of_fold
    return values


def _as_numbers(column: Column) -> Column:
    return column.with_numbers(column.numbers) if column.storage == "text" else column


def _are_alike(first: Array, second: Array) -> bool:
    gaps, spread = np.nan_to_num(first - second), np.nan_to_num(second).std(axis=0)
    return bool((np.sqrt((gaps**2).mean(axis=0)) <= _TOLERANCE * spread + 1e-9).all())


def _cannot(reason: str) -> TrainingRowsError:
    return TrainingRowsError(
        f"This file holds much of the table that the plan was fitted on, but {reason}. So its out-of-fold values "
        "cannot be worked out. To train a model, give the whole training file with its target. "
        "To predict, give --as-new."
    )
