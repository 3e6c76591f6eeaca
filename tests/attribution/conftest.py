import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def flats():
    """A rent of known parts. `pets` matters only with a `garden`, and `noise` not at all."""
    random, n_rows = np.random.default_rng(0), 900
    table = pd.DataFrame(
        {
            "district": random.choice(["north", "south", "harbour"], n_rows),
            "area": random.uniform(20, 120, n_rows),
            "rooms": random.integers(1, 5, n_rows),
            "garden": random.random(n_rows) < 0.5,
            "pets": random.choice(["yes", "no"], n_rows),
            "noise": random.normal(size=n_rows),
            "flat_id": [f"zzF{k:05d}" for k in range(n_rows)],
        },
        index=np.arange(n_rows)[::-1] * 3,
    )
    rent = 500 + table["district"].map({"north": 0, "south": 100, "harbour": 300}) + 5 * table["area"]
    rent += 40 * table["rooms"] + 200 * (table["garden"] & (table["pets"] == "yes"))
    return table.assign(rent=rent + random.normal(0, 20, n_rows))
