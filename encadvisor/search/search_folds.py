"""The folds on which a large table is searched."""

from dataclasses import replace

import numpy as np

from encadvisor.arrays import Array
from encadvisor.encoders.effects import Term
from encadvisor.recommend import Space
from encadvisor.recommend.rulebook import DROP
from encadvisor.search.fold import Fold, InnerFold, Problem
from encadvisor.search.splits import Splitter

MAX_SEARCH_ROWS = 20_000
_VALIDATED_TOGETHER = ((0, 1), (2, 3), (4,))  # of the encoders' five folds


def search_folds(problem: Problem, scoring: Fold, rows: Array, splitter: Splitter) -> list[Fold]:
    """Within `rows`, which are those that the `scoring` fold trains on.

    By default they are the encoders' own folds. A row's out-of-fold values are what it would get as a new row, so
    nothing needs to be encoded again. In time that is not so, since real later rows are further from the training rows.
    """
    problem, sample = replace(problem, model=scoring.model), splitter.sample(rows, MAX_SEARCH_ROWS)
    if splitter.is_users or problem.training.time is not None:
        return [Fold(problem, *split) for split in splitter.for_search(sample)]
    outer = scoring if len(sample) == len(rows) else Fold(problem, sample, sample[:1])
    masks = (np.isin(outer.training.folds.of_row, each) for each in _VALIDATED_TOGETHER)
    return [
        InnerFold(outer, np.flatnonzero(~mask), np.flatnonzero(mask), problem.clusters[sample])
        for mask in masks
        if splitter.is_usable((sample[~mask], sample[mask]))
    ]


def safe_on_sample(space: Space, problem: Problem, n_rows: int) -> Space:
    """A sample understates what many thin levels are worth on the whole table, so it may not remove their views."""
    if n_rows / problem.training.sampled_share < 2 * min(n_rows, MAX_SEARCH_ROWS):
        return space
    active = [each for each in space.active(space.default) if each.supervised]
    fields = (field for each in active for field in each.fields if Term(field) in space.terms)
    thin = {field.column for field in fields if len(field.of(problem.table).levels) > min(n_rows, MAX_SEARCH_ROWS) / 10}
    if not thin:
        return space
    fixed = {each.id for each in active if not each.columns or thin & set(each.columns)}
    drops = {each.id for each in space.candidates.values() if each.view.name == DROP and each.columns[0] in thin}
    return replace(
        space,
        searchable=tuple(each for each in space.searchable if each not in fixed | drops),
        starts={
            name: start.toggled(on=fixed) if name in space.recipes else start for name, start in space.starts.items()
        },
    )
