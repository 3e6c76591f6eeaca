"""Reads numbers written as text, with separators, currencies and units."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import isfinite, nan

import numpy as np

from encadvisor.reading.vocabulary import spellings
from encadvisor.reading.words import LONGEST_LABEL, half_width
from encadvisor.table import Column, Reader
from encadvisor.table.levels import level_number

LONGEST_AMOUNT = 60
_SPACES = " \u00a0\u202f'’"
GROUP_MARKS = {".": "," + _SPACES, ",": "." + _SPACES}
_SIGN_OF_CURRENCY = re.compile("[$€£¥₹₽₩₺₪฿¢￥]")
CLOSING_MINUS = "-"
"""Ledgers write -12.50 as "12.50-". It is read as a unit whose factor is -1."""

_APPROXIMATE = "~≈<>≤≥=+ "


def number_pattern(decimal: str) -> str:
    """A number without its sign, perhaps with its digits in groups."""
    marks, point = f"[{GROUP_MARKS[decimal]}]", f"[{decimal}]"
    whole = f"[1-9][0-9]{{0,2}}(?:{marks}[0-9]{{2,3}})*{marks}[0-9]{{3}}|[0-9]+"
    return f"(?:(?:{whole})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?"


def amount_pattern(decimal: str) -> str:
    """Groups: an opening bracket or minus, what precedes the number, another minus, the number, what follows it."""
    return rf"^([-−(]?)([^0-9.,−-]{{0,6}}?)([-−]?)({number_pattern(decimal)})([^0-9]{{0,24}}?[23]?)\)?$"


_PATTERNS = {decimal: re.compile(amount_pattern(decimal)) for decimal in GROUP_MARKS}
_SWAP_MARKS = str.maketrans(".,", ",.")
_TO_PLAIN = {decimal: str.maketrans(decimal, ".", marks) for decimal, marks in GROUP_MARKS.items()}


def split_amount(text: str, decimal: str) -> tuple[float, str, str] | None:
    """The number in a text, and what stands before and after it."""
    text = half_width(text).strip()
    if len(text) > LONGEST_AMOUNT or not (match := _PATTERNS[decimal].match(text)):
        return None
    opening, before, minus, digits, after = match.groups()
    number = float(digits.translate(_TO_PLAIN[decimal]))
    return (-number if opening or minus else number), before.strip(), after.strip()


def shown_decimal_mark(texts: Collection[str], split: Callable[[str, str], object] = split_amount) -> str | None:
    """The mark under which more of these texts are numbers. None if both read as many, as with "1,200"."""
    point, comma = (sum(split(text, mark) is not None for text in texts) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def with_other_mark(text: str) -> str:
    return text.translate(_SWAP_MARKS)


def bare_unit(before: str, after: str) -> str | None:
    """The unit without its currency, or None if what precedes the number makes it a code."""
    currencies = spellings("words", "currencies")
    before = before.strip(_APPROXIMATE).casefold()
    if before and before not in currencies and not _SIGN_OF_CURRENCY.search(before):
        return None
    words = _SIGN_OF_CURRENCY.sub(" ", after).rstrip("+*").split()
    return " ".join(word for word in words if word.casefold().rstrip(".") not in currencies).rstrip(".")


def currency_of(before: str, after: str) -> str | None:
    """The currency of an amount as it is written, if it states one."""
    currencies = spellings("words", "currencies")
    named = (word for word in after.split() if word.casefold().rstrip(".") in currencies)
    sign = _SIGN_OF_CURRENCY.search(after)
    return before.strip(_APPROXIMATE) or (sign[0] if sign else next(named, None))


@lru_cache(maxsize=1024)
def unit_size(unit: str, dimension: str) -> float | None:
    """The size of a unit in the base unit of its dimension. Its exact case counts first: mW is not MW."""
    sizes = spellings("units", dimension)
    return sizes.get(unit, sizes.get(unit.casefold()))


@dataclass(frozen=True)
class AmountReader(Reader):
    """Reads each text by `amount_pattern(decimal)`, and multiplies by the factor of its unit. Numbers pass through.

    Attributes:
        units: Each unit's factor. A unit is what precedes the number, then what follows it, both trimmed.
        dimension: The list of units in which one that was not seen at fit is looked up.
        base: The size, in that list, of the unit in which amounts are given.
        sentinels: Amounts that stand for a missing one, such as -999.
        within: A pattern whose group is the amount, if words stand around it. Other text is read as it is.
    """

    decimal: str = "."
    units: tuple[tuple[str, float], ...] = (("", 1.0),)
    dimension: str | None = "count"
    base: float = 1.0
    sentinels: tuple[float, ...] = ()
    within: str | None = None

    def apply(self, column: Column) -> Column:
        if column.storage == "text":
            column = column.with_level_numbers([self.amount(text) for text in column.texts])
        numbers = column.numbers
        if self.sentinels:
            numbers = np.where(np.isin(numbers, self.sentinels), nan, numbers)
        return column.with_numbers(numbers)

    def without_guesses(self) -> AmountReader:
        return replace(self, dimension=None, base=1.0)

    def without_words(self, text: str) -> str:
        if self.within is None or len(text) > LONGEST_LABEL:
            return text
        return match[1] if (match := re.match(self.within, half_width(text).strip())) else text

    def amount(self, text: str) -> float:
        text = self.without_words(text)
        return self.scaled(text, split_amount(text, self.decimal))

    def scaled(self, text: str, split: tuple[float, str, str] | None) -> float:
        """The amount of a text that is already split."""
        if split is None:
            amount = nan if self.dimension is None else level_number(text)
        else:
            number, before, after = split
            amount = number * (self.factors.get(before + after) or self._new_factor(before, after))
        return amount if isfinite(amount) else nan

    def _new_factor(self, before: str, after: str) -> float:
        if self.dimension is None or (unit := bare_unit(before, after)) is None:
            return nan
        if size := unit_size(unit, self.dimension):
            return size / self.base
        return self._folded_factors.get(unit.casefold(), nan)

    @cached_property
    def factors(self) -> dict[str, float]:
        """By each unit as `split_amount` gives it. A saved plan may hold a full-width one, such as "％"."""
        return {half_width(unit): factor for unit, factor in self.units}

    @cached_property
    def _folded_factors(self) -> dict[str, float]:
        factors = {unit.casefold(): factor for unit, factor in self.factors.items()} | {"": 1.0}
        has_no_unit = all(bare_unit("", unit) in ("", CLOSING_MINUS) for unit in self.factors)
        return factors | {CLOSING_MINUS: -1.0} if has_no_unit else factors  # among ages, "65-" starts a range


@dataclass(frozen=True)
class WhichSentinelAmount(Reader):
    """The place, from 1, of each amount among a reader's sentinels. Other amounts and gaps get 0."""

    amounts: AmountReader

    def apply(self, column: Column) -> Column:
        numbers, codes = column.read(replace(self.amounts, sentinels=())).numbers, self.amounts.sentinels
        return column.with_numbers(np.select([numbers == code for code in codes], np.arange(len(codes)) + 1.0))

    def without_guesses(self) -> WhichSentinelAmount:
        return WhichSentinelAmount(self.amounts.without_guesses())
