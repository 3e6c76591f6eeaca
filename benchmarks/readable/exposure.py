"""Claim frequency with and without `exposure=`: Poisson deviance on test rows, and predicted over actual claims.

python -m benchmarks.readable.exposure TABLES/belgian_motor.parquet --target claim --exposure expo
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import mean_poisson_deviance

from benchmarks.quality.tables import TRAINING_SHARE
from encadvisor import advise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="a Parquet file")
    parser.add_argument("--target", required=True)
    parser.add_argument("--exposure", required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    target, exposure, frame = arguments.target, arguments.exposure, pd.read_parquet(arguments.file)
    trains = np.random.default_rng(arguments.seed).random(len(frame)) < TRAINING_SHARE
    train, test = frame[trains], frame[~trains]

    def measured(claims: pd.Series, **others: float) -> dict[str, float]:
        deviance = mean_poisson_deviance(test[target], claims)
        return {"deviance": deviance, "predicted / actual": claims.sum() / test[target].sum(), **others}

    rows = {"one rate": measured(test[exposure] * train[target].sum() / train[exposure].sum())}
    for name, options in {
        "default, exposure ignored": {"columns": {exposure: "drop"}},
        "default": {"exposure": exposure},
        "readable": {"exposure": exposure, "readable": True},
    }.items():
        started, model = process_time(), PoissonRegressor(alpha=1e-5, max_iter=1000)
        advice = advise(train, target, model, n_trials=0, progress=False, **options)
        seconds, units = process_time() - started, test[exposure] if "exposure" in options else 1
        claims = advice.pipeline.predict(test) * units
        rows[name] = measured(claims, outputs=len(advice.transformer.outputs_), seconds=seconds)
    print(pd.DataFrame.from_dict(rows, orient="index").round(4).to_string())


if __name__ == "__main__":
    main()
