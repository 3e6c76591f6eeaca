"""Finds the outputs that the others already imply."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import solve_triangular

from encadvisor.arrays import Array

_ROWS_AT_ONCE = 2**14
_TOLERANCE = 1e-6  # in rows: an output that differs from the others' sum in a single row is far above it


def gram_of(designs: Sequence[Array], bands: Sequence[Array], rows: Array) -> Array:
    """The products of the centred outputs of these rows, where each column's design has a row for each band."""
    width = sum(design.shape[1] for design in designs)
    products, totals = np.zeros((width, width)), np.zeros(width)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        part = rows[start : start + _ROWS_AT_ONCE]
        block = np.hstack([design.take(each[part], axis=0) for design, each in zip(designs, bands, strict=True)])
        products += block.T @ block
        totals += block.sum(axis=0)
    return products - np.outer(totals, totals) / len(rows)


def independent(grams: Sequence[Array]) -> Array:
    """Whether to keep each output, so that those kept and a constant have full rank in every one of the matrices."""
    kept = np.zeros(len(grams[0]), dtype=bool)
    factors = [np.zeros_like(gram) for gram in grams]  # Cholesky's, of the outputs kept so far
    for output in range(len(kept)):
        size = int(kept.sum())
        rows = [
            solve_triangular(factor[:size, :size], gram[output, kept], lower=True, check_finite=False)
            for factor, gram in zip(factors, grams, strict=True)
        ]
        left = [gram[output, output] - row @ row for gram, row in zip(grams, rows, strict=True)]
        if min(left) > _TOLERANCE:
            kept[output] = True
            for factor, row, rest in zip(factors, rows, left, strict=True):
                factor[size, : size + 1] = *row, np.sqrt(rest)
    return kept
