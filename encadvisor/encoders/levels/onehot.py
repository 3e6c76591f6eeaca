"""One 0/1 output for each common level."""

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.encoders.base import FieldEncoder, Learnt, encoder
from encadvisor.encoders.lookup import Lookup, leftover_outputs, most_frequent
from encadvisor.encoders.parameters import check_pooling
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.outputs import legal_name
from encadvisor.table import Column, Table, Vocabulary
from encadvisor.table.levels import plainest_text


@encoder("onehot")
class OneHotEncoder(FieldEncoder):
    """One output a level, with rare levels pooled in "other". An unseen level joins "other", or gets zeros if nothing
    was pooled. Missing has its own output if training had gaps, and otherwise gets zeros.

    Parameters:
        min_rows: A level with fewer rows is pooled.
        max_levels: Only this many of the commonest levels get their own output.
        drop_binary: Give a column of two levels a single output.
        sparse_output: Return a sparse matrix.
    """

    min_rows: int = 1
    max_levels: int | None = 1000
    drop_binary: bool = False
    sparse_output: bool = False

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, (self.max_levels or n_levels) + 2)

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        check_pooling(self.min_rows, self.max_levels)
        column = field.of(table)
        kept = most_frequent(column, self.min_rows, self.max_levels)
        texts = column.texts
        if self.outputs is not None:
            kept, texts = self._levels_asked_for(field, column, kept)
        # Pooled levels are forgotten: they are then unseen, which gives the same output.
        vocabulary = Vocabulary(column.vocabulary.levels[kept])
        slots = {slot: f"={texts[level]}" for slot, level in enumerate(kept)}
        slots |= leftover_outputs(column, vocabulary)
        if self.drop_binary and len(slots) == 2 and self.outputs is None:
            del slots[min(slots)]
        indicators = sparse.identity(vocabulary.size, format="csc")[:, list(slots)]
        return Lookup(vocabulary, indicators.astype(np.float64), list(slots.values())).of(field)

    def _levels_asked_for(self, field: Field, column: Column, common: Array) -> tuple[Array, list[str]]:
        """The levels that `outputs` names, however rare they are here, and each level's text in those names."""
        start, names = legal_name(f"{field.name}="), self.outputs or ()
        asked = [name.removeprefix(start) for name in names if name.startswith(start)]
        spelt = {plainest_text(text): text for text in asked} | {text: text for text in asked}  # True may come as 1
        found = [spelt.get(legal_name(text), spelt.get(plainest_text(text))) for text in column.texts]
        is_kept = np.array([text is not None for text in found], dtype=bool)
        if legal_name(f"{field.name}_other") not in names or is_kept[common].all():
            is_kept[common] = True
        texts = [own if text is None else text for text, own in zip(found, column.texts, strict=True)]
        return most_frequent(column, 1, None, is_kept.astype(int)), texts
