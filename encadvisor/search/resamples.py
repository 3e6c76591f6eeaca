"""Bootstrap draws of validation rows, and common metrics on all of them at once.

Calling a scorer on each draw costs more than most models' fits.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn import metrics

from encadvisor.arrays import Array
from encadvisor.search.replay import Replay
from encadvisor.table import Target

N_RESAMPLES = 50
_MIN_CLUSTERS = 3

# Each class's score as a fraction, from its rows: those rightly predicted, all that it has, and all predicted in it.
_BY_CLASS: dict[Callable[..., float], Callable[[Array, Array, Array], tuple[Array, Array]]] = {
    metrics.precision_score: lambda right, actual, predicted: (right, predicted),
    metrics.recall_score: lambda right, actual, predicted: (right, actual),
    metrics.balanced_accuracy_score: lambda right, actual, predicted: (right, actual),
    metrics.f1_score: lambda right, actual, predicted: (2 * right, actual + predicted),
    metrics.jaccard_score: lambda right, actual, predicted: (right, actual + predicted - right),
}


def usable_clusters(clusters: Array) -> Array:
    """Clusters numbered from 0. Too few of them give no spread, and then each row stands alone."""
    distinct, numbered = np.unique(clusters, return_inverse=True)
    return numbered if len(distinct) >= _MIN_CLUSTERS else np.arange(len(clusters))


def resamples(clusters: Array) -> list[Array]:
    """Draws of whole clusters. They depend only on the rows, so every plan gets the same."""
    numbered = usable_clusters(clusters)
    count, rows = numbered.max() + 1, np.arange(len(numbered))
    random = np.random.default_rng([len(clusters), int(clusters.sum())])
    return [
        np.repeat(rows, np.bincount(random.integers(count, size=count), minlength=count)[numbered])
        for _ in range(N_RESAMPLES)
    ]


def areas_under_roc(
    replay: Replay, rows: Array, target: Target, weights: Array | None, draws: Sequence[Array]
) -> Array:
    has_margin = hasattr(replay, "decision_function")
    margins = replay.decision_function(rows) if has_margin else replay.predict_proba(rows)[:, 1]
    distinct, ranks = np.unique(margins, return_inverse=True)
    negatives, positives = (_tally(ranks, len(distinct), _only(target.values == k, weights), draws) for k in (0, 1))
    won = (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1)
    return _share(won, negatives.sum(axis=1) * positives.sum(axis=1), undefined=np.nan)


def counts_labels(scorer: Any) -> bool:
    """Whether `label_scores` can stand in for this scorer."""
    return (
        getattr(scorer, "_score_func", None) in _BY_CLASS
        and scorer._kwargs.keys() <= {"average", "pos_label"}
        and scorer._response_method == "predict"
    )


def label_scores(scorer: Any, guess: Array, target: Target, weights: Array | None, draws: Sequence[Array]) -> Array:
    n_classes = len(target.classes)
    guessed = (guess[:, None] == np.array(target.classes)).argmax(axis=1)
    right = _tally(guessed, n_classes, _only(guessed == target.values, weights), draws)
    actual, predicted = (_tally(codes, n_classes, weights, draws) for codes in (target.values, guessed))
    top, bottom = _BY_CLASS[scorer._score_func](right, actual, predicted)
    average = scorer._kwargs.get("average", "binary")
    if scorer._score_func is metrics.balanced_accuracy_score:
        say = actual > 0
    elif average == "binary":
        say = np.array([[each == scorer._kwargs.get("pos_label", 1) for each in target.classes]])
    else:
        say = {"macro": actual + predicted > 0, "weighted": actual, "micro": bottom}[average]
    return scorer._sign * _share((_share(top, bottom) * say).sum(axis=1), say.sum(axis=1))


def _only(chosen: Array, weights: Array | None) -> Array:
    return chosen if weights is None else chosen * weights


def _tally(codes: Array, n_codes: int, weights: Array | None, draws: Sequence[Array]) -> Array:
    """Draws by codes."""
    return np.array([np.bincount(codes[draw], None if weights is None else weights[draw], n_codes) for draw in draws])


def _share(part: Array, whole: Array, undefined: float = 0.0) -> Array:
    return np.divide(part, whole, out=np.full(part.shape, undefined), where=whole > 0)
