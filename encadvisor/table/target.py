"""The target as numbers: class codes, or the values to predict."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.table.column import Column

Task = Literal["auto", "classification", "regression"]
_FEW_VALUES = 10
_SMALLEST_SCALE = 1e-70  # the variance of a squared error, a fourth power, underflows soon below it


@dataclass(frozen=True, eq=False)
class Target:
    """`values` holds floats for regression, and otherwise positions in the sorted `classes`."""

    values: Array
    classes: tuple[Any, ...] = ()

    @classmethod
    def of(cls, column: Column, task: Task = "auto") -> Target:
        if column.missing.any():
            raise InputError(f"The target is missing (NaN or infinite) in {column.missing.sum():,} rows. Drop them.")
        if task not in ("auto", "classification", "regression"):
            raise InputError(f"task must be 'auto', 'classification' or 'regression', got {task!r}.")
        if task != "regression" and (binary := cls._of_two_whole_numbers(column)):
            return binary
        if task == "classification" or (task == "auto" and holds_classes(column)):
            order = np.argsort(column.levels, kind="stable")
            return cls(np.argsort(order)[column.codes], tuple(column.values[level] for level in order))
        if column.storage == "moment" or np.isnan(column.numbers).any():
            raise InputError(
                "The model is a regressor, but the target is not numeric. Use a classifier, or convert the target."
            )
        if 0 < np.abs(column.numbers).max(initial=0) < _SMALLEST_SCALE:
            subject = "The target" if column.name is None else f"The target {column.name!r}"
            raise InputError(
                f"{subject} holds only numbers within {_SMALLEST_SCALE:g} of 0, too small to compute errors on. "
                "Rescale it, or take its log."
            )
        return cls(column.numbers)

    @classmethod
    def _of_two_whole_numbers(cls, column: Column) -> Target | None:
        """The commonest target, found without factorizing it, which would cost as much as encoding a column."""
        if column.storage != "number" or not len(column):
            return None
        ends = column.take(np.array([column.numbers.argmin(), column.numbers.argmax()]))
        is_low, is_high = (column.numbers == end for end in ends.numbers)
        if (ends.numbers % 1).any() or not (is_low ^ is_high).all():
            return None
        return cls(is_high.astype(np.intp), tuple(ends.values))

    @property
    def kind(self) -> Literal["regression", "binary", "multiclass"]:
        return "regression" if not self.classes else "binary" if len(self.classes) <= 2 else "multiclass"

    @property
    def width(self) -> int:
        """How many means describe the target: one, or one for each class of a multiclass target."""
        return len(self.classes) if self.kind == "multiclass" else 1

    @cached_property
    def responses(self) -> Array:
        """Rows by `width`: the value, the second class as 0 or 1, or every class as 0 or 1."""
        if self.kind == "multiclass":
            return (self.values[:, None] == np.arange(self.width)).astype(float)
        return self.values.astype(float, copy=False)[:, None]

    @cached_property
    def labels(self) -> Array:
        """The target as a model should get it: the user's own labels, or the amounts."""
        return np.array(self.classes)[self.values] if self.classes else self.values

    def output_names(self, stem: str) -> list[str]:
        return [f"{stem}_{label}" for label in self.classes] if self.kind == "multiclass" else [stem]

    def without_extremes(self) -> Target:
        """With amounts far beyond the middle 96% drawn in, so that no typo sets a scale."""
        if self.classes:
            return self
        low, high = np.quantile(self.values, [0.02, 0.98])
        reach = (high - low) / 2
        return replace(self, values=self.values.clip(low - reach, high + reach)) if reach else self

    def take(self, rows: Array) -> Target:
        return replace(self, values=self.values[rows])


def holds_classes(column: Column) -> bool:
    """With no model to say: labels and a few repeated whole numbers are classes, other numbers are amounts."""
    numbers = column.numbers[~column.missing]
    if column.origin.categorical or np.isnan(numbers).any():
        return True
    if (numbers[:1000] % 1).any():
        return False
    n_levels = len(column.levels)
    return n_levels <= 2 or (n_levels <= min(_FEW_VALUES, len(numbers) / 2) and not (numbers % 1).any())
