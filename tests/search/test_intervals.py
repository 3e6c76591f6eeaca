"""The interval holds the truth as often as it claims, and says so where it cannot."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from advise.tools import quick, shop

from encadvisor.search.metric import Metric
from encadvisor.search.score import Estimate
from encadvisor.search.tails import Errors

simulate = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/intervals.py"))["simulate"]


def test_the_interval_allows_for_losses_with_a_long_tail():
    samples = np.random.default_rng(0).lognormal(0, 2, (500, 500))
    estimates = [Estimate(-each.mean(), (each.mean() - each) / 500) for each in samples]
    metric = Metric("neg_mean_squared_error", None)
    plain = np.mean([each.score(metric.name).low < -np.exp(2) for each in estimates])
    assert plain < 0.85 < 0.9 < np.mean([metric.score(each, 1.0, 500).low < -np.exp(2) for each in estimates])


@pytest.mark.parametrize("case", ["log-normal 1.5", "log-normal 1.5, RMSE", "log-normal 1.5, groups of 5"])
def test_it_holds_the_truth_for_a_log_normal_target(case):
    found = simulate(case, n_rows=500, n_runs=200)
    assert found["without the tail"] < 0.85 < 0.9 <= found["holds"]


@pytest.mark.parametrize("case", ["normal", "normal, groups of 5", "Laplace"])
def test_ordinary_errors_keep_their_interval(case):
    found = simulate(case, n_rows=500, n_runs=50)
    assert (found["rough"], found["times as wide"]) == (0, pytest.approx(1, abs=0.02))


def test_a_metric_that_is_resampled_is_rough_only_for_a_long_tail():
    assert simulate("log-normal 1.5, R²", 500, 20)["rough"] > 0.9
    assert simulate("normal, R²", 500, 20)["rough"] == 0


def test_groups_of_very_different_sizes_are_no_long_tail():
    random = np.random.default_rng(0)
    groups, residuals = np.repeat(np.arange(100), 1000 // np.arange(1, 101)), random.normal(size=5142)
    assert Errors(np.ones(5142), residuals**2, residuals, groups).worst_times() < 1.15


@pytest.mark.parametrize("residuals", [[0.0] * 50, [1.0] * 50, [0.0] * 49 + [1e150], [1.0, -1.0]])
def test_losses_that_show_no_tail_add_nothing(residuals):
    residuals = np.array(residuals)
    errors = Errors(np.ones(len(residuals)), residuals**2, residuals, np.arange(len(residuals)))
    assert errors.worst_times() == pytest.approx(1)


def test_a_rough_score_claims_no_95_percent_anywhere():
    table = shop(300, "regression")
    usual, wild = quick(table), quick(table.assign(y=np.random.default_rng(0).lognormal(0, 3, 300)))
    for advice, word, other in ((usual, "95%", "rough"), (wild, "rough", "95%")):
        assert advice.score.rough == ("roughly" in str(advice.score)) == ("huge errors" in repr(advice))
        assert f"{word} interval" in repr(advice)
        assert f"{other} interval" not in repr(advice)
        assert f"Lines and ranges are {word} intervals." in advice.to_html()


def test_a_gain_is_rough_where_the_score_needed_its_tail():
    table = shop(10_000, "regression")
    assert not any(gain.rough for gain in quick(table).gains.values())
    skewed = quick(table.assign(y=np.random.default_rng(1).lognormal(0, 1.5, 10_000)))
    assert not skewed.score.rough
    assert all(gain.rough for gain in skewed.gains.values())
    assert "are 95% intervals, but only rough ones for the gains" in skewed.to_html()
