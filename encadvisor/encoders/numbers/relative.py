"""A number against what is usual in its group, such as a price against its district's."""

from typing import Literal

import numpy as np

from encadvisor.arrays import Block
from encadvisor.encoders.base import Encoder, encoder
from encadvisor.encoders.blocks import Output
from encadvisor.encoders.cells import check_fields, joint_outputs
from encadvisor.encoders.lookup import Lookup, slot_counts
from encadvisor.encoders.numbers.amounts import as_amount
from encadvisor.encoders.parameters import check_choice
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.table import Table


@encoder("relative")
class RelativeEncoder(Encoder):
    """A number against its group's mean. It reads the number, then the group. An unseen group has the overall mean,
    and missing is a group. A missing number counts as its group's mean.

    Parameters:
        how: "difference", or "ratio", which is 1 where the mean is 0.
    """

    how: Literal["difference", "ratio"] = "difference"

    def _choose_fields(self, table: Table) -> list[Field]:
        check_fields(fields := super()._choose_fields(table), (2,), "The relative encoder reads a number and a group")
        return [as_amount(fields[0], table), fields[1]]

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        check_choice("how", self.how, "difference", "ratio")
        numbers, group = self.fields_[0].of(table).numbers, self.fields_[1].of(table)
        weights = training.row_weights * ~np.isnan(numbers)
        weight, sums = slot_counts(group, weights), slot_counts(group, weights * np.nan_to_num(numbers))
        overall = np.full(len(sums), sums.sum() / (weight.sum() or 1))
        means = np.divide(sums, weight, out=overall, where=weight > 0)
        self.means_ = Lookup(group.vocabulary, means[:, None], ["_mean"])
        return self._encode(table), joint_outputs(self.fields_, "_vs_", ["_mean"])

    def _encode(self, table: Table) -> Block:
        numbers, means = self.fields_[0].of(table).numbers[:, None], self.means_.apply(self.fields_[1].of(table))
        numbers = np.where(np.isnan(numbers), means, numbers)
        if self.how == "difference":
            return numbers - means
        return np.divide(numbers, means, out=np.ones(means.shape), where=means != 0)
