"""Scorecards on each table of two classes: test AUC, bands, and the CPU seconds of the transformer's fit.

    python -m benchmarks.readable.scorecards --folder TABLES --methods readable default optbinning

optbinning holds protobuf back, so it is best installed in an environment of its own.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.quality.tables import RDATASETS, Source, in_folder
from encadvisor import advise

MODEL = LogisticRegression(max_iter=1000)


def seconds_to_fit(transformer: Any, X: pd.DataFrame, y: pd.Series) -> float:
    """The quicker of two fits, since the first warms up."""
    times = []
    for _ in range(2):
        started = process_time()
        clone(transformer).fit(X, y)
        times.append(process_time() - started)
    return min(times)


def ours(X: pd.DataFrame, y: pd.Series, later: pd.DataFrame, groups: str | None, readable: bool) -> dict[str, Any]:
    advice = advise(X, y, MODEL, groups=groups, readable=readable, n_trials=0, progress=False)
    found = {"shares": advice.pipeline.predict_proba(later)[:, 1]}
    if readable:
        # A column that is not used counts as one band, as it does for optbinning.
        n_bands = sum(each.width + 1 for each in advice.columns.values())
        found |= {"bands": n_bands, "seconds": seconds_to_fit(advice.transformer, X, y)}
    return found


def optbinning(X: pd.DataFrame, y: pd.Series, later: pd.DataFrame, groups: str | None) -> dict[str, Any]:
    """With its defaults, but for giving missing values their own weight of evidence. It is not given the groups."""
    from optbinning import BinningProcess

    X = X.drop(columns=groups or [])
    labels = [name for name in X if not pd.api.types.is_numeric_dtype(X[name])]
    X, later = (each[X.columns].astype(dict.fromkeys(labels, object)) for each in (X, later))
    process = BinningProcess(list(X), categorical_variables=labels)
    seconds = seconds_to_fit(process, X, y)
    process.fit(X, y)
    evidence, new = (process.transform(each, metric_missing="empirical") for each in (X, later))
    shares = clone(MODEL).fit(evidence, y).predict_proba(new)[:, 1]
    return {"shares": shares, "bands": int(evidence.nunique().sum()) + bool(groups), "seconds": seconds}


METHODS: dict[str, Callable[..., dict[str, Any]]] = {
    "readable": lambda *case: ours(*case, readable=True),
    "default": lambda *case: ours(*case, readable=False),
    "optbinning": optbinning,
}


def measured(source: Source, methods: list[str], seed: int) -> dict[tuple[str, str], float]:
    train, test = source.split(seed, by_time=False)
    if train[source.target].nunique() != 2:
        return {}
    positive = max(train[source.target])
    y, truth = ((each.pop(source.target) == positive).astype(int) for each in (train, test))
    row = {}
    for method in methods:
        found = METHODS[method](train, y, test, source.groups)
        found["auc"] = roc_auc_score(truth, found.pop("shares"))
        row |= {(measure, method): value for measure, value in found.items()}
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="Parquet files with a manifest.json (default: rdatasets)")
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sources = in_folder(arguments.folder) if arguments.folder else RDATASETS
    names = [name for name in arguments.tables or sources if not sources[name].regression]
    with warnings.catch_warnings(action="ignore"):
        rows = {name: row for name in names if (row := measured(sources[name], arguments.methods, arguments.seed))}
    table = pd.DataFrame.from_dict(rows, orient="index").astype(float).sort_index(axis=1)
    table.loc["mean"] = table.mean()
    print(table.round(4).to_string())


if __name__ == "__main__":
    main()
