"""Counts the false alarms of `check` on held-out rows, and the planted faults that it finds in 200 of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

BATCH_ROWS = 200
N_BATCHES = 5
FACTORS = (2.2, 1000)
_LEAST_LEVEL_SHARE = 0.05
_LEAST_FILLED = 0.2


def measure(advice: Any, later: pd.DataFrame) -> dict[str, Any]:
    """Each figure is a pair: how many, and out of how many."""
    transformer = advice.transformer
    batches = [later.sample(min(BATCH_ROWS, len(later)), random_state=seed) for seed in range(N_BATCHES)]
    outcomes = {
        "alarm, all held-out rows": [transformer.check(later)["drifted"].any()],
        "alarm, 200 of them": [transformer.check(each)["drifted"].any() for each in batches],
    }
    for fault, changed in faults(advice, batches[0]):
        drifted = transformer.check(batches[0].assign(**changed))["drifted"]
        outcomes[f"found, {fault}"] = drifted[list(changed)].tolist()
    return {name: (int(np.sum(each)), len(each)) for name, each in outcomes.items()}


def faults(advice: Any, rows: pd.DataFrame) -> Iterator[tuple[str, dict[str, pd.Series]]]:
    """Each kind of fault in every column that can have it. Columns are judged apart, so all can be changed at once."""
    used = rows[advice.transformer.columns_used_]
    filled = [name for name in used if used[name].notna().mean() >= _LEAST_FILLED]
    yield "column gone empty", {name: used[name].mask(used[name].notna()) for name in filled}
    shares = {
        name: used[name].value_counts() / len(used)
        for name in filled
        if advice.profile[name].kind in ("nominal", "ordinal", "cyclic") and used[name].dtype.kind == "O"
    }
    common = {name: each.index[each >= _LEAST_LEVEL_SHARE] for name, each in shares.items()}
    for fault, place in (("commonest level renamed", 0), ("a level of about 5% renamed", -1)):
        renamed = {name: levels[place] for name, levels in common.items() if len(levels)}
        yield fault, {name: used[name].astype(object).replace(level, "renamed") for name, level in renamed.items()}
    amounts = [name for name in filled if advice.profile[name].kind == "numeric" and used[name].dtype.kind in "iuf"]
    amounts = [name for name in amounts if used[name].fillna(0).ne(0).mean() >= _LEAST_LEVEL_SHARE]
    for factor in FACTORS:
        yield f"unit changed, × {factor:g}", {name: used[name] * float(factor) for name in amounts}
