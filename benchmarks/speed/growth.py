"""`profile` and default `advise` on a table that is large in one way, and on one a tenth as large."""

from collections.abc import Iterator

from sklearn.linear_model import LogisticRegression, Ridge

from benchmarks.speed.inputs import generated
from benchmarks.speed.timing import Timing, fastest
from encadvisor import advise, profile

SHAPES = {
    "rows-200k": {"n_rows": 200_000, "n_strings": 10, "n_levels": 40_000},
    "rows-2M": {"n_rows": 2_000_000, "n_strings": 10, "n_levels": 40_000},
    "columns-100": {"n_rows": 5000, "n_strings": 50, "n_levels": 20, "n_numbers": 50},
    "columns-1000": {"n_rows": 5000, "n_strings": 500, "n_levels": 20, "n_numbers": 500},
    "classes-5": {"n_rows": 10_000, "n_strings": 5, "n_levels": 200, "n_numbers": 5, "n_classes": 5},
    "classes-50": {"n_rows": 10_000, "n_strings": 5, "n_levels": 200, "n_numbers": 5, "n_classes": 50},
    "strings-100k": {"n_rows": 200_000, "n_strings": 1, "n_levels": 100_000, "n_numbers": 2},
    "strings-1M": {"n_rows": 2_000_000, "n_strings": 1, "n_levels": 1_000_000, "n_numbers": 2},
}


def grown(shape: str) -> Iterator[Timing]:
    table, model = generated(**SHAPES[shape]), LogisticRegression() if "n_classes" in SHAPES[shape] else Ridge()
    yield Timing("profile", fastest(lambda: profile(table)))
    yield Timing("advise, with search", fastest(lambda: advise(table, "y", model, progress=False)))
