"""A level that borrows from the level above it, such as a city from its country."""

from typing import Literal

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.base import Learnt, encoder, outputs_of
from encadvisor.encoders.parameters import check_fields
from encadvisor.encoders.slotted import Slotted, find_in
from encadvisor.encoders.target.base import LevelTargetEncoder, choose_smoothing
from encadvisor.encoders.target.cross import cross_of
from encadvisor.leakage.crossfit import LevelSums, fold_sums
from encadvisor.leakage.training import Training
from encadvisor.program.operations import (
    LookUp,
    Sum,
)
from encadvisor.table import Table


@encoder("hierarchy")
class HierarchyEncoder(LevelTargetEncoder):
    """A child's mean target, shrunk toward its parent's. It reads the child, then the parent. An unseen child gets
    its parent's value, and an unseen parent the prior. Missing is a level. Children of one name under two parents are
    two children.

    Parameters:
        smoothing: The weight of the level above, in rows; "auto" estimates it for each of the two steps.
    """

    smoothing: float | Literal["auto"] = "auto"

    def _learn(self, table: Table, training: Training) -> Learnt:
        check_fields(self.fields_, (2,), "The hierarchy encoder reads a child and its parent")
        rows = training.all_rows(table)
        child, parents = (find_in(rows, field) for field in self.fields_)
        children = cross_of([child, parents], rows)
        slots, parent_slots = self._slotted(children, rows), Slotted.of(parents, rows).of_row
        child_slots, training = slots.of_row, slots.training
        parent_of = np.append(children.cells % parents.size, parents.vocabulary.unseen)

        all_parents, fold_parents = fold_sums(parent_slots, parents.size, training)
        all_children, fold_children = fold_sums(child_slots, children.size, training)
        parent_smoothing = choose_smoothing(self.smoothing, all_parents, training)
        child_smoothing = choose_smoothing(self.smoothing, all_children, training, (all_parents, parent_of))

        def shrink(parent_sums: LevelSums, child_sums: LevelSums) -> tuple[Array, Array]:
            above = parent_sums.shrunk(all_parents.prior, parent_smoothing)
            return above, child_sums.shrunk(above.take(parent_of, axis=-2), child_smoothing)

        above, below = shrink(all_parents, all_children)
        operation = Sum((LookUp(parents, above), LookUp(children, below - above[parent_of])))
        own = slots.out_of_fold(shrink(fold_parents, fold_children)[1])
        return Learnt(
            operation, outputs_of(self.fields_, training.target.output_names("_target"), "_in_"), {operation: own}
        )
