"""A table that every encoder can read, and how to point each encoder at it."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.backends.numpy import evaluate
from encadvisor.encoders import CATALOGUE, Encoder, make_encoder
from encadvisor.table import Table

NAMES = sorted(CATALOGUE)
SUPERVISED = [name for name in NAMES if CATALOGUE[name].supervised]
NEED_CLASSES = {"woe", "probability_ratio"}
_COLUMNS = {
    "bands": ["shop", "region", "amount"],
    "bins": ["amount"],
    "cross": ["shop", "amount"],
    "cyclic": ["amount"],
    "datetime": ["day"],
    "grid": ["amount", "size"],
    "hierarchy": ["shop", "region"],
    "joint": ["shop", "region", "amount"],
    "number": ["amount"],
    "piecewise": ["amount"],
    "relative": ["amount", "shop"],
}
_PARAMETERS: dict[str, dict[str, Any]] = {"cyclic": {"period": 24}, "number": {"impute": True}}


def columns_for(name: str) -> list[str]:
    return _COLUMNS.get(name, ["shop"])


def encoder_for(name: str, **params: Any) -> Encoder:
    return make_encoder(name, **_PARAMETERS.get(name, {}), **params)


def shops(n_rows: int = 240, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    shop = random.integers(0, 12, n_rows)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 900, n_rows), "D")
    frame = pd.DataFrame(
        {
            "shop": [f"{['ash', 'elm', 'oak'][k % 3]}-{'kqxz'[k // 3]}" for k in shop],
            "region": np.array(["hill", "coast", "plain"])[shop % 3],
            "amount": random.normal(10, 4, n_rows).round(3),
            "size": random.integers(0, 50, n_rows),
            "day": days.strftime("%Y-%m-%d"),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.04)


def target_for(frame: pd.DataFrame, kind: str) -> np.ndarray:
    signal = (frame["region"] == "hill").to_numpy() + np.random.default_rng(1).normal(size=len(frame))
    labels = {"regression": signal, "binary": np.where(signal > 0.4, "yes", "no")}
    return labels.get(kind, np.digitize(signal, [-0.2, 0.8]))


def as_array(values: Any) -> np.ndarray:
    return values.toarray() if sparse.issparse(values) else np.asarray(values, dtype=float)


def one_column(values: Any) -> pd.DataFrame:
    return pd.DataFrame({"c": values})


def new_rows(encoder: Encoder, frame: Any) -> np.ndarray:
    """The values of rows taken as new, even if they were trained on."""
    return as_array(evaluate(encoder.program_.steps[0], Table.of(frame)))
