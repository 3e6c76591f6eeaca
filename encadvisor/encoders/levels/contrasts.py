"""Codings under which a regression's coefficients are comparisons between the levels' means."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from encadvisor.arrays import Array
from encadvisor.backends.numpy.blocks import check_dense
from encadvisor.encoders.base import encoder
from encadvisor.encoders.levels.order import OrderEncoder
from encadvisor.encoders.lookup import Lookup, leftover_outputs
from encadvisor.encoders.parameters import check_whole
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.table import Column, Vocabulary


def _borrowed(scheme: str, n_levels: int) -> Array:
    """One of category_encoders' matrices, levels by contrasts."""
    import category_encoders

    return getattr(category_encoders, scheme)().get_contrast_matrix(np.arange(n_levels)).matrix


def _against_earlier(n_levels: int) -> Array:
    # What category_encoders calls Helmert, whose coefficients are these comparisons divided by 2, 3, ...
    return _borrowed("HelmertEncoder", n_levels) / np.arange(2, n_levels + 1)


@encoder()
class ContrastEncoder(OrderEncoder):
    """A subclass writes `_contrasts`.

    Missing, and a level off the order, get zeros. Where training had such rows they get a 0/1 output too,
    so that they do not bend the comparisons.
    """

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return n_levels

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        """A matrix of at least two levels by contrasts, and the contrasts' suffixes."""
        raise NotImplementedError

    def _width(self, n_levels: int) -> int:
        return n_levels - 1

    def _build(self, column: Column, training: Training) -> Lookup:
        vocabulary = self._ordered_vocabulary(column)
        n_levels = vocabulary.unseen
        check_dense(max(len(column), n_levels), self._width(n_levels))
        matrix, suffixes = self._contrasts(vocabulary, column) if n_levels > 1 else (np.empty((n_levels, 0)), [])
        flags = leftover_outputs(column, vocabulary)
        table = np.pad(matrix.astype(float), ((0, 2), (0, len(flags))))
        table[list(flags), range(len(suffixes), table.shape[1])] = 1
        return Lookup(vocabulary, np.ascontiguousarray(table), [*suffixes, *flags.values()])


def _versus(labels: Sequence[str], other: str) -> list[str]:
    return [f"={label}_vs_{other}" for label in labels]


@encoder("dummy")
class DummyEncoder(ContrastEncoder):
    """Each level against the first, whose mean is the intercept. Missing and unseen levels get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        first, *others = vocabulary.labels
        return np.eye(vocabulary.unseen)[:, 1:], _versus(others, first)


@encoder("simple")
class SimpleEncoder(DummyEncoder):
    """Each level against the first; the intercept is the mean of the levels' means. Missing and unseen get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        dummies, suffixes = super()._contrasts(vocabulary, column)
        return dummies - 1 / vocabulary.unseen, suffixes


@encoder("sum", "deviation")
class SumEncoder(ContrastEncoder):
    """Each level but the last against the mean of the levels' means. Missing and unseen levels get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        return _borrowed("SumEncoder", vocabulary.unseen), _versus(vocabulary.labels[:-1], "mean")


@encoder("helmert")
class HelmertEncoder(ContrastEncoder):
    """Each level against the mean of the later ones. Missing and unseen levels get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        return np.flip(_against_earlier(vocabulary.unseen)), _versus(vocabulary.labels[:-1], "later")


@encoder("reverse_helmert")
class ReverseHelmertEncoder(ContrastEncoder):
    """Each level against the mean of the earlier ones. Missing and unseen levels get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        return _against_earlier(vocabulary.unseen), _versus(vocabulary.labels[1:], "earlier")


@encoder("forward_difference")
class ForwardDifferenceEncoder(ContrastEncoder):
    """Each level against the next one. Missing and unseen levels get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        return -_borrowed("BackwardDifferenceEncoder", vocabulary.unseen), _versus(vocabulary.labels[:-1], "next")


@encoder("backward_difference")
class BackwardDifferenceEncoder(ContrastEncoder):
    """Each level against the previous one. Missing and unseen levels get zeros."""

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        return _borrowed("BackwardDifferenceEncoder", vocabulary.unseen), _versus(vocabulary.labels[1:], "previous")


@encoder("polynomial")
class PolynomialEncoder(ContrastEncoder):
    """Orthonormal trends over the levels' positions: linear, quadratic and so on. Missing and unseen get zeros.

    Parameters:
        degree: The highest trend, or None for one fewer than the levels.
        positions: Where each level of the order lies. Without `order`, by default the numbers that the levels
            are or stand for; otherwise equal steps.
    """

    degree: int | None = 4
    positions: Sequence[float] | None = None

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return min(n_levels, self.degree or n_levels)

    def _width(self, n_levels: int) -> int:
        check_whole("degree", self.degree, optional=True)
        return min(n_levels - 1, self.degree or n_levels)

    def _contrasts(self, vocabulary: Vocabulary, column: Column) -> tuple[Array, list[str]]:
        positions = self._positions(vocabulary, column)
        positions = (positions - positions.mean()) / np.ptp(positions)
        trends = np.full((len(positions), self._width(len(positions)) + 1), len(positions) ** -0.5)
        # Each trend from the one before (Arnoldi), since powers of the positions overflow and lose their digits.
        for degree in range(1, trends.shape[1]):
            trend, lower = positions * trends[:, degree - 1], trends[:, :degree]
            for _ in range(2):
                trend = trend - lower @ (trend @ lower)
            trends[:, degree] = trend / (np.linalg.norm(trend) or 1.0)
        return trends[:, 1:], [f"_degree{degree}" for degree in range(1, trends.shape[1])]

    def _positions(self, vocabulary: Vocabulary, column: Column) -> Array:
        n_levels = vocabulary.unseen
        if self.positions is not None:
            if not _usable(self.positions, n_levels):
                raise InputError(
                    f"positions must be {n_levels} distinct numbers, one for each level, got {self.positions!r}."
                )
            return np.array(self.positions, dtype=float)
        found = self._parameter("positions", column) if self.order is None else None
        return np.array(found if _usable(found, n_levels) else range(n_levels), dtype=float)


def _usable(positions: Any, n_levels: int) -> bool:
    numbers = np.asarray(positions)
    numeric = numbers.dtype.kind in "iuf" and numbers.shape == (n_levels,)
    return numeric and len(np.unique(numbers[np.isfinite(numbers)])) == n_levels
