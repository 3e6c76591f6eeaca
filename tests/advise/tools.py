"""Small tables and watchful models for the end-to-end tests."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from encadvisor import advise, make_encoder

# A user's rule that hides every category from the model, until the search finds the way back.
POOR_RULES = """
[[rule]]
id = "poor"
when = { kind = "nominal" }
use = ["count"]
try = ["onehot"]
additive = false
reason = "Counts, whatever the column."
"""


def quick(df, y="y", model="linear", **options):
    return advise(df, y, model, **{"n_trials": 0, "progress": False, **options})


def shop(n_rows=150, task="binary", seed=0):
    """`city` and `spend` both bear on `y`."""
    random = np.random.default_rng(seed)
    city, spend = random.integers(6, size=n_rows), random.normal(size=n_rows).round(3)
    signal = np.array([2, -2, 1, -1, 3, -3])[city] + spend + random.normal(size=n_rows)
    y = {
        "binary": np.where(signal > 0, "stay", "churn"),
        "multiclass": np.array(["blue", "green", "red"])[np.digitize(signal, [-1, 1])],
        "regression": signal + 20,
    }[task]
    return pd.DataFrame(
        {"city": np.array(["Oslo", "Lima", "Pune", "Kobe", "Graz", "Cork"])[city], "spend": spend, "y": y}
    )


def noise(n_rows, n_columns, n_levels, seed=0):
    random = np.random.default_rng(seed)
    columns = {f"c{k}": words(random.integers(n_levels, size=n_rows)) for k in range(n_columns)}
    return pd.DataFrame({**columns, "y": random.integers(2, size=n_rows)})


def words(codes):
    """A made-up name for each code, with no order or structure to find."""
    letters = np.random.default_rng(1).choice(list("abcdefghijklmnopqrstuvwxyz"), (codes.max() + 1, 7))
    return np.array(["".join(row) for row in letters])[codes]


def dense(output):
    return output.toarray() if sparse.issparse(output) else np.asarray(output, dtype=float)


def outputs_of(advice, df, column):
    """The outputs that come from this column alone."""
    own = [output.columns == (column,) for output in advice.transformer.outputs_]
    return dense(advice.transformer.transform(df))[:, own]


def story(advice):
    """The trials, less their timings."""
    return [(trial.move, trial.outcome, trial.value) for trial in advice.trials]


def hooked(on_fit):
    """A ridge that first calls `on_fit(X)`."""

    class Hooked(Ridge):
        def fit(self, X, y, sample_weight=None):
            on_fit(X)
            return super().fit(X, y, sample_weight)

    return Hooked()


def watch_splits(df, **options):
    """The advice, and the rows that each model was trained and then asked on."""
    splits = []

    class Watcher(Ridge):
        def fit(self, X, y, sample_weight=None):
            self.rows_ = X[:, 0]
            return super().fit(X, y, sample_weight)

        def predict(self, X):
            # A baseline scales the row numbers. The final model has all rows, and is asked only to explain itself.
            if not (self.rows_ % 1).any() and len(self.rows_) < len(df) and len(np.unique(X[:, 0])) == len(X):
                splits.append((self.rows_.astype(int), X[:, 0].astype(int)))
            return super().predict(X)

    numbered = df.copy()
    numbered.insert(0, "row", np.arange(len(df)))
    advice = quick(numbered, model=Watcher(), columns={"row": make_encoder("number")}, **options)
    assert splits
    return advice, splits
