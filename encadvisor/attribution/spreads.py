"""How widely a column moves the prediction, for one whose values are too many or too personal to list."""

from collections.abc import Hashable, Sequence

import numpy as np

from encadvisor.arrays import Array
from encadvisor.attribution.predictions import Predictor
from encadvisor.attribution.swaps import Swap, Typical, averages
from encadvisor.table import Table

_FIFTHS, _DONORS_A_FIFTH, _HOSTS = 5, 8, 6


def spreads(
    predictor: Predictor, table: Table, typical: Typical, names: Sequence[Hashable], random: np.random.Generator
) -> dict[Hashable, Array]:
    """For each column, the average effect of each fifth of its rows' values, from the lowest to the highest."""
    hosts, donors = typical.few(_HOSTS), random.choice(typical.rows, _FIFTHS * _DONORS_A_FIFTH)
    swaps = [Swap(hosts, {name: np.repeat(donors[:, None], len(hosts), axis=1)}) for name in names]
    return {
        name: np.sort(means - means.mean(axis=0), axis=0).reshape(_FIFTHS, _DONORS_A_FIFTH, -1).mean(axis=1)
        for name, means in zip(names, averages(predictor, table, swaps), strict=True)
        if np.ptp(means, axis=0).any()
    }
