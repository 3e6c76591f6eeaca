"""Distinct values and their rows, which add up over partitions, and what a sample's say of the whole table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from encadvisor.arrays import Array


@dataclass(frozen=True, eq=False)
class Counts:
    """The `keys` are in order of first appearance."""

    keys: Array
    counts: Array

    @classmethod
    def of(cls, values: Array, counts: Array | None = None) -> Counts:
        codes, keys = pd.factorize(values)
        return cls(keys, np.bincount(codes, counts, len(keys)))

    @classmethod
    def merged(cls, parts: Sequence[Counts], at_most: int | None = None) -> Counts:
        """Beyond `at_most` keys, the commonest are kept."""
        total = cls.of(np.concatenate([each.keys for each in parts]), np.concatenate([each.counts for each in parts]))
        if at_most is None or len(total.keys) <= at_most:
            return total
        commonest = np.sort(np.argsort(-total.counts, kind="stable")[:at_most])
        return cls(total.keys[commonest], total.counts[commonest])

    @property
    def lone_share(self) -> float:
        """The share of rows whose value came once."""
        return float(np.count_nonzero(self.counts == 1) / max(1, self.counts.sum()))


def levels_in_all(counts: Array, sampled_share: float) -> float:
    """About how many levels a table has, from the rows of each level in a random sample (Chao's estimate)."""
    if sampled_share >= 1 or not (once := int(np.count_nonzero(counts == 1))):
        return len(counts)
    twice = np.count_nonzero(counts == 2)
    return len(counts) + float(once**2 / (2 * twice + once * sampled_share / (1 - sampled_share)))
