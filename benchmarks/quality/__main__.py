"""Test-set skill and seconds of encadvisor and its peers, for each table and model family."""

import argparse
import time
import warnings
from contextlib import nullcontext
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.quality.random_search import searching_at_random
from benchmarks.quality.rivals import FAMILIES, PEERS, make_model, make_peer
from benchmarks.quality.tables import RDATASETS, Source, in_folder
from encadvisor import advise

OURS = ("rules", "advise", "random")


def measure(source: Source, family: str, method: str, seed: int, by_time: bool) -> dict[str, float]:
    """`skill` is the percent of the test rows' squared error explained. `optimism` is ours as reported, less that."""
    train, test = source.split(seed, by_time)
    features, y = train.drop(columns=source.target), train[source.target]
    started, reported = time.perf_counter(), np.nan
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        if method in PEERS:
            fitted = make_peer(method, family, source.regression, features).fit(features, y)
        else:
            with searching_at_random() if method == "random" else nullcontext():
                advice = advise(
                    features,
                    y,
                    make_model(family, source.regression),
                    scoring="neg_mean_squared_error" if source.regression else "neg_brier_score",
                    n_trials=0 if method == "rules" else None,
                    progress=False,
                    **({"time": source.time} if by_time else {"groups": source.groups}),
                )
            fitted, reported = advice.pipeline, -advice.score.value
        seconds = time.perf_counter() - started
        error, of_prior = squared_errors(fitted, y, test.drop(columns=source.target), test[source.target])
    skill, optimism = 100 * (1 - error / of_prior), 100 * (error - reported) / of_prior
    return {"skill": skill, "optimism": optimism, "seconds": seconds, "test_rows": len(test)}


def squared_errors(fitted: Any, trained_on: pd.Series, features: pd.DataFrame, y: pd.Series) -> tuple[float, float]:
    """The mean squared error, or Brier score, of the model and of the training rows' mean."""
    if not hasattr(fitted, "classes_"):
        return ((y - fitted.predict(features)) ** 2).mean(), ((y - trained_on.mean()) ** 2).mean()
    truth = np.equal.outer(y.to_numpy(), fitted.classes_)
    prior = trained_on.value_counts(normalize=True)[fitted.classes_].to_numpy()
    count = len(y) * (2 if len(prior) == 2 else 1)  # scikit-learn halves the score of two classes
    return ((truth - fitted.predict_proba(features)) ** 2).sum() / count, ((truth - prior) ** 2).sum() / count


def summarize(results: pd.DataFrame) -> None:
    by_case = results.pivot(index=["family", "table"], columns="method")
    skill = by_case["skill"].clip(lower=0)
    if peers := [name for name in PEERS if name in skill]:
        skill["hindsight"] = skill[peers].max(axis=1)
    print("Mean skill", skill.groupby("family").mean().round(2), sep="\n")
    print("Median seconds", by_case["seconds"].groupby("family").median().round(2), sep="\n")
    for method in (name for name in OURS if name in skill):
        print(f"{method}: mean optimism {by_case['optimism', method].mean():+.2f}")
        if peers:
            lead = skill[method] - skill["hindsight"]
            behind = lead[lead < -np.maximum(1, 60 / np.sqrt(by_case["test_rows", method]))]
            print(f"{method}: mean lead {lead.mean():+.2f}; clearly behind in {behind.round(1).to_dict() or 'none'}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    parser.add_argument("methods", nargs="+", choices=[*OURS, *PEERS])
    parser.add_argument("--folder", type=Path, help="Parquet files and a manifest.json; by default, rdatasets tables")
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--by-time", action="store_true", help="train on the past and test on the future")
    parser.add_argument("--seed", type=int, default=0, help="seeds the split")
    parser.add_argument("--jobs", type=int, default=1, help="cases to run at once")
    parser.add_argument("--out", type=Path, help="write each case's figures to this CSV file")
    args = parser.parse_args()

    sources = in_folder(args.folder) if args.folder else RDATASETS
    names = [name for name in args.tables or sources if sources[name].time or not args.by_time]
    cases = pd.DataFrame(product(names, args.families, args.methods), columns=["table", "family", "method"])
    figures = Parallel(args.jobs)(
        delayed(measure)(sources[name], family, method, args.seed, args.by_time)
        for name, family, method in cases.values
    )
    results = cases.join(pd.DataFrame(figures))
    if args.out:
        results.to_csv(args.out, index=False)
    summarize(results)


if __name__ == "__main__":
    main()
