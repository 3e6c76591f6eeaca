"""Makes an encoder's values fit for a model: fills gaps, then scales."""

from typing import Literal

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.encoders.parameters import check_choice, check_number
from encadvisor.program.operations import Join, Take, Values

Scale = Literal["standard", "soft", "unit"] | None
_ROWS_FOR_A_MEDIAN = 20_000


def finished(operation: Values, block: Block, *, impute: bool, scale: Scale, weight: float) -> tuple[Values, Array]:
    """The finished values, given those of the training rows, and the positions that got a 0/1 output for their gaps."""
    check_choice("scale", scale, None, "standard", "soft", "unit")
    check_number("weight", weight)
    values, flagged = operation, np.empty(0, dtype=np.intp)
    if (impute or scale) and not sparse.issparse(block) and block.dtype != object and operation.width:
        gaps = np.isnan(block)
        gappy = np.flatnonzero(gaps.any(axis=0))
        fill = np.zeros(block.shape[1])
        for output in range(block.shape[1]) if impute else gappy:
            known = block[~gaps[:, output], output]
            fill[output] = np.median(known[:: 1 + len(known) // _ROWS_FOR_A_MEDIAN]) if len(known) else 0.0
        if impute:
            values, flagged = values.then("fill", fill), gappy
        if scale:
            values = _scaled(values, np.where(gaps, fill, block) if len(gappy) else block, scale)
        if len(flagged):
            values = Join((values, Take(operation, flagged).then("is_missing")))
    return values if weight == 1 else values.then("multiply", weight), flagged


def _scaled(values: Values, block: Array, scale: Scale) -> Values:
    center = block.min(axis=0) if scale == "unit" else block.mean(axis=0)
    spread = np.ptp(block, axis=0) if scale == "unit" else block.std(axis=0)
    spread[spread <= 1e-12 * np.abs(center)] = 1.0
    values = values.then("subtract", center).then("divide", spread)
    if scale == "unit":
        return values.then("at_least", 0.0).then("at_most", 1.0)
    return values.then("squash") if scale == "soft" else values
