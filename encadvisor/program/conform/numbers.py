"""Reads numbers that come in another form than at fit, such as "1,200" for 1200."""

import re
from collections.abc import Mapping
from math import isfinite, isnan

from encadvisor.errors import InputError
from encadvisor.reading import AmountReader
from encadvisor.reading.numbers.amounts import GROUP_MARKS, number_pattern, with_other_mark
from encadvisor.reading.words import half_width
from encadvisor.table import Column, Reader, level_text

CURRENCY = "[$€£¥₹₽₩₺₪฿¢]"


def bare_number_pattern(decimal: str) -> str:
    """Groups: an opening bracket or sign, a minus after a currency, the number, and a closing minus."""
    number = number_pattern(decimal)
    return rf"^([-+−(]?)(?:{CURRENCY}\s?)?([-−]?)({number})(-?)(?:\s?{CURRENCY})?\)?$"


_BARE = {decimal: re.compile(bare_number_pattern(decimal)) for decimal in GROUP_MARKS}


def bare_number(text: str, decimal: str) -> str | None:
    """The plain spelling of a number that has no unit but perhaps a currency sign."""
    if not (match := _BARE[decimal].match(half_width(text).strip())):
        return None
    opening, minus, digits, closing = match.groups()
    number = float(digits.translate(str.maketrans(decimal, ".", GROUP_MARKS[decimal])))
    return level_text(-number if opening.strip("+") or minus or closing else number) if isfinite(number) else None


def rewrite_numbers(column: Column, unread: Mapping[str, int], reader: Reader | None, strict: bool) -> dict[str, str]:
    """A readable text for each of the `unread` texts that has one. The decimal mark of the fit is tried first."""
    if not isinstance(reader, AmountReader | None):
        return {}
    mark = reader.decimal if reader else "."

    def amount(text: str) -> str | None:
        if reader is None:
            return bare_number(text, mark)
        return None if isnan(reader.amount(text)) else text

    def swapped(text: str) -> str | None:
        return amount(with_other_mark(half_width(text)))

    rewritten = {text: new for text in unread if (new := amount(text))}
    by_other_mark = {text: new for text in unread if text not in rewritten and (new := swapped(text))}
    if by_other_mark and strict:
        levels = zip(column.texts, column.counts.tolist(), strict=True)
        marked = {text: n for text, n in levels if not {".", ","}.isdisjoint(half_width(text))}
        readable = [text for text in marked if amount(text)]
        agreeing = sum(marked[text] for text in readable if not swapped(text))
        doubtful = next((text for text in readable if swapped(text)), None)
        if doubtful and sum(map(unread.__getitem__, by_other_mark)) > agreeing:
            raise InputError(
                f"Column {column.name!r} was fitted with {mark!r} as its decimal mark, but here "
                f"{next(iter(by_other_mark))[:40]!r} has the other mark, so {doubtful[:40]!r} may be misread. "
                "Convert the column to numbers, such as with pandas.read_csv(..., decimal=..., thousands=...)."
            )
    return rewritten | by_other_mark
