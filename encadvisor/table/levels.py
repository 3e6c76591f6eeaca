"""The one definition of "the same level".

A level is a number or a text. 10, 10.0 and "10" are one level, so that a change of dtype changes nothing;
"010", " 10" and "ten" are others.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from math import isnan
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array

PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
LARGEST_EXACT_INTEGER = 2**53
_ZONED_MOMENT = re.compile(r"[0-9-]{10}[ T][0-9:.]{5,18}(Z|[-+][0-9:]{4,5})")
_TRUTH = {"true": 1.0, "false": 0.0}


def level_text(value: Any) -> str:
    """The text that stands for a value as a level. A list, set or dict becomes JSON."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, Integral) or is_long_key(value):
        return str(int(value))
    if isinstance(value, Real | Decimal):
        return str(int(number)) if (number := float(value)).is_integer() else repr(number)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, set | frozenset):
        value = sorted(value, key=level_text)
    if isinstance(value, Mapping):
        value = sorted(f"{key}={level_text(item)}" for key, item in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return json.dumps([level_text(item) for item in value if not is_missing(item)], ensure_ascii=False)
    return str(value)


def is_long_key(value: Any) -> bool:
    """Whether this is an integer or a whole decimal that would merge with its neighbours as a float."""
    if isinstance(value, Decimal):  # one written as 1E+30 is an amount
        has_all_digits = value.is_finite() and int(value.as_tuple().exponent) <= 0
        return has_all_digits and value == value.to_integral_value() and value.copy_abs() >= LARGEST_EXACT_INTEGER
    return isinstance(value, Integral) and abs(int(value)) >= LARGEST_EXACT_INTEGER


def level_number(text: str) -> float:
    """The number that a text is the plain spelling of, or NaN."""
    return float(text) if PLAIN_NUMBER.fullmatch(text) else _TRUTH.get(text.lower(), np.nan)


def plainest_text(text: str) -> str:
    """One spelling for a level however it was stored: "10" for "10.0", and "1" for "True"."""
    number = level_number(text)
    return level_text(number) if abs(number) < LARGEST_EXACT_INTEGER else text


def is_missing(value: Any) -> bool:
    """None, NaN, pd.NA and NaT are one missing value. No text is missing."""
    return value.is_nan() if isinstance(value, Decimal) else pd.isna(value) is True


def shortest_decimals(numbers: Array) -> Array:
    """Each fraction as float32 prints it, so that 0.1 is one level in float32 and float64."""
    return np.where(numbers == np.floor(numbers), numbers, numbers.astype(np.float32).astype(str).astype(float))


def in_both_precisions[T](by_number: dict[float, T]) -> dict[float, T]:
    """Also with 0.1 under 0.10000000149, which is what float32 widens it to, and the other way round."""
    numbers = np.fromiter(by_number, float, len(by_number))
    fractions = numbers[np.floor(numbers) < numbers]
    widened, short = fractions.astype(np.float32).astype(float), shortest_decimals(fractions)
    others = np.select([fractions == short, fractions == widened], [widened, short], fractions)
    pairs = zip(fractions.tolist(), others.tolist(), strict=True)
    added = {other: by_number[number] for number, other in pairs if other not in by_number}
    return by_number | added if added else by_number


@dataclass(eq=False)
class Vocabulary:
    """The levels seen at fit. Each has a slot in an encoder's table; then come the unseen and the missing slot."""

    levels: Array

    @classmethod
    def of(cls, values: Iterable[Any]) -> Vocabulary:
        """A vocabulary of values that the user listed, in their order."""
        values = list(values)
        if all(isinstance(value, Real | np.bool_) for value in values):
            return cls(np.array(values, dtype=float))
        return cls(np.array([level_text(value) for value in values], dtype=object))

    @property
    def unseen(self) -> int:
        return len(self.levels)

    @property
    def missing(self) -> int:
        return len(self.levels) + 1

    @property
    def size(self) -> int:
        return len(self.levels) + 2

    @property
    def numeric(self) -> bool:
        return self.levels.dtype.kind == "f"

    @property
    def labels(self) -> list[str]:
        return [level_text(level) for level in self.levels.tolist()]

    def find(self, levels: Array) -> Array:
        """The slot of each of these distinct levels, whichever way they are stored."""
        keys, are_numbers = levels.tolist(), levels.dtype.kind == "f"
        if self.numeric and not are_numbers:
            keys = [level_number(key) for key in keys]
        slot = self.slot_by_number if self.numeric or are_numbers else self._slot
        return np.fromiter(map(slot.get, keys, repeat(self.unseen)), np.intp, len(keys))

    def find_instants(self, seconds: Array) -> Array:
        """The slot of each of these moments, whichever time zone its level was written in."""
        return np.array([self._instant_slot.get(each, self.unseen) for each in seconds.tolist()], dtype=np.intp)

    @cached_property
    def _instant_slot(self) -> dict[float, int]:
        zoned = [(slot, text) for slot, text in enumerate(self.labels) if _ZONED_MOMENT.fullmatch(text)]
        moments = pd.to_datetime([text for _, text in zoned], format="ISO8601", utc=True, errors="coerce")
        return {each.timestamp(): slot for each, (slot, _) in zip(moments, zoned, strict=True) if each is not pd.NaT}

    @cached_property
    def _slot(self) -> dict[Any, int]:
        return {level: slot for slot, level in enumerate(self.levels.tolist())}

    @cached_property
    def slot_by_number(self) -> dict[float, int]:
        """Each number that stands for a level."""
        if self.numeric:
            return in_both_precisions(self._slot)
        texts = sorted(self._slot, key=len, reverse=True)  # so that "10" wins over "10.0"
        return in_both_precisions({n: self._slot[text] for text in texts if not isnan(n := level_number(text))})

    def __getstate__(self) -> dict[str, Any]:
        return {"levels": self.levels}
