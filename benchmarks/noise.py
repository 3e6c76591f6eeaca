"""Is the reported score honest? On tables of pure noise the AUC should be 0.5: `python -m benchmarks.noise`."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from encadvisor import advise

N_TABLES, N_ROWS, N_COLUMNS, N_LEVELS, N_TRIALS = 20, 600, 12, 150, 40


def main() -> None:
    scores = []
    for seed in range(N_TABLES):
        random = np.random.default_rng(seed)
        table = pd.DataFrame(random.integers(N_LEVELS, size=(N_ROWS, N_COLUMNS))).map("level {}".format)
        y = random.integers(2, size=N_ROWS)
        scores.append(
            advise(table, y, LogisticRegression(), scoring="roc_auc", n_trials=N_TRIALS, progress=False).score
        )
        print(scores[-1], flush=True)
    print(f"Mean AUC {np.mean([each.value for each in scores]):.3f}")
    print(f"{sum(each.low <= 0.5 <= each.high for each in scores)} of {N_TABLES} intervals hold 0.5")
    print(f"The widest is {max(each.high - each.low for each in scores):.3f}")


if __name__ == "__main__":
    main()
