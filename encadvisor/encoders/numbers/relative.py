"""A number against what is usual in its group, such as a price against its district's."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import Encoder, Learnt, encoder, outputs_of
from encadvisor.encoders.defaults import Reads
from encadvisor.encoders.parameters import check_choice, check_fields
from encadvisor.encoders.slotted import Slotted, find_in
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    LookUp,
    Number,
)
from encadvisor.table import Table
from encadvisor.table.chunks import tally


@encoder("relative")
class RelativeEncoder(Encoder):
    """A number against its group's mean. It reads the number, then the group. An unseen group has the overall mean,
    and missing is a group. A missing number counts as its group's mean.

    Parameters:
        how: "difference", or "ratio", which is 1 where the mean is 0.
    """

    how: Literal["difference", "ratio"] = "difference"

    reads: ClassVar[Reads] = "an amount and labels"

    def _choose_fields(self, table: Table) -> list[Field]:
        check_fields(fields := super()._choose_fields(table), (2,), "The relative encoder reads a number and a group")
        return fields

    def _learn(self, table: Table, training: Training) -> Learnt:
        check_choice("how", self.how, "difference", "ratio")
        rows = training.all_rows(table)
        numbers, group = rows.each(partial(_numbers, self.fields_[0])), Slotted.of(find_in(rows, self.fields_[1]), rows)
        weights = rows.training.row_weights * ~np.isnan(numbers)
        weight, sums = (tally(group.of_row, each, group.size) for each in (weights, weights * np.nan_to_num(numbers)))
        overall = np.full(len(sums), sums.sum() / (weight.sum() or 1))
        means = np.divide(sums, weight, out=overall, where=weight > 0)
        mean = LookUp(group.operation, means[:, None])
        operation = (
            Number(self.fields_[0]).then("fill", mean).then("subtract" if self.how == "difference" else "ratio", mean)
        )
        return Learnt(operation, outputs_of(self.fields_, ["_mean"], "_vs_"))


def _numbers(field: Field, table: Table) -> Array:
    return field.of(table).numbers
