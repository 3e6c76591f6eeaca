"""Cells that hold several items, such as tags."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from encadvisor.arrays import Block
from encadvisor.encoders.base import encoder
from encadvisor.encoders.blocks import compact, take_rows
from encadvisor.encoders.lookup import LookupEncoder, most_frequent
from encadvisor.encoders.parameters import check_number, check_separator, check_whole
from encadvisor.leakage.training import Training
from encadvisor.profiling import profile_column
from encadvisor.reading import split_items
from encadvisor.reading.text.items import JSON
from encadvisor.table import Column, Vocabulary, to_column

_USUAL_SEPARATORS = (",", ";", "|")


def _items_by_level(column: Column, separator: str) -> tuple[list[int], list[str]]:
    """Each level's code beside each of its distinct items."""
    cells = [split_items(text, separator) for text in column.texts]
    return [code for code, cell in enumerate(cells) for _ in cell], [item for cell in cells for item in cell]


@dataclass(eq=False)
class Items:
    """One output for each of `known`. If `suffixes` has one more, that output marks a missing cell."""

    separator: str
    known: Vocabulary
    suffixes: list[str]
    n_categories: ClassVar[int] = 0

    def apply(self, column: Column) -> Block:
        codes, items = _items_by_level(column, self.separator)
        outputs = self.known.find(np.array(items, dtype=object))
        kept = outputs < self.known.unseen
        cells = np.array([codes, outputs], dtype=np.intp)[:, kept]
        if len(self.suffixes) > self.known.unseen:
            cells = np.column_stack([cells, [len(column.levels), self.known.unseen]])
        table = sparse.csr_matrix((np.ones(cells.shape[1]), cells), shape=(len(column.levels) + 1, len(self.suffixes)))
        return take_rows(compact(table), column.codes)


@encoder("multi_hot")
class MultiHotEncoder(LookupEncoder):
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

    def _build(self, column: Column, training: Training) -> Items:
        check_separator(self.separator)
        check_whole("max_items", self.max_items, optional=True)
        check_number("min_rows", self.min_rows)
        separator = self.separator or detect_separator(column)
        codes, texts = _items_by_level(column, separator)
        items = to_column(column.name, texts)
        rows = np.bincount(items.codes, column.counts[codes])
        known = Vocabulary(items.levels[most_frequent(items, self.min_rows, self.max_items, rows)].astype(object))
        suffixes = [f"_has_{item}" for item in known.labels]
        return Items(separator, known, [*suffixes, "_missing"] if column.missing.any() else suffixes)


def detect_separator(column: Column) -> str:
    if all(text.startswith("[") and text.endswith("]") for text in column.texts):
        return JSON
    # The profiler wants evidence that cells are multi-valued; here the user has said so.
    return profile_column(column, "nominal").separator or max(_USUAL_SEPARATORS, key="".join(column.texts).count)
