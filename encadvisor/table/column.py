"""One column as integer codes and a list of levels, so that later work is per level and not per row."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.table.levels import Vocabulary, level_number, level_text, shortest_decimals

Storage = Literal["number", "text", "moment"]
# From 1678 to the last day of 9999. pandas can crash on moving other moments to a zone.
_ZONED_RANGE = (-9_214_560_000, 253_402_250_399)


class Reader(ABC):
    """One way to read a column: as clean labels, amounts, ranks, dates or a part of each value.

    A reader is a frozen dataclass of plain values. It gives each level the same result in any batch,
    accepts any storage, and turns what it cannot read into a missing value.
    """

    @abstractmethod
    def apply(self, column: Column) -> Column: ...

    def without_guesses(self) -> Reader:
        """This reader with only its own table or pattern, and no fallback, so that SQL can express it."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        """Without its caches, such as a compiled pattern, which skops cannot load."""
        cls = type(self)
        return {
            name: each for name, each in vars(self).items() if not isinstance(getattr(cls, name, 0), cached_property)
        }


@dataclass(frozen=True)
class Origin:
    """What the dtype said beyond the values."""

    declared_order: tuple[Any, ...] | None = None
    categorical: bool = False
    boolean: bool = False
    duration: bool = False
    single_precision: bool = False
    timezone: str | None = None
    notes: tuple[str, ...] = ()
    held: str | None = None  # the type of the objects, such as "list" or "bytes", for which the text stands
    frequency: str | None = None  # of periods


_PLAIN = Origin()


class Column:
    """Values that are all numbers, all texts or all moments (seconds since 1970, in UTC if they have a zone).

    `codes` is -1 where a value is missing. `levels` holds only values that occur, in order of first appearance
    in the table that was passed. A column of numbers is factorized only if someone asks for its levels.
    """

    def __init__(
        self,
        name: Hashable,
        storage: Storage,
        *,
        numbers: Array | None = None,
        factors: tuple[Array, Array] | None = None,
        origin: Origin = _PLAIN,
    ) -> None:
        self.name = name
        self.storage = storage
        self.origin = origin
        self._memo: dict[Hashable, Any] = {}
        self._taken_from: tuple[Column, Array] | None = None
        if numbers is not None:
            self.numbers, self._length = numbers, len(numbers)
        if factors is not None:
            self._factors, self._length = factors, len(factors[0])

    def __len__(self) -> int:
        return self._length

    def __getstate__(self) -> dict[str, Any]:
        """With what readers made of these rows, and without the column that they were taken from."""
        readings = {key: value for key, value in self._memo.items() if isinstance(key, Reader)}
        return {**vars(self), "_memo": readings, "_taken_from": None}

    @cached_property
    def _factors(self) -> tuple[Array, Array]:
        is_lone = self._length == 1 and not np.isnan(self.numbers[0])  # pandas takes long to get ready
        codes, levels = (np.zeros(1, dtype=np.intp), self.numbers) if is_lone else pd.factorize(self.numbers)
        return codes, shortest_decimals(levels) if self.origin.single_precision else levels

    @property
    def codes(self) -> Array:
        return self._factors[0]

    @property
    def levels(self) -> Array:
        """Floats for numbers and moments, `str` objects for text."""
        return self._factors[1]

    @cached_property
    def numbers(self) -> Array:
        """One float a row: NaN where the value is missing, or is text that does not plainly spell a number."""
        values = [level_number(text) for text in self.levels] if self.storage == "text" else self.levels
        per_level = np.append(values, np.nan)
        per_level[np.isinf(per_level)] = np.nan
        return per_level[self.codes]

    @cached_property
    def counts(self) -> Array:
        """Rows for each level."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @cached_property
    def missing(self) -> Array:
        return self.codes < 0 if self.storage == "text" else np.isnan(self.numbers)

    @cached_property
    def texts(self) -> list[str]:
        """Each level as text."""
        return self.levels.tolist() if self.storage == "text" else [level_text(value) for value in self.values]

    @cached_property
    def values(self) -> list[Any]:
        """Each level as the user would write it: a str, int, float, bool or Timestamp."""
        if self.storage == "text":
            return list(self.levels)
        if self.storage == "moment":
            zone = self.origin.timezone
            seconds = self.levels if zone in (None, "UTC") else self.levels.clip(*_ZONED_RANGE)
            instants = np.round(seconds * 1e6).astype("datetime64[us]")
            if len(instants) == 1 and not zone:
                return [pd.Timestamp(instants[0])]
            moments = pd.DatetimeIndex(instants)
            return list(moments.tz_localize("UTC").tz_convert(zone) if zone else moments)
        if self.origin.boolean:
            return [bool(level) for level in self.levels]
        return [int(level) if level.is_integer() else level for level in self.levels.tolist()]

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(np.array(self.texts, dtype=object) if self.storage == "moment" else self.levels)

    def level_slots(self, vocabulary: Vocabulary) -> Array:
        """The slot of each level in a vocabulary, and last the slot of a missing value: index it with `codes`."""
        return self.memo((vocabulary, "by level"), lambda: self._find_levels(vocabulary))

    def _find_levels(self, vocabulary: Vocabulary) -> Array:
        own = self.vocabulary
        found = np.arange(own.unseen) if vocabulary is own else vocabulary.find(own.levels)
        if self.storage == "moment" and self.origin.timezone and (unseen := found == vocabulary.unseen).any():
            found[unseen] = vocabulary.find_instants(self.levels[unseen])
        return np.concatenate([found, (vocabulary.missing,)])

    def slots(self, vocabulary: Vocabulary) -> Array:
        """The slot of each row in a vocabulary."""
        return self.memo(vocabulary, lambda: self.level_slots(vocabulary)[self.codes])

    def read(self, reader: Reader | None) -> Column:
        """This column as a reader sees it. Rows taken from a column share its parsing."""
        if reader is None:
            return self
        if self._taken_from is None:
            return self.memo(reader, lambda: reader.apply(self))
        whole, rows = self._taken_from
        return self.memo(reader, lambda: whole.read(reader).take(rows))

    def memo[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something from this column once."""
        if key not in self._memo:
            self._memo[key] = compute()
        return self._memo[key]

    def take(self, rows: Array) -> Column:
        """These rows, by position, with only the levels that they hold."""
        if self.storage == "text":
            codes = self.codes[rows]
            held = np.bincount(codes + 1, minlength=len(self.levels) + 1)[1:] > 0
            renumbered = np.append(np.cumsum(held) - 1, -1)
            part = Column(self.name, "text", factors=(renumbered[codes], self.levels[held]), origin=self.origin)
        else:
            part = Column(self.name, self.storage, numbers=self.numbers[rows], origin=self.origin)
        part._taken_from = (self, rows)
        return part

    def with_texts(self, per_level: Sequence[str | None]) -> Column:
        """A column with each level replaced by a text, or by None for missing. Equal texts merge."""
        slot: dict[str, int] = {}
        renumbered = [-1 if text is None else slot.setdefault(text, len(slot)) for text in per_level]
        codes = np.array([*renumbered, -1], dtype=np.intp)[self.codes]
        return Column(self.name, "text", factors=(codes, np.array(list(slot), dtype=object)))

    def with_level_numbers(self, per_level: Sequence[float] | Array, storage: Storage = "number") -> Column:
        """A column with each level replaced by a number, or by NaN for missing."""
        return self.with_numbers(np.concatenate([per_level, (np.nan,)])[self.codes], storage)

    def with_numbers(self, per_row: Array, storage: Storage = "number") -> Column:
        return Column(self.name, storage, numbers=per_row)
