"""Which tables raise a suspicion of a leak or of groups: `python -m benchmarks.suspicions FOLDER`.

The folder is that of `benchmarks.quality`. Its tables hold no leak, so any leak is a false alarm. So are groups in a
table that has none. A table with groups is run with and without them.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from benchmarks.quality.tables import Source, in_folder
from encadvisor import advise


def sampled(source: Source, most_rows: int) -> pd.DataFrame:
    """With groups whole."""
    frame = source.read()
    units = pd.factorize(frame[source.groups], use_na_sentinel=False)[0] if source.groups else np.arange(len(frame))
    return frame[np.random.default_rng(0).random(units.max() + 1)[units] < most_rows / len(frame)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=20_000)
    arguments = parser.parse_args()
    sources, alarmed = in_folder(arguments.folder), set()
    for name, source in sources.items():
        frame = sampled(source, arguments.rows)
        model = HistGradientBoostingRegressor() if source.regression else HistGradientBoostingClassifier()
        for groups in dict.fromkeys([None, source.groups]):
            advice = advise(frame, source.target, model, groups=groups, n_trials=0, progress=False)
            raised = [(each.topic, each.column) for each in advice.suspicions if each.topic in ("leak", "groups")]
            if any(topic == "leak" or not source.groups for topic, _ in raised):
                alarmed.add(name)
            print(f"{name}, groups={groups!r}: {raised}", flush=True)
    print(f"False alarms in {len(alarmed)} of {len(sources)} tables: {', '.join(sorted(alarmed))}")


if __name__ == "__main__":
    main()
