"""Which labels of each column a plan's fitted steps know."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from functools import cached_property
from typing import Any

import numpy as np

from encadvisor.encoders.base import Encoder
from encadvisor.reading import CycleReader, LabelReader, RankReader
from encadvisor.reading.text.labels import fold
from encadvisor.reading.text.parsed import unpadded
from encadvisor.reading.text.respelling import BOOLEANS
from encadvisor.table import Column, Reader, Table, Vocabulary


def known_labels(table: Table, steps: Sequence[Encoder]) -> dict[Hashable, Vocabulary]:
    """For each column of text whose labels these steps look up."""
    of_text = [field for step in steps for field in step.fields_ if table[field.column].storage == "text"]
    labelled = dict.fromkeys(field.column for field in of_text if isinstance(field.reader, LabelReader | None))
    ranked = dict.fromkeys(field.column for field in of_text if isinstance(field.reader, RankReader | CycleReader))
    held = _HeldLabels(steps)
    known = {name: table[name].vocabulary if name in ranked else held.of(table[name]) for name in labelled | ranked}
    return {name: vocabulary for name, vocabulary in known.items() if len(vocabulary.levels)}


class _HeldLabels:
    """The labels that fitted steps keep. Knowing no others, a saved plan holds no free text and no pooled level."""

    def __init__(self, steps: Sequence[Encoder]) -> None:
        self._vocabularies = set(_vocabularies_in([list(vars(step).values()) for step in steps]))

    def of(self, column: Column) -> Vocabulary:
        if column.vocabulary in self._vocabularies:
            return column.vocabulary
        # With every training text that could be respelt as one of them, since it must stay what it was at fit.
        folds = {unpadded(fold(text)) for text in self._labels.intersection(column.texts)}
        alike = folds.union(BOOLEANS)
        kept = [text for text in column.texts if unpadded(fold(text)) in alike] if folds else []
        return Vocabulary(np.array(kept, dtype=object))

    @cached_property
    def _labels(self) -> set[str]:
        return {label for each in self._vocabularies if not each.numeric for label in each.levels.tolist()}


def _vocabularies_in(state: Any) -> Iterator[Vocabulary]:
    if isinstance(state, Vocabulary):
        yield state
    elif is_dataclass(state) and not isinstance(state, Reader | type):
        yield from _vocabularies_in([getattr(state, each.name) for each in fields(state)])
    elif isinstance(state, list | tuple):
        for each in state:
            yield from _vocabularies_in(each)
