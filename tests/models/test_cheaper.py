import pytest
from advise.tools import quick, shop
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor


@pytest.mark.parametrize("n_trials", [0, 8])
def test_a_slow_model_is_fitted_in_full_only_to_score_and_to_serve(n_trials):
    sizes = []

    class Counted(LGBMRegressor):
        def fit(self, X, y, **options):
            sizes.append((self.n_estimators, self.n_estimators * self.learning_rate))
            return super().fit(X, y, **options)

    model = Counted(n_estimators=600, learning_rate=0.01, num_leaves=4, verbose=-1, n_jobs=1)
    advice = quick(shop(2500, "regression"), model=model, n_trials=n_trials)
    assert sum(n_trees == 600 for n_trees, _ in sizes) == 2
    assert [distance for _, distance in sizes] == pytest.approx([6.0] * len(sizes))
    assert advice.pipeline[-1].n_estimators == 600
    assert "copy of the model" in advice.context.method


def test_the_score_is_the_real_models():
    table, forest = shop(2500, "regression"), RandomForestRegressor(60, max_depth=4)
    assert quick(table, model=forest, n_trials=1).score == quick(table, model=forest).score
