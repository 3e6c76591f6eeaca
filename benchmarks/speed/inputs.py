"""Generated tables, each with a target `y` that its first columns partly explain."""

import numpy as np
import pandas as pd

_TELLING_COLUMNS = 5


def generated(n_rows: int, n_strings: int, n_levels: int, n_numbers: int = 0, n_classes: int = 0) -> pd.DataFrame:
    """Levels are random words of equal frequency. With no classes, the target is an amount."""
    random = np.random.default_rng(0)
    columns, signal = {}, random.normal(size=n_rows)
    for k in range(n_strings):
        words = random.integers(ord("a"), ord("z") + 1, (n_levels, 8), dtype=np.uint32).view("U8")[:, 0]
        codes = random.permutation(n_rows) % n_levels
        columns[f"word{k}"] = pd.Series(words).take(codes).array
        if k < _TELLING_COLUMNS:
            signal += random.normal(size=n_levels)[codes] / 2
    for k in range(n_numbers):
        columns[f"amount{k}"] = random.normal(size=n_rows)
        if k < _TELLING_COLUMNS:
            signal += np.sin(2 * columns[f"amount{k}"])
    return pd.DataFrame({**columns, "y": pd.qcut(signal, n_classes, labels=False) if n_classes else signal})
