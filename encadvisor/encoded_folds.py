"""What `Advice.folds` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
import pandas as pd
from scipy import sparse

from encadvisor.advice import Advice
from encadvisor.arrays import Array
from encadvisor.backends.numpy.blocks import assemble
from encadvisor.errors import InputError, suggest
from encadvisor.models.fitting import labels_of
from encadvisor.preparation import isolated, problem_of, request_of
from encadvisor.program.outputs import legally_named
from encadvisor.recommend import Plan, Step
from encadvisor.request.arguments import PER_ROW
from encadvisor.search.fold import Fold, Problem
from encadvisor.search.splits import Splitter
from encadvisor.search.users_cv import Split

type Encoded = tuple[Any, Array, Any, Array]


@dataclass(frozen=True, eq=False, repr=False)
class EncodedFolds(Sequence[Encoded]):
    """For each fold, `(X_train, y_train, X_valid, y_valid)`, with the columns of `advice.transformer`.

    Attributes:
        splits: For each fold, the positions in your table of its training rows and of its validation rows.
        weights: For each fold, the weights of those rows. Both are None if the rows have no weights.
    """

    _folds: tuple[Encoded, ...]
    splits: tuple[Split, ...]
    weights: tuple[tuple[Array | None, Array | None], ...]

    @overload
    def __getitem__(self, fold: int) -> Encoded: ...
    @overload
    def __getitem__(self, fold: slice) -> Sequence[Encoded]: ...
    def __getitem__(self, fold: int | slice) -> Encoded | Sequence[Encoded]:
        return self._folds[fold]

    def __len__(self) -> int:
        return len(self._folds)

    def __repr__(self) -> str:
        train, _, valid, _ = self[-1]
        sizes = f"{train.shape[0]:,} training rows, {valid.shape[0]:,} validation rows and {train.shape[1]:,} outputs"
        return f"<{len(self)} encoded folds; the last has {sizes}>"

    def stacked(self) -> tuple[Any, Array, list[Split]]:
        """`X`, `y` and `cv` for any scikit-learn search. Give it `refit=False`, since `X` has each row many times."""
        inputs, targets = ([each for fold in self for each in fold[start::2]] for start in (0, 1))
        rows = np.split(np.arange(sum(map(len, targets))), np.cumsum([len(each) for each in targets])[:-1])
        return _stack(inputs), np.concatenate(targets), list(zip(rows[::2], rows[1::2], strict=True))


def encoded_folds(advice: Advice, df: Any, y: Any, options: Mapping[str, Any]) -> EncodedFolds:
    transformer, arguments = advice.transformer, advice.question.again("folds", df, y, options, (*PER_ROW, "cv"))
    request, _ = request_of(arguments)
    splitter = Splitter.of(arguments["cv"], request.training, request.has_target)
    problem, splits = problem_of(request, splitter, None), splitter.for_cross_validation()
    plan = Plan(tuple(Step(name, step, tuple(own), ()) for name, step, own in transformer.steps_), transformer.output)
    for name in transformer.columns_used_:
        if name not in request.table:
            raise InputError(f"The table has no feature {name!r}. {suggest(name, request.table.names)}")
    with isolated():
        folds = tuple(_encoded(problem, split, plan) for split in splits)
    weights, places = request.training.weights, np.flatnonzero(request.has_target)
    return EncodedFolds(
        folds,
        tuple((places[train], places[valid]) for train, valid in splits),
        tuple((None, None) if weights is None else (weights[train], weights[valid]) for train, valid in splits),
    )


def _encoded(problem: Problem, split: Split, plan: Plan) -> Encoded:
    steps = Fold(problem, *split).steps_of(plan)
    outputs = legally_named([output for step in steps for output in step.outputs])
    train, valid = (
        assemble([getattr(step, side) for step in steps], outputs, plan.output, len(rows))
        if outputs
        else np.ones((len(rows), 1))
        for side, rows in zip(("train", "valid"), split, strict=True)
    )
    return train, labels_of(problem.training.take(split[0])), valid, labels_of(problem.training.take(split[1]))


def _stack(inputs: Sequence[Any]) -> Any:
    if sparse.issparse(inputs[0]):
        return sparse.vstack(inputs, format="csr")
    if isinstance(inputs[0], np.ndarray):
        return np.concatenate(inputs)
    # Each fold numbers its own categories from 0, and some folds have more.
    dtypes = {
        name: max((each[name].dtype for each in inputs), key=lambda dtype: len(dtype.categories))
        for name in inputs[0].select_dtypes("category")
    }
    return pd.concat([each.astype(dtypes) for each in inputs], ignore_index=True)
