"""How to talk to a transformer that is not ours: what it is handed, and what it gives back."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from encadvisor.arrays import Array, Block
from encadvisor.errors import InputError
from encadvisor.reading.dates.parts import as_moments
from encadvisor.table import Column, Target
from encadvisor.table.intake import library_of

# category_encoders' only classes that do not average class numbers as if they were amounts.
_KNOW_CLASSES = ("CountTargetEncoder", "PolynomialWrapper")


def _tags(estimator: Any) -> Tags | None:
    try:
        return get_tags(estimator)
    except AttributeError:  # not derived from scikit-learn's base class
        return None


def _estimators_in(transformer: Any) -> Iterator[Any]:
    yield transformer
    if hasattr(transformer, "get_params"):
        yield from (value for value in transformer.get_params().values() if hasattr(value, "fit"))


def declares_target(transformer: Any) -> bool:
    """Whether it, or anything inside it, says that it needs y."""
    return any((tags := _tags(each)) and tags.target_tags.required for each in _estimators_in(transformer))


def takes_series(transformer: Any) -> bool:
    """Whether it reads a list of texts, as the vectorizers do, and not a table."""
    while isinstance(transformer, Pipeline):
        transformer = transformer.steps[0][1]
    tags = _tags(transformer)
    return tags is not None and not tags.input_tags.two_d_array


def targets_for(transformer: Any, target: Target) -> list[Array]:
    """The target, or each class against the rest for a transformer that would average the class numbers."""
    theirs = [each for each in _estimators_in(transformer) if library_of(each) == "category_encoders"]
    averages = any(map(declares_target, theirs)) and not any(type(each).__name__ in _KNOW_CLASSES for each in theirs)
    return list(target.responses.T) if averages else [target.values]


def prepared(transformer: Any, names: Sequence[str], target: Target | None, seed: int) -> Any:
    """A clone with those parameters settled that it would otherwise guess or draw."""
    transformer = clone(transformer, safe=False)
    if not hasattr(transformer, "get_params"):
        return transformer
    settled: dict[str, Any] = {}
    for key, value in transformer.get_params().items():
        name = key.rpartition("__")[2]
        if name == "random_state" and value is None:
            settled[key] = seed
        elif name == "as_new":  # one of our own encoders inside it: the cross-fitting is done outside
            settled[key] = True
        elif name == "target_type" and value == "auto" and target is not None and target.kind == "regression":
            settled[key] = "continuous"  # whole amounts would be taken for classes
        elif key == "cols" and value is None and library_of(transformer) == "category_encoders":
            settled[key] = list(names)  # numbers would pass through unencoded
    return transformer.set_params(**settled) if settled else transformer


def as_series(column: Column, storage: str) -> pd.Series:
    """A column's values, stored as they were at fit."""
    if storage == "number":
        return pd.Series(column.numbers)
    if storage == "text":
        return pd.Series(np.array([*column.texts, np.nan], dtype=object)[column.codes], dtype=object)
    moments = as_moments(column)
    return pd.Series(pd.DatetimeIndex([*moments.values, pd.NaT])[moments.codes])


def fitted(transformer: Any, data: Any, y: Array | None, weights: Array | None) -> Any:
    """A fitted clone."""
    model = clone(transformer, safe=False)
    weighted = weights is not None and has_fit_parameter(model, "sample_weight")
    with config_context(transform_output="default"):
        model.fit(data.copy(), y, **({"sample_weight": weights} if weighted else {}))
    return model


def transformed(model: Any, data: Any) -> tuple[Block, list[str] | None]:
    """Its output as floats, and the outputs' names if it gives any."""
    with config_context(transform_output="default"):
        output = model.transform(data.copy())
    if sparse.issparse(output):
        block = sparse.csr_matrix(output, dtype=float)
    else:
        try:
            values = np.asarray(output)
            if values.dtype.kind in "mM":  # as floats, their unit would depend on the batch
                raise TypeError(f"their dtype is {values.dtype}")
            block = pd.DataFrame(values).to_numpy(dtype=float, na_value=np.nan, copy=True)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{type(model).__name__} gave values that are not numbers ({error}). "
                "Follow it with an encoder in a pipeline, or choose one such as 'onehot'."
            ) from error
    return block, [str(name) for name in output.columns] if hasattr(output, "columns") else None


def output_names(model: Any, width: int) -> list[str] | None:
    try:
        names = [str(name) for name in model.get_feature_names_out()]
    except AttributeError:  # the transformer, or a step of it, does not name its outputs
        return None
    return names if len(names) == width else None
