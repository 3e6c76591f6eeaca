"""The best way to cut a row of cells into runs, by dynamic programming."""

import numpy as np

from encadvisor.arrays import Array


def run_totals(values: Array) -> Array:
    """At [a, b], the sum of the values from a up to, but without, b."""
    totals = np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])
    return totals[None] - totals[:, None]


def best_runs(worth: Array, cut_costs: Array, at_most: int) -> tuple[Array, float]:
    """Each cell's run, and what the runs are worth less their cuts. `worth[a, b]` is that of the cells from a to b."""
    n_cells = len(worth) - 1
    worth = np.where(np.tri(n_cells + 1, dtype=bool), -np.inf, worth) - np.concatenate([[0], cut_costs, [0]])[:, None]
    best, starts = [worth[0]], []
    for _ in range(min(at_most, n_cells) - 1):
        extended = best[-1][:, None] + worth
        starts.append(extended.argmax(axis=0))
        best.append(extended.max(axis=0))
    n_cuts = int(np.argmax([each[-1] for each in best]))
    return _numbered(starts[:n_cuts], n_cells), float(best[n_cuts][-1])


def runs_at(misfits: Array, cut_costs: Array) -> Array:
    """Each cell's run, when run k costs it `misfits[k, cell]`, and every run has a cell."""
    totals = np.pad(misfits.cumsum(axis=1), ((0, 0), (1, 0)))
    n_cells, costs = misfits.shape[1], np.concatenate([[np.inf], cut_costs, [np.inf]])
    best, starts, places = totals[0], [], np.arange(n_cells + 1)
    for own in totals[1:]:
        entry = np.append(np.inf, (best + costs - own)[:-1])  # at b, for a run that starts at b - 1
        lowest = np.minimum.accumulate(entry)
        starts.append(np.maximum.accumulate(np.where(entry == lowest, places, 0)) - 1)
        best = lowest + own
    return _numbered(starts, n_cells)


def _numbered(starts: list[Array], n_cells: int) -> Array:
    """`starts[k][b]` is where run k + 1 starts if it ends at b."""
    runs, end = np.zeros(n_cells, dtype=np.intp), n_cells
    for start in reversed(starts):
        end = start[end]
        runs[end:] += 1
    return runs
