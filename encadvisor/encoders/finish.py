"""Makes an encoder's values fit for a model: fills gaps, then scales."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.encoders.parameters import check_choice, check_number

Scale = Literal["standard", "soft", "unit"] | None
SOFT_LIMIT = 5.0
_ROWS_FOR_A_MEDIAN = 20_000


@dataclass(eq=False)
class Finish:
    """In order: NaN becomes `fill`; subtract `center` and divide by `spread`; squash; append flags; times `weight`.

    "soft" squashes z to z / sqrt(1 + (z / SOFT_LIMIT)^2), and "unit" clips to [0, 1].
    Each output in `flagged` had gaps in training, and gets a 0/1 output that marks them.
    """

    scale: Scale
    weight: float
    fill: Array | None
    flagged: Array
    center: Array | None
    spread: Array | None

    @classmethod
    def fit(cls, block: Block, *, impute: bool, scale: Scale, weight: float) -> Finish:
        check_choice("scale", scale, None, "standard", "soft", "unit")
        check_number("weight", weight)
        none = np.empty(0, dtype=np.intp)
        if sparse.issparse(block) or not (impute or scale):
            return cls(None, weight, None, none, None, None)
        gaps = np.isnan(block)
        gappy = np.flatnonzero(gaps.any(axis=0))
        fill = np.zeros(block.shape[1])
        for output in range(block.shape[1]) if impute else gappy:
            known = block[~gaps[:, output], output]
            fill[output] = np.median(known[:: 1 + len(known) // _ROWS_FOR_A_MEDIAN]) if len(known) else 0.0
        center = spread = None
        if scale:
            filled = np.where(gaps, fill, block) if len(gappy) else block
            center = filled.min(axis=0) if scale == "unit" else filled.mean(axis=0)
            spread = np.ptp(filled, axis=0) if scale == "unit" else filled.std(axis=0)
            spread[spread <= 1e-12 * np.abs(center)] = 1.0
        return cls(scale, weight, fill if impute else None, gappy if impute else none, center, spread)

    def apply(self, block: Block) -> Block:
        if self.fill is not None:
            gaps = np.isnan(block)
            block = np.where(gaps, self.fill, block)
        if self.scale:
            block = (block - self.center) / self.spread
        if self.scale == "soft":
            block = block / np.hypot(1.0, block / SOFT_LIMIT)
        elif self.scale == "unit":
            block = block.clip(0.0, 1.0)
        if len(self.flagged):
            block = np.concatenate([block, gaps[:, self.flagged]], axis=1)
        return block if self.weight == 1 else block * self.weight
