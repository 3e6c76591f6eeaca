"""Recognises the rows at a table's edges that hold no data: units above it, and totals below."""

import re
from collections.abc import Sequence
from typing import Any

from encadvisor.cli.files.numbers import is_amount
from encadvisor.reading.numbers.amounts import bare_unit, unit_size
from encadvisor.reading.vocabulary import is_off_scale, list_names, spellings
from encadvisor.table import level_text

_TOTAL = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "итого", "合计")
_BRACKETED = re.compile(r"\(\D.*\)|\[\D.*\]")
_UNIT_SIGN = re.compile(r"[%‰°℃]|\w\w+/\w")
_MOSTLY = 0.8


def is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def is_totals(cells: list[Any], width: int) -> bool:
    label, *sums = (level_text(cell) for cell in cells if is_filled(cell))
    has_gaps = 1 + len(sums) < width
    return has_gaps and label.strip(" :").casefold() in _TOTAL and not any(each[0].isalpha() for each in sums)


def is_units(cells: list[Any], below: Sequence[list[Any]]) -> bool:
    """Whether a row has a unit over some column of numbers, and nothing that could be a value."""
    texts = {place: level_text(cell).strip() for place, cell in enumerate(cells) if is_filled(cell) and cell != "-"}
    over_numbers = [text for place, text in texts.items() if _holds_numbers(below, place)]
    over_others = [text for place, text in texts.items() if not _holds_numbers(below, place)]
    if any(text[0].isdigit() or is_amount(text) for text in over_numbers):
        return False
    return any(map(_is_unit, over_numbers)) and all(map(_BRACKETED.fullmatch, over_others))


def _holds_numbers(rows: Sequence[list[Any]], place: int) -> bool:
    """Dates and clock times count, since they too may have a unit, such as UTC."""
    texts = [level_text(cells[place]).strip() for cells in rows if place < len(cells) and is_filled(cells[place])]
    return sum(text[0].isdigit() or is_amount(text) for text in texts) > _MOSTLY * len(texts)


def _is_unit(text: str) -> bool:
    if is_off_scale(text) or text.casefold() in spellings("words", "placeholders"):  # "(blank)", "#DIV/0!"
        return False
    is_currency = bare_unit("", text) == "" and text.strip("+*.") != ""
    is_listed = any(unit_size(text, dimension) for dimension in list_names("units"))
    return is_currency or is_listed or bool(_BRACKETED.fullmatch(text) or _UNIT_SIGN.search(text))
