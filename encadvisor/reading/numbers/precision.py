"""Reads numbers as they would be after a cast."""

from dataclasses import dataclass

import numpy as np

from encadvisor.table import Column, Reader


@dataclass(frozen=True)
class SinglePrecision(Reader):
    """Numbers as float32 holds them."""

    def apply(self, column: Column) -> Column:
        return column.with_numbers(column.numbers.clip(-1e38, 1e38).astype(np.float32).astype(float))
