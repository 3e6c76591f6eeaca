"""The same input gives the same advice, and the caller's world is left alone."""

import logging
import os
import random
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import optuna
import pandas as pd
import pytest
import sklearn
from advise.tools import quick, shop, story
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

from encadvisor.demo import TARGET, demo_table

IN_ANOTHER_PROCESS = """
from advise.tools import quick, story
from encadvisor.demo import demo_table

table = demo_table(200)
advice = quick(table, "churned", columns={"plan": "hashing"}, n_trials=4, cv=2)
print(story(advice), advice.score, advice.summary.to_csv(), advice.transformer.get_feature_names_out().tolist())
print(advice.transformer.transform(table).tolist())
"""


def test_the_process_and_its_hash_seed_change_nothing_and_nothing_is_logged():
    runs = [
        subprocess.run(
            [sys.executable, "-W", "default", "-c", IN_ANOTHER_PROCESS],
            env={**os.environ, "PYTHONHASHSEED": seed},
            cwd=Path(__file__).parents[1],
            capture_output=True,
            text=True,
            check=True,
        )
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout
    assert "encadvisor" not in runs[0].stderr


def test_n_jobs_changes_nothing():
    table = demo_table(2000)[["plan", "channel", "town", "monthly_spend", TARGET]]
    one, two = (quick(table, TARGET, n_trials=10, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert (story(one), one.score) == (story(two), two.score)
    np.testing.assert_array_equal(one.transformer.transform(table), two.transformer.transform(table))


def test_an_unseeded_model_and_splitter_are_seeded_on_our_copies():
    model, cv = RandomForestClassifier(5), KFold(2, shuffle=True)
    first, again, other = (quick(shop(), model=model, cv=cv, random_state=seed).score for seed in (0, 0, 1))
    assert first == again != other
    assert model.random_state is None
    assert cv.random_state is None


def test_a_seeded_model_keeps_its_seed_and_hyperparameters():
    model = RandomForestClassifier(3, max_depth=2, random_state=7, n_jobs=2)
    assert quick(shop(), model=model).pipeline[-1].get_params() == model.get_params()


def test_the_callers_world_is_left_alone(capfd):
    def world():
        loggers = [logging.getLogger(), logging.getLogger("optuna")]
        return (
            [(logger.level, list(logger.handlers)) for logger in loggers],
            optuna.logging.get_verbosity(),
            list(warnings.filters),
            random.getstate(),
            repr(np.random.get_state(legacy=False)["state"]),
            np.geterr(),
            sklearn.get_config(),
            dict(os.environ),
        )

    table = shop(90).assign(c=[" Red", None, "red"] * 30, city=lambda df: df["city"].astype("category"))
    model, copy = LogisticRegression(max_iter=1), table.copy(deep=True)  # which warns that it has not converged
    params = model.get_params()
    with warnings.catch_warnings(record=True, action="always") as raised:
        before = world()
        quick(table, model=model, n_trials=8, cv=KFold(2, shuffle=True)).pipeline.predict(table)
        assert world() == before
    assert not raised
    assert capfd.readouterr() == ("", "")
    pd.testing.assert_frame_equal(table, copy)
    assert model.get_params() == params
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize("setting", [{"transform_output": "pandas"}, {"enable_metadata_routing": True}])
def test_scikit_learns_global_settings_change_nothing(setting):
    table, weights = shop(), np.arange(150) % 3
    expected = quick(table, sample_weight=weights)
    with sklearn.config_context(**setting):
        advice = quick(table, sample_weight=weights)
    assert advice.score == expected.score
