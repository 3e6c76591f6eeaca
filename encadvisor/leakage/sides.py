"""Which rows a model learns from and which judge it: groups whole, time forward, copies together."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.leakage.folds import deal, time_blocks
from encadvisor.leakage.training import Training

Sides = tuple[Array, Array]
"""Masks of the training rows and of the validation rows."""


def validation_masks(training: Training, n_folds: int, forward: tuple[int, int], salt: int) -> list[Sides]:
    """In time, `forward` says how many of the last blocks are validated on, and how many blocks there are."""
    random = np.random.default_rng([training.seed, salt])
    if training.time is not None:
        return _forward(training, *forward, random)
    if training.groups is None:
        fold = _stratified(training, n_folds, random)
    else:
        fold = deal(training.n_rows, training.groups, n_folds, random)
    return [(fold != each, fold == each) for each in range(n_folds)]


def originals_of(training: Training) -> tuple[Array, Array]:
    """The first of each set of copies, and each row's place among those."""
    if training.copies is None:
        return np.arange(training.n_rows), np.arange(training.n_rows)
    return np.unique(training.copies, return_index=True, return_inverse=True)[1:]


def _stratified(training: Training, n_folds: int, random: np.random.Generator) -> Array:
    """The only row of a class is never validated on, since no model could then know that class."""
    first, place = originals_of(training)
    target = training.target.take(first)
    order = random.permutation(len(first))
    if target.classes:
        order = order[np.argsort(target.values[order], kind="stable")]
    fold = np.empty(len(first), dtype=np.intp)
    fold[order] = np.arange(len(first)) % n_folds
    if target.classes:
        fold[np.bincount(target.values)[target.values] == 1] = -1
    return fold[place]


def _forward(training: Training, n_folds: int, n_blocks: int, random: np.random.Generator) -> list[Sides]:
    """Validate on each of the last blocks of time, after training on all earlier ones."""
    assert training.time is not None
    block = time_blocks(training.time, n_blocks)
    masks = []
    for each in range(max(1, block.max() + 1 - n_folds), block.max() + 1):
        train, valid = block < each, block == each
        if (groups := training.groups) is not None:
            # A group with rows on both sides keeps only one side's.
            shared = random.permutation(np.intersect1d(groups[train], groups[valid]))
            validated = np.isin(groups, shared[: (len(shared) + 1) // 3])
            train, valid = train & ~validated, valid & (validated | ~np.isin(groups, shared))
        masks.append((train, valid))
    return masks
