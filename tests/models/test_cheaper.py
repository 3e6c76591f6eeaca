import numpy as np
import pytest
from advise.tools import quick, shop
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor

from encadvisor.search.score import Estimate
from encadvisor.search.verdict import luck_of_the_better


@pytest.mark.parametrize("n_trials", [0, 8])
def test_a_slow_model_is_fitted_in_full_only_to_confirm_to_score_and_to_serve(n_trials):
    sizes = []

    class Counted(LGBMRegressor):
        def fit(self, X, y, **options):
            sizes.append((self.n_estimators, self.n_estimators * self.learning_rate))
            return super().fit(X, y, **options)

    model = Counted(n_estimators=600, learning_rate=0.01, num_leaves=4, verbose=-1, n_jobs=1)
    advice = quick(shop(2500, "regression"), model=model, n_trials=n_trials)
    assert 2 <= sum(n_trees == 600 for n_trees, _ in sizes) <= 2 + bool(n_trials)
    assert [distance for _, distance in sizes] == pytest.approx([6.0] * len(sizes))
    assert advice.pipeline[-1].n_estimators == 600
    assert "copy of the model" in advice.context.method


def test_the_score_is_the_real_models():
    table, forest = shop(2500, "regression"), RandomForestRegressor(60, max_depth=4)
    assert quick(table, model=forest, n_trials=1).score == quick(table, model=forest).score


def test_the_real_model_takes_back_a_change_that_only_the_copy_likes():
    class Fussy(RandomForestRegressor):
        """With few trees it is bad at many outputs, and with many trees at few."""

        def predict(self, X):
            return super().predict(X) + ((self.n_estimators < 60) == (X.shape[1] > 1))

    advice = quick(shop(600, "regression"), model=Fussy(60, max_depth=6), n_trials=2)
    assert [trial.outcome for trial in advice.trials] == ["start", "kept", "kept"]
    assert len(advice.transformer.outputs_) > 1
    assert advice.study.best_trial.number == 2


def test_picking_the_better_of_two_equal_plans_flatters_no_score():
    gains = np.random.default_rng(0).normal(size=4000)
    luck = np.mean([luck_of_the_better(Estimate(each, np.ones(1)), 1.0) for each in gains])
    assert luck == pytest.approx(np.abs(gains).mean() / 2, rel=0.05)
