"""A sparse ridge regression with its own shrinkage for each part: a crossed random-effects model."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from encadvisor.arrays import Array
from encadvisor.encoders.effects.shapes import Design, X

_EXACT_COEFFICIENTS = X("HEAD", 400)
_ROWS_FOR_PRECONDITIONER = 10_000
_SIMULATIONS = X("SIMS", 6)
_MAX_STEPS = 40
_MAX_SIGNAL = 1e4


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
        self.information = self.expand.power(2).T @ (self.rows.T @ weights)
        # How much each part would add to a row's variance, for a coefficient variance of 1.
        self.reach = np.maximum(self._by_part(self.information) / weights.sum(), 1e-12)
        self.variances = 0.05 / self.reach
        self._prepare_preconditioner(np.repeat(widths, widths))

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

    def tune(self, responses: Array, random: np.random.Generator, rounds: int) -> Array:
        """Estimate `variances` by maximum likelihood, and return the coefficients of the last round.

        Data simulated from the current variances show how large each part's fitted coefficients should be.
        A part whose real ones are larger gets more variance. This needs only solves, so it suits any size.
        """
        n_rows, width = responses.shape
        weights = self.weights[:, None]
        signs = random.choice([-1.0, 1.0], (len(self.part_of), _SIMULATIONS))
        noise = random.choice([-1.0, 1.0], (n_rows, _SIMULATIONS)) / np.sqrt(np.where(weights > 0, weights, np.inf))
        fitted = None
        for _ in range(rounds):
            variance = self.variances[self.part_of]
            simulated = self.predict(signs * np.sqrt(variance)[:, None]) + noise
            fitted = self.solve(np.hstack([responses, simulated]), weights, fitted, tolerance=X("TOL", 1e-2))
            unexplained = (weights * responses * (responses - self.predict(fitted[:, :width]))).sum()
            noise_variance = max(unexplained / np.count_nonzero(weights), 1e-12)
            observed = self._by_part((fitted[:, :width] ** 2).sum(axis=1)) / noise_variance
            expected = self._by_part((fitted[:, width:] ** 2).mean(axis=1))
            # Coefficients that the data barely inform respond little to their variance, so step further there.
            trust = 1 - 1 / (1 + self.information * variance)
            response = self._by_part(trust**2) / np.maximum(self._by_part(trust), 1e-300)
            change = 1 + (observed / np.maximum(expected, 1e-300) - 1) / np.maximum(response, 1e-3)
            self.variances = np.minimum(
                self.variances * change.clip(X("LO", 0.2), X("HI", 10.0)), _MAX_SIGNAL / self.reach
            )
        assert fitted is not None
        return fitted[:, :width]

    def _by_part(self, values: Array) -> Array:
        return np.bincount(self.part_of, values, self.n_parts)

    def _prepare_preconditioner(self, part_widths: Array) -> None:
        """Correlated columns slow the solver, so the best-informed coefficients are solved for exactly."""
        promise = self.information / self.reach[self.part_of] / np.sqrt(part_widths)
        self._head = np.sort(np.argsort(-promise, kind="stable")[: min(_EXACT_COEFFICIENTS, np.count_nonzero(promise))])
        stride = 1 + (len(self.weights) - 1) // _ROWS_FOR_PRECONDITIONER
        sample = (self.rows[::stride] @ self.expand[:, self._head]).toarray()
        sample *= np.sqrt(self.weights[::stride, None] * stride)
        self._gram = sample.T @ sample
        if stride > 1:  # a sample misses rare levels
            self._gram[np.diag_indices_from(self._gram)] += 0.05 * self.information[self._head]
