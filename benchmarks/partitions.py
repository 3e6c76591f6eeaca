"""`advise` on a Parquet table of many levels, on a local cluster of two workers, one of which is killed on the way."""

import argparse
import os
import resource
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import r2_score

from encadvisor import advise

_FILES, _SHOPS, _NEW_ROWS = 40, 2000, 200_000
_TASKS_A_FILE_BEFORE_THE_KILL = 75  # by then the workers hold the coded rows
_LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None}
_NO_PAGES = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def sales(n_rows: int, n_customers: int, seed: int) -> pd.DataFrame:
    """Each customer and each shop has its own effect. Noise is two thirds of the variance."""
    fixed, random = np.random.default_rng(0), np.random.default_rng([1, seed])
    names = fixed.integers(ord("a"), ord("z") + 1, (_SHOPS, 8), dtype=np.uint32).view("U8")[:, 0]
    customer, shop = random.integers(n_customers, size=n_rows), random.integers(_SHOPS, size=n_rows)
    price = random.normal(size=n_rows)
    signal = (
        0.8 * fixed.normal(size=n_customers)[customer] + 0.5 * fixed.normal(size=_SHOPS)[shop] + np.sin(2 * price) / 2
    )
    columns = {"customer_id": customer, "shop": pd.Series(names).take(shop).array, "price": price}
    return pd.DataFrame({**columns, "spent": signal + np.sqrt(2) * random.normal(size=n_rows)})


def usage() -> tuple[float, float]:
    """This process's CPU seconds, and its peak memory in GiB."""
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time(), peak / 2**30


class Meter:
    """Adds up the CPU time of this process and of the workers, a killed one included."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.workers: dict[str, tuple[float, float]] = {}

    def read(self) -> tuple[float, float]:
        self.workers |= self.client.run(usage)
        return time.process_time(), sum(seconds for seconds, _ in self.workers.values())

    @contextmanager
    def measuring(self, work: str) -> Iterator[None]:
        started, before = time.monotonic(), self.read()
        yield
        here, there = np.subtract(self.read(), before)
        peak = max(memory for _, memory in self.workers.values())
        print(
            f"{work}: {time.monotonic() - started:.0f} s of wall time, {here:.0f} CPU s here and {there:.0f} on the "
            f"workers. Peak memory so far: {usage()[1]:.2f} GiB here, {peak:.2f} GiB on a worker.",
            flush=True,
        )

    @contextmanager
    def killing_a_worker(self, after_tasks: int) -> Iterator[None]:
        done = Event()

        def watch() -> None:
            while not done.wait(0.2):
                if self.client.cluster.scheduler.n_tasks > after_tasks:
                    self.read()
                    os.kill(next(iter(self.client.run(os.getpid).values())), signal.SIGKILL)
                    print("A worker was killed.", flush=True)
                    return

        (watcher := Thread(target=watch)).start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def run(folder: Path, arguments: argparse.Namespace, meter: Meter) -> None:
    for number in range(_FILES):
        sales(arguments.rows // _FILES, arguments.levels, number).to_parquet(folder / f"{number:02}.parquet")
    table, new = dd.read_parquet(folder), sales(_NEW_ROWS, arguments.levels, _FILES)

    def advised(rows: Any) -> Any:
        return advise(rows, "spent", HistGradientBoostingRegressor(), progress=False)

    def skill(advice: Any) -> str:
        return f"R² on new rows {r2_score(new['spent'], advice.pipeline.predict(new)):.4f}"

    with meter.measuring("advise"), meter.killing_a_worker(arguments.kill_after):
        advice = advised(table)
    print(f"{advice.notes[0]}\n{skill(advice)}, with {list(advice.transformer.get_feature_names_out())}", flush=True)
    with meter.measuring("transform of all rows"):
        means = advice.transformer.transform(table).mean().compute()
    print(f"The mean of {means.index[-1]} is {means.iloc[-1]:.4f}.", flush=True)
    n_sampled = dask.config.get("encadvisor.sample-rows")
    print(f"From {n_sampled:,} rows alone: {skill(advised(sales(n_sampled, arguments.levels, 0)))}", flush=True)
    if arguments.in_memory:
        print(f"From all rows in memory: {skill(advised(table.compute().reset_index(drop=True)))}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.partitions", description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--levels", type=int, default=1_000_000)
    parser.add_argument("--sample-rows", type=int, default=500_000)
    parser.add_argument("--model-rows", type=int, default=500_000)
    parser.add_argument("--kill-after", type=int, default=_FILES * _TASKS_A_FILE_BEFORE_THE_KILL, help="Dask tasks")
    parser.add_argument("--in-memory", action="store_true", help="also fit on all rows in memory")
    arguments = parser.parse_args()
    settings = {"encadvisor.sample-rows": arguments.sample_rows, "encadvisor.model-rows": arguments.model_rows}
    workers = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": "3GiB"}
    with (
        TemporaryDirectory() as folder,
        dask.config.set(settings),
        LocalCluster(scheduler_kwargs=_NO_PAGES, **_LOOPBACK, **workers) as cluster,
        Client(cluster) as client,
    ):
        run(Path(folder), arguments, Meter(client))


if __name__ == "__main__":
    main()
