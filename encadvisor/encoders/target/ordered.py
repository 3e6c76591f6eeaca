"""CatBoost's ordered statistics: each training row is encoded from the rows before it."""

from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import encoder
from encadvisor.encoders.parameters import check_number
from encadvisor.encoders.slotted import Slotted
from encadvisor.encoders.target.base import CrossFittedEncoder
from encadvisor.leakage.crossfit import LevelSums, by_slot, fold_sums
from encadvisor.leakage.training import Training
from encadvisor.table.chunks import is_chunked


@encoder("catboost")
class CatBoostEncoder(CrossFittedEncoder):
    """The level's mean target over earlier rows, shrunk. Missing is a level; an unseen one gets the prior.

    Earlier means in time, or else in a seeded shuffle of the rows or of whole groups. New rows come after all.
    With both groups and time it uses the shared folds, which keep both apart. So it does on a Dask DataFrame.

    Parameters:
        a: The weight of the prior, in rows.
    """

    a: float = 1.0

    def _stem(self) -> str:
        return "catboost"

    def _formula(self, seen: LevelSums, overall: LevelSums, training: Training) -> Array:
        check_number("a", self.a)
        return seen.shrunk(overall.prior, self.a)

    def _values(self, slotted: Slotted) -> tuple[Array, Any]:
        slots, n_slots, training = slotted.of_row, slotted.size, slotted.training
        if is_chunked(slots) or (training.groups is not None and training.time is not None):
            return super()._values(slotted)
        overall, _ = fold_sums(slots, n_slots, training)
        rows, earlier = _earlier_sums(slots, n_slots, training)
        values = np.empty(earlier.sums.shape)
        values[rows] = self._formula(earlier, overall, training)
        return self._formula(overall, overall, training), values


def _queue(training: Training) -> tuple[Array, Array | None]:
    """The rows from first to last, and each row's turn if some rows share one."""
    random = np.random.default_rng(training.seed)
    if training.time is not None:
        turns = training.time
    elif training.units is not None:
        turns = random.permutation(training.units.max() + 1)[training.units]
    else:
        return random.permutation(training.n_rows), None
    return np.argsort(turns, kind="stable"), turns


def _earlier_sums(slots: Array, n_slots: int, training: Training) -> tuple[Array, LevelSums]:
    """The rows by slot and turn, and for each of them the sums over its slot's rows of earlier turns."""
    queue, turns = training.memo("queue", lambda: _queue(training))
    rows, starts = by_slot(queue, slots, n_slots)
    slot_start = np.repeat(starts[:-1], np.diff(starts))
    turn_start = np.arange(len(rows))
    if turns is not None:
        turn_start[1:][np.diff(turns[rows]) == 0] = 0
        turn_start = np.maximum(np.maximum.accumulate(turn_start), slot_start)

    def before(values: Array) -> Array:
        running = np.zeros((len(values) + 1, values.shape[1]))
        np.cumsum(values, axis=0, out=running[1:])
        return running.take(turn_start, axis=0) - running.take(slot_start, axis=0)

    responses = training.target.responses.take(rows, axis=0)
    if training.weights is None:
        weight, sums = (turn_start - slot_start)[:, None], before(responses)
    else:
        weights = training.weights[rows, None]
        weight, sums = before(weights), before(responses * weights)
    return rows, LevelSums(weight, sums, sums)
