"""What every encoder has in common."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from encadvisor.arrays import Block
from encadvisor.backends.numpy import evaluate
from encadvisor.encoders.contract import Encoded, TableContract, check_size
from encadvisor.encoders.defaults import Reads, detected, fields_for
from encadvisor.encoders.finish import Scale, finished
from encadvisor.errors import InputError
from encadvisor.leakage.seats import ByFold, SeatedTraining
from encadvisor.leakage.training import Training
from encadvisor.program import Field, Output
from encadvisor.program.operations import Constant, Join, Operation, Take, Values, joined
from encadvisor.program.outputs import Container, legally_named
from encadvisor.table import Column, Table, Task

CATALOGUE: dict[str, type[Encoder]] = {}


@dataclass_transform(kw_only_default=True, eq_default=False)
def encoder(*names: str) -> Any:
    """Make a class's annotated attributes its parameters, and list it in the catalogue under these names."""

    def register(cls: Any) -> Any:
        CATALOGUE.update(dict.fromkeys(names, cls))
        return dataclass(cls, repr=False, eq=False, kw_only=True)

    return register


@dataclass(frozen=True, eq=False)
class Learnt:
    """An operation for new rows, and its outputs.

    For the training rows, each operation in `at_fit` is replaced by the values given there, such as out-of-fold ones.
    Those come from `Training.out_of_fold`, which for a table in partitions gives a way to work them out.
    """

    operation: Values
    outputs: Sequence[Output]
    at_fit: Mapping[Operation, Block] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Iterable[Learnt]) -> Learnt:
        parts = list(parts)
        return cls(
            joined(part.operation for part in parts),
            [output for part in parts for output in part.outputs],
            {operation: values for part in parts for operation, values in part.at_fit.items()},
        )


def outputs_of(
    fields: Sequence[Field], suffixes: Iterable[str], link: str = "_x_", n_categories: int = 0
) -> list[Output]:
    """An output for each suffix, which comes from all these fields."""
    stem, columns = link.join(each.name for each in fields), tuple(dict.fromkeys(each.column for each in fields))
    return [Output(stem + suffix, columns, n_categories) for suffix in suffixes]


@encoder()
class Encoder(TableContract, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that learns operations. A subclass writes `_learn`.

    Parameters:
        fields: The columns to read, and how. By default every column, as it is stored.
        impute: Replace NaN by the training median, and flag it where training had gaps.
        scale: "standard"; "soft", which also squashes outliers; or "unit", for [0, 1].
        weight: Multiplies the outputs, which sets their say in a distance.
        guess: If False, the fields' readers use only what they saw at fit, which SQL can express.
        outputs: The names of the outputs to give, whatever rows it is fitted on. One that those rows lack is 0.
            Setting any other parameter clears this one.
        as_new: Treat every row that `transform` gets as new, even a training row.
    """

    fields: Sequence[Field] | None = None
    impute: bool = False
    scale: Scale = None
    weight: float = 1.0
    guess: bool = True
    outputs: Sequence[str] | None = None
    as_new: bool = False

    supervised: ClassVar[bool] = False
    reads: ClassVar[Reads] = "labels"
    """What it needs of a column. This settles how a field without a reader is read."""
    keeps_order: ClassVar[bool] = False
    """Whether no output falls as its field rises, so that it may encode a monotone column."""
    keeps_outputs: ClassVar[bool] = True
    """Whether a refit can give the same outputs, which it cannot if the target decides what they are."""
    operations: ClassVar[tuple[type[Operation], ...]] = ()
    """Those that it learns besides look-ups and arithmetic. The rules need them before any fit."""

    def _learn(self, table: Table, training: Training) -> Learnt:
        """Fit on `self.fields_`."""
        raise NotImplementedError

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        """About how many outputs a column of this many levels gives. The rules keep a plan's total within a limit."""
        return target_width if self.supervised else 1

    def _choose_fields(self, table: Table) -> list[Field]:
        given = [Field(name) for name in table.names] if self.fields is None else list(self.fields)
        return fields_for(self.reads, given, table, self.get_params(deep=False))

    def _parameter(self, name: str, column: Column) -> Any:
        """A parameter as it was given, or else as the column shows it."""
        given = getattr(self, name)
        return detected(name, column) if given is None else given

    def choose_fields(self, table: Table) -> list[Field]:
        """Settle what to read. This comes before `learn`."""
        self.fields_ = [each if self.guess else each.without_guesses() for each in self._choose_fields(table)]
        return self.fields_

    def learn(self, table: Table, training: Training) -> Encoded:
        """Fit on conformed columns."""
        learnt = self._directed(self._learn(table, training), training.monotone)
        if (self.scale or self.weight != 1) and any(output.n_categories for output in learnt.outputs):
            raise InputError(f"Categories cannot be scaled, got scale={self.scale!r} and weight={self.weight!r}.")
        by_fold = self._by_fold(learnt, training)
        seated = {
            each: own(table, training.seats) for each, own in by_fold.items() if isinstance(training, SeatedTraining)
        }
        block = evaluate(learnt.operation, table, {**learnt.at_fit, **seated})
        operation, flagged = finished(learnt.operation, block, impute=self.impute, scale=self.scale, weight=self.weight)
        flags = [
            replace(learnt.outputs[k], name=f"{learnt.outputs[k].name}_missing", n_categories=0, direction=0)
            for k in flagged
        ]
        operation, outputs = self._as_asked(operation, legally_named([*learnt.outputs, *flags]))
        block = evaluate(operation, table, {learnt.operation: block})
        return Encoded(operation, outputs, block, self.is_cross_fitted(training), tuple(by_fold.items()))

    def _by_fold(self, learnt: Learnt, training: Training) -> dict[Operation, ByFold]:
        by_fold = {operation: own for operation, own in learnt.at_fit.items() if isinstance(own, ByFold)}
        if (
            isinstance(training, SeatedTraining)
            and self.is_cross_fitted(training)
            and len(by_fold) < len(learnt.at_fit)
        ):
            raise InputError(
                f"{type(self).__name__} cannot be cross-fitted on a Dask DataFrame. Choose another encoder, "
                "or pass a part of the table that fits in memory."
            )
        return by_fold

    def _directed(self, learnt: Learnt, monotone: Mapping[Hashable, int]) -> Learnt:
        """With a direction on each output of a monotone column. The additive model gives its own."""
        outputs, in_parts = list(learnt.outputs), {each.column for each in self.fields_ if each.part}
        for place, output in enumerate(outputs):
            name = next((name for name in output.columns if name in monotone), None)
            if name is not None and not output.direction:
                if not self.keeps_order or name in in_parts:
                    raise InputError(
                        f"Column {name!r} is to be monotone, which its output {output.name!r} cannot keep. "
                        "Call advise with the constraint, or encode it as 'number', 'piecewise' or 'thermometer'."
                    )
                outputs[place] = replace(output, direction=monotone[name])
        return replace(learnt, outputs=outputs)

    def is_cross_fitted(self, training: Training) -> bool:
        """Whether its training rows get other values than new rows with the same levels."""
        return self.supervised

    def _as_asked(self, operation: Values, outputs: tuple[Output, ...]) -> tuple[Values, tuple[Output, ...]]:
        places = {output.name: place for place, output in enumerate(outputs)}
        if self.outputs is None or list(self.outputs) == list(places):
            return operation, outputs
        positions = np.array([places.get(name, len(outputs)) for name in self.outputs], dtype=np.intp)
        asked = tuple(outputs[places[name]] if name in places else Output(name, ()) for name in self.outputs)
        return Take(Join((operation, Constant(np.zeros(1)))), positions), asked

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Fit. `groups` and `time` shape the folds of an encoder that uses the target."""
        self._fit(Table.of(X), y, sample_weight, groups, time)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Any:
        """Fit, and return the training rows' values: out of fold, if the encoder uses the target."""
        table = Table.of(X)
        return self._contain(self._fit(table, y, sample_weight, groups, time), table)

    def transform(self, X: Any) -> Any:
        """Encode rows. Those known from training keep their out-of-fold values."""
        return self._transform(X)

    def _fit(self, table: Table, y: Any, sample_weight: Any, groups: Any, time: Any) -> list[Block]:
        training = Training.of(
            table,
            y if self._may_read_target() else None,
            task=getattr(self, "task", "auto"),
            sample_weight=sample_weight,
            groups=groups,
            time=time,
            seed=getattr(self, "random_state", 0) or 0,
        )
        table = table.without(table.names_among(y, sample_weight))  # neither is a feature
        check_size(table)
        return self._fit_steps([(self, table.names)], table, training, respell=False, as_spelt=self.reads == "labels")[
            1
        ]

    def set_params(self, **params: Any) -> Self:
        changes_outputs = params.keys() - {"outputs", "as_new"}
        return super().set_params(**({"outputs": None} | params if changes_outputs else params))

    def _may_read_target(self) -> bool:
        return self.supervised

    def _container(self) -> Container:
        return "sparse" if getattr(self, "sparse_output", False) else "dense"

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        tags.target_tags.required = self.supervised
        return tags


@encoder()
class FieldEncoder(Encoder):
    """Encodes each field by itself. A subclass writes `_learn_field`."""

    def _learn_field(self, field: Field, table: Table, training: Training) -> Learnt:
        raise NotImplementedError

    def _learn(self, table: Table, training: Training) -> Learnt:
        return Learnt.joined(self._learn_field(each, table, training) for each in self.fields_)


@encoder()
class SupervisedEncoder(Encoder):
    """An encoder that reads the target, and so is cross-fitted.

    Parameters:
        task: "classification" or "regression". By default labels and a few whole values are classes.
        random_state: Seeds the folds. Inside an `EncodingTransformer`, its task and folds are used.
    """

    task: Task = "auto"
    random_state: int = 0

    supervised: ClassVar[bool] = True
