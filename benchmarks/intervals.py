"""How often the score's interval holds the truth, on simulated errors: `python -m benchmarks.intervals`.

Each prediction is the true mean, so no model is fitted. The truth is the metric on a million more rows, or
exact where even those would lack the largest errors.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from sklearn import metrics

from encadvisor.arrays import Array
from encadvisor.search.metric import Answers, Metric, Result
from encadvisor.search.resamples import resamples
from encadvisor.search.score import Score
from encadvisor.table import Target

Draw = Callable[[np.random.Generator, Array], tuple[Array, Array]]
"""From each row's group, its target and its prediction."""
MSE, RMSE, MAE = (f"neg_{name}_error" for name in ("mean_squared", "root_mean_squared", "mean_absolute"))
_SIGNAL = 0.7
_ROWS_FOR_THE_TRUTH = 1_000_000
_HELD_BACK, _WIDENING = 400, 1.3  # fewer scored rows come from cross-validation


def log_normal(sigma: float, between_groups: float = 0.0) -> Draw:
    """`between_groups` is the share of the logarithm's noise that the rows of a group have in common."""

    def draw(random: np.random.Generator, groups: Array) -> tuple[Array, Array]:
        signal, own = _SIGNAL * random.normal(size=len(groups)), random.normal(size=len(groups))
        noise = np.sqrt(between_groups) * random.normal(size=len(groups))[groups] + np.sqrt(1 - between_groups) * own
        return np.exp(signal + sigma * noise), np.exp(signal + sigma**2 / 2)

    return draw


def added(noise: Callable[[np.random.Generator, int], Array]) -> Draw:
    def draw(random: np.random.Generator, groups: Array) -> tuple[Array, Array]:
        signal = random.normal(size=len(groups))
        return signal + noise(random, len(groups)), signal

    return draw


def claims(random: np.random.Generator, groups: Array) -> tuple[Array, Array]:
    return (random.random(len(groups)) < 0.05) * random.gamma(2, size=len(groups)), np.full(len(groups), 0.1)


NORMAL = added(lambda random, size: random.normal(size=size))
CASES: dict[str, tuple[Draw, str, int]] = {  # each with its metric, and the rows in a group
    "normal": (NORMAL, MSE, 1),
    "normal, groups of 5": (NORMAL, MSE, 5),
    "normal, R²": (NORMAL, "r2", 1),
    "Laplace": (added(lambda random, size: random.laplace(size=size)), MSE, 1),
    "Student, 3 degrees": (added(lambda random, size: random.standard_t(3, size)), MSE, 1),
    "zero in 95% of rows": (claims, MSE, 1),
    **{f"log-normal {sigma}": (log_normal(sigma), MSE, 1) for sigma in (0.5, 1, 1.5, 2)},
    "log-normal 1.5, groups of 5": (log_normal(1.5, 0.5), MSE, 5),
    "log-normal 1.5, RMSE": (log_normal(1.5), RMSE, 1),
    "log-normal 1.5, MAE": (log_normal(1.5), MAE, 1),
    "log-normal 1.5, R²": (log_normal(1.5), "r2", 1),
}


def exact_truth(case: str) -> float | None:
    if case.startswith("Student"):
        return -3.0
    if not case.startswith("log-normal"):
        return None
    variance = float(case.split()[1].rstrip(",")) ** 2
    squares = np.exp(2 * _SIGNAL**2 + variance) * np.expm1(variance)
    spread = np.exp(_SIGNAL**2 + variance) * np.expm1(_SIGNAL**2 + variance)
    return {MSE: -squares, RMSE: -np.sqrt(squares), "r2": 1 - squares / spread}.get(CASES[case][1])


def value_of(name: str, y: Array, guess: Array) -> float:
    squares = np.mean((y - guess) ** 2)
    return {MSE: -squares, RMSE: -np.sqrt(squares), MAE: -np.mean(np.abs(y - guess)), "r2": 1 - squares / y.var()}[name]


def scores_of(name: str, y: Array, guess: Array, groups: Array) -> tuple[Score, Score]:
    """The score, and the same without the fitted tail."""
    metric, residuals = Metric(name, metrics.get_scorer(name) if name == "r2" else None), y - guess
    if metric.scorer:
        scores = np.array([value_of(name, y[rows], guess[rows]) for rows in (slice(None), *resamples(groups))])
    else:
        scores = -(np.abs(residuals) ** (1 if name == MAE else 2))
    estimate = metric.estimate([Result(Answers(Target(y), None, groups), scores, residuals[:, None])])
    widen = _WIDENING if len(y) < _HELD_BACK else 1.0
    return metric.score(estimate, widen, len(y)), metric.score(replace(estimate, errors=None), widen, len(y))


def simulate(case: str, n_rows: int, n_runs: int) -> dict[str, float]:
    """The shares of intervals that hold the truth, are rough, or claim 95% and miss, and how much the tail adds."""
    (draw, name, in_a_group), random = CASES[case], np.random.default_rng(0)
    truth = exact_truth(case) or value_of(name, *draw(random, np.arange(_ROWS_FOR_THE_TRUTH)))
    groups = np.arange(n_rows) // in_a_group
    pairs = [scores_of(name, *draw(random, groups), groups) for _ in range(n_runs)]
    holds, held_before = np.array([[each.low <= truth <= each.high for each in pair] for pair in pairs]).T
    rough = np.array([ours.rough for ours, _ in pairs])
    widths = [[each.high - each.low for each in pair] for pair in pairs]
    return {
        "holds": holds.mean(),
        "without the tail": held_before.mean(),
        "rough": rough.mean(),
        "claims and misses": (~holds & ~rough).mean(),
        "times as wide": np.median([ours / plain for ours, plain in widths if plain]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 500, 4000])
    parser.add_argument("--runs", type=int, default=400)
    arguments = parser.parse_args()
    for case in CASES:
        for n_rows in arguments.rows:
            found = simulate(case, n_rows, arguments.runs)
            print(f"{case:28}{n_rows:6} rows:", ", ".join(f"{name} {value:.2f}" for name, value in found.items()))


if __name__ == "__main__":
    main()
