"""Estimates how many outputs a view gives, from the number of levels alone."""

from collections.abc import Mapping
from typing import Any

from encadvisor.encoders import CATALOGUE

_MAX_CELLS = 2**28
_MAX_WIDTH = 20_000


def estimate_width(encoder: str, params: Mapping[str, Any], levels: int, target_width: int) -> int:
    cls = CATALOGUE[encoder]
    own = {name: value for name, value in params.items() if name in cls.__dataclass_fields__}
    return cls(**own).estimate_width(levels, target_width)


def widest_allowed(n_rows: int) -> int:
    """The most outputs for which a dense matrix of these rows stays within 2 GiB."""
    return min(_MAX_WIDTH, max(64, _MAX_CELLS // n_rows))
