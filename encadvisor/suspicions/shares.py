"""How much of the target one column explains, judged on rows that did not teach it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array
from encadvisor.leakage.sides import originals_of
from encadvisor.leakage.training import Training
from encadvisor.profiling import ColumnProfile
from encadvisor.profiling.evidence import spread
from encadvisor.reading.words import HAN
from encadvisor.table import Column

FEWEST_THIN_LEVELS = 20
BINS = 64
_FEWEST_ROWS = 30
_PURE, _FEWEST_ON_A_SIDE = 0.98, 20
_SAMPLED_ROWS = 20_000
_FEWEST_IN_A_CLASS, _MOST_CLASSES = 10, 20
_MOST_TEXTS, _MOST_CHARACTERS = 4000, 400_000
_TELLING_WORDS, _DOUBT_IN_ROWS = 100, 5
_WORD = re.compile(rf"[{HAN}]|[^\W\d_{HAN}]+")


@dataclass(frozen=True)
class Share:
    """The share of the target's variation that is explained: in all, and for the class in which it is largest."""

    whole: float = 0.0
    of_a_class: float = 0.0


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of the training rows, without copies.

    Attributes:
        responses: For each row, whether it is in each main class, or else the rank of its target. Ranks keep a few
            huge targets from hiding a leak, or faking one.
        groups: Each row's group, if the user gave any.
    """

    rows: Array
    responses: Array
    groups: Array | None
    of_classes: bool

    @classmethod
    def of(cls, training: Training) -> Sample:
        rows = originals_of(training)[0]
        rows = rows[training.row_weights[rows] > 0]
        rows = rows[spread(len(rows), _SAMPLED_ROWS)]
        values = training.target.values[rows]
        if training.target.classes:
            counts = np.bincount(values)
            main = np.argsort(-counts, kind="stable")[:_MOST_CLASSES]
            responses = (values[:, None] == main[counts[main] >= _FEWEST_IN_A_CLASS]).astype(float)
        else:
            responses = pd.Series(values).rank(pct=True).to_numpy()[:, None]
        groups = None if training.groups is None else training.groups[rows]
        return cls(rows, responses, groups, bool(training.target.classes))

    def take(self, places: Array) -> Sample:
        groups = None if self.groups is None else self.groups[places]
        return Sample(self.rows[places], self.responses[places], groups, self.of_classes)

    def explained(self, codes: Array) -> Share:
        """Each row is predicted by the mean of its code among the other rows, or the other groups."""
        if len(codes) < _FEWEST_ROWS or not (varies := self._variation > self._least_variation).any():
            return Share()
        counts, sums = _totals(codes, self._centred)
        own_count, own_sum = np.ones(len(codes)), self._centred
        if self.groups is not None:
            own_count, own_sum = _totals(pd.factorize(codes * (self.groups.max() + 1) + self.groups)[0], self._centred)
        guesses = (sums - own_sum) / np.maximum(counts - own_count, 1)[:, None]
        left, variation = ((self._centred - guesses) ** 2).sum(axis=0)[varies], self._variation[varies]
        return Share(float(1 - left.sum() / variation.sum()), float((1 - left / variation).max()))

    def explained_by_words(self, column: Column) -> Share:
        """Half of the rows say which words are telling. Each other row goes by the most telling that it has.

        A word counts only from one text to another, or else any name of a person would be a telling word.
        """
        codes = column.codes[self.rows]
        places = np.random.default_rng(0).permutation(len(codes))[:_MOST_TEXTS]
        texts = [column.levels[code] if code >= 0 else "" for code in codes[places].tolist()]
        places = places[: max(10 * _FEWEST_ROWS, int(np.cumsum([*map(len, texts)]).searchsorted(_MOST_CHARACTERS)))]
        has_word = _words_in(texts[: len(places)])
        units = np.where(codes < 0, np.arange(len(codes)), codes) if self.groups is None else self.groups
        teaches = units[places] % 2 == 0
        taught = has_word[teaches].T
        means = (taught @ self._centred[places[teaches]]) / (taught.getnnz(axis=1)[:, None] + _DOUBT_IN_ROWS)
        telling = np.argsort((means**2).sum(axis=1), kind="stable")[-_TELLING_WORDS:]
        best = (has_word[~teaches][:, telling].toarray() * np.arange(1, len(telling) + 1)).max(axis=1, initial=0)
        return replace(self, groups=units).take(places[~teaches]).explained(best)

    def shared_within(self, codes: Array) -> tuple[float, float]:
        """The share of the variation that rows of one code have in common, and its standard error if they have none.

        Only codes of several rows count, and both variances are unbiased, so many codes earn nothing.
        """
        places = np.flatnonzero(np.bincount(codes)[codes] > 1)
        repeated, codes = self.take(places), codes[places]
        n_codes = np.count_nonzero(np.bincount(codes))
        if (freedom := len(codes) - n_codes) < _FEWEST_ROWS or not (variation := repeated._variation.sum()):
            return 0.0, 1.0
        counts, sums = _totals(codes, repeated._centred)
        within = ((repeated._centred - sums / counts[:, None]) ** 2).sum() / freedom
        return float(1 - within / variation * (len(codes) - 1)), float(np.sqrt(2 * n_codes / freedom / len(codes)))

    def are_one_class(self, chosen: Array) -> bool:
        if not self.of_classes or np.count_nonzero(chosen) < _FEWEST_ON_A_SIDE:
            return False
        return bool((self.responses[chosen].mean(axis=0) >= _PURE).any())

    @property
    def _least_variation(self) -> float:
        """That of a class with a few rows, or of a dozen ranks."""
        return _FEWEST_IN_A_CLASS / 2 if self.of_classes else 1.0

    @cached_property
    def _centred(self) -> Array:
        return self.responses - self.responses.mean(axis=0)

    @cached_property
    def _variation(self) -> Array:
        return (self._centred**2).sum(axis=0)


def has_thin_levels(found: ColumnProfile, n_rows: int) -> bool:
    """Whether a column holds texts, keys or many labels of a few rows each."""
    is_many = found.n_levels >= max(FEWEST_THIN_LEVELS, n_rows / 200)
    return found.kind in ("identifier", "text") or (found.kind == "nominal" and is_many)


def binned(numbers: Array, at_most: int = BINS) -> Array:
    """Codes of bins of equal size, with 0 for missing. A value on an edge, such as a frequent 0, has a bin alone."""
    present = ~np.isnan(numbers)
    ordered = np.sort(numbers[present])
    n_bins = min(at_most, len(ordered) // 5 + 1)
    edges = ordered[np.arange(1, n_bins) * len(ordered) // n_bins]
    frequent = np.unique(edges[1:][edges[1:] == edges[:-1]])
    edges = np.unique(np.concatenate([edges, np.nextafter(frequent, -np.inf)]))
    return np.where(present, edges.searchsorted(numbers) + 1, 0)


def _totals(codes: Array, responses: Array) -> tuple[Array, Array]:
    """For each row, the count and the sums of the rows with its code."""
    sums = np.column_stack([np.bincount(codes, each) for each in responses.T])
    return np.bincount(codes)[codes], sums[codes]


def _words_in(texts: list[str]) -> sparse.csr_matrix:
    """Texts by words."""
    by_text = [dict.fromkeys(_WORD.findall(text.casefold())) for text in texts]
    codes, words = pd.factorize(np.array([word for each in by_text for word in each], dtype=object))
    starts = np.cumsum([0, *map(len, by_text)])
    return sparse.csr_matrix((np.ones(len(codes), dtype=int), codes, starts), shape=(len(texts), len(words)))
