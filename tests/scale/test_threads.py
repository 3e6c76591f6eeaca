"""Fits on several threads of one process."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor

from encadvisor import advise
from encadvisor.search import workers


def test_the_last_tasks_share_the_idle_cores(monkeypatch):
    monkeypatch.setattr(workers, "cpu_count", lambda: 4)
    assert list(workers.on_threads([int] * 6, n_jobs=4)) == [1, 1, 1, 1, 2, 2]


def test_a_forest_on_spare_threads_gives_the_same_advice_and_predictions():
    random = np.random.default_rng(0)
    df = pd.DataFrame({"shop": random.choice(list("abcdefgh"), 2000), "size": random.normal(size=2000)})
    y = df["size"] * (df["shop"] < "d") + random.normal(size=2000)
    model = RandomForestRegressor(6, max_depth=4)
    one, two = (advise(df, y, model, n_trials=4, n_jobs=n_jobs, progress=False) for n_jobs in (1, 2))
    assert [each.value for each in one.trials] == [each.value for each in two.trials]
    assert one.score == two.score
    assert np.array_equal(one.pipeline.predict(df), two.pipeline.predict(df))
    assert two.pipeline[-1].n_jobs is None
