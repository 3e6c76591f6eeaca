"""Cells that hold several items, such as tags."""

import numpy as np

from encadvisor.backends.numpy.evaluation import items_by_level
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder, outputs_of
from encadvisor.encoders.lookup import most_frequent
from encadvisor.encoders.parameters import check_number, check_separator, check_whole
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import Split
from encadvisor.table import Table, Vocabulary, to_column


@encoder("multi_hot")
class MultiHotEncoder(FieldEncoder):
    """One 0/1 output for each common item of a multi-valued cell. New combinations work; unseen items are ignored.
    Missing has its own output if training had gaps, and otherwise gets zeros.

    Parameters:
        separator: What divides the items, or "json" for cells that are lists. By default it is detected.
        max_items: Only this many of the commonest items get an output.
        min_rows: An item in fewer rows is ignored.
        sparse_output: Return a sparse matrix.
    """

    separator: str | None = None
    max_items: int | None = 200
    min_rows: int = 1
    sparse_output: bool = False

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.max_items or n_levels)

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_separator(self.separator)
        check_whole("max_items", self.max_items, optional=True)
        check_number("min_rows", self.min_rows)
        column = field.of(table)
        separator = self._parameter("separator", column)
        codes, texts = items_by_level(column, separator)
        items = to_column(column.name, texts)
        rows = np.bincount(items.codes, column.counts[codes])
        known = Vocabulary(items.levels[most_frequent(items, self.min_rows, self.max_items, rows)].astype(object))
        has_gaps = bool(column.missing.any())
        suffixes = [f"_has_{item}" for item in known.labels] + ["_missing"] * has_gaps
        return Learnt(Split(field, separator, known, has_gaps), outputs_of([field], suffixes))
