"""What `compare` returns."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any

import pandas as pd

from encadvisor.errors import InputError, suggest

REFERENCE, ADVISED = "onehot", "advised"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison:
    """Encoders and models, scored on the same folds. Higher scores are better, as in scikit-learn.

    Attributes:
        table: By (model, encoder), the best encoder first: the `score` with its 95% interval from `low` to `high`,
            the paired `gain` over one-hot from `gain_low` to `gain_high`, the `width` of the model's input, the
            `seconds` that one fold takes to encode, fit and score, and the encoder's `params`.
        metric: The name of the score.
        reference: The encoder that the gains are over: "onehot", unless you gave that name to one of yours.
        levels: The categorical columns, each with its number of levels.
        method: How the rows were split, and the encoders tuned.
        rough: Whether a few huge errors rule the scores, so that the intervals make no claim of 95%.
        failures: By (model, encoder), the error that left it without a score.
        notes: What was assumed or left out.
    """

    table: pd.DataFrame
    metric: str
    reference: Hashable
    levels: dict[Hashable, int]
    target: Hashable | None
    n_rows: int
    method: str
    rough: bool
    failures: dict[tuple[Hashable, Hashable], str]
    notes: tuple[str, ...]
    _measure_columns: Callable[[Sequence[Hashable]], pd.DataFrame]

    @cached_property
    def by_column(self) -> pd.DataFrame:
        """By (model, column, encoder): the `gain` from giving that encoder to that column, while the rest stay one-hot.

        It takes a fit for each row and fold, so it is measured when it is first read.
        """
        return self._measure_columns(list(self.levels))

    def of_columns(self, columns: Sequence[Hashable]) -> pd.DataFrame:
        """The rows of `by_column` for some of the columns, without measuring the others."""
        columns = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns))
        for name in columns:
            if name not in self.levels:
                raise InputError(f"{name!r} is not one of the categorical columns. {suggest(name, self.levels)}")
        if "by_column" not in vars(self):
            return self._measure_columns(columns)
        return self.by_column[[name in columns for name in self.by_column.index.get_level_values("column")]]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds none of the table's rows, so what they are needed for is measured first."""
        return {**vars(self), "by_column": self.by_column, "_measure_columns": None}

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """One self-contained page, with plots. It is also written to `path`, if given."""
        from encadvisor.report.comparison import comparison_page

        return comparison_page(self, path)

    def _repr_html_(self) -> str:
        from encadvisor.report.html import framed

        return framed(self.to_html())

    def __repr__(self) -> str:
        from encadvisor.report.comparison import comparison_text

        return comparison_text(self)
