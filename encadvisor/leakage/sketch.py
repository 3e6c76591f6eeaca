"""A summary of fixed size from which a large part of a table is known again, though no single row is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtr

from encadvisor.arrays import Array

N_BUCKETS = 4096
_SHIFT = np.uint64(64 - 13)  # 12 bits choose the bucket, and one the sign
_PART = 0.14  # of the table. A fifth must be found in spite of the sketch's noise.
_FEWEST_ROWS = 7
_BY_CHANCE = 1e-5
_FEWEST_KINDS_OF_ROW = 6
_EVEN = 0.25


@dataclass(frozen=True, eq=False)
class Tally:
    """Each row adds 1 or -1 to a bucket, both by its hash. So the tallies of several batches add up."""

    n_rows: int
    buckets: Array

    def __post_init__(self) -> None:
        if self.buckets.shape != (N_BUCKETS,) or self.n_rows < 0:
            raise ValueError("not a tally")

    @classmethod
    def of(cls, hashes: Array) -> Tally:
        counts = np.bincount((hashes >> _SHIFT).view(np.int64), minlength=2 * N_BUCKETS)
        return cls(len(hashes), counts[::2] - counts[1::2])

    @classmethod
    def total(cls, tallies: Sequence[Tally]) -> Tally:
        return sum(tallies[1:], tallies[0])

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.n_rows + other.n_rows, self.buckets + other.buckets)

    @property
    def repetition(self) -> float:
        """About how many rows are equal to a row, itself included."""
        return float(np.square(self.buckets, dtype=float).sum()) / max(1, self.n_rows)


@dataclass(frozen=True, eq=False)
class Sketch:
    """The tally of a training table.

    A table is `regular` if its rows all repeat about equally often, as in a grid of shops and products. Later rows of
    the same grid look just like it, so it cannot be known again.
    """

    tally: Tally
    regular: bool

    @classmethod
    def of(cls, hashes: Array) -> Sketch:
        return cls.counted(Tally.of(hashes), lambda: np.bincount(pd.factorize(hashes)[0]))

    @classmethod
    def counted(cls, tally: Tally, count: Callable[[], Array]) -> Sketch:
        """`count` says how often each kind of row comes."""
        if tally.repetition < 1.5:
            return cls(tally, False)
        counts = count()
        few_kinds = len(counts) < _FEWEST_KINDS_OF_ROW
        # Rows that each come two or three times were copied. A grid has few kinds of row, and many of each.
        return cls(tally, bool(few_kinds or (counts.var() < _EVEN * counts.mean() and not _are_doubled(counts))))

    @property
    def fewest_rows(self) -> float:
        """No smaller batch is known."""
        return max(_FEWEST_ROWS, _PART * self.tally.n_rows)

    def knows(self, batch: Tally) -> bool:
        """Whether a batch holds a fifth of the training rows or more.

        The batch's tally is compared with the table's, scaled to its size. For new rows, the squared distance between
        them is `if_new`, give or take chance. Each training row in the batch takes 2 × `ratio` off it.
        """
        table = self.tally
        if self.regular or batch.n_rows < self.fewest_rows or batch.repetition < 1.1 < table.repetition / 2:
            return False  # the last is a list of distinct levels
        ratio, alike = batch.n_rows / table.n_rows, table.repetition / table.n_rows
        if_new = batch.n_rows * (1 + ratio) * (1 - alike)
        distance = float(np.square(batch.buckets - ratio * table.buckets).sum())
        freedom = 1 / (alike + 1 / N_BUCKETS)
        if table.repetition < 1.1:  # where rows do not repeat, no new row matches by chance
            shared = float(batch.buckets @ table.buckets.astype(float))
            noise = np.sqrt(batch.repetition * batch.n_rows * table.n_rows / N_BUCKETS)
            return bool(shared > max(self.fewest_rows, 4.5 * noise))
        is_beyond_chance = chdtr(freedom, freedom * distance / if_new) < _BY_CHANCE
        return bool(is_beyond_chance and (if_new - distance) / (2 * ratio) > self.fewest_rows)


def _are_doubled(counts: Array) -> bool:
    return bool(counts.mean() < 3.5 and len(counts) >= 200)
