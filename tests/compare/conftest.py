import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def shops():
    """Sales hang on `shop`, in no order, and rise with `size`. `colour` is noise."""
    random, n_rows = np.random.default_rng(0), 600
    shop, size = random.integers(30, size=n_rows), random.integers(3, size=n_rows)
    price = random.normal(size=n_rows)
    return pd.DataFrame(
        {
            "shop": [f"shop {chr(97 + each % 26)}{chr(97 + each // 26)}" for each in shop],
            "size": np.array(["small", "medium", "large"])[size],
            "colour": random.choice(["red", "green", "blue", "grey"], n_rows),
            "price": price,
            "sales": random.normal(0, 2, 30)[shop] + size + price + random.normal(size=n_rows),
        }
    )
