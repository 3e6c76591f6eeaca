"""ONNX against Python, the skill that portable=True costs, and the alarms of check, all on the rules' plans."""

import argparse
import sys
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier, XGBRegressor

from benchmarks.quality.__main__ import squared_errors
from benchmarks.quality.tables import RDATASETS, Source, in_folder
from benchmarks.serving import drift, runtime
from encadvisor import Advice, advise

MODELS = {  # classifier, regressor, parameters
    "linear": (LogisticRegression, Ridge, {"max_iter": 500}),
    "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {"n_estimators": 10, "max_depth": 8}),
    "lightgbm": (LGBMClassifier, LGBMRegressor, {"n_estimators": 40, "num_leaves": 12, "reg_lambda": 1, "n_jobs": 1}),
    "xgboost": (XGBClassifier, XGBRegressor, {"n_estimators": 10, "n_jobs": 1}),
    "histogram": (ensemble.HistGradientBoostingClassifier, ensemble.HistGradientBoostingRegressor, {"max_iter": 10}),
}


class Case:
    def __init__(self, source: Source, n_rows: int, python: str) -> None:
        train, test = source.split(seed=0, by_time=False)
        train = train.sample(min(n_rows, len(train)), random_state=0).sort_index()
        self.X, self.y = train.drop(columns=source.target), train[source.target]
        self.later, self.truth = test.drop(columns=source.target), test[source.target]
        self.source, self.python, self.advice = source, python, cache(self._advice)

    def model(self, name: str) -> Any:
        return MODELS[name][self.source.regression](**MODELS[name][2])

    def _advice(self, name: str, portable: bool) -> Advice:
        options = {"groups": self.source.groups, "portable": portable, "n_trials": 0, "cv": 2, "progress": False}
        return advise(self.X, self.y, self.model(name), **options)

    def onnx(self) -> Iterator[dict[str, Any]]:
        """The other trees are fitted behind LightGBM's plan, with its gaps and its categories."""
        pipelines = {name: self.advice(name, True).pipeline for name in ("linear", "lightgbm")}
        for name in ("forest", "xgboost", "histogram"):
            pipelines[name] = clone(pipelines["lightgbm"]).set_params(model=self.model(name)).fit(self.X, self.y)
        return runtime.measure(pipelines, self.later, self.python)

    def portable(self) -> Iterator[dict[str, Any]]:
        for name in ("linear", "lightgbm"):
            full, portable = (self.advice(name, each) for each in (False, True))
            (error, of_prior), (own, _) = (
                squared_errors(each.pipeline, self.y, self.later, self.truth) for each in (full, portable)
            )
            has_text = any(each.kind == "text" for each in full.profile.values())
            yield {"model": name, "free text": has_text, "cost": 100 * (own - error) / of_prior}

    def drift(self) -> Iterator[dict[str, Any]]:
        for name, (count, out_of) in drift.measure(self.advice("linear", False), self.later).items():
            yield {"outcome": name, "count": count, "of": out_of}


SUMMARIES = {
    "onnx": lambda rows: rows.groupby("model").agg({"error": "max", "onnx µs": "median", "python µs": "median"}),
    "portable": lambda rows: rows.groupby(["free text", "model"])["cost"].agg(["count", "mean", "median", "max"]),
    "drift": lambda rows: rows.groupby("outcome")[["count", "of"]].sum(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serving", description=__doc__)
    parser.add_argument("parts", nargs="+", choices=SUMMARIES)
    parser.add_argument("--folder", type=Path, help="Parquet files and a manifest.json; by default, rdatasets tables")
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--rows", type=int, default=2000, help="the most rows to train on")
    parser.add_argument("--python", default=sys.executable, help="the interpreter that runs ONNX Runtime")
    args = parser.parse_args()

    sources, results = in_folder(args.folder) if args.folder else RDATASETS, {part: [] for part in args.parts}
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for table in args.tables or sources:
            case = Case(sources[table], args.rows, args.python)
            for part, rows in results.items():
                for figures in getattr(case, part)():
                    print(table, part, figures, flush=True)
                    rows.append(figures)
    for part, rows in results.items():
        print(SUMMARIES[part](pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
