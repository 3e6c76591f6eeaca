"""Splits rows for validation in the way that the data ask for: by group, forward in time, or by class."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.leakage.folds import time_blocks
from encadvisor.leakage.sides import originals_of, validation_masks
from encadvisor.leakage.training import Training
from encadvisor.search.users_cv import Split, users_splits

SEARCH_FOLDS = 3
_SCORE_FOLDS = 5
_ROWS_TO_HOLD_BACK = 2000
_GROUPS_TO_HOLD_BACK = 50
MAX_VALIDATION_ROWS = 20_000
_TIME_CLUSTERS = 60


@dataclass(frozen=True, eq=False)
class Splitter:
    """Row numbers are always positions in the whole table. `given` holds the splits of the user's own `cv`.

    `is_users` says that the user gave a `cv`, if only as a number.
    """

    training: Training
    n_folds: int
    given: list[Split]
    is_users: bool

    @classmethod
    def of(cls, cv: Any, training: Training, has_target: Array) -> Splitter:
        if training.groups is not None and len(np.unique(training.groups)) < 2:
            raise InputError("groups holds only one group, so no rows can be validated on. Leave groups out.")
        if training.time is not None and np.ptp(training.time) == 0:
            raise InputError("time holds only one moment, so no rows are later than others. Leave time out.")
        if training.target.classes and np.count_nonzero(np.bincount(training.target.values) > 1) < 2:
            raise InputError("All the target's classes but one have a single row, so none can be validated. Add rows.")
        training = _with_copies_of_one_target(training)
        if cv is None or isinstance(cv, Integral):
            if cv is not None and cv < 2:
                raise InputError(f"cv must be at least 2, got {cv}.")
            return cls(training, int(cv or SEARCH_FOLDS), [], cv is not None)
        return cls(
            training,
            SEARCH_FOLDS,
            [_copies_together(each, training) for each in users_splits(cv, training, has_target)],
            True,
        )

    @property
    def holds_back(self) -> bool:
        """Whether there are enough rows, groups and rows of each main class to score on one part of them."""
        training = self.training
        if training.groups is not None and training.time is None and training.groups.max() < _GROUPS_TO_HOLD_BACK:
            return False
        originals = training.target.values[originals_of(training)[0]]
        if training.target.classes and len(originals) - np.bincount(originals).max() < 100:
            return False
        return len(originals) >= _ROWS_TO_HOLD_BACK

    def for_score(self, n_folds: int = _SCORE_FOLDS) -> list[Split]:
        """One split for a large table, and several for a small one."""
        rows = np.arange(self.training.n_rows)
        # In time, the last fifth is held back; a small table validates on each part of its later half.
        forward = (1, _SCORE_FOLDS) if self.holds_back else (n_folds, 2 * n_folds)
        given = [split for split in self.given if self.is_usable(split)][-2 * _SCORE_FOLDS :]
        splits = (
            given if self.given else self._split(rows, _SCORE_FOLDS if self.holds_back else n_folds, forward, salt=1)
        )
        splits = self._checked(splits[-1:] if self.holds_back else splits)
        return [(train, self.sample(valid, MAX_VALIDATION_ROWS)) for train, valid in splits]

    def for_cross_validation(self) -> list[Split]:
        """Every split of the user's `cv`, or else five, whatever the table's size."""
        if self.given:
            return self._checked([split for split in self.given if self.is_usable(split)])
        n_folds = self.n_folds if self.is_users else _SCORE_FOLDS
        return self._checked(self._split(np.arange(self.training.n_rows), n_folds, (n_folds, 2 * n_folds), salt=1))

    def _checked(self, splits: list[Split]) -> list[Split]:
        if sum(np.count_nonzero(self.training.row_weights[valid]) for _, valid in splits) < 2:  # one has no spread
            raise InputError(
                "No rows can be validated on: cv, the groups, the times, the weights and the classes leave no split "
                "with two classes to train on and two rows to score. Check those that you gave."
            )
        return splits

    def for_search(self, rows: Array) -> list[Split]:
        """Splits within these rows, the most telling first."""
        within = [(np.intersect1d(train, rows), np.intersect1d(valid, rows)) for train, valid in self.given]
        usable = [split for split in within if self.is_usable(split)]
        return (usable or self._split(rows, self.n_folds, (self.n_folds, 2 * self.n_folds), salt=2))[::-1]

    def sample(self, rows: Array, at_most: int) -> Array:
        """Some of these rows, in their order, with groups whole unless there are too few of them."""
        if len(rows) <= at_most:
            return rows
        random = np.random.default_rng([self.training.seed, 3])
        groups = self.training.units
        if groups is None or len(np.unique(groups[rows])) * at_most / len(rows) < _GROUPS_TO_HOLD_BACK:
            draw = random.random(len(rows))
        else:
            draw = random.random(groups.max() + 1)[groups[rows]]
        return rows[draw <= np.partition(draw, at_most - 1)[at_most - 1]]

    def clusters(self) -> Array:
        """For each row, the unit within which rows are not independent."""
        training = self.training
        if training.time is not None:
            return time_blocks(training.time, _TIME_CLUSTERS)
        return np.arange(training.n_rows) if training.units is None else training.units

    def describe(self) -> str:
        training = self.training
        ways = [
            *(["by your own folds"] if self.given else []),
            *(["forward in time"] if training.time is not None else []),
            *(["with each group on one side"] if training.groups is not None else []),
        ]
        return ", ".join(ways) or ("at random within each class" if training.target.classes else "at random")

    def _split(self, rows: Array, n_folds: int, forward: tuple[int, int], salt: int) -> list[Split]:
        masks = validation_masks(self.training.take(rows), n_folds, forward, salt)
        return [split for train, valid in masks if self.is_usable(split := (rows[train], rows[valid]))]

    def is_usable(self, split: Split) -> bool:
        train, valid = split
        target, weights = self.training.target, self.training.row_weights
        if len(train) < 2 or not weights[train].any() or not weights[valid].any():
            return False
        return not target.classes or np.ptp(target.values[train]) > 0


def _with_copies_of_one_target(training: Training) -> Training:
    """Equal rows with different targets give nothing away, so they neither shrink the table nor change a user's cv."""
    if training.copies is None:
        return training
    targets = pd.factorize(training.target.values)[0]
    codes, distinct = pd.factorize(training.copies * training.n_rows + targets)
    return replace(training, copies=codes if len(distinct) < training.n_rows else None)


def _copies_together(split: Split, training: Training) -> Split:
    """Each copy goes to the side of the first."""
    if training.copies is None or training.time is not None:
        return split
    first, place = originals_of(training)
    train, valid = (np.flatnonzero(np.isin(first[place], side)) for side in split)
    return train, valid
