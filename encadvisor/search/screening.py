"""Ranks the views that a plan lacks by its residuals, which costs no model fit."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.recommend import Choice, Space
from encadvisor.recommend.rulebook import CROSSES, DROP, EFFECT, JOINT
from encadvisor.search.fold import Fold

_MAX_SCREENED = 150
_MAX_SCREENED_WIDTH = 200


def screen(space: Space, best: Choice, fold: Fold, residuals: Array, go_on: Callable[[], bool]) -> dict[str, float]:
    """For each unused view, how well it explains the best plan's validation residuals, in standard errors.

    It costs no model fit, and only decides the order in which moves are tried.
    """
    unused = [space.candidates[each] for each in space.searchable if each not in best.on]
    unused = [each for each in unused if each.view.name not in (DROP, EFFECT, CROSSES, JOINT, "native")]
    promise = {}
    for candidate in [each for each in unused if each.width <= _MAX_SCREENED_WIDTH][:_MAX_SCREENED]:
        if not go_on():
            break
        try:
            promise[candidate.id] = _explains(fold.encoded(space.step(candidate, best)).valid, residuals)
        except ValueError:  # its own trial will record why
            continue
    return promise


def _explains(block: Block, residuals: Array) -> float:
    values = np.nan_to_num(block.toarray() if sparse.issparse(block) else block)
    values = values - values.mean(axis=0)
    spread = (values**2).T @ residuals**2
    informative = spread > 1e-12
    chi_squares = (values.T @ residuals)[informative] ** 2 / spread[informative]
    return float((chi_squares - 1).sum() / np.sqrt(2 * max(1, len(chi_squares))))
