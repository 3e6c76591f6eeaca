"""A level's number, written in a few digits."""

from math import ceil, log

import numpy as np

from encadvisor.encoders.base import encoder
from encadvisor.encoders.lookup import Lookup, LookupEncoder, sorted_vocabulary
from encadvisor.encoders.parameters import check_whole
from encadvisor.leakage.training import Training
from encadvisor.table import Column


def _digits(column: Column, base: int) -> Lookup:
    import category_encoders

    vocabulary = sorted_vocabulary(column)
    n_levels = vocabulary.unseen
    numbers = [*range(1, n_levels + 1), 0, n_levels + 1 if column.missing.any() else 0]
    writer = category_encoders.BaseNEncoder(base=base)
    width = writer.calc_required_digits(range(max(numbers)))
    table = np.array([writer.number_to_base(number, base, width) for number in numbers], dtype=float)
    return Lookup(vocabulary, table, [f"_digit{place + 1}" for place in range(width)])


@encoder("binary")
class BinaryEncoder(LookupEncoder):
    """The level's place in sorted order, from 1, in binary digits. An unseen level gets zeros. Missing takes the next
    number if training had gaps, and otherwise gets zeros.
    """

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return ceil(log(n_levels + 1, 2))

    def _build(self, column: Column, training: Training) -> Lookup:
        return _digits(column, 2)


@encoder("basen")
class BaseNEncoder(LookupEncoder):
    """The level's place in sorted order, from 1, in the digits of any base. An unseen level gets zeros. Missing takes
    the next number if training had gaps, and otherwise gets zeros.

    Parameters:
        base: At least 2.
    """

    base: int = 4

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        check_whole("base", self.base, 2)
        return ceil(log(n_levels + 1, self.base))

    def _build(self, column: Column, training: Training) -> Lookup:
        check_whole("base", self.base, 2)
        return _digits(column, self.base)
