"""Turns a model's predictions into an estimate of the metric."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

import numpy as np
from scipy.special import xlogy
from sklearn.metrics import get_scorer, get_scorer_names, make_scorer

from encadvisor.arrays import Array
from encadvisor.errors import InputError, suggest
from encadvisor.loss import Loss
from encadvisor.models import Model
from encadvisor.search.replay import Replay
from encadvisor.search.resamples import (
    N_RESAMPLES,
    areas_under_roc,
    counts_labels,
    label_scores,
    resamples,
    usable_clusters,
)
from encadvisor.search.score import Estimate, Score
from encadvisor.search.tails import Errors
from encadvisor.table import Target

_ROWS_TO_RANK = 25
_ROBUST = ("median_absolute_error", "squared_log_error")  # a few huge errors hardly move these
_SHARES = ("accuracy", "balanced_accuracy", "roc_auc", "average_precision", "f1", "precision", "recall", "jaccard")


def _own_class(shares: Array, y: Array) -> Array:
    return shares[np.arange(len(y)), y]


def _brier(shares: Array, y: Array) -> Array:
    return -((shares**2).sum(axis=1) - 2 * _own_class(shares, y) + 1) / (2 if shares.shape[1] == 2 else 1)


# A metric that is a mean over rows: the model's method, and each row's score.
_PER_ROW: dict[str, tuple[str, Callable[[Array, Array], Array]]] = {
    "neg_log_loss": ("predict_proba", lambda shares, y: np.log(_own_class(shares, y).clip(np.finfo(float).eps))),
    "neg_brier_score": ("predict_proba", _brier),
    "accuracy": ("predict", lambda right, _: right.astype(float)),
    "neg_mean_squared_error": ("predict", lambda guess, y: -((guess - y) ** 2)),
    "neg_root_mean_squared_error": ("predict", lambda guess, y: -((guess - y) ** 2)),
    "neg_mean_absolute_error": ("predict", lambda guess, y: -np.abs(guess - y)),
}
_LEAST_RATE = 1e-12


def _pinball(quantile: float, guess: Array, y: Array) -> Array:
    return -np.maximum(quantile * (y - guess), (1 - quantile) * (guess - y))


def _deviance(power: float, guess: Array, y: Array) -> Array:
    """A model without a link can predict 0 or less, which counts as a very bad guess and not as an error."""
    rate = np.maximum(guess.astype(float), _LEAST_RATE)
    if power == 1:
        return -2 * (xlogy(y, y / rate) - y + rate)
    if power == 2:
        return -2 * (np.log(rate / y) + y / rate - 1)
    one, two = 1 - power, 2 - power
    return -2 * (y**two / (one * two) - y * rate**one / one + rate**two / two)


# The same, for the metrics that take the number of the model's loss.
_OF_LOSS: dict[str, Callable[[float, Array, Array], Array]] = {
    "neg_mean_pinball_loss": _pinball,
    "neg_mean_poisson_deviance": _deviance,
    "neg_mean_gamma_deviance": _deviance,
    "neg_mean_tweedie_deviance": _deviance,
}


@dataclass(frozen=True, eq=False)
class Answers:
    """The truth for some validation rows. Rows in one cluster, a group or a stretch of time, are not independent."""

    target: Target
    weights: Array | None
    clusters: Array

    def take(self, rows: Array) -> Answers:
        return Answers(
            self.target.take(rows), None if self.weights is None else self.weights[rows], self.clusters[rows]
        )


@dataclass(frozen=True, eq=False)
class Result:
    """One plan on one fold. `scores` has one entry a row, or else the metric and then its resamples."""

    answers: Answers
    scores: Array
    residuals: Array


@dataclass(frozen=True)
class Metric:
    """Without a `scorer` it is a mean over rows. `parameter` is the quantile or the power of the model's loss."""

    name: str
    scorer: Callable[..., float] | None
    notes: tuple[str, ...] = ()
    parameter: float = 0.0

    @classmethod
    def of(cls, scoring: Any, model: Model, target: Target) -> Metric:
        if scoring is None:
            default = cls.of(_default(model, target), model, target)
            note = f"{model.name} reweights the classes, which a loss would punish, so the metric is {default.name}."
            return replace(default, notes=(note,)) if _judged_by_rank(model, target) else default
        if callable(scoring):
            if getattr(scoring, "__module__", "").startswith("sklearn.metrics.") and hasattr(scoring, "__name__"):
                raise InputError(f"scoring takes a scorer, not a metric. Pass make_scorer({scoring.__name__}).")
            function = getattr(scoring, "_score_func", scoring)
            sign = "neg_" if getattr(scoring, "_sign", 1) < 0 else ""
            return cls(sign + getattr(function, "__name__", "score"), scoring)
        if not isinstance(scoring, str):
            raise InputError(f"scoring must be one metric's name or one scorer, got {scoring!r}.")
        if scoring in _OF_LOSS and scoring == _for_loss(model.loss):
            number = {"neg_mean_pinball_loss": "quantile", "neg_mean_tweedie_deviance": "Tweedie power"}.get(scoring)
            notes = (f"The metric has {model.name}'s own {number}, {model.loss.parameter:g}.",) if number else ()
            return cls(scoring, None, notes, model.loss.parameter)
        if scoring not in get_scorer_names():
            raise InputError(f"There is no metric {scoring!r}. {suggest(scoring, get_scorer_names())}")
        scorer = get_scorer(scoring)
        family = scorer._score_func.__module__
        if family.endswith("_regression") == model.classify:
            task, other = ("classifier", "regressor") if model.classify else ("regressor", "classifier")
            raise InputError(
                f"scoring={scoring!r} does not suit {model.name}, a {task}. Try {_default(model, target)!r}, "
                f"or pass a {other} as the model."
            )
        if scoring in ("neg_log_loss", "neg_brier_score") and not model.gives_probabilities:
            raise InputError(
                f"scoring={scoring!r} needs probabilities, which {model.name} does not give. Try 'accuracy'."
            )
        if scoring == "roc_auc" and target.kind == "multiclass":
            raise InputError(f"scoring='roc_auc' is for two classes, not {len(target.classes)}. Try 'roc_auc_ovr'.")
        if scoring in _PER_ROW:
            return cls(scoring, None)
        wants_label = "pos_label" in signature(scorer._score_func).parameters and "pos_label" not in scorer._kwargs
        if wants_label and target.kind == "binary" and 1 not in target.classes:
            positive = target.classes[1]
            scorer = make_scorer(scorer._score_func, response_method=scorer._response_method, pos_label=positive)
            note = f"{scoring} counts {positive!r} as positive. For the other class, give make_scorer a pos_label."
            return cls(scoring, scorer, (note,))
        return cls(scoring, scorer)

    @property
    def is_mean_loss(self) -> bool:
        return self.scorer is None and self.name.startswith("neg_")

    def result(self, replay: Replay, rows: Array, answers: Answers, resample: bool = True) -> Result:
        """Score the model on the given rows of its input, whose truth is `answers`."""
        target = answers.target
        if self.scorer is None and self.name in _OF_LOSS:
            scores = _OF_LOSS[self.name](self.parameter, replay.predict(rows), target.values)
        elif self.scorer is None:
            method, per_row = _PER_ROW[self.name]
            output = getattr(replay, method)(rows)
            scores = per_row(output == target.labels if self.name == "accuracy" else output, target.values)
        else:
            scores = self._on_draws(replay, rows, answers, resamples(answers.clusters) if resample else [])
        return Result(answers, scores, replay.residuals(rows, target))

    def estimate(self, results: Sequence[Result]) -> Estimate:
        weights = [
            np.ones(len(each.answers.clusters)) if (w := each.answers.weights) is None else w for each in results
        ]
        weight, scores = np.concatenate(weights), np.concatenate([each.scores for each in results])
        clusters, errors = usable_clusters(np.concatenate([each.answers.clusters for each in results])), None
        if not results[0].answers.target.classes and not self.name.endswith(_ROBUST):
            residuals = np.concatenate([each.residuals[:, 0] for each in results], dtype=float)
            errors = Errors(weight, -scores if self.scorer is None else residuals**2, residuals, clusters)
        if self.scorer is not None:
            return replace(self._from_resamples(results, np.array([each.sum() for each in weights])), errors=errors)
        mean = Estimate.of_mean(scores, weight, clusters, errors)
        if self.name == "neg_root_mean_squared_error" and (root := np.sqrt(-mean.value)):
            return Estimate(-root, mean.deviations / (2 * root), errors)
        return mean

    def score(self, estimate: Estimate, widen: float, n_rows: int) -> Score:
        """With an interval that stays among the values that the metric can take."""
        score = estimate.score(self.name, widen)
        if self.is_mean_loss:
            score = estimate.score_of_mean_loss(self.name, widen, is_root=self.name == "neg_root_mean_squared_error")
        if self.name in get_scorer_names() and self.name.startswith(_SHARES):
            # Rows that all agree show no spread, and yet the rule of three leaves this much open.
            unseen = 0.0 if estimate.error > 1e-12 else 3 / n_rows
            return replace(score, low=max(score.low - unseen, 0.0), high=min(score.high + unseen, 1.0))
        is_loss = self.is_mean_loss or (self.name in get_scorer_names() and self.name.startswith("neg_"))
        return replace(score, high=min(score.high, 0.0)) if is_loss else score

    def _on_draws(self, replay: Replay, rows: Array, answers: Answers, draws: Sequence[Array]) -> Array:
        """The metric on all the rows, and then on each draw of them."""
        whole, target = np.arange(len(rows)), answers.target
        if self.name == "roc_auc" and target.kind == "binary":
            return areas_under_roc(replay, rows, target, answers.weights, [whole, *draws])
        value = self._call(replay, rows, answers, whole, strict=True)
        if draws and target.classes and counts_labels(self.scorer):
            return np.append(value, label_scores(self.scorer, replay.predict(rows), target, answers.weights, draws))
        return np.array([value, *(self._call(replay, rows, answers, draw, strict=False) for draw in draws)])

    def _call(self, replay: Replay, rows: Array, answers: Answers, draw: Array, strict: bool) -> float:
        assert self.scorer is not None
        truth = answers.target.labels[draw]
        weighted = {} if answers.weights is None else {"sample_weight": answers.weights[draw]}
        # A scorer from make_scorer reads only predictions. Any other may look into the model or its input.
        replays = hasattr(self.scorer, "_score_func")
        asked = (replay, rows[draw]) if replays else (replay.model, replay.inputs_of(rows[draw]))
        try:
            return float(self.scorer(*asked, truth, **weighted))
        except (ValueError, AttributeError, TypeError) as error:
            if hasattr(error, "__notes__"):  # the model failed, not the metric, and the note gives the way out
                raise
            # Many metrics are undefined on rows that lack a class.
            lacks_class = len(np.unique(truth)) < len(answers.target.classes)
            if not strict or (lacks_class and isinstance(error, ValueError)):
                return np.nan
            raise InputError(
                f"The metric {self.name!r} cannot score this model's predictions. Choose another, or leave scoring "
                f"out. It says, of the target or the predictions: {error}"
            ) from error

    def _from_resamples(self, results: Sequence[Result], sizes: Array) -> Estimate:
        """The folds' mean score. Predictions are not pooled, since each fold's model has its own scale."""
        scores = np.array([each.scores for each in results])
        share = sizes * ~np.isnan(scores[:, 0])
        if not share.any():
            return Estimate(np.nan, np.zeros(N_RESAMPLES))
        share = share / share.sum()
        deviations = share @ np.nan_to_num(scores[:, 1:] - scores[:, :1]) / np.sqrt(N_RESAMPLES)
        return Estimate(float(share @ np.nan_to_num(scores[:, 0])), deviations)


def _judged_by_rank(model: Model, target: Target) -> bool:
    """Under a loss, the search would pick the plan that best undoes the class weights. But ranks need enough rows."""
    reweights = model.classify and model.reweights_classes
    return reweights and int(np.sort(np.bincount(target.values))[-2]) >= _ROWS_TO_RANK


def _for_loss(loss: Loss) -> str:
    if loss.is_robust:
        return "neg_mean_absolute_error" if loss.quantile == 0.5 else "neg_mean_pinball_loss"
    if loss.kind == "tweedie":
        return f"neg_mean_{str(loss).partition(':')[0]}_deviance"
    return "neg_mean_squared_error"


def _default(model: Model, target: Target) -> str:
    if not model.classify:
        return _for_loss(model.loss)
    ranks = hasattr(model.estimator, "predict_proba") or hasattr(model.estimator, "decision_function")
    if _judged_by_rank(model, target):
        return "roc_auc" if target.kind == "binary" and ranks else "balanced_accuracy"
    if not model.gives_probabilities:
        return "roc_auc" if target.kind == "binary" and ranks else "accuracy"
    # Log loss is ruled by the rows to which a model gives no chance at all, as the other families can.
    return "neg_log_loss" if model.family in ("linear", "boosting", "neural") else "neg_brier_score"
