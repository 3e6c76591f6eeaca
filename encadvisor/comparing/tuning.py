"""Chooses an encoder's parameters with Optuna's TPE, on splits of one fold's training rows."""

from collections.abc import Sequence
from functools import cache
from math import isnan
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from encadvisor.comparing.entrants import Entrant
from encadvisor.comparing.plans import Params, Plans
from encadvisor.recommend import Plan
from encadvisor.search.clock import Clock
from encadvisor.search.fold import Fold
from encadvisor.search.metric import Result
from encadvisor.search.score import Estimate

_TRIALS_BEFORE_TPE = 3
_EVIDENCE_NEEDED = 1.0  # standard errors
_PRIOR_ROWS = FloatDistribution(0.5, 300, log=True)


def ranges_of(entrant: Entrant, plans: Plans) -> dict[str, BaseDistribution]:
    """Empty if there is nothing to tune. A transformer keeps the parameters that it was given."""
    levels, widest = plans.most_levels, plans.most_outputs
    rare: dict[str, BaseDistribution] = {"min_rows": IntDistribution(1, 50, log=True)}
    common = {"max_levels": IntDistribution(8, max(8, min(levels, widest)), log=True)} if levels > 16 else {}
    ranges: dict[str, dict[str, BaseDistribution]] = {
        "onehot": {**rare, **common},
        "native": rare,
        "basen": {"base": IntDistribution(3, 16, log=True)},
        "hashing": {"n_components": IntDistribution(8, max(8, min(4 * levels, plans.most_buckets)), log=True)},
        "count": {"log": CategoricalDistribution([False, True])},
        "polynomial": {"degree": IntDistribution(1, min(max(1, levels - 1), 12))},
        "target": {"smoothing": _PRIOR_ROWS},
        "m_estimate": {"m": _PRIOR_ROWS},
        "probability_ratio": {"m": _PRIOR_ROWS},
        "james_stein": {"variance": CategoricalDistribution(["pooled", "level"])},
        "catboost": {"a": _PRIOR_ROWS},
        "woe": {"regularization": FloatDistribution(0.2, 100, log=True)},
        "quantile": {"quantile": FloatDistribution(0.2, 0.8), "m": _PRIOR_ROWS},
        "ngrams": {"n_components": IntDistribution(4, 64, log=True)},
    }
    return ranges.get(entrant.encoder, {}) if isinstance(entrant.encoder, str) else {}


def tuned(entrant: Entrant, plans: Plans, folds: Sequence[Fold], n_trials: int, seed: int, clock: Clock) -> Params:
    """The untuned parameters stand unless a trial clearly beats them. One that trails on the first fold ends."""
    untuned, ranges = plans.untuned(entrant), ranges_of(entrant, plans)

    @cache
    def result(plan: Plan, fold: int) -> Result | Exception:
        return folds[fold].attempt(plan)[0]

    def gain(params: Params, over: Params, n_folds: int) -> Estimate | None:
        estimates = []
        for each in (params, over):
            results = [result(plans.plan(entrant, each, onehot={}), fold) for fold in range(n_folds)]
            if len(fitted := [found for found in results if isinstance(found, Result)]) < n_folds:
                return None
            estimates.append(folds[0].metric.estimate(fitted))
        difference = estimates[0] - estimates[1]
        return None if isnan(difference.value) else difference

    sampler = optuna.samplers.TPESampler(n_startup_trials=_TRIALS_BEFORE_TPE, seed=seed)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    # The defaults lie near the low end of each range, so the high end tells most.
    study.enqueue_trial({name: each.high for name, each in ranges.items() if hasattr(each, "high")})
    best, best_gain = untuned, 0.0
    for _ in range(n_trials if folds and ranges else 0):
        if not clock.allows(0):
            break
        trial = study.ask(ranges)
        params = {**untuned, **{name: _rounded(value) for name, value in trial.params.items()}}
        at_first = gain(params, best, 1)
        n_folds = 1 if at_first and at_first.value < 0 else len(folds)
        if (found := gain(params, untuned, n_folds)) is None:
            study.tell(trial, state=TrialState.FAIL)
            continue
        study.tell(trial, found.value)
        if n_folds == len(folds) and found.value > best_gain and found.evidence() > _EVIDENCE_NEEDED:
            best, best_gain = params, found.value
    return best


def _rounded(value: Any) -> Any:
    return float(f"{value:.2g}") if isinstance(value, float) else value
