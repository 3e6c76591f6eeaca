"""A count or total over an exposure is fitted as a rate, weighted by that exposure.

Under a Poisson loss that is the same fit as one with the exposure's logarithm as an offset, and any model can make it.
"""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.table.column import Column


def exposure_in(column: Column) -> Array:
    subject = "exposure" if column.name is None else f"exposure={column.name!r}"
    if column.storage == "moment":
        raise InputError(f"{subject} holds dates. Subtract the start from the end, and give the days or years.")
    if wrong := np.count_nonzero(~(column.numbers > 0)):
        raise InputError(
            f"{subject} must be a number above 0 in every row, and in {wrong:,} it is not. "
            "Such a row has no rate: correct it or leave it out."
        )
    return column.numbers


def weighted_by(exposure: Array | None, weights: Array | None, average: float | None = None) -> Array | None:
    """The exposure counts 1 in an average row, so that its unit changes no smoothing and no penalty."""
    if exposure is None:
        return weights
    return exposure / (average or exposure.mean()) * (1.0 if weights is None else weights)
