"""One column's effect on the pipeline's prediction."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.attribution.segments import Role, Segments
from encadvisor.leakage.training import Training
from encadvisor.profiling.anonymity import Anonymity


@dataclass(frozen=True, eq=False)
class Effect:
    """One column, by level or range.

    Attributes:
        values: Segments by predicted numbers. Their average over the rows is 0.
        shareable: Whether each segment has enough rows, and groups, for a report to show it.
    """

    labels: list[Any]
    roles: list[Role]
    rows: Array
    values: Array
    shareable: Array

    @classmethod
    def of(cls, segments: Segments, means: Array, training: Training) -> Effect:
        slots = segments.slots
        average = np.average(means, axis=0, weights=np.bincount(slots, training.weights))
        values = (means - average) * (np.ptp(means, axis=0) > 0)  # no effect is 0, and not a rounding error
        shareable = Anonymity(training.groups).allows(slots, len(means))
        return cls(segments.labels, segments.roles, np.bincount(slots), values + 0.0, shareable)

    def to_frame(self, name: Hashable, classes: tuple[Any, ...]) -> pd.DataFrame:
        index = pd.Index(self.labels, name=name, tupleize_cols=False)
        if len(classes) <= 2:
            return pd.DataFrame({"rows": self.rows, "effect": self.values[:, 0]}, index)
        by_class = {("effect", label): values for label, values in zip(classes, self.values.T, strict=True)}
        return pd.DataFrame({("rows", ""): self.rows, **by_class}, index)
