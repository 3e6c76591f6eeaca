"""Sets the chosen plan beside the baselines, and gives way to one that is shown to be better."""

from collections.abc import Mapping, Sequence

import numpy as np

from encadvisor.recommend import Choice, Space
from encadvisor.search import evidence
from encadvisor.search.evidence import Standing
from encadvisor.search.metric import Metric, Result
from encadvisor.search.score import Estimate

_SIMULATIONS = 400
_DEVIATE = 1.96


def better_rival(ours: Estimate, rivals: Mapping[str, Estimate], widen: float) -> str | None:
    """The best rival, if any is better than ours beyond its 95% interval."""
    if not any((ours - each).score("", widen).high < 0 for each in rivals.values()):
        return None
    return max((name for name in rivals if not np.isnan(rivals[name].value)), key=lambda name: rivals[name].value)


def luck_of_giving_way(ours: Estimate, rivals: Sequence[Estimate], widen: float, seed: int) -> float:
    """How much the score of a rival that was picked on these rows is expected to be too high.

    The scores' errors are simulated, together as they vary together, and the pick is made again each time.
    """
    # A rival that lost often did so by a few huge errors, and its wide spread is no real chance of winning.
    estimates = [ours, *(each for each in rivals if each.value > ours.value)]
    deviations = widen * np.array([each.deviations for each in estimates])
    random = np.random.default_rng([seed, 5])
    errors = random.multivariate_normal(np.zeros(len(estimates)), deviations @ deviations.T, _SIMULATIONS // 2)
    errors = np.vstack([errors, -errors])
    values = np.array([each.value for each in estimates]) + errors
    gives_way = (values - values[:, :1] > _DEVIATE * np.linalg.norm(deviations - deviations[0], axis=1)).any(axis=1)
    picked = np.where(gives_way, values.argmax(axis=1), 0)
    most = max(each.value for each in estimates) - ours.value
    return float(np.clip(errors[np.arange(len(errors)), picked].mean(), 0, most))


def luck_of_the_better(gain: Estimate, widen: float) -> float:
    """How much the better of two scores is expected to be too high. `gain` is one less the other.

    On average it is exact where the two plans are equally good, and errs on the safe side elsewhere.
    """
    error = widen * gain.error
    return float(error * np.exp(-((gain.value / error) ** 2) / 2) / np.sqrt(np.pi)) if error > 0 else 0.0


def chosen_without_each_fold(
    space: Space, metric: Metric, tried: Mapping[Choice, tuple[int, list[Result]]]
) -> list[Choice]:
    """For each fold, the choice that the other folds lead to. `tried` gives each choice's place and results."""
    first, *others = tried
    n_folds, chosen = len(tried[first][1]), []
    for held in range(n_folds):
        estimates = {
            choice: metric.estimate(results[:held] + results[held + 1 :]) for choice, (_, results) in tried.items()
        }
        best = first
        for choice in others:
            gain, needed = estimates[choice] - estimates[best], evidence.evidence_needed(tried[choice][0])
            if Standing.of(gain, estimates[best].value, space.narrows(choice, best), needed).outcome != "not proven":
                best = choice
        chosen.append(best)
    return chosen
