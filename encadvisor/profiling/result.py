"""What the profiler found: frozen values that hold no rows."""

from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, get_args

import pandas as pd

from encadvisor.table import Reader

if TYPE_CHECKING:
    from encadvisor.search.score import Score

Kind = Literal["numeric", "nominal", "ordinal", "cyclic", "datetime", "text", "identifier", "constant"]
KINDS: tuple[Kind, ...] = get_args(Kind)
CATEGORICAL: tuple[Kind, ...] = ("nominal", "ordinal", "cyclic")


@dataclass(frozen=True)
class Part:
    """A meaningful piece of each value, such as the deck letter of a cabin."""

    name: str
    kind: Literal["numeric", "nominal"]
    reader: Reader


@dataclass(frozen=True)
class ColumnProfile:
    """What one column is, and how to read it.

    Attributes:
        n_levels: Distinct values, after spelling variants are merged and without missing ones.
        order: The data's own values from low to high, or around the cycle, without those off the scale.
        period: The length of a cycle, in the units that `values` gives.
        rare_share: The share of rows whose level has fewer than 5 rows.
        unseen_share: The expected share of new rows with a level not seen here (Good-Turing).
        alternative: Another plausible kind, which the search tries too.
        positions: Where the labels put each entry of `order`, such as the middle of a range.
        separator: What divides a multi-valued cell.
        override: What to give in `columns=` for the other plausible reading, where the profiler had to guess.
        holds_people: Whether its labels are people's names, addresses or numbers, or stand for them one for one.
        labels: Reads the column as clean labels. None if the levels are clean as they are.
        values: Reads the column as numbers: an amount, a rank from 0, a place in the cycle, or a moment
            on the local clock. None if the stored numbers are already that, or the column has no such reading.
    """

    name: Hashable
    kind: Kind
    n_levels: int
    reason: str
    order: list[Any] | None = None
    period: float | None = None
    confidence: float = 1.0
    missing_share: float = 0.0
    rare_share: float = 0.0
    unseen_share: float = 0.0
    alternative: Kind | None = None
    equal_steps: bool | None = None
    positions: list[float] | None = None
    off_scale: tuple[Any, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)
    placeholders: tuple[str, ...] = ()
    separator: str | None = None
    parts: tuple[Part, ...] = ()
    notes: tuple[str, ...] = ()
    labels: Reader | None = None
    values: Reader | None = None
    override: str | None = None
    holds_people: bool = False

    def without_values(self) -> ColumnProfile:
        """What was found, less everything that lists or quotes the column's own values."""
        unread = replace(self, labels=None, values=None, parts=(), order=None, positions=None)
        reason = "You dropped it, so none of its values is kept."
        return replace(unread, off_scale=(), aliases={}, placeholders=(), notes=(), reason=reason)


@dataclass(frozen=True)
class Relation:
    """How two columns bear on each other.

    `second` repeats `first` (duplicate, renaming); each level of `first` lies within one level of `second`
    (nested); they go together (associated); or they are latitude and longitude (coordinates).
    """

    kind: Literal["duplicate", "renaming", "nested", "associated", "coordinates"]
    first: Hashable
    second: Hashable
    strength: float
    reason: str


@dataclass(frozen=True)
class Suspicion:
    """Something that only the user can settle. `remedy` is the argument to `advise` that settles it.

    `score` is the plan's once that is done: for groups that it was not trained on, or without the column.
    """

    topic: str
    column: Hashable | None
    message: str
    remedy: str | None = None
    score: Score | None = None


@dataclass(frozen=True, repr=False)
class Profile(Mapping[Hashable, ColumnProfile]):
    """Maps each column's name to its `ColumnProfile`. `suspicions` point at rows that do not look like data."""

    columns: dict[Hashable, ColumnProfile]
    n_rows: int
    relations: tuple[Relation, ...] = ()
    suspicions: tuple[Suspicion, ...] = ()

    def __getitem__(self, name: Hashable) -> ColumnProfile:
        return self.columns[name]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def without_values_of(self, names: Collection[Hashable]) -> Profile:
        columns = {name: found.without_values() if name in names else found for name, found in self.items()}
        return replace(self, columns=columns)

    def to_frame(self) -> pd.DataFrame:
        shown = ["kind", "n_levels", "missing_share", "rare_share", "unseen_share", "confidence", "reason"]
        rows = [[getattr(column, name) for name in shown] for column in self.values()]
        return pd.DataFrame(rows, columns=shown, index=pd.Index(list(self), tupleize_cols=False, name="column"))

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The profile, as one self-contained page. It is also written to `path`, if given."""
        from encadvisor.report.html import profile_page

        return profile_page(self, path)

    def _repr_html_(self) -> str:
        from encadvisor.report.html import framed

        return framed(self.to_html())

    def __repr__(self) -> str:
        raised = [f"! {each.message}\n    {each.remedy}" for each in self.suspicions]
        return "\n".join([*raised, self.to_frame()[["kind", "n_levels", "reason"]].to_string()])
