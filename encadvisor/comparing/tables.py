"""The contests' results as the frames of a `Comparison`."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import nan
from typing import Any

import pandas as pd

from encadvisor.comparing.contest import Contest, Measured
from encadvisor.comparing.entrants import Entrant
from encadvisor.comparing.running import run_all
from encadvisor.preparation import isolated
from encadvisor.search.clock import Clock
from encadvisor.search.score import Score

_GAIN = ("gain", "gain_low", "gain_high")
type Key = tuple[Hashable, ...]


def table_of(contests: Mapping[Hashable, Contest], entrants: Mapping[Hashable, Sequence[Entrant]]) -> pd.DataFrame:
    """An encoder without a result gets NaN."""
    rows: dict[Key, tuple[Any, ...]] = {}
    for model, contest in contests.items():
        names = [each.name for each in entrants[model]]
        found = {name: each for name in names if isinstance(each := contest.results.get(name), Measured)}
        for name, each in sorted(found.items(), key=lambda item: -item[1].estimate.value):
            figures = (*_ends(contest.score(each)), *_ends(contest.gain(each)), each.width, each.seconds)
            rows[model, name] = (*figures, each.usual_params)
        rows |= {(model, name): (*[nan] * 8, {}) for name in names if name not in found}
    return _frame(rows, ["model", "encoder"], ["score", "low", "high", *_GAIN, "width", "seconds", "params"])


@dataclass(frozen=True, eq=False)
class ColumnGains:
    """Measures each column once, when it is asked for. Each call has the whole time budget."""

    contests: Mapping[Hashable, Contest]
    entrants: Mapping[Hashable, Sequence[Entrant]]
    time_budget: float | None
    n_jobs: int
    progress: bool
    _gains: dict[Key, Score | None] = field(default_factory=dict)

    def __call__(self, columns: Sequence[Hashable]) -> pd.DataFrame:
        tasks: dict[Key, Callable[[], Score | None]] = {
            (model, column, entrant.name): partial(contest.on_column, entrant, column)
            for model, contest in self.contests.items()
            for column in columns
            if column in contest.plans.readings
            for entrant in self.entrants[model]
            if not entrant.is_our_plan
        }
        if todo := {key: task for key, task in tasks.items() if key not in self._gains}:
            clock = Clock(self.time_budget, self.progress)
            with isolated(), clock.progress(len(todo)):
                self._gains.update(run_all(todo, self.n_jobs, clock))
        return _frame({key: _ends(self._gains.get(key)) for key in tasks}, ["model", "column", "encoder"], _GAIN)


def _ends(score: Score | None) -> tuple[float, float, float]:
    return (score.value, score.low, score.high) if score else (nan, nan, nan)


def _frame(rows: Mapping[Key, tuple[Any, ...]], names: Sequence[str], columns: Sequence[str]) -> pd.DataFrame:
    """The index's levels are in order of appearance, so that pandas takes it as sorted."""
    labels = (pd.Index([key[k] for key in rows], tupleize_cols=False) for k in range(len(names)))
    codes, levels = zip(*(each.factorize(use_na_sentinel=False) for each in labels), strict=True)
    return pd.DataFrame(list(rows.values()), pd.MultiIndex(levels, codes, names=names), list(columns))
