"""Each encoder beside scikit-learn's or category_encoders'."""

from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec

import category_encoders as ce
import numpy as np
import pandas as pd
from sklearn.preprocessing import TargetEncoder

from benchmarks.speed.inputs import generated
from benchmarks.speed.timing import Timing, fastest
from encadvisor import make_encoder
from encadvisor.encoders import CATALOGUE

_NARROW = {
    "basen": ce.BaseNEncoder,
    "binary": ce.BinaryEncoder,
    "catboost": ce.CatBoostEncoder,
    "count": ce.CountEncoder,
    "hashing": partial(ce.HashingEncoder, max_process=1),
    "james_stein": ce.JamesSteinEncoder,
    "label": ce.OrdinalEncoder,
    "leave_one_out": ce.LeaveOneOutEncoder,
    "m_estimate": ce.MEstimateEncoder,
    "quantile": ce.QuantileEncoder,
    "target": ce.TargetEncoder,
    "woe": ce.WOEEncoder,
}
_WIDE = {
    "backward_difference": ce.BackwardDifferenceEncoder,
    "onehot": ce.OneHotEncoder,
    "polynomial": ce.PolynomialEncoder,
    "reverse_helmert": ce.HelmertEncoder,
    "sum": ce.SumEncoder,
    "thermometer": ce.RankHotEncoder,
}


def target() -> Iterator[Timing]:
    table = generated(1_000_000, 1, 5000, n_classes=2)
    X, y = table[["word0"]], table["y"].to_numpy()

    def floor() -> np.ndarray:
        codes, _ = pd.factorize(X["word0"])
        return (np.bincount(codes, y) / np.bincount(codes)).take(codes)

    work, ours = "target, 1M rows, 5,000 levels", fastest(lambda: make_encoder("target").fit_transform(X, y))
    yield Timing(work, ours, "scikit-learn", fastest(lambda: TargetEncoder().fit_transform(X, y)))
    yield Timing(work, ours, "factorize, bincount, take", fastest(floor))


def shared() -> Iterator[Timing]:
    """Those that category_encoders also has."""
    for name, peer in _NARROW.items():
        yield from _beside(name, peer, generated(200_000, 1, 2000, n_classes=0 if name == "quantile" else 2))
    for name, peer in _WIDE.items():
        yield from _beside(name, peer, generated(200_000, 1, 100, n_classes=2))
    if find_spec("statsmodels"):  # at 2,000 levels, the peer would take hours
        yield from _beside("glmm", ce.GLMMEncoder, generated(20_000, 1, 500, n_classes=2))


def _beside(name: str, peer: type, table: pd.DataFrame) -> Iterator[Timing]:
    X, y = table[["word0"]], table["y"]
    options = {"hashing": {"n_components": 8}, "polynomial": {"degree": 99}, "basen": {"base": 3}}.get(name, {})
    ours, theirs = make_encoder(name, **options), peer(**({} if name == "polynomial" else options))
    for method, arguments in (("fit_transform", (X, y)), ("transform", (X[::-1].reset_index(drop=True),))):
        seconds = [fastest(partial(getattr(each, method), *arguments)) for each in (ours, theirs)]
        yield Timing(f"{name} {method}", seconds[0], "category_encoders", seconds[1])


def others() -> Iterator[Timing]:
    """The rest of the catalogue."""
    table = generated(200_000, 2, 100, n_numbers=2, n_classes=2)
    reads = dict.fromkeys(("number", "piecewise", "bins", "cyclic"), ("amount0",))
    reads |= dict.fromkeys(("cross", "hierarchy", "effects", "joint"), ("word0", "word1"))
    reads |= {"relative": ("amount0", "word0"), "grid": ("amount0", "amount1"), "datetime": ("moment",)}
    table["moment"] = pd.to_datetime(1.6e9 + 1e7 * table["amount0"], unit="s")
    for name in sorted(CATALOGUE.keys() - {*_NARROW, *_WIDE, "glmm"}):
        encoder = make_encoder(name, **({"period": 1} if name == "cyclic" else {}))
        X = table[list(reads.get(name, ["word0"]))]
        yield Timing(f"{name} fit_transform", fastest(partial(encoder.fit_transform, X, table["y"])))
        yield Timing(f"{name} transform", fastest(partial(encoder.transform, X[::-1].reset_index(drop=True))))
