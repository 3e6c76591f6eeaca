"""The search and a table too large for memory, on a cluster of separate processes."""

import os
import signal
from collections import Counter
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.linear_model import Ridge

from encadvisor import EncodingTransformer, advise, make_encoder
from encadvisor.encoders.effects import ridge as solver
from encadvisor.leakage import partitions
from encadvisor.search.fold import Fold
from encadvisor.table.chunks import is_chunked

OPTIONS = {"n_trials": 8, "progress": False}


@pytest.fixture(scope="module")
def df():
    random, n_rows = np.random.default_rng(0), 3000
    shop, size, days = random.integers(80, size=n_rows), random.normal(size=n_rows), random.integers(900, size=n_rows)
    return pd.DataFrame(
        {
            "shop": [f"Shop {each}" if row % 9 else f"shop {each} " for row, each in enumerate(shop)],
            "weight": [f"{each + 9:.1f} kg" for each in size],
            "sold": (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).astype(str),
            "y": np.sin(shop) * size + random.normal(size=n_rows),
        }
    )


def logging_ridge(log: Path, fatal_fit: int | None = None) -> Ridge:
    """Writes down which process fits it. The worker that makes the fatal fit ends itself as a crash would."""
    home = os.getpid()

    class LoggingRidge(Ridge):  # local, so that it is sent to the workers by value
        def fit(self, X, y, sample_weight=None):
            with log.open("a") as file:
                print(os.getpid(), file=file)
            elsewhere = [pid for pid in log.read_text().split() if int(pid) != home]
            if fatal_fit and os.getpid() != home and len(elsewhere) >= fatal_fit:
                try:
                    log.with_suffix(".crashed").touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGTERM)
                except FileExistsError:
                    pass
            return super().fit(X, y, sample_weight)

    return LoggingRidge()


def assert_same_advice(ours, theirs):
    assert [(each.move, each.outcome, each.value) for each in ours.trials] == [
        (each.move, each.outcome, each.value) for each in theirs.trials
    ]
    assert (ours.score, ours.to_python()) == (theirs.score, theirs.to_python())


@pytest.fixture(scope="module")
def local(df):
    return advise(df, "y", Ridge(), **OPTIONS)


def test_workers_make_the_searchs_fits_on_folds_that_are_sent_once(client, df, local, tmp_path, monkeypatch):
    sent = []
    monkeypatch.setattr(Fold, "__getstate__", lambda fold: sent.append(id(fold)) or vars(fold), raising=False)
    with parallel_config(backend="dask"):
        advice = advise(df, "y", logging_ridge(tmp_path / "fits"), **OPTIONS)
    assert_same_advice(advice, local)
    fits, workers = Counter(map(int, (tmp_path / "fits").read_text().split())), client.run(os.getpid).values()
    assert all(fits[pid] for pid in workers)
    assert sum(fits[pid] for pid in workers) >= len(advice.trials) + 2
    assert set(list(Counter(sent).values())[1:]) == {1}  # Dask tries several picklers on the first
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert not any("encadvisor" in name for names in plugins.values() for name in names)


def test_a_table_larger_than_all_workers_memory(client):
    def partition(number):
        random, n_rows = np.random.default_rng(number), 20_000
        shop = random.integers(50, size=n_rows)
        return pd.DataFrame({"shop": shop, "terms": "x" * 1300, "y": np.sin(shop) + random.normal(size=n_rows) / 10})

    frame = dd.from_map(partition, range(60))
    limits = sum(worker["memory_limit"] for worker in client.scheduler_info()["workers"].values())
    assert frame.npartitions * partition(0).memory_usage(deep=True).sum() > limits
    with dask.config.set({"encadvisor.sample-rows": 3000, "encadvisor.model-rows": 3000}):
        advice = advise(frame, "y", Ridge(), columns={"shop": "target"}, construct=False, n_trials=0, progress=False)
    assert "of the Dask DataFrame's 1,200,000 rows" in advice.notes[0]
    shops = advice.transformer.transform(frame)["shop_target"]
    count, spread = dask.compute(shops.count(), shops.std())
    assert count == 1_200_000 and spread > 0.5


def test_the_fit_on_all_partitions_survives_a_worker_that_dies(client, df, monkeypatch):
    monkeypatch.setattr(partitions, "ROWS_OF_A_CHUNK", 1000)
    frame, solve = dd.from_pandas(df, 3), solver.Ridge.solve
    transformer = EncodingTransformer([("shop", make_encoder("effects"), ["shop"])]).serving()
    killed = []

    def solve_after_a_crash(ridge, responses, *arguments, **options):
        if is_chunked(responses):
            held = client.has_what()
            killed.append(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))])
            os.kill(killed[0], signal.SIGKILL)
        return solve(ridge, responses, *arguments, **options)

    with dask.config.set({"encadvisor.sample-rows": 300}):
        calm = transformer.fit(frame, "y").transform(df)
        monkeypatch.setattr(solver.Ridge, "solve", solve_after_a_crash)
        np.testing.assert_array_equal(transformer.fit(frame, "y").transform(df), calm)
    assert len(killed) == 1
    client.wait_for_workers(2)


def test_the_search_survives_a_worker_that_dies(client, df, local, tmp_path):
    with parallel_config(backend="dask"):
        advice = advise(df, "y", logging_ridge(tmp_path / "fits", fatal_fit=5), **OPTIONS)
    assert (tmp_path / "fits.crashed").exists()
    assert_same_advice(advice, local)
