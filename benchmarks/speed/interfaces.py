"""The library's calls on a real table, and the command line."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import StandardScaler, TargetEncoder

from benchmarks.quality.rivals import make_model
from benchmarks.quality.tables import Source
from benchmarks.speed.timing import Timing, fastest, median_once_each
from encadvisor import advise, load, profile

_RECORDS = 200


def transform(source: Source) -> Iterator[Timing]:
    from skrub import TableVectorizer

    X, y, later = _split(source)
    numbers = X.select_dtypes("number").columns.tolist()
    means = TargetEncoder(target_type="continuous" if source.regression else "auto")
    plain = ColumnTransformer([("numbers", StandardScaler(), numbers)], remainder=means).fit(X, y)
    peers = [("one row", later[:1], "two-step ColumnTransformer", plain)]
    peers.append((f"{len(later):,} rows", later, "TableVectorizer", TableVectorizer().fit(X)))
    for family in ("linear", "boosting"):
        ours = advise(X, y, make_model(family, source.regression), n_trials=0, progress=False).transformer
        for size, rows, name, peer in peers:
            seconds = [fastest(partial(each.transform, rows)) for each in (ours, peer)]
            yield Timing(f"transform {size}, {family} plan", seconds[0], name, seconds[1])
        one_row = fastest(partial(plain.transform, later[:1]))
        for which, rows in (("new", later), ("training", X)):
            each = median_once_each(ours.transform, rows.sample(_RECORDS, random_state=0).to_dict("records"))
            yield Timing(f"transform a {which} dict, {family} plan", each, "two-step ColumnTransformer", one_row)


def profiling(source: Source) -> Iterator[Timing]:
    """On all the table's rows."""
    from skrub import TableReport

    frame = source.read()
    peer = fastest(lambda: TableReport(frame, verbose=0).json())
    yield Timing(f"profile {len(frame):,} × {frame.shape[1]}", fastest(partial(profile, frame)), "TableReport", peer)


def calls(source: Source) -> Iterator[Timing]:
    X, y, _ = _split(source)
    run = partial(advise, X, y, make_model("linear", source.regression), portable=True, progress=False)
    advice = run(n_trials=0)
    with TemporaryDirectory() as folder:
        path = Path(folder, "plan.encadvisor")
        works = {
            "profile": partial(profile, X),
            "advise, rules only": partial(run, n_trials=0),
            "advise, with search": run,
            "to_html": advice.to_html,
            "to_python": advice.to_python,
            "to_sql": partial(advice.to_sql, "rows"),
            "save": partial(advice.save, path),
            "load": partial(load, path),
        }
        yield from (Timing(name, fastest(work)) for name, work in works.items())


def commands() -> Iterator[Timing]:
    """In wall time, with the interpreter's start."""
    with TemporaryDirectory() as folder:

        def seconds(*arguments: str) -> float:
            run = partial(subprocess.run, [sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
            return fastest(run, time.perf_counter)

        pandas = seconds("-c", "import pandas")
        yield Timing("import encadvisor", seconds("-c", "import encadvisor"), "import pandas", pandas)
        yield Timing("encadvisor --help", seconds("-m", "encadvisor", "--help"), "import pandas", pandas)
        for command in (
            "demo --data demo.csv",
            "profile demo.csv",
            "advise demo.csv --target churned --model linear --save plan.encadvisor",
            "transform plan.encadvisor demo.csv --out encoded.csv",
        ):
            yield Timing(f"encadvisor {command.split()[0]}", seconds("-m", "encadvisor", *command.split()))


def jobs(source: Source) -> Iterator[Timing]:
    """In wall time, so both cores must be free."""
    X, y, _ = _split(source)
    for family in ("forest", "boosting"):
        two, one = (advise(X, y, family, n_jobs=n_jobs, progress=False) for n_jobs in (2, 1))
        assert (two.score, two.to_python()) == (one.score, one.to_python()), "The advice depends on n_jobs."
        yield Timing(f"advise, {family}, n_jobs=2", two.context.seconds, "n_jobs=1", one.context.seconds)


def _split(source: Source) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    train, later = source.split(seed=0, by_time=False)
    return train.drop(columns=source.target), train[source.target], later.drop(columns=source.target)
