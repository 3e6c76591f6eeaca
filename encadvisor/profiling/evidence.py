"""What every detector is given about a column."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.result import ColumnProfile, Kind
from encadvisor.reading.vocabulary import lexicon, list_names, spellings
from encadvisor.reading.words import Lexicon, Words, plain, words_of
from encadvisor.table import Column, Reader
from encadvisor.table.counts import levels_in_all

RARE = 5
"""A level with fewer rows is rare, and is never quoted in a reason."""

_SAMPLED_LEVELS = 400
# Hints that also count at the end of a longer word ("zipcode", "Windrichtung"), with the letters they need for that.
_GLUED = {"key": 6, "place_code": 3, "code": 4, "category": 5, "amount": 5, "rank": 5, "count": 6}
_GLUED |= dict.fromkeys(("date", "year", "month", "weekday", "hour", "direction", "clock"), 4)


@cache
def _name_lists() -> dict[str, Lexicon[float]]:
    return {name: lexicon("names", name, inflected=False) for name in list_names("names")}


def name_hints(name: Hashable) -> dict[str, int]:
    """What the words of a column's name suggest, each with its distance from the end of the name, in words."""
    words = words_of(" ".join(map(str, name)) if isinstance(name, tuple) else str(name))
    words = tuple(word for word in words if not word.isdigit())
    words = tuple(piece for word in words for piece in _parted(word))
    hints = {}
    for hint, known in _name_lists().items():
        # A key is named at either end: "id_client" and "client_id", but not "three_ssn_porch".
        if hits := [hit for hit in known.find(words) if hint != "key" or hit.start == 0 or hit.stop == len(words)]:
            hints[hint] = len(words) - hits[-1].stop
    if words and 0 not in hints.values() and words[-1] not in spellings("names", "ordinary"):
        hints |= dict.fromkeys(_glued_hints(words[-1]), 0)
    return hints


def _parted(word: str) -> Words:
    """A word that is two known ones run together, as "caseno" and "birthmo" are."""
    known = _name_words()
    if len(word) < 5 or word in known:
        return (word,)
    cuts = (cut for cut in range(len(word) - 2, 1, -1) if word[:cut] in known and word[cut:] in known)
    return next(((word[:cut], word[cut:]) for cut in cuts if max(cut, len(word) - cut) > 3), (word,))


@cache
def _name_words() -> frozenset[str]:
    return frozenset(plain(word) for word in spellings("names", "+".join(list_names("names"))))


def _glued_hints(word: str) -> list[str]:
    for start in range(1, len(word) - 1):
        ending = word[start:]
        found = [hint for hint, least in _GLUED.items() if len(ending) >= least and _name_lists()[hint].get((ending,))]
        if found or ending == "id":
            return found or ["key"]
    return []


def spread(count: int, most: int) -> Array:
    """At most `most` positions below `count`, always the same ones, and in no rhythm that a table could share."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False, shuffle=False))


@dataclass(frozen=True)
class Evidence:
    """`column` has clean labels, which `labels` reads from the user's column. It is a `sampled_share` of all."""

    column: Column
    hints: Mapping[str, int]
    labels: Reader | None = None
    aliases: Mapping[str, str] = field(default_factory=dict)
    sampled_share: float = 1.0

    @cached_property
    def n_levels(self) -> int:
        return len(self.column.levels)

    @cached_property
    def n_present(self) -> int:
        return int(self.column.counts.sum())

    @cached_property
    def distinct_share(self) -> float:
        return levels_in_all(self.column.counts, self.sampled_share) * self.sampled_share / max(self.n_present, 1)

    @cached_property
    def sample(self) -> dict[str, int]:
        """The rows of each of a few hundred levels, on which a guess is tried before all levels are parsed."""
        chosen, texts = spread(self.n_levels, _SAMPLED_LEVELS), self.column.texts
        return dict(zip([texts[level] for level in chosen], self.column.counts[chosen].tolist(), strict=True))

    @cached_property
    def whole(self) -> bool:
        """Whether the values are all whole numbers, and small enough for that to mean something."""
        levels = self.column.levels
        return self.column.storage == "number" and bool(((levels % 1 == 0) & (np.abs(levels) < 2**62)).all())

    def hinted(self, *hints: str) -> bool:
        return any(hint in self.hints for hint in hints)

    def share_of_rows(self, per_level: Array) -> float:
        return float(self.column.counts[per_level].sum() / max(self.n_present, 1))

    def share_of_sample(self, texts: Iterable[str]) -> float:
        """The share of the sample's rows that hold these levels."""
        return sum(self.sample[text] for text in texts) / sum(self.sample.values())

    def with_aliases(self, by_label: Mapping[str, float]) -> tuple[tuple[str, float], ...]:
        """A table of clean labels, extended to the spellings that the user's column holds."""
        variants = ((variant, by_label[label]) for variant, label in self.aliases.items() if label in by_label)
        return (*by_label.items(), *variants)

    def verdict(self, kind: Kind, reason: str, **found: Any) -> ColumnProfile:
        return ColumnProfile(self.column.name, kind, self.n_levels, reason, **found)
