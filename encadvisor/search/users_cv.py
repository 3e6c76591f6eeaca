"""Draws and checks the splits of the user's own `cv`."""

import warnings
from copy import deepcopy
from itertools import islice
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, check_cv

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.models.seeding import seed_splitter

Split = tuple[Array, Array]
MAX_SPLITS = 100


def users_splits(cv: Any, training: Training, has_target: Array) -> list[Split]:
    """Positions among the rows that have a target."""
    # Listed splits count the rows as the user passed them.
    listed = isinstance(cv, PredefinedSplit) or not hasattr(cv, "split")
    position = np.where(has_target, np.cumsum(has_target) - 1, -1) if listed else np.arange(training.n_rows)
    try:
        splitter = deepcopy(check_cv(cv))
        seed_splitter(splitter, training.seed)
        with warnings.catch_warnings(action="ignore"):  # that groups are ignored, which is checked below
            drawn = splitter.split(np.zeros((training.n_rows, 1)), training.target.labels, training.groups)
            splits = [
                (_kept(position, train), _kept(position, valid)) for train, valid in islice(drawn, MAX_SPLITS + 1)
            ]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"cv cannot split this table: {error}") from error
    if not 1 <= len(splits) <= MAX_SPLITS:
        raise InputError(f"cv must give from 1 to {MAX_SPLITS} splits. Use KFold, GroupKFold or an int.")
    for train, valid in splits:
        _check(train, valid, training)
    return splits


def _kept(position: Array, rows: Any) -> Array:
    taken = position[np.asarray(rows)]
    return np.sort(taken[taken >= 0])


def _check(train: Array, valid: Array, training: Training) -> None:
    if len(np.intersect1d(train, valid)):
        raise InputError("cv validates on rows that it also trains on, which would leak.")
    if training.groups is not None and np.isin(training.groups[valid], training.groups[train]).any():
        raise InputError("cv puts rows of one group on both sides. Use GroupKFold, or an int.")
    if training.time is not None and (training.time[valid] < training.time[train].max(initial=-np.inf)).any():
        raise InputError("cv validates on rows earlier than its training rows. Sort the table by time, or use an int.")
