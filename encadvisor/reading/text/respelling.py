"""Reads a later "paris " as the "Paris" of training.

The profiler merges only the spellings that it sees. This applies its rule, `same_label`, to those that come later.
The rule is put as two tables of texts, since SQL engines do not agree with Python on case or on Unicode forms.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from encadvisor.reading.text.labels import fold, same_label
from encadvisor.reading.text.parsed import unpadded
from encadvisor.table import Column, Vocabulary

_CASES: tuple[Callable[[str], str], ...] = (str, str.lower, str.upper, str.title)
BOOLEANS = ("true", "false")
# What loaders such as DuckDB's read_csv turn into booleans.
_BOOLEAN_PAIRS = (("yes", "no"), ("y", "n"), ("t", "f"))
WIDE, NARROW = ("".join(map(chr, range(first, first + 94))) for first in (0xFF01, 0x21))
"""All of ASCII. `half_width` maps only digits and signs, since saved patterns may hold full-width letters."""
_TO_NARROW = str.maketrans(WIDE, NARROW)

Variants = tuple[dict[str, str], dict[str, str]]
"""Labels by `single_spaced` text; and, for those whose case never matters, by `lowered` single-spaced text."""


def single_spaced(text: str) -> str:
    """With full-width letters, digits and signs in their ASCII forms too."""
    return " ".join(text.translate(_TO_NARROW).split())


def lowered(text: str) -> str:
    """Letter by letter, and only where the two cases pair one to one, which SQL's TRANSLATE can do too."""
    return "".join(low if len(low := letter.lower()) == 1 and low.upper() == letter else letter for letter in text)


@dataclass(eq=False)
class Respeller:
    """Replaces a new spelling of one of the `known` labels by that label. Any other text stays as it is."""

    known: Vocabulary

    def apply(self, column: Column) -> Column:
        if column.storage == "moment":
            return column
        # The steps mostly look up this same vocabulary, so only the unseen levels cost anything more.
        (unseen,) = (column.level_slots(self.known) == self.known.unseen).nonzero()
        if not len(unseen):
            return column
        texts, by_fold, stand_ins = column.texts, self._by_fold, self._stand_ins
        new = map(texts.__getitem__, unseen.tolist())
        labels = {text: self._label_for(text) for text in new if (key := fold(text)) in by_fold or key in stand_ins}
        if not labels:
            return column
        if column.storage == "number":  # as text, 1.5 would no longer be "1.50"
            slots = zip(texts, column.level_slots(self.known).tolist(), strict=False)
            labels |= {text: self.known.levels[slot] for text, slot in slots if slot < self.known.unseen}
        return column.with_texts([labels.get(text, text) for text in texts])

    def _label_for(self, text: str) -> str:
        """The label that the variants give this text, or else the text."""
        exact, any_case = self._variants_of(self._by_fold.get(fold(text), ()))
        spaced = single_spaced(text)
        return exact.get(spaced, any_case.get(key := lowered(spaced), self._stand_ins.get(key, text)))

    def variants(self) -> Variants:
        exact, any_case = self._variants_of(self.known.levels)
        return exact, self._stand_ins | any_case

    def shadowed(self) -> list[str]:
        """The known labels that the variants would turn into another one, had `apply` not left them alone."""
        alike = (label for group in self._by_fold.values() if len(group) > 1 for label in group)
        return [label for label in alike if self._label_for(label) != label]

    def _variants_of(self, labels: Iterable[str]) -> Variants:
        labels = sorted(labels)  # where two labels have a variant in common, the order of the rows plays no part
        case_free = set(filter(_takes_any_case, labels))
        exact: dict[str, str] = {}
        any_case: dict[str, str] = {}
        for label in labels:  # a label's own case comes before another label's variants
            if label not in case_free or len(self._by_fold[fold(label)]) > 1:
                exact.setdefault(single_spaced(label), label)
        for label in labels:
            table, key = (any_case, lowered) if label in case_free else (exact, str)
            for spelling in _usual_spellings(label):
                table.setdefault(key(spelling), label)
        return exact, any_case

    @cached_property
    def _by_fold(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for label in self.known.levels.tolist():
            groups.setdefault(fold(label), []).append(label)
        return groups

    @cached_property
    def _stand_ins(self) -> dict[str, str]:
        """What loaders make of some labels, with each one's label."""
        return self._booleans() | self._unpadded()

    def _unpadded(self) -> dict[str, str]:
        """Such as "501" for "00501", unless it could also be another label."""
        numbers = {label: unpadded(label) for label in self.known.levels.tolist() if label.isdigit()}
        counts = Counter(numbers.values())
        return {text: label for label, text in numbers.items() if counts[text] == 1 and text not in self._by_fold}

    def _booleans(self) -> dict[str, str]:
        """The labels that "true" and "false" stand for, in a column that spells them otherwise."""
        groups = self._by_fold
        for yes, no in _BOOLEAN_PAIRS:
            if yes in groups and no in groups and groups.keys().isdisjoint(BOOLEANS):
                return {"true": min(groups[yes]), "false": min(groups[no])}
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {"known": self.known}


def _takes_any_case(label: str) -> bool:
    """Asked of the oddest case there is, "pArIs", and of its opposite."""
    zigzag = "".join(letter.upper() if place % 2 else letter.lower() for place, letter in enumerate(label))
    return same_label(zigzag, label) and same_label(zigzag.swapcase(), label)


def _usual_spellings(label: str) -> list[str]:
    """The label with its accents joined or apart, and its first and its other words each in a usual case."""
    spellings = [single_spaced(label)]
    for form in dict.fromkeys((unicodedata.normalize("NFKC", label), unicodedata.normalize("NFKD", label))):
        first, space, rest = single_spaced(form).partition(" ")
        spellings += [head(first) + space + tail(rest) for head, tail in product(_CASES, repeat=2)]
    return [each for each in dict.fromkeys(spellings) if fold(each) == fold(label) and same_label(each, label)]
