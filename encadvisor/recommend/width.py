"""Estimates how many outputs a view gives, from the number of levels alone."""

from collections.abc import Mapping
from math import ceil, log
from typing import Any

from encadvisor.encoders import CATALOGUE

_CONTRASTS = ("dummy", "simple", "sum", "deviation", "helmert", "reverse_helmert")
_ONE_A_LEVEL = ("onehot", "thermometer", "forward_difference", "backward_difference", *_CONTRASTS)
_BY_PARAMETER = {"hashing": "n_components", "piecewise": "n_bins", "bins": "n_bins", "polynomial": "degree"}
_MAX_CELLS = 2**28
_MAX_WIDTH = 20_000


def estimate_width(encoder: str, params: Mapping[str, Any], levels: int, target_width: int) -> int:
    def param(name: str) -> Any:
        return params.get(name, getattr(CATALOGUE[encoder], name, None))

    if encoder in _ONE_A_LEVEL:
        return min(levels, (param("max_levels") or levels) + 2)
    if encoder in _BY_PARAMETER:
        return min(param(_BY_PARAMETER[encoder]) or levels, levels)
    if encoder in ("binary", "basen"):
        return ceil(log(levels + 1, param("base") or 2))
    if encoder == "cyclic":
        return 2 * param("n_harmonics") if param("basis") == "harmonics" else param("n_splines")
    if encoder == "ngrams":
        return param("n_components") or param("max_features")
    if encoder == "multi_hot":
        return min(levels, param("max_items") or levels)
    return 0 if encoder == "drop" else target_width if CATALOGUE[encoder].supervised is True else 1


def widest_allowed(n_rows: int) -> int:
    """The most outputs for which a dense matrix of these rows stays within 2 GiB."""
    return min(_MAX_WIDTH, max(64, _MAX_CELLS // n_rows))
