"""A sparse ridge regression with its own shrinkage for each part: a crossed random-effects model."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse

from encadvisor.arrays import Array
from encadvisor.backends.numpy.blocks import side_by_side
from encadvisor.encoders.effects.shapes import Design
from encadvisor.table.chunks import kept, product, weighted_square

_EXACT_COEFFICIENTS = 200
_ROWS_FOR_PRECONDITIONER = 10_000
_MAX_STEPS = 40


class Ridge:
    """`variances` holds, for each part of each design, its coefficients' variance over that of the noise.

    It needs only products with `rows`, the `distinct` designs' rows side by side. So those may be given as a
    `ChunkedMatrix`, and the responses and weights as Dask arrays.
    """

    def __init__(self, designs: Sequence[Design], weights: Array, rows: Any = None) -> None:
        self.weights, self._keys = weights, [each.key for each in designs]
        self.expansions = [sparse.csr_matrix(side_by_side(each.parts, each.rows.shape[1])) for each in designs]
        read = distinct(designs)
        ends = np.cumsum([each.rows.shape[1] for each in read]).tolist()
        self._slots = {each.key: slice(end - each.rows.shape[1], end) for each, end in zip(read, ends, strict=True)}
        self.rows = _side_by_side(read) if rows is None else rows
        self.expand = _laid_out(self.expansions, self._keys)
        widths = [part.shape[1] for design in designs for part in design.parts]
        self.n_parts = len(widths)
        self.part_of = np.repeat(np.arange(self.n_parts), widths)
        self._squares = self.expand.power(2)
        presence = self._squares.T @ (self.rows.T @ weights)
        # How much each part would add to a row's variance, for a coefficient variance of 1.
        self.reach = np.maximum(self.by_part(presence) / float(weights.sum()), 1e-12)
        self.variances = 0.05 / self.reach
        # Correlated columns slow the solver, so the best-informed coefficients are solved for exactly.
        promise = presence / self.reach[self.part_of] / np.sqrt(np.repeat(widths, widths))
        self._head = np.argsort(-promise, kind="stable")[: min(_EXACT_COEFFICIENTS, np.count_nonzero(promise))]
        self._stride = 1 + (len(weights) - 1) // _ROWS_FOR_PRECONDITIONER
        self._sample = (self.rows[:: self._stride] @ self.expand[:, self._head]).toarray()
        if rows is None and ends[-1] > len(weights):  # so that the products jump about in the shorter side
            self.rows = self.rows.tocsc()
        self.expect(weights, presence)

    def predict(self, coefficients: Array) -> Array:
        return product(self.rows, product(self.expand, coefficients))

    def solve(self, responses: Array, weights: Array, start: Array | None = None, tolerance: float = 1e-3) -> Array:
        """Coefficients for each column of `responses` under the same column of `weights`, by conjugate gradients.

        The columns share nothing but passes over the data, so one fold's solution owes nothing to another's rows.
        """
        weights, scale = kept(weights), np.sqrt(self.variances)[self.part_of][:, None]
        diagonal = 1 + self.information[:, None] * scale**2
        head = self._head
        inverse = linalg.inv(np.eye(len(head)) + self._gram * scale[head] * scale[head].T, check_finite=False)

        def gather(by_slot: Array) -> Array:
            return scale * product(self.expand.T, by_slot)

        def explained(coefficients: Array) -> Array:
            return gather(weighted_square(self.rows, weights, product(self.expand, coefficients)))

        def precondition(residual: Array) -> Array:
            step = residual / diagonal
            step[head] = inverse @ residual[head]
            return step

        def dot(first: Array, second: Array) -> Array:
            return np.einsum("ij,ij->j", first, second)

        residual = gather(product(self.rows.T, responses * weights))
        direction = precondition(residual)
        size = dot(residual, direction)
        goal = tolerance**2 * size
        solution = np.zeros_like(residual)
        if start is not None:
            solution = start / scale
            residual -= solution + explained(start)
            direction = precondition(residual)
            size = dot(residual, direction)
        for _ in range(_MAX_STEPS):
            if not (unsolved := size > goal).any():
                break
            image = direction + explained(scale * direction)
            length = unsolved * size / np.maximum(dot(direction, image), 1e-300)
            solution += length * direction
            residual -= length * image
            step = precondition(residual)
            size, last = dot(residual, step), size
            direction *= size / np.maximum(last, 1e-300)
            direction += step
        return solution * scale

    def expect(self, weights: Array, information: Array | None = None) -> None:
        """Prepare for solves with about these row weights."""
        self.information = self._squares.T @ (self.rows.T @ weights) if information is None else information
        sample = self._sample * np.sqrt(np.asarray(weights[:: self._stride])[:, None] * self._stride)
        self._gram = sample.T @ sample
        if self._stride > 1:  # a sample misses rare levels
            self._gram[np.diag_indices_from(self._gram)] += 0.05 * self.information[self._head]

    def by_part(self, values: Array) -> Array:
        return np.bincount(self.part_of, values, self.n_parts)

    def by_design(self, coefficients: Array) -> list[Array]:
        return np.split(coefficients, np.cumsum([expansion.shape[1] for expansion in self.expansions])[:-1])

    def by_slot(self, coefficients: Array) -> list[Array]:
        """For each design, the vector of each slot."""
        return [each @ own for each, own in zip(self.expansions, self.by_design(coefficients), strict=True)]

    def mass(self, weights: Array) -> list[Array]:
        """For each design, the weight in each slot, under each column of `weights`."""
        by_slot = product(self.rows.T, weights)
        return [by_slot[self._slots[key]] for key in self._keys]


def distinct(designs: Sequence[Design]) -> list[Design]:
    """One for each key, in order."""
    return list({each.key: each for each in designs}.values())


def _side_by_side(designs: Sequence[Design]) -> sparse.csr_matrix:
    """It is filled in place: `hstack` would take thrice the memory."""
    starts = sum((design.rows.indptr for design in designs), np.zeros(1, dtype=np.int64))
    free, first_slot = starts[:-1].copy(), 0
    shares, slots = np.empty(starts[-1]), np.empty(starts[-1], dtype=np.int32)
    for rows in (design.rows for design in designs):
        counts = np.diff(rows.indptr)
        places = free if (counts == 1).all() else np.repeat(free - rows.indptr[:-1], counts) + np.arange(rows.nnz)
        shares[places], slots[places] = rows.data, rows.indices + first_slot
        free += counts
        first_slot += rows.shape[1]
    return sparse.csr_matrix((shares, slots, starts), shape=(len(free), first_slot))


def _laid_out(blocks: Sequence[sparse.csr_matrix], keys: Sequence[Hashable]) -> sparse.csr_matrix:
    """Each block in its own columns, and in the rows of its key. SciPy's `block_array` takes several times as long."""
    starts = np.cumsum([0, *(each.shape[1] for each in blocks)]).tolist()
    by_key: dict[Hashable, sparse.csr_matrix] = {}
    for each, key, start in zip(blocks, keys, starts, strict=False):
        shifted = sparse.csr_matrix((each.data, each.indices + start, each.indptr), shape=(each.shape[0], starts[-1]))
        by_key[key] = by_key[key] + shifted if key in by_key else shifted
    return sparse.vstack(list(by_key.values()), format="csr")
