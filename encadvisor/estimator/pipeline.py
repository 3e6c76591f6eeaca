"""The pipeline that `advise` returns."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import config_context, get_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.metaestimators import available_if

from encadvisor.arrays import Block
from encadvisor.errors import InputError
from encadvisor.estimator.transformer import EncodingTransformer
from encadvisor.leakage.training import Training
from encadvisor.loss import Loss
from encadvisor.models import Features, Model
from encadvisor.models.column_parameters import names_for
from encadvisor.models.copying import copied
from encadvisor.models.fitting import with_names
from encadvisor.models.parts import Part, is_estimator
from encadvisor.models.relabelled import Relabelled
from encadvisor.models.stopping import VALIDATION_ROWS
from encadvisor.profiling.text.target import lacks_target, merged_spellings, stand_ins, with_one_spelling
from encadvisor.table import Table, to_column
from encadvisor.table.exposure import weighted_by
from encadvisor.table.intake import is_partitioned

_PER_ROW = ("sample_weight", "groups")


@dataclass(frozen=True, eq=False)
class _Origin:
    """What a refit must know, since the fitted model's parameters speak of outputs and no longer of columns.

    Attributes:
        features: The columns that the model's parameters count.
        loss, constrained: The loss, and the monotone columns, that the transformer got from the model.
        given: The model as the user gave it, unfitted.
        fitted, params: What it became, and the parameters that this had when it was fitted.
        named: Whether that got the outputs as a frame.
    """

    features: Features
    loss: Loss
    constrained: frozenset[Hashable]
    given: Any = None
    fitted: Any = None
    params: Mapping[str, Any] = field(default_factory=dict)
    named: bool = False


def _served(name: str) -> Any:
    inherited: Callable[..., Any] = getattr(Pipeline, name)

    @wraps(inherited)
    def method(self: AdvisedPipeline, *args: Any, **params: Any) -> Any:
        steps = [
            (title, self._serving(step) if isinstance(step, EncodingTransformer) else step)
            for title, step in self.steps
        ]
        with config_context(transform_output="default"):
            return getattr(Pipeline(steps), name)(*args, **params)

    return available_if(lambda self: hasattr(self.steps[-1][1], name))(method)


class AdvisedPipeline(Pipeline):
    """A `Pipeline` that predicts for every row as for a new one, so a record has one answer.

    Fitting it puts a fitted copy of the model in the last step, as `advise` did: on out-of-fold values, with the
    parameters that name columns carried to the outputs. A pickle of it holds nothing about single training rows.
    """

    predict = _served("predict")
    predict_proba = _served("predict_proba")
    predict_log_proba = _served("predict_log_proba")
    decision_function = _served("decision_function")
    score_samples = _served("score_samples")
    _score = _served("score")

    steps: list[tuple[str, Any]]
    _origin: _Origin | None = None

    @classmethod
    def of(cls, transformer: EncodingTransformer, inputs: Any, model: Model, training: Training) -> AdvisedPipeline:
        """Fit the model behind a fitted transformer, whose training rows gave these inputs."""
        pipeline = cls([("encode", transformer), ("model", model.estimator)])
        pipeline._fit_model(model, inputs, training, {})
        return pipeline

    @available_if(lambda self: hasattr(self.steps[-1][1], "score"))  # type: ignore[untyped-decorator]
    def score(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Any:
        """The model's own score. With a column of exposures, `y` holds totals as at fit, and their rates are scored."""
        if (exposure := getattr(self.steps[0][1], "exposure", None)) is not None:
            rates = Training.of(Table.of(X), y, sample_weight=sample_weight, exposure=exposure)
            y, sample_weight = rates.target.values, rates.weights
        return self._score(X, y, sample_weight=sample_weight, **params)

    def model_inputs(self, table: Table) -> Any:
        """What the model is given when it predicts for these rows."""
        return self.as_model_inputs(self._serving(self.steps[0][1]).encode(table), table)

    def as_model_inputs(self, blocks: Sequence[Block], table: Table) -> Any:
        """The same, from the values that each step gives for these rows."""
        transformer = self._serving(self.steps[0][1])
        inputs = transformer.contained(blocks, table)
        return with_names(inputs, transformer.outputs_) if transformer.asks_for_frames else inputs

    def fit(self, X: Any, y: Any = None, **params: Any) -> AdvisedPipeline:
        X, y, params = _with_clean_target(X, y, params)
        with config_context(transform_output="default"), warnings.catch_warnings():
            # LightGBM's newer form does not encode the labels.
            warnings.filterwarnings("ignore", "The argument 'eval_set' is deprecated")
            if self._origin is None or not self._has_its_two_steps:
                self._origin = None
                return super().fit(X, y, **params)
            self._refit(self._origin, X, y, *self._by_step(params))
        return self

    def _refit(self, origin: _Origin, X: Any, y: Any, for_encoder: dict[str, Any], for_model: dict[str, Any]) -> None:
        transformer, given = self.steps[0][1], self._model_as_given()
        if y is None:
            raise InputError("The pipeline requires y to be passed, but the target y is None.")
        if is_partitioned(X):  # which rows the model gets is known only to the encoder, so they share these
            for_encoder = {name: for_model.pop(name) for name in _PER_ROW if name in for_model} | for_encoder
        rows = transformer.given(X, y, **for_encoder)
        table, y = rows.table, rows.per_row["y"]
        naming = {name: for_model.pop(name) for name in names_for(Part(given)) if name in for_model}
        asked = {name: each for name, each in (transformer.monotone or {}).items() if name not in origin.constrained}
        estimator = copied(given).set_params(**naming)
        model = Model.of(estimator, table.aligned(y, "y"), transformer.random_state, origin.features, asked)
        transformer.monotone = model.monotone.directions or None
        if model.loss != origin.loss:
            transformer.loss = str(model.loss)
        inputs, training = transformer.fit_for_model(rows)

        own = Training.of(table, **{name: for_model.pop(name, None) for name in _PER_ROW})
        # Weights that were passed to the encoder alone stay there, as in any pipeline. A column's are for both.
        are_shared = is_partitioned(X) or (own.weights is None and for_encoder.get("sample_weight") is None)
        weights = training.weights if are_shared else weighted_by(training.exposure, own.weights)
        training = replace(training, weights=weights, groups=training.groups if own.groups is None else own.groups)
        model.check_target(training.target)
        self._fit_model(model, inputs, training, for_model, given)

    def _fit_model(
        self, model: Model, inputs: Any, training: Training, params: Mapping[str, Any], given: Any = None
    ) -> None:
        transformer = self.steps[0][1]
        named = (model.takes_frames or transformer.asks_for_frames) and not sparse.issparse(inputs)
        encoder = transformer.serving(named)
        params = {
            name: _encoded(value, encoder) if name.rpartition("__")[2] in VALIDATION_ROWS else value
            for name, value in params.items()
        }
        fitted = model.fitted(inputs, training, transformer.outputs_, named=named, params=params)
        self.steps = [self.steps[0], (self.steps[1][0], fitted)]
        constrained = frozenset(model.monotone.directions).difference(model.monotone.asked)
        given = model.estimator if given is None else given
        self._origin = _Origin(model.features, model.loss, constrained, given, fitted, _params_of(fitted), named)

    @property
    def _has_its_two_steps(self) -> bool:
        steps = [step for _, step in self.steps]
        return len(steps) == 2 and isinstance(steps[0], EncodingTransformer) and is_estimator(steps[1])

    def _serving(self, transformer: EncodingTransformer) -> EncodingTransformer:
        origin = self._origin
        return transformer.serving(origin.named if origin and origin.fitted is self.steps[-1][1] else None)

    def _by_step(self, params: Mapping[str, Any]) -> list[dict[str, Any]]:
        if get_config()["enable_metadata_routing"]:
            routed = process_routing(self, "fit", **params)
            return [dict(routed[self.steps[0][0]]["fit_transform"]), dict(routed[self.steps[1][0]]["fit"])]
        by_step: dict[str, dict[str, Any]] = {name: {} for name, _ in self.steps}
        for key, value in params.items():
            step, _, name = key.partition("__")
            if step not in by_step or not name:
                raise InputError(f"Say which step {key!r} is for, as in {self.steps[1][0]}__{key}=...")
            by_step[step][name] = value
        return list(by_step.values())

    def _model_as_given(self) -> Any:
        """Unfitted and in the user's terms, with whatever was set on the last step since."""
        last, origin = self.steps[-1][1], self._origin
        if origin is None or origin.fitted is not last:
            return copied(last)
        changed = {
            name: value
            for name, value in _params_of(last).items()
            if value is not origin.params.get(name) and repr(value) != repr(origin.params.get(name))
        }
        given = copied(origin.given).set_params(**copied(changed))
        if requests := getattr(_unwrapped(last), "_metadata_request", None):  # as `clone` keeps them
            given._metadata_request = clone(requests, safe=False)
        return given

    def __sklearn_clone__(self) -> AdvisedPipeline:
        if self._origin is None or not self._has_its_two_steps:
            return super().__sklearn_clone__()
        steps = [clone(self.steps[0], safe=False), (self.steps[1][0], self._model_as_given())]
        other = type(self)(**self.get_params(deep=False) | {"steps": steps})
        other._origin = _Origin(self._origin.features, self._origin.loss, self._origin.constrained)
        return other

    def __getstate__(self) -> dict[str, Any]:
        steps = [
            (name, step.without_rows() if isinstance(step, EncodingTransformer) else step) for name, step in self.steps
        ]
        return {**super().__getstate__(), "steps": steps}


def _with_clean_target(X: Any, y: Any, params: dict[str, Any]) -> tuple[Any, Any, dict[str, Any]]:
    """So that a refit on the raw labels has the classes that `advise` found."""
    if is_partitioned(X) or np.ndim(y) != 1 or (target := to_column(None, y)).storage != "text":
        return X, y, params
    if merged_spellings(target):
        clean = with_one_spelling(target)
        y = pd.Series(
            np.array([*clean.texts, None], dtype=object)[clean.codes],
            y.index if isinstance(y, pd.Series) else None,
            name=getattr(y, "name", None),
        )
    if stand_ins(target):
        rows = np.flatnonzero(~lacks_target(target))
        per_row = [name for name, value in params.items() if hasattr(value, "__len__") and len(value) == len(target)]
        return (
            _safe_indexing(X, rows),
            _safe_indexing(y, rows),
            params | {name: _safe_indexing(params[name], rows) for name in per_row},
        )
    return X, y, params


def _unwrapped(fitted: Any) -> Any:
    return fitted.estimator if isinstance(fitted, Relabelled) else fitted


def _params_of(fitted: Any) -> dict[str, Any]:
    return _unwrapped(fitted).get_params()


def _encoded(rows: Any, encoder: EncodingTransformer) -> Any:
    """Validation rows in any of the libraries' forms: a table, a pair of a table and its target, or several of them."""
    if isinstance(rows, list):
        return [_encoded(each, encoder) for each in rows]
    if isinstance(rows, tuple):
        is_pair = len(rows) == 2 and np.ndim(rows[1]) == 1
        return (_encoded(rows[0], encoder), rows[1]) if is_pair else tuple(_encoded(each, encoder) for each in rows)
    if not _is_encoded(rows, encoder):
        return encoder.transform(rows)
    return with_names(rows, encoder.outputs_) if encoder.asks_for_frames else rows


def _is_encoded(rows: Any, encoder: EncodingTransformer) -> bool:
    names, schema = list(encoder.get_feature_names_out()), encoder.program_.schema
    if hasattr(rows, "columns"):
        return list(rows.columns) == names and not set(schema.inputs) <= set(names)
    if not hasattr(rows, "shape"):  # the library's own container, such as CatBoost's Pool
        return True
    return rows.shape[1] == len(names) and (schema.named or len(names) != len(schema.columns))
