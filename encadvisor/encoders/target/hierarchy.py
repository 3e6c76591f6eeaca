"""A level that borrows from the level above it, such as a city from its country."""

from typing import Literal

import numpy as np

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import SupervisedEncoder, encoder
from encadvisor.encoders.blocks import Output
from encadvisor.encoders.cells import cell_column, check_fields, joint_outputs
from encadvisor.encoders.lookup import Lookup
from encadvisor.encoders.target.base import LevelSums, choose_smoothing, fold_sums, out_of_fold
from encadvisor.leakage.training import Training
from encadvisor.table import Table


@encoder("hierarchy")
class HierarchyEncoder(SupervisedEncoder):
    """A child's mean target, shrunk toward its parent's. It reads the child, then the parent. An unseen child gets
    its parent's value, and an unseen parent the prior. Missing is a level. Children of one name under two parents are
    two children.

    Parameters:
        smoothing: The weight of the level above, in rows; "auto" estimates it for each of the two steps.
    """

    smoothing: float | Literal["auto"] = "auto"

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        check_fields(self.fields_, (2,), "The hierarchy encoder reads a child and its parent")
        self.axes_ = [field.of(table).vocabulary for field in self.fields_]
        parents, children = self.fields_[1].of(table), cell_column(self.fields_, self.axes_, table)
        parent_slots, child_slots = parents.slots(parents.vocabulary), children.slots(children.vocabulary)
        parent_of = np.full(children.vocabulary.size, parents.vocabulary.unseen)
        parent_of[child_slots] = parent_slots

        all_parents, fold_parents = fold_sums(parent_slots, parents.vocabulary.size, training)
        all_children, fold_children = fold_sums(child_slots, children.vocabulary.size, training)
        parent_smoothing = choose_smoothing(self.smoothing, all_parents, training)
        child_smoothing = choose_smoothing(self.smoothing, all_children, training, (all_parents, parent_of))

        def shrink(parent_sums: LevelSums, child_sums: LevelSums) -> tuple[Array, Array]:
            above = parent_sums.shrunk(all_parents.prior, parent_smoothing)
            return above, child_sums.shrunk(above.take(parent_of, axis=-2), child_smoothing)

        suffixes = training.target.output_names("_target")
        above, below = shrink(all_parents, all_children)
        self.parent_ = Lookup(parents.vocabulary, above, suffixes)
        self.offset_ = Lookup(children.vocabulary, below - above[parent_of], suffixes)
        block = out_of_fold(shrink(fold_parents, fold_children)[1], child_slots, training)
        return block, joint_outputs(self.fields_, "_in_", suffixes)

    def _encode(self, table: Table) -> Block:
        children = cell_column(self.fields_, self.axes_, table)
        return self.parent_.apply(self.fields_[1].of(table)) + self.offset_.apply(children)
