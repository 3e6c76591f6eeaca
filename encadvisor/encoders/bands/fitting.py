"""Bands for several columns at once, each merged by what it adds to the others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.encoders.bands.evidence import Evidence, Response
from encadvisor.encoders.bands.merging import Limits, Merging, merged
from encadvisor.leakage.training import Training

_SMOOTH_SWEEPS = 3
_STIFFNESS = 100.0  # one over the variance of the step between two neighbouring cells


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
    """The bands of one field, whatever the others say."""
    effects = np.zeros((cells.size, len(response.values)))
    evidence, _ = response.evidence(response.start(), cells.of_row, effects)
    return merged(cells, evidence, response, limits, evidence.variance())


def fit_bands(alone: Mapping[Cells, Merging], response: Response, training: Training, limits: Limits) -> list[Banding]:
    """All rows settle how many bands there are, and their effects. Each fold then repeats the fit on the rows that
    it may see, and places the cuts and the levels anew. `alone` starts with the field that says most.
    """
    variances: dict[tuple[int, Cells], float] = {}
    mergings: dict[Cells, Merging] = {}

    def variance(sweep: int, cells: Cells, evidence: Evidence) -> float:
        # Thin levels of other columns have fitted these very rows, and so hide how much this column's levels differ.
        if (sweep, cells) not in variances:
            variances[sweep, cells] = max(evidence.variance(), alone[cells].variance)
        return variances[sweep, cells]

    def smooth(sweep: int, cells: Cells, evidence: Evidence) -> Array:
        return _curve(evidence) if cells.in_order else evidence.shrunk(variance(sweep, cells, evidence))

    def fit(rows: Array) -> dict[Cells, Array]:
        placed = {}

        def band(sweep: int, cells: Cells, evidence: Evidence) -> Array:
            if cells in mergings:
                placed[cells] = mergings[cells].placed(cells, evidence)
            else:
                mergings[cells] = merged(cells, evidence, response, limits, variance(sweep, cells, evidence))
                placed[cells] = mergings[cells].of_cell
            return mergings[cells].effects[placed[cells]]

        _backfit(list(alone), response.take(rows), rows, smooth, band)
        return placed

    fit(np.arange(training.n_rows))
    by_fold = [fit(training.folds.training_rows(fold)) for fold in range(len(training.folds))]
    return [Banding(each, mergings[each], np.array([placed[each] for placed in by_fold])) for each in alone]


type _Update = Callable[[int, Cells, Evidence], Array]


def _backfit(strongest_first: Sequence[Cells], response: Response, rows: Array, smooth: _Update, band: _Update) -> None:
    """Smooth effects come first. Bands replace them from the weakest up, so what one loses a stronger one can take."""
    scores = response.start()
    of_row = {cells: cells.of_row[rows] for cells in strongest_first}
    effects = {cells: np.zeros((cells.size, len(scores))) for cells in strongest_first}
    for sweep in range(_SMOOTH_SWEEPS + 1):
        update, order = (smooth, strongest_first) if sweep < _SMOOTH_SWEEPS else (band, strongest_first[::-1])
        for cells in order:
            evidence, shift = response.evidence(scores, of_row[cells], effects[cells])
            step = response.bounded(update(sweep, cells, evidence) + shift - effects[cells])
            scores += step.T.take(of_row[cells], axis=1)
            effects[cells] += step - shift


def _curve(evidence: Evidence) -> Array:
    """Effects that change little from one cell to the next. The last, for missing values, has no neighbour."""
    size = len(evidence.effect)
    steps = np.diff(np.eye(size)[:-1], axis=0)
    systems = _STIFFNESS * steps.T @ steps + np.eye(size) * (evidence.precision.T[:, None] + 0.01)
    return evidence.centred(np.linalg.solve(systems, (evidence.effect * evidence.precision).T[..., None])[..., 0].T)
