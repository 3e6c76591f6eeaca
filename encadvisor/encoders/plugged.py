"""Any scikit-learn or category_encoders transformer as an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy.blocks import dense, indicators, side_by_side
from encadvisor.encoders import foreign
from encadvisor.encoders.base import Encoder, Learnt, encoder, outputs_of
from encadvisor.errors import InputError
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.operations import (
    Number,
    Opaque,
    Operation,
    Values,
)
from encadvisor.program.outputs import Container, Output, legal_names
from encadvisor.table import Table, Task
from encadvisor.table.column import Storage


def as_encoder(transformer: Any) -> Encoder:
    """One of our encoders as it is, and any other transformer, or "passthrough", wrapped as one."""
    if isinstance(transformer, Encoder):
        return transformer
    _check_transformer(transformer)
    return PluggedEncoder(transformer=transformer)


def _check_transformer(transformer: Any) -> None:
    usable = hasattr(transformer, "fit") and hasattr(transformer, "transform") and not isinstance(transformer, type)
    if not usable and transformer != "passthrough":
        raise InputError(
            f"transformer must be an object with fit and transform, or 'passthrough', got {transformer!r}."
        )


@encoder()
class PluggedEncoder(Encoder):
    """Runs a transformer on a pandas frame of the fields, and cross-fits it if its output depends on the target.

    Missing values reach it as NaN, or as "" for a text vectorizer. What an unseen level gets is up to it.

    Parameters:
        transformer: Anything with `fit` and `transform`, or "passthrough".
        task, random_state: As for a supervised encoder. The seed also fills an unset `random_state`.
    """

    transformer: Any = "passthrough"
    task: Task = "auto"
    random_state: int = 0

    operations: ClassVar[tuple[type[Operation], ...]] = (Opaque,)

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        """What fitting showed. Before that, only what the transformer declares."""
        return self.supervised_ if hasattr(self, "supervised_") else foreign.declares_target(self.transformer)

    def _may_read_target(self) -> bool:
        return bool(self.transformer != "passthrough")

    def _container(self) -> Container:
        return "sparse" if getattr(self, "sparse_", False) else "dense"

    def _learn(self, table: Table, training: Training) -> Learnt:
        _check_transformer(self.transformer)
        if self.transformer == "passthrough":
            return Learnt.joined(Learnt(_as_it_is(field, table), outputs_of([field], [""])) for field in self.fields_)
        self.labels_ = _labels([field.name for field in self.fields_])
        storages = [field.of(table).storage for field in self.fields_]
        feed = _Feed(
            tuple(zip(self.labels_, self.fields_, storages, strict=True)), foreign.takes_series(self.transformer)
        )
        if feed.as_series and len(self.fields_) != 1:
            raise InputError(f"{type(self.transformer).__name__} reads one column of text, got {self.labels_}.")
        template = foreign.prepared(self.transformer, self.labels_, training.known_target, training.seed)
        data = feed(table)
        blind = self._fit_without_target(template, data, training)
        self.supervised_ = blind is None
        targets: Sequence[Array | None]
        if self.supervised_:
            targets = foreign.targets_for(template, training.target)
            self.models_ = [foreign.fitted(template, data, y, training.weights) for y in targets]
        else:
            targets, self.models_ = [None], [blind]
        blocks, names, by_fold = [], [], []
        for model, y in zip(self.models_, targets, strict=True):
            block, own_names = _named_output(model, data)
            blocks.append(block)
            by_fold += [] if y is None else [_FoldModels.fitted(template, data, y, training, block, own_names)]
            names.append(own_names or [f"output{k + 1}" for k in range(block.shape[1])])
        if len(names) > 1:  # one model a class
            by_class = zip(names, training.target.classes, strict=True)
            names = [[f"{name}_{label}" for name in each] for each, label in by_class]
        block = side_by_side(blocks, table.n_rows)
        self.sparse_ = sparse.issparse(block)
        operation = Opaque(
            tuple(self.fields_), _Transform(feed, self.models_, block.shape[1], self.sparse_), block.shape[1]
        )
        outputs = [self._output(name) for each in names for name in each]
        own = training.out_of_fold(feed, data, partial(_in_own_folds, by_fold)) if by_fold else block
        return Learnt(operation, outputs, {operation: own})

    def _fit_without_target(self, template: Any, data: Any, training: Training) -> Any:
        """A model that has never seen the target, or None if the target matters to the transformer."""
        if training.known_target is None:
            return foreign.fitted(template, data, None, training.weights)
        if foreign.declares_target(template):
            return None

        def fit(y: Array | None) -> tuple[Any, Block]:
            model = foreign.fitted(template, data, y, training.weights)
            return model, foreign.transformed(model, data)[0]

        try:
            blind, output = fit(None)
        except Exception:  # each library refuses a missing y in its own way; any other fault recurs with y
            return None
        if _same(output, fit(training.target.values)[1]):
            return blind
        # Where it differs even from itself, the cause is chance, and the folds' outputs would not be comparable.
        return None if _same(output, fit(None)[1]) else blind

    def _output(self, name: str) -> Output:
        sources = [field for field, label in zip(self.fields_, self.labels_, strict=True) if name == label]
        if not any(label in name for label in self.labels_):
            name = f"{'_'.join(self.labels_[:3])}_{name}"
        return Output(name, tuple(dict.fromkeys(field.column for field in sources or self.fields_)))


@dataclass(frozen=True)
class _Feed:
    """Hands a transformer each field under its label, stored as it was at fit."""

    fields: tuple[tuple[str, Field, Storage], ...]
    as_series: bool

    def __call__(self, table: Table) -> Any:
        if self.as_series:
            return foreign.as_series(self.fields[0][1].of(table), "text").where(pd.notna, "")
        return pd.DataFrame(
            {label: foreign.as_series(field.of(table), storage) for label, field, storage in self.fields}
        )


@dataclass(frozen=True)
class _Transform:
    feed: _Feed
    models: Sequence[Any]
    width: int
    is_sparse: bool

    def __call__(self, table: Table) -> Block:
        block: Block = np.empty((0, self.width))
        if table.n_rows:  # most transformers refuse an empty batch
            data = self.feed(table)
            block = side_by_side([foreign.transformed(model, data)[0] for model in self.models], table.n_rows)
        return sparse.csr_matrix(block) if self.is_sparse else dense([block], table.n_rows)


def _as_it_is(field: Field, table: Table) -> Values:
    storage = field.of(table).storage
    return Number(field) if storage == "number" else Opaque((field,), partial(_as_objects, field, storage), 1)


def _as_objects(field: Field, storage: Storage, table: Table) -> Block:
    return foreign.as_series(field.of(table), storage).to_numpy(dtype=object)[:, None]


def _labels(names: list[str]) -> list[str]:
    """The columns' own names, by which a nested transformer may select them, unless two are alike."""
    return names if len(set(names)) == len(names) else legal_names(names)


def _same(first: Block, second: Block) -> bool:
    if first.shape != second.shape or sparse.issparse(first) != sparse.issparse(second):
        return False
    if sparse.issparse(first):
        return np.array_equal(first.indices, second.indices) and _same(first.data, second.data)
    return np.array_equal(first, second, equal_nan=True)


def _named_output(model: Any, data: Any) -> tuple[Block, list[str] | None]:
    block, names = foreign.transformed(model, data)
    return block, names or foreign.output_names(model, block.shape[1])


@dataclass(frozen=True, eq=False)
class _FoldModels:
    """For each fold, a clone fitted on the rows that the fold may see.

    A fold with nothing to learn from has None, and gets the `prior`: the outputs' means, or zeros if they are sparse.
    """

    models: list[Any]
    prior: Block
    names: list[str] | None

    @classmethod
    def fitted(
        cls, template: Any, data: Any, y: Array, training: Training, full: Block, names: list[str] | None
    ) -> _FoldModels:
        folds, models = training.folds, []
        for fold in range(len(folds)):
            seen, model = folds.training_rows(fold), None
            if len(seen) and (folds.of_row == fold).any():
                weights = None if training.weights is None else training.weights[seen]
                try:
                    model = foreign.fitted(template, data.iloc[seen].reset_index(drop=True), y[seen], weights)
                except ValueError as error:
                    # The first blocks of time may well be too few rows, or one class.
                    if not (folds.forward and 4 * len(seen) < len(y)):
                        name = type(template).__name__
                        message = f"{name} reads the target, but cannot be fitted on a fold: {error}"
                        raise InputError(message) from error
            models.append(model)
        if sparse.issparse(full):
            return cls(models, sparse.csr_matrix((1, full.shape[1])), names)
        is_needed = any(model is None for model in models)
        return cls(models, pd.DataFrame(full).mean().to_numpy()[None] if is_needed else full[:0].copy(), names)

    def __call__(self, data: Any, folds: Array) -> Block:
        members, is_sparse = (
            [np.flatnonzero(folds == fold) for fold in range(len(self.models))],
            sparse.issparse(self.prior),
        )
        parts = []
        for model, rows in zip(self.models, members, strict=True):
            if model is None or not len(rows):
                part = self.prior[np.zeros(len(rows), dtype=np.intp)]
            else:
                output = _named_output(model, data.iloc[rows].reset_index(drop=True))
                part = _aligned(*output, self.prior.shape[1], self.names)
            parts.append(sparse.csr_matrix(part) if is_sparse else dense([part], len(rows)))
        stacked = sparse.vstack(parts, format="csr") if is_sparse else np.concatenate(parts)
        return stacked[np.argsort(np.concatenate(members))]


def _in_own_folds(by_class: Sequence[_FoldModels], data: Any, folds: Array) -> Block:
    return side_by_side([each(data, folds) for each in by_class], len(folds))


def _aligned(block: Block, own_names: list[str] | None, width: int, names: list[str] | None) -> Block:
    """A fold's outputs in the full fit's places. One that the fold lacks, as after feature selection, is 0."""
    if names and own_names and names != own_names:
        place = {name: position for position, name in enumerate(own_names)}
        return block @ indicators(np.array([place.get(name, -1) for name in names]), len(own_names)).T
    if block.shape[1] != width:
        raise InputError(
            f"A plugged-in transformer gave {block.shape[1]} outputs on a fold and {width} on all rows, "
            "so it cannot be cross-fitted. Fix its width, or give it get_feature_names_out."
        )
    return block
