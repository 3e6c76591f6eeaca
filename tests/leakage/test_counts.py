import numpy as np
import pandas as pd
import pytest

from encadvisor import make_encoder


@pytest.mark.parametrize("is_grouped", [True, False])
def test_a_count_leaves_out_the_rows_own_group(is_grouped):
    """Most customers have one invoice of many rows, so a new invoice's customer is mostly unseen."""
    random = np.random.default_rng(0)
    invoice = np.repeat(np.arange(1600), 10)
    table = pd.DataFrame({"customer": random.integers(8000, size=1600)[invoice]})
    known, groups = table[:12_000], {"groups": invoice[:12_000]} if is_grouped else {}
    encoder = make_encoder("count")
    trained_on = encoder.fit_transform(known, random.normal(size=12_000), **groups)
    assert (abs(trained_on.mean() - encoder.transform(table[12_000:]).mean()) < 1) == is_grouped
