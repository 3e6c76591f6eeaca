"""Bands for several columns at once, each merged by what it adds to the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.encoders.bands.evidence import Evidence, Response
from encadvisor.encoders.bands.merging import Limits, Merging, level_variance, merged
from encadvisor.leakage.training import Training

_SMOOTH_SWEEPS = 2
_OWN_SHARE = 1.0
_STIFFNESS = 30.0  # one over the variance of the step between two neighbouring cells


@dataclass(frozen=True, eq=False)
class Banding:
    """One field's bands. `by_fold` has each cell's band as placed by the rows that each fold may see."""

    cells: Cells
    merging: Merging
    by_fold: Array

    @property
    def n_bands(self) -> int:
        return len(self.merging.effects)


def merged_alone(cells: Cells, response: Response, limits: Limits) -> Merging:
    effects = np.zeros((cells.size, len(response.values)))
    evidence = response.evidence(response.start(), cells.of_row, effects)[0]
    return merged(cells, evidence, response, limits, level_variance(evidence))


def fit_bands(strongest_first: Sequence[Cells], training: Training, limits: Limits) -> list[Banding]:
    """All rows settle how many bands there are and their effects. Each fold then repeats the fit on the rows that it
    may see, and places the cuts and the levels anew.
    """
    response, all_rows = Response.of(training), np.arange(training.n_rows)
    variances: dict[tuple[int, Cells], float] = {}
    floor = {c: _OWN_SHARE * merged_alone(c, response, limits).variance for c in strongest_first}
    mergings: dict[Cells, Merging] = {}

    def smooth(sweep: int, cells: Cells, evidence: Evidence) -> Array:
        if cells.in_order:
            return _curve(evidence)
        if (sweep, cells) not in variances:
            variances[sweep, cells] = max(level_variance(evidence), floor[cells])
        return evidence.shrunk(variances[sweep, cells])

    def fit(rows: Array) -> dict[Cells, Array]:
        placed = {}

        def band(cells: Cells, evidence: Evidence) -> Array:
            if cells in mergings:
                placed[cells] = mergings[cells].placed(cells, evidence)
            else:
                mergings[cells] = merged(cells, evidence, response, limits, max(level_variance(evidence), floor[cells]))
                placed[cells] = mergings[cells].of_cell
            return mergings[cells].effects[placed[cells]]

        _backfit(strongest_first, response.take(rows), rows, smooth, band)
        return placed

    fit(all_rows)
    by_fold = [fit(training.folds.training_rows(fold)) for fold in range(len(training.folds))]
    return [Banding(each, mergings[each], np.array([placed[each] for placed in by_fold])) for each in strongest_first]


def _backfit(
    strongest_first: Sequence[Cells],
    response: Response,
    rows: Array,
    smooth: Callable[[int, Cells, Evidence], Array],
    band: Callable[[Cells, Evidence], Array],
) -> None:
    """Smooth effects come first. Bands replace them from the weakest up, so what one loses a stronger one can take."""
    scores = response.start()
    of_row = {cells: cells.of_row[rows] for cells in strongest_first}
    effects = {cells: np.zeros((cells.size, len(scores))) for cells in strongest_first}
    for sweep in range(_SMOOTH_SWEEPS + 1):
        is_last = sweep == _SMOOTH_SWEEPS
        for cells in reversed(strongest_first) if is_last else strongest_first:
            evidence, shift = response.evidence(scores, of_row[cells], effects[cells])
            wanted = band(cells, evidence) if is_last else smooth(sweep, cells, evidence)
            step = response.bounded(wanted + shift - effects[cells])
            scores += step.T.take(of_row[cells], axis=1)
            effects[cells] += step - shift


def _curve(evidence: Evidence) -> Array:
    """Effects that change little from one cell to the next. The last, for missing values, has no neighbour."""
    size = len(evidence.effect)
    steps = np.diff(np.eye(size)[:-1], axis=0)
    systems = _STIFFNESS * steps.T @ steps + np.eye(size) * (evidence.precision.T[:, None] + 0.01)
    return evidence.centred(np.linalg.solve(systems, (evidence.effect * evidence.precision).T[..., None])[..., 0].T)
