"""A workbook stores 0.15 where it shows "15%", and a plan may have been fitted on either."""

from decimal import Decimal
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.reading.numbers.amounts import split_amount


class Percentage(float):
    """The stored number of a cell that is formatted as a percentage."""


def in_one_form(cells: Array, as_shown: bool) -> Array:
    """A column's percentages as text or as fractions. Those typed as text among formatted ones go with them."""
    if Percentage not in set(map(type, cells)):
        return cells
    return np.array(list(map(_shown if as_shown else _stored, cells)), dtype=object)


def _shown(cell: Any) -> Any:
    return f"{Decimal(repr(cell)).scaleb(2):f}%" if isinstance(cell, Percentage) else cell


def _stored(cell: Any) -> Any:
    if isinstance(cell, str) and (split := split_amount(cell, ".") or split_amount(cell, ",")) and split[2] == "%":
        return split[0] / 100
    return float(cell) if isinstance(cell, Percentage) else cell
