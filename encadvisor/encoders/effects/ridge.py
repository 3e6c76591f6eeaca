"""A sparse ridge regression with its own shrinkage for each part: a crossed random-effects model."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from encadvisor.arrays import Array
from encadvisor.encoders.effects.shapes import Design

_EXACT_COEFFICIENTS = 200
_ROWS_FOR_PRECONDITIONER = 10_000
_MAX_STEPS = 40


class Ridge:
    """`variances` holds, for each part of each design, its coefficients' variance over that of the noise."""

    def __init__(self, designs: Sequence[Design], weights: Array) -> None:
        self.weights = weights
        self.rows = sparse.hstack([design.rows for design in designs], format="csr")
        self.expansions = [sparse.hstack([sparse.csr_matrix(part) for part in each.parts]) for each in designs]
        self.expand = sparse.block_diag(self.expansions, format="csr")
        widths = [part.shape[1] for design in designs for part in design.parts]
        self.n_parts = len(widths)
        self.part_of = np.repeat(np.arange(self.n_parts), widths)
        self._squares = self.expand.power(2)
        presence = self._squares.T @ (self.rows.T @ weights)
        # How much each part would add to a row's variance, for a coefficient variance of 1.
        self.reach = np.maximum(self.by_part(presence) / weights.sum(), 1e-12)
        self.variances = 0.05 / self.reach
        # Correlated columns slow the solver, so the best-informed coefficients are solved for exactly.
        promise = presence / self.reach[self.part_of] / np.sqrt(np.repeat(widths, widths))
        self._head = np.argsort(-promise, kind="stable")[: min(_EXACT_COEFFICIENTS, np.count_nonzero(promise))]
        self._stride = 1 + (len(weights) - 1) // _ROWS_FOR_PRECONDITIONER
        self._sample = (self.rows[:: self._stride] @ self.expand[:, self._head]).toarray()
        self.expect(weights)

    def predict(self, coefficients: Array) -> Array:
        return self.rows @ (self.expand @ coefficients)

    def solve(self, responses: Array, weights: Array, start: Array | None = None, tolerance: float = 1e-3) -> Array:
        """Coefficients for each column of `responses` under the same column of `weights`, by conjugate gradients.

        The columns share nothing but passes over the data, so one fold's solution owes nothing to another's rows.
        """
        scale = np.sqrt(self.variances)[self.part_of][:, None]
        diagonal = 1 + self.information[:, None] * scale**2
        head = self._head
        inverse = linalg.inv(np.eye(len(head)) + self._gram * scale[head] * scale[head].T, check_finite=False)

        def gather(by_row: Array) -> Array:
            by_row *= weights
            return scale * (self.expand.T @ (self.rows.T @ by_row))

        def precondition(residual: Array) -> Array:
            step = residual / diagonal
            step[head] = inverse @ residual[head]
            return step

        def dot(first: Array, second: Array) -> Array:
            return np.einsum("ij,ij->j", first, second)

        residual = gather(responses.copy())
        direction = precondition(residual)
        size = dot(residual, direction)
        goal = tolerance**2 * size
        solution = np.zeros_like(residual)
        if start is not None:
            solution = start / scale
            residual -= solution + gather(self.predict(start))
            direction = precondition(residual)
            size = dot(residual, direction)
        for _ in range(_MAX_STEPS):
            if not (unsolved := size > goal).any():
                break
            image = direction + gather(self.predict(scale * direction))
            length = unsolved * size / np.maximum(dot(direction, image), 1e-300)
            solution += length * direction
            residual -= length * image
            step = precondition(residual)
            size, last = dot(residual, step), size
            direction *= size / np.maximum(last, 1e-300)
            direction += step
        return solution * scale

    def expect(self, weights: Array) -> None:
        """Prepare for solves with about these row weights."""
        self.information = self._squares.T @ (self.rows.T @ weights)
        sample = self._sample * np.sqrt(weights[:: self._stride, None] * self._stride)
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
