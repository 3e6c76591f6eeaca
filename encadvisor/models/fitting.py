"""One fit of a copy of the user's estimator, with its parameters carried to the plan's outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.models.column_parameters import ColumnParameter
from encadvisor.models.copying import copied, needs_rebuilding
from encadvisor.models.parts import Part
from encadvisor.models.routing import fit_routed, name_for
from encadvisor.models.settings import settings_for
from encadvisor.models.stopping import held_back, stopping_learner, stopping_params, stopping_settings
from encadvisor.program import Output


@dataclass(frozen=True, eq=False)
class Fitting:
    """All that a fit needs but its inputs. `params` are the user's own for `fit`."""

    estimator: Any
    y: Array
    training: Training
    outputs: Sequence[Output]
    carried: Sequence[ColumnParameter]
    params: Mapping[str, Any]
    one_thread: bool
    named: bool

    def __call__(self, X: Any) -> Any:
        model, y, training, params = Part(copied(self.estimator)), self.y, self.training, self.params
        stopper = stopping_learner(model, training, params)
        for part in model.everything:
            settings = {each.name: each.carried(self.outputs) for each in self.carried if each.path == part.path}
            settings |= settings_for(part, X, y, self.one_thread)
            part.estimator.set_params(**settings, **(stopping_settings(part) if part is stopper else {}))
        if any(map(needs_rebuilding, model.everything)):
            model = Part(copied(model.estimator))
        X = with_names(X, self.outputs) if self.named else X
        if stopper is not None:
            self._check_no_params_by_row(stopper)
            learn, stop = held_back(stopper, training)
            weights = None if training.weights is None else training.weights[stop]
            ours = stopping_params(stopper, _rows(X, stop), y[stop], weights)
            params = {**{name_for(stopper, name): each for name, each in ours.items() if each is not None}, **params}
            X, y, training = _rows(X, learn), y[learn], training.take(learn)
        return fit_routed(model, X, y, training, params)

    def _check_no_params_by_row(self, stopper: Part) -> None:
        for name, value in self.params.items():
            if getattr(value, "shape", ())[:1] == (self.training.n_rows,):
                raise InputError(
                    f"{name} has a value for each row, so we cannot hold rows back for {stopper.name} to stop on. "
                    "Pass those rows too, as model__eval_set."
                )


def with_names(X: Any, outputs: Sequence[Output]) -> Any:
    return pd.DataFrame(X, columns=[each.name for each in outputs], copy=False) if isinstance(X, np.ndarray) else X


def labels_of(training: Training) -> Array:
    labels = training.target.labels
    return labels.astype(object) if labels.dtype.kind == "U" else labels


def _rows(X: Any, rows: Array) -> Any:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]
