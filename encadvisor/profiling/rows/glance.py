"""Clears most frames at a glance, so that a profile does not pay for the search for rows that are not data."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.rows.body import Cells, figure_shape
from encadvisor.profiling.rows.strays import blank_in_all, cells_of
from encadvisor.profiling.rows.totals import MOST_ROWS_BELOW, summed_places, total_label
from encadvisor.table import Table

_LAST_ROWS = 3


def is_plainly_data(table: Table, names: Cells) -> bool:
    """`table` has its columns by place. Headers and notes have no numbers, and a total is its column's largest."""
    numeric = [place for place in range(len(names)) if table[place].storage == "number"]
    if not numeric or not _are_words(names, numeric) or blank_in_all(table, numeric).any():
        return False
    columns = [table[place].numbers for place in summed_places(numeric)]
    tops = [int(np.argmax(numbers == np.fmax.reduce(numbers))) for numbers in columns]
    ends = {0, *range(table.n_rows - _LAST_ROWS, table.n_rows)}
    rows = {row: cells_of(table, row) for row in {*tops, *ends}}
    if any(map(total_label, rows.values())):
        return False
    large = [row for row, numbers in zip(tops, columns, strict=True) if _is_large(numbers, row)]
    is_small = table.n_rows <= MOST_ROWS_BELOW
    return not any(row in ends or not all(rows[row][:2]) or (is_small and large.count(row) > 1) for row in large)


def _are_words(names: Cells, numeric: list[int]) -> bool:
    """Over a column of numbers, a title leaves no name, and a row of data leaves a number."""
    return all(names[1:]) and any(names[place][:1].isalpha() and not figure_shape(names[place]) for place in numeric)


def _is_large(numbers: Array, row: int) -> bool:
    sides = numbers[max(row - 2, 0) : row], numbers[row + 1 : row + 3]
    return any(len(side) == 2 and numbers[row] >= np.nansum(side) for side in sides)
