"""Copies of a row share a fold, and honest repeats do not."""

import numpy as np
import pandas as pd
import pytest
from advise.tools import quick
from sklearn.base import clone
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold

from encadvisor import make_encoder
from encadvisor.leakage import training


def noise(n_rows=1200, seed=0):
    random = np.random.default_rng(seed)
    levels = pd.DataFrame(random.integers(300, size=(n_rows, 3)), columns=list("abc")).map("level {}".format)
    return levels.assign(y=(random.random(n_rows) < 0.2).astype(int))


def oversampled(table):
    rare = table[table["y"] == 1]
    return pd.concat([table, rare.sample(len(table) - 2 * len(rare), replace=True, random_state=0)], ignore_index=True)


COPIED = {
    "twice": lambda df: pd.concat([df, df], ignore_index=True),
    "oversampled": oversampled,
    "bootstrapped": lambda df: df.sample(2000, replace=True, random_state=0, ignore_index=True),
    "under new keys": lambda df: pd.concat([df, df], ignore_index=True).rename_axis("row").reset_index(),
    "with their index": lambda df: pd.concat([df[["a", "y"]]] * 2),
}


def blind_to_copies(monkeypatch):
    monkeypatch.setattr(training, "find_copies", lambda *_: None)


@pytest.mark.parametrize("how", COPIED)
def test_a_refit_keeps_copies_from_each_other(how, monkeypatch):
    rows = COPIED[how](noise())
    transformer = quick(noise()[["a", "y"]], columns={"a": "m_estimate"}).transformer

    def auc():
        return roc_auc_score(rows["y"], clone(transformer).fit_transform(rows.drop(columns="y"), rows["y"])[:, 0])

    assert auc() == pytest.approx(0.5, abs=0.06)
    blind_to_copies(monkeypatch)
    assert auc() > 0.6


@pytest.mark.parametrize("cv", [None, KFold(3, shuffle=True)])
def test_copied_noise_is_scored_as_noise(cv, monkeypatch):
    rows = COPIED["twice"](noise(600))
    advice = quick(rows, scoring="roc_auc", cv=cv)
    assert advice.score.low < 0.5 < advice.score.high
    assert any("600 rows are copies" in note for note in advice.notes)
    blind_to_copies(monkeypatch)
    assert quick(rows, scoring="roc_auc", cv=cv).score.value > 0.7


@pytest.mark.parametrize("noise_size", [0, 0.3])
@pytest.mark.parametrize("columns", [["city"], ["city", "region"], ["city", "region", "land"], ["city", "channel"]])
def test_honest_repeats_keep_their_signal(columns, noise_size):
    random = np.random.default_rng(0)
    city = random.integers(120, size=1500)
    table = pd.DataFrame(
        {"city": city, "region": city // 6, "land": city // 30, "channel": random.integers(3, size=1500)}
    )
    y = random.normal(size=120)[city] + noise_size * random.normal(size=1500)
    assert r2_score(y, make_encoder("target", ordered=False).fit_transform(table[columns], y)[:, 0]) > 0.85
