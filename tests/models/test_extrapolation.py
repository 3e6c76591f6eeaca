"""A linear model follows a straight trend beyond its training rows, and no other."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick
from sklearn.linear_model import LogisticRegression, Ridge

START = pd.Timestamp("2020-01-01")


def test_a_straight_line_goes_on():
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 1000)
    advice = quick(pd.DataFrame({"x": x, "y": 3 * x + random.normal(0, 5, 1000)}), model=Ridge())
    assert advice.pipeline.predict(pd.DataFrame({"x": [-100.0, 200.0]})) == pytest.approx([-300, 600], rel=0.03)


def test_a_wave_does_not():
    random = np.random.default_rng(0)
    x = random.uniform(0, 100, 1000)
    advice = quick(pd.DataFrame({"x": x, "y": 10 * np.sin(x / 5) + random.normal(size=1000)}), model=Ridge())
    assert np.abs(advice.pipeline.predict(pd.DataFrame({"x": [-100.0, 200.0]}))).max() < 15


@pytest.mark.parametrize("time", [None, "date"])
def test_a_steady_trend_in_time_goes_on(time):
    random = np.random.default_rng(0)
    day = np.sort(random.integers(1460, size=2000))
    table = pd.DataFrame({"date": START + pd.to_timedelta(day, "D"), "y": 0.1 * day + random.normal(0, 5, 2000)})
    advice, later = quick(table[day < 1095], model=Ridge(), time=time), table[day >= 1095]
    assert (advice.pipeline.predict(later) - later["y"]).pow(2).mean() ** 0.5 < 5.6


def test_a_rate_that_wanders_is_not_carried_on():
    random = np.random.default_rng(0)
    day = np.sort(random.integers(2000, size=6000))
    rate = np.interp(day, [0, 300, 600, 900, 1200, 1500, 2000], [0.1, 0.25, 0.08, 0.22, 0.1, 0.2, 0.2])
    table = pd.DataFrame({"date": START + pd.to_timedelta(day, "D"), "y": random.random(6000) < rate})
    advice = quick(table[day < 1500], model=LogisticRegression(), time="date")
    assert 0.1 < advice.pipeline.predict_proba(table[day >= 1500])[:, 1].mean() < 0.25
