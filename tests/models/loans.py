"""A table on which an unconstrained model is neither monotone nor additive."""

import numpy as np
import pandas as pd
from advise.tools import quick

N_ROWS = 300
FEW = {"n_estimators": 20, "learning_rate": 0.3, "n_jobs": 1}
CAT = {"iterations": 20, "learning_rate": 0.3, "depth": 3, "thread_count": 1}
SIZES = ["small", "medium", "large"]


def loans(n_rows=N_ROWS, seed=0):
    random = np.random.default_rng(seed)
    city, income, debt = random.integers(4, size=n_rows), random.uniform(0, 10, n_rows), random.normal(size=n_rows)
    X = pd.DataFrame({"city": np.array(["Oslo", "Lima", "Pune", "Kobe"])[city], "income": income, "debt": debt})
    y = 0.4 * income + 1.5 * np.sin(income) - debt * (1 + city % 2) + city + random.normal(size=n_rows) / 2
    return X.round(2), y + 10


def as_classes(y):
    return np.where(y > np.median(y), "yes", "no")


def advised(X, y, model, **options):
    """Scored on one split, which is enough here and saves fits."""
    rows = np.arange(len(X))
    return quick(X, y, model, **{"cv": [(rows[: len(X) * 3 // 4], rows[len(X) * 3 // 4 :])], **options})


def along(pipeline, X, column, grid=None):
    """Predictions for 15 rows, by the values of a grid that runs past the training rows. For classes, of the last."""
    grid = np.linspace(X[column].min() - 3, X[column].max() + 3, 50) if grid is None else grid
    rows = X.iloc[np.arange(15).repeat(len(grid))].assign(**{column: np.tile(grid, 15)})
    if hasattr(pipeline, "predict_proba"):
        return pipeline.predict_proba(rows)[:, np.argmax(pipeline.classes_)].reshape(15, -1)
    return getattr(pipeline, "decision_function", pipeline.predict)(rows).reshape(15, -1)


def is_monotone(pipeline, X, column, direction, grid=None):
    return bool((direction * np.diff(along(pipeline, X, column, grid)) >= -1e-6).all())


def follows(pipeline, X, column, direction, grid=None):
    """Monotone, and not by ignoring the column."""
    ends = along(pipeline, X, column, grid)[:, [0, -1]]
    return is_monotone(pipeline, X, column, direction, grid) and direction * np.diff(ends).mean() > 0.05
