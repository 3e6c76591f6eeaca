"""Which labels of each column a program knows, so that later spellings can be read as them."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np

from encadvisor.program.field import Field
from encadvisor.program.operations import Find, Operation
from encadvisor.reading import CycleReader, LabelReader, RankReader
from encadvisor.reading.text.labels import fold
from encadvisor.reading.text.parsed import unpadded
from encadvisor.reading.text.respelling import BOOLEANS
from encadvisor.table import Column, Table, Vocabulary


def known_labels(
    table: Table, operations: Sequence[Operation], levels: Callable[[Field], Column]
) -> dict[Hashable, Vocabulary]:
    """For each column of text. Knowing no others, a saved plan holds no free text and no pooled level.

    `levels` gives all of a field's levels, of which `table` may hold only some.
    """
    held: dict[Hashable, list[Vocabulary]] = {}
    for operation in operations:
        for field in (field for field in operation.fields if table[field.column].storage == "text"):
            if isinstance(field.reader, RankReader | CycleReader):
                held.setdefault(field.column, []).append(levels(Field(field.column)).vocabulary)
            elif isinstance(operation, Find) and isinstance(field.reader, LabelReader | None):
                held.setdefault(field.column, []).append(operation.vocabulary)
    known = {name: _with_lookalikes(levels(Field(name)), vocabularies) for name, vocabularies in held.items()}
    return {name: vocabulary for name, vocabulary in known.items() if len(vocabulary.levels)}


def _with_lookalikes(column: Column, held: Sequence[Vocabulary]) -> Vocabulary:
    """With every training text that could be respelt as a held label, since it must stay what it was at fit."""
    if column.vocabulary in held:
        return column.vocabulary
    labels = {label for each in held if not each.numeric for label in each.levels.tolist()}
    folds = {unpadded(fold(text)) for text in labels.intersection(column.texts)}
    alike = folds.union(BOOLEANS)
    kept = [text for text in column.texts if unpadded(fold(text)) in alike] if folds else []
    return Vocabulary(np.array(kept, dtype=object))
