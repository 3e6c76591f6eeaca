"""What each library must be told so that it takes our outputs, stays quiet and writes no files."""

from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.models.parts import Part

QUADRATIC = "sklearn.discriminant_analysis.Quadratic"
LEAST_RIDGE = 0.01
_THREADS = ("n_jobs", "num_threads", "num_thread", "nthread", "nthreads")


def settings_for(part: Part, X: Any, y: Array, one_thread: bool) -> dict[str, Any]:
    categories = X.select_dtypes("category").columns.tolist() if isinstance(X, pd.DataFrame) else []
    given, own = part.params.keys(), dict[str, Any]()
    if part.library == "catboost":
        own |= {"allow_writing_files": False} | ({"save_snapshot": False} if "save_snapshot" in given else {})
        if categories:
            own["cat_features"] = tuple(categories)
        if not {"verbose", "silent", "logging_level"} & given:
            own["verbose"] = False
    elif part.library == "xgboost" and categories:
        own["enable_categorical"] = True
    elif part.library == "lightgbm" and not {"verbose", "verbosity"} & given:
        own["verbose"] = -1
    elif part.is_a(QUADRATIC) and lacks_ridge(part) and _is_collinear(X, y, part.params["tol"]):
        own["reg_param"] = LEAST_RIDGE
    if one_thread:
        unset_means_all = {"lightgbm": ["n_jobs"], "xgboost": ["n_jobs"], "catboost": ["thread_count"]}
        own |= dict.fromkeys([*unset_means_all.get(part.library, ()), *(given & _THREADS)], 1)
    return own


def lacks_ridge(quadratic: Part) -> bool:
    return not quadratic.params["reg_param"] and not quadratic.params.get("shrinkage")


def _is_collinear(X: Array, y: Array, tolerance: float) -> bool:
    """Within any class, with room to spare for a wrapper that fits on a part of the rows."""
    spreads = (np.atleast_2d(np.cov(X[y == label], rowvar=False, bias=True)) for label in np.unique(y))
    return any(np.linalg.eigvalsh(each)[0] <= 10 * tolerance for each in spreads)
