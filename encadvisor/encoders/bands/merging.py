"""Merges one field's cells into bands, and places cells in bands that are already settled."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression

from encadvisor.arrays import Array
from encadvisor.encoders.bands.cells import Cells
from encadvisor.encoders.bands.evidence import Evidence, Response
from encadvisor.encoders.bands.segments import best_runs, run_totals, runs_at

# Costs are in units of chi-squared: a cut must gain more than it costs.
_FREE_CUT = 9.0
_STAIR_CUT = 2.5  # along a trend that is known to be there
_TREND = 1.5  # standard errors
_LEVELS_CUT = 1.5  # of effects that are already shrunk
_OWN_MISSING = 3.0
_ROUGH_CUT = 1.0
_ROUGH_SHARE = 0.003  # of all that a number explains
_PURE_BAND = 8.0
_LEAST_SHARE = 0.003
_LEAST_ROWS = 10
_SHARE_OF_SIGNAL = 0.005
_N_PILES = 24


@dataclass(frozen=True)
class Limits:
    """`penalty` multiplies what a cut costs."""

    max_bands: int
    penalty: float = 1.0


@dataclass(frozen=True, eq=False)
class Merging:
    """
    Attributes:
        of_cell: Each cell's band. Ranges are numbered in order, and then comes any band for missing values alone.
        effects: Each band's effect on each response.
        gain: What the bands are expected to explain, in units of chi-squared.
        variance: That of the levels' effects, by which each was shrunk.
    """

    of_cell: Array
    effects: Array
    gain: float
    variance: float = 0.0

    def placed(self, cells: Cells, evidence: Evidence) -> Array:
        """Each cell's band by other evidence: the cuts move, or a level goes to the band with the nearest effect."""
        if not cells.in_order:
            is_merged = len(self.effects) < cells.size - 2
            return _nearest(evidence.shrunk(self.variance), self.effects) if is_merged else self.of_cell
        ranges = self.of_cell[:-1]
        effects = self.effects[: ranges[-1] + 1, None]
        misfits = (evidence.precision[:-1] * effects * (effects - 2 * evidence.effect[:-1])).sum(axis=2)
        stays = 1e-6 * np.diff(ranges)  # settles a tie, as where there are no rows yet
        return np.append(runs_at(misfits, _rough_costs(cells, self.gain) - stays), self.of_cell[-1])


def merged(cells: Cells, evidence: Evidence, response: Response, limits: Limits, variance: float) -> Merging:
    """`variance` is that of the levels' true effects, by which each is shrunk."""
    is_real = response.weights > 0
    tallies = np.column_stack(
        [np.bincount(cells.of_row, each, cells.size) for each in (is_real, *(response.has_events & is_real))]
    )
    return _ranges(cells, evidence, tallies, limits) if cells.in_order else _groups(evidence, tallies, limits, variance)


def _ranges(cells: Cells, evidence: Evidence, tallies: Array, limits: Limits) -> Merging:
    effect, precision = evidence.effect[:-1], evidence.precision[:-1]
    least = _least_rows(tallies)
    worth = _worth(effect * precision, precision, tallies[:-1], least)
    rough = _rough_costs(cells, max((effect**2 * precision).sum() - effect.size, 0))

    def cut_at(cost: float, direction: int) -> tuple[Array, float]:
        costs = limits.penalty * cost + rough
        if direction:
            # Cuts only between the steps of the isotonic fit give a staircase, whichever of them are kept.
            steps = isotonic_regression(direction * effect[:, 0], weights=precision[:, 0] + 1e-12).x
            costs = np.where(np.diff(steps) > 0, costs, np.inf)
        return best_runs(worth, costs, limits.max_bands)

    ranges, gain = cut_at(_FREE_CUT, cells.direction)
    trend = _trend_within(ranges, effect, precision) if effect.shape[1] == 1 else 0.0
    if abs(trend) > _TREND and cells.direction * trend >= 0:
        ranges, gain = max((ranges, gain), cut_at(_STAIR_CUT, int(np.sign(trend))), key=lambda pair: pair[1])

    of_cell = np.append(ranges, ranges[-1] + 1)
    effects, precisions = _by_band(of_cell, evidence.effect, evidence.precision)
    nearest = int(_nearest(effects[-1:] * (tallies[-1, 0] >= least), effects[:-1])[0])
    apart = ((effects[-1] - effects[nearest]) ** 2 / (1 / precisions[-1] + 1 / precisions[nearest])).sum()
    gain += float((effects[-1] ** 2 * precisions[-1]).sum())
    cost = limits.penalty * _OWN_MISSING + _PURE_BAND * (not tallies[-1].all())
    if min(tallies[-1, 0], tallies[:-1, 0].sum()) < least or apart < cost:
        of_cell[-1] = nearest
    return _unless_single(Merging(of_cell, _by_band(of_cell, evidence.effect, evidence.precision)[0], gain))


def _trend_within(ranges: Array, effect: Array, precision: Array) -> float:
    """The slope that is left inside the ranges, in standard errors."""
    places = precision.cumsum(axis=0) - precision / 2
    places = places - _by_band(ranges, places, precision)[0][ranges]
    return float((precision * places * effect).sum() / max(np.sqrt((precision * places**2).sum()), 1e-6))


def _rough_costs(cells: Cells, signal: float) -> Array:
    """So that a cut falls at 30 and not at 31, unless 31 is clearly better."""
    return (_ROUGH_CUT + _ROUGH_SHARE * signal) * cells.roughness


def _groups(evidence: Evidence, tallies: Array, limits: Limits, variance: float) -> Merging:
    effect, precision = evidence.shrunk(variance), evidence.precision
    piles = _piles(effect, precision)
    sums, weights, counts = (_summed(piles, each) for each in (effect * precision, precision, tallies))
    signal = (effect**2 * precision).sum()
    # Sorting levels of one effect by their noise seems to gain, and the more so the more levels there are.
    cost = limits.penalty * (_LEVELS_CUT + min(_SHARE_OF_SIGNAL * signal, np.count_nonzero(tallies[:, 0]) / 2))
    worth = _worth(sums, weights, counts, _least_rows(tallies))
    runs, gain = best_runs(worth, np.full(len(sums) - 1, cost), limits.max_bands)
    of_cell = _nearest(effect, _by_band(runs[piles], effect, precision)[0])
    held = np.unique(of_cell[tallies[:, 0] > 0])
    effects = _by_band(of_cell, effect, precision)[0][held]
    of_cell = np.where(tallies[:, 0] > 0, held.searchsorted(of_cell), _nearest(effect, effects))
    return _unless_single(Merging(of_cell, effects, gain, variance))


def _unless_single(merging: Merging) -> Merging:
    return merging if len(merging.effects) > 1 else Merging(merging.of_cell, 0 * merging.effects, 0.0)


def _piles(effect: Array, precision: Array) -> Array:
    """Levels in the order of their effects, with the nearly equal together so that there are few to cut between."""
    weighted = effect * np.sqrt(precision)
    main = np.linalg.eigh(weighted.T @ weighted)[1][:, -1]
    places = effect @ (main * np.sign(main[np.abs(main).argmax()]))
    if len(places) > 2 * _N_PILES:
        order = places.argsort()
        weights = precision.sum(axis=1)[order].cumsum()
        quantiles = places[order[weights.searchsorted(np.linspace(0, weights[-1], _N_PILES))]]
        places = np.union1d(quantiles, np.linspace(places.min(), places.max(), _N_PILES)).searchsorted(places)
    return np.unique(places, return_inverse=True)[1]


def _worth(sums: Array, precision: Array, tallies: Array, least: float) -> Array:
    """The chi-squared of each run of cells. One with no events, or nothing else, has no finite coefficient."""
    worth = (run_totals(sums) ** 2 / np.maximum(run_totals(precision), 1e-12)).sum(axis=2)
    rows, *sides = np.moveaxis(run_totals(tallies), 2, 0)
    worth = np.where(rows < least, -np.inf, worth - _PURE_BAND * (np.minimum(*sides) == 0))
    worth[0, -1] = (sums.sum(axis=0) ** 2 / np.maximum(precision.sum(axis=0), 1e-12)).sum()
    return worth


def _least_rows(tallies: Array) -> float:
    return max(_LEAST_ROWS, _LEAST_SHARE * tallies[:, 0].sum())


def _summed(keys: Array, values: Array) -> Array:
    return np.column_stack([np.bincount(keys, each) for each in values.T])


def _by_band(of_cell: Array, effect: Array, precision: Array) -> tuple[Array, Array]:
    total = np.maximum(_summed(of_cell, precision), 1e-12)
    return _summed(of_cell, effect * precision) / total, total


def _nearest(effect: Array, effects: Array) -> Array:
    return ((effects**2).sum(axis=1) - 2 * effect @ effects.T).argmin(axis=1)
