"""The encoders' inner folds: which rows may be used to encode which. The target plays no part in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array

N_FOLDS = 5
N_TIME_BLOCKS = 20
N_TURNS = 16
_DECK_SIZE = 2**16


@dataclass(frozen=True, eq=False)
class Folds:
    """Row `i` lies in fold `of_row[i]`, and is encoded from the rows of each fold `g` with `sees[of_row[i], g]`."""

    of_row: Array
    sees: Array
    forward: bool = False

    def __len__(self) -> int:
        return len(self.sees)

    def training_rows(self, fold: int) -> Array:
        return np.flatnonzero(self.sees[fold][self.of_row])


def inner_folds(n_rows: int, groups: Array | None, time: Array | None, seed: int, n_folds: int = N_FOLDS) -> Folds:
    """Shuffled folds that keep groups whole, or blocks of time that each see only earlier ones."""
    random = np.random.default_rng(seed)
    if time is None:
        return Folds(deal(n_rows, groups, n_folds, random), ~np.eye(n_folds, dtype=bool))
    block = time_blocks(time, N_TIME_BLOCKS)
    # A group that spans blocks takes side 1 or 2, and never sees its own side; the others are side 0.
    side = 0 if groups is None else np.where(spans(groups, block), 1 + deal(n_rows, groups, 2, random), 0)
    cells, of_row = np.unique(block * 3 + side, return_inverse=True)
    blocks, sides = np.divmod(cells, 3)
    return Folds(of_row, (blocks[:, None] > blocks) & ((sides[:, None] != sides) | (sides == 0)), forward=True)


def ordered_folds(n_rows: int, groups: Array | None, seed: Sequence[int]) -> Folds:
    """Rows, or whole groups, take turns at random, and each turn sees only the earlier ones.

    Where each fold sees all the others, its values are the level's total less its own targets. A model that is fitted
    on some of those rows can then work out the targets of the rest.
    """
    random = np.random.default_rng(seed)
    turns = random.permutation(N_TURNS)[deal(n_rows, groups, N_TURNS, random)]
    return Folds(turns, np.tri(N_TURNS, k=-1, dtype=bool))


def deal(n_rows: int, groups: Array | None, n_parts: int, random: np.random.Generator) -> Array:
    """Deal rows, or whole groups, at random into parts of about equal size."""
    if groups is None:
        # Shuffling is slow, so a long table reuses one shuffled deck, cut anew each time.
        deck = random.permutation(min(n_rows, _DECK_SIZE)) % n_parts
        cuts = random.integers(_DECK_SIZE, size=n_rows // _DECK_SIZE)
        return np.concatenate([deck, *(np.roll(deck, cut) for cut in cuts)])[:n_rows]
    sizes = np.bincount(groups)
    order = random.permutation(np.flatnonzero(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    # Largest first, back and forth, so that no part is empty while another has two groups.
    turn, seat = np.divmod(np.arange(len(order)), n_parts)
    part = np.zeros(len(sizes), dtype=np.intp)
    part[order] = np.where(turn % 2, n_parts - 1 - seat, seat)
    return part[groups]


def time_blocks(time: Array, n_blocks: int) -> Array:
    """Number the rows by consecutive blocks of about equal size, with equal times together."""
    _, moment, counts = np.unique(time, return_inverse=True, return_counts=True)
    middle = np.cumsum(counts) - counts / 2
    return np.unique((middle * n_blocks / len(time)).astype(np.intp), return_inverse=True)[1][moment]


def spans(units: Array, part: Array) -> Array:
    """For each row, whether the rows of its unit lie in more than one part."""
    any_part = np.zeros(units.max(initial=0) + 1, dtype=part.dtype)
    any_part[units] = part
    return (np.bincount(units, part != any_part[units]) > 0)[units]
