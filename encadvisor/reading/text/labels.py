"""Reads clean labels: spelling variants merged, and placeholders missing."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

from encadvisor.reading.text.label_table import LabelTable
from encadvisor.reading.vocabulary import spellings
from encadvisor.table import Column, Reader


def tidy(text: str) -> str:
    """Text in one Unicode form, with single spaces and none at its ends."""
    return " ".join((text if text.isascii() else unicodedata.normalize("NFKC", text)).split())


def fold(text: str) -> str:
    return tidy(text).casefold()


def fold_all(texts: list[str]) -> list[str]:
    """`fold` of each. Most need only their case changed, which is several times quicker."""
    return [
        text.lower() if text.isascii() and text.isprintable() and "  " not in f" {text} " else fold(text)
        for text in texts
    ]


def same_label(first: str, second: str) -> bool:
    """Whether two texts that fold alike mean the same. Case tells short codes and units apart: mW and MW, Aa and aa."""
    first, second = tidy(first), tidy(second)
    if first == second or first.casefold() in spellings("words", "yes_no"):
        return True
    longest_word = max(map(len, "".join(c if c.isalpha() else " " for c in first).split()), default=0)
    if " " not in first and any(map(str.isdigit, first)):
        return longest_word >= 4 and _usual_case(first) and _usual_case(second)
    return longest_word >= 5 or (longest_word >= 3 and _usual_case(first) and _usual_case(second))


def _usual_case(text: str) -> bool:
    return all(word.islower() or word.isupper() or word.istitle() or not word.isalpha() for word in text.split())


@dataclass(frozen=True)
class LabelReader(Reader):
    """Replaces each alias by its label, and makes placeholders missing. Other values stay as they are.

    Attributes:
        aliases: Pairs of a variant and its label.
        known: Labels that a variant first seen later is merged into.
        folds: Whether such later variants, of placeholders too, are recognised.
    """

    aliases: tuple[tuple[str, str], ...] = ()
    placeholders: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    folds: bool = True

    def apply(self, column: Column) -> Column:
        return column.with_texts([self._clean(text) for text in column.texts])

    def without_guesses(self) -> LabelReader:
        return replace(self, known=(), folds=False)

    def _clean(self, text: str) -> str | None:
        if text in self._missing:
            return None
        if (label := self._labels.get(text)) is not None or not self.folds:
            return text if label is None else label
        key = fold(text)
        for label in self._folded.get(key, ()):
            if same_label(text, label):
                return label
        return None if key in self._folded_missing else text

    @cached_property
    def _missing(self) -> frozenset[str]:
        return frozenset(self.placeholders)

    @cached_property
    def _folded_missing(self) -> frozenset[str]:
        return frozenset(map(fold, self.placeholders))

    @cached_property
    def _labels(self) -> LabelTable[str]:
        return LabelTable([*zip(self.known, self.known, strict=True), *self.aliases])

    @cached_property
    def _folded(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for label in self.known:
            groups.setdefault(fold(label), []).append(label)
        return groups
