"""What explanations need from the training rows, measured while they are at hand."""

from collections.abc import Hashable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.attribution.background import Background
from encadvisor.attribution.effects import Effect
from encadvisor.attribution.interactions import Interaction, combined_pairs, interactions
from encadvisor.attribution.leaves import Graph
from encadvisor.attribution.predictions import Predictor, Scale, mixed
from encadvisor.attribution.segments import Segments
from encadvisor.attribution.spreads import spreads
from encadvisor.attribution.swaps import Swap, Typical, averages, donors_of
from encadvisor.errors import InputError, suggest
from encadvisor.leakage.training import Training
from encadvisor.profiling import ColumnProfile, Profile
from encadvisor.profiling.anonymity import is_personal
from encadvisor.program.operations import fields_of
from encadvisor.search.fold import one_thread
from encadvisor.table import Table

_MOST_LEVELS = 200
_FEWEST_TO_SPREAD = 25  # so that a fifth of them is no one person
_PAIRS_TRIED, _GRID = 4, 7
_AVERAGED_ROWS = 4000
_FEWEST_HOSTS, _MOST_HOSTS = 4, 500
# A call's own cost grows with the rows, so this keeps to a small share of it.
_FEWEST_PREDICTIONS, _MOST_PREDICTIONS = 2500, 15_000


@dataclass(frozen=True, eq=False)
class Survey:
    """It holds averages, and none of the table's own rows."""

    classes: tuple[Any, ...]
    scale: Scale
    effects: dict[Hashable, Effect]
    interactions: list[Interaction]
    background: Background
    spreads: dict[Hashable, Array]

    @classmethod
    def of(
        cls,
        pipeline: Any,
        table: Table,
        training: Training,
        profile: Profile,
        importance: Mapping[Hashable, float],
        hidden: Set[Hashable],
    ) -> Survey:
        """Nothing is kept of the values of the `hidden` columns."""
        predictor, random = Predictor.of(pipeline, training.target.classes), np.random.default_rng([training.seed, 9])
        read = {field.column for field in fields_of(pipeline[0].program_.steps)}
        segments = {
            name: Segments.of(table[name], replace(found, kind="identifier") if name in hidden else found, _MOST_LEVELS)
            for name, found in profile.items()
        }
        varied = {name: each for name, each in segments.items() if name in read and len(each.labels) > 1}
        with one_thread():
            typical = Typical.of(predictor, table, training, random)
            swaps = [
                Swap(typical.few(count), {name: donors_of(varied[name], count, random)})
                for name, count in _host_counts(varied, importance, table.n_rows).items()
            ]
            means = dict(zip(varied, averages(predictor, table, swaps), strict=True))
            background = _background(Graph(pipeline[0].program_, tuple(profile)), table, training, typical, random)
            shown = {name for name in varied if name not in hidden and not is_personal(profile[name])}
            pairs = [pair for pair in combined_pairs(background) if shown.issuperset(pair)][:_PAIRS_TRIED]
            coarse = {name: varied[name].coarser(table[name], profile[name], _GRID) for pair in pairs for name in pair}
            together = interactions(predictor, table, training, coarse, pairs, typical)
            unlisted = [name for name in profile if name in read - hidden and _is_spread(profile[name])]
            spread = spreads(predictor, table, typical, unlisted, random)
        effects = {
            name: Effect.of(each, means.get(name, np.zeros((len(each.labels), predictor.width))), training)
            for name, each in segments.items()
        }
        return cls(predictor.classes, predictor.scale, effects, together, background, spread)

    def effect_of(self, column: Hashable) -> pd.DataFrame:
        if not pd.api.types.is_hashable(column):
            raise InputError(f"effects takes the name of one column, got a {type(column).__name__}.")
        if column not in self.effects:
            raise InputError(f"{column!r} is not one of the input columns. {suggest(column, list(self.effects))}")
        return self.effects[column].to_frame(column, self.classes)


def _is_spread(found: ColumnProfile) -> bool:
    return is_personal(found) and found.n_levels >= _FEWEST_TO_SPREAD


def _background(
    graph: Graph, table: Table, training: Training, typical: Typical, random: np.random.Generator
) -> Background:
    rows = np.sort(random.permutation(np.flatnonzero(training.row_weights))[:_AVERAGED_ROWS])
    prediction = np.average(typical.predictions, axis=0, weights=typical.weights)
    return Background.of(graph, mixed(table, rows, {}), training.row_weights[rows], prediction, random)


def _host_counts(
    segments: Mapping[Hashable, Segments], importance: Mapping[Hashable, float], n_rows: int
) -> dict[Hashable, int]:
    """The error of an effect grows with its size, so the columns that matter get most of the predictions."""
    sizes = np.sqrt([importance[name] for name in segments]) + 1e-300
    predictions = min(_FEWEST_PREDICTIONS + n_rows, _MOST_PREDICTIONS) * sizes / sizes.sum()
    counts = (predictions / [len(each.labels) for each in segments.values()]).clip(_FEWEST_HOSTS, _MOST_HOSTS)
    return dict(zip(segments, counts.astype(int).tolist(), strict=True))
