"""What every encoder has in common."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, dataclass_transform

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from encadvisor.arrays import Block
from encadvisor.encoders.blocks import Container, Output
from encadvisor.encoders.estimator import TableContract
from encadvisor.encoders.finish import Finish, Scale
from encadvisor.errors import InputError
from encadvisor.leakage.rows import NEW, RowMemory, recall
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.table import Table, Task

CATALOGUE: dict[str, type["Encoder"]] = {}


@dataclass_transform(kw_only_default=True, eq_default=False)
def encoder(*names: str) -> Any:
    """Make a class's annotated attributes its parameters, and list it in the catalogue under these names."""

    def register(cls: Any) -> Any:
        CATALOGUE.update(dict.fromkeys(names, cls))
        return dataclass(cls, repr=False, eq=False, kw_only=True)

    return register


@encoder()
class Encoder(TableContract, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer over `Column`s. A subclass writes `_learn` and `_encode`.

    Parameters:
        fields: The columns to read, and how. By default every column, as it is stored.
        impute: Replace NaN by the training median, and flag it where training had gaps.
        scale: "standard"; "soft", which also squashes outliers; or "unit", for [0, 1].
        weight: Multiplies the outputs, which sets their say in a distance.
        guess: If False, the fields' readers use only what they saw at fit, which SQL can express.
    """

    fields: Sequence[Field] | None = None
    impute: bool = False
    scale: Scale = None
    weight: float = 1.0
    guess: bool = True

    supervised: ClassVar[bool] = False
    portable: ClassVar[bool] = True
    """Whether `to_sql` can express it."""
    takes_labels: ClassVar[bool] = True
    """If so, on its own it takes a field with no reader as it is spelt: "010" is not 10."""

    def _learn(self, table: Table, training: Training) -> tuple[Block, list[Output]]:
        """Fit on `self.fields_`. Return the training rows' values, out of fold if supervised, and the outputs."""
        raise NotImplementedError

    def _encode(self, table: Table) -> Block:
        """The values for new rows."""
        raise NotImplementedError

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        """About how many outputs a column of this many levels gives. The rules keep a plan's total within a limit."""
        return target_width if self.supervised else 1

    def _choose_fields(self, table: Table) -> list[Field]:
        return [Field(name) for name in table.names] if self.fields is None else list(self.fields)

    def learn(self, table: Table, training: Training) -> Block:
        """Fit on checked columns, and return the finished values of the training rows."""
        self._remember_columns(table)
        self.__dict__.pop("memory_", None)  # of an earlier fit
        self.fields_ = [field if self.guess else field.without_guesses() for field in self._choose_fields(table)]
        block, outputs = self._learn(table, training)
        if (self.scale or self.weight != 1) and any(output.n_categories for output in outputs):
            raise InputError(f"Categories cannot be scaled, got scale={self.scale!r} and weight={self.weight!r}.")
        self.finish_ = Finish.fit(block, impute=self.impute, scale=self.scale, weight=self.weight)
        flags = [Output(f"{outputs[each].name}_missing", outputs[each].columns) for each in self.finish_.flagged]
        self._name_outputs([*outputs, *flags])
        return self.finish_.apply(block)

    def encode(self, table: Table) -> Block:
        """The finished values of rows that were not trained on."""
        return self.finish_.apply(self._encode(table))

    @property
    def columns_read(self) -> list[Hashable]:
        return list(dict.fromkeys(field.column for field in self.fields_))

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Fit. `groups` and `time` shape the folds of an encoder that uses the target."""
        self._fit(Table.of(X), y, sample_weight, groups, time)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Any:
        """Fit, and return the training rows' values: out of fold, if the encoder uses the target."""
        table = Table.of(X)
        block = self._fit(table, y, sample_weight, groups, time)
        return self._contain([block.copy() if self.supervised else block], self._container(), table)

    def transform(self, X: Any) -> Any:
        """Encode rows. Those known from training keep their out-of-fold values."""
        self._check_fitted()
        table = self._later_rows(X, self.columns_read)
        block = self.encode(table)
        if hasattr(self, "memory_") and ((found := self.memory_.find(table, doubt_labels=True)) != NEW).any():
            block = recall(block, self.out_of_fold_, found)
        return self._contain([block], self._container(), table)

    def _fit(self, table: Table, y: Any, sample_weight: Any, groups: Any, time: Any) -> Block:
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
        block = self.learn(table, training)
        self._remember_measures(table, [field for field in self.fields_ if field.reader or not self.takes_labels])
        if self.supervised:
            self.memory_, self.out_of_fold_ = RowMemory.of(table, self.fields_, training.time is not None), block
        return block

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
class SupervisedEncoder(Encoder):
    """An encoder that reads the target, and so is cross-fitted.

    Parameters:
        task: "classification" or "regression". By default labels and a few whole values are classes.
        random_state: Seeds the folds. Inside an `EncodingTransformer`, its task and folds are used.
    """

    task: Task = "auto"
    random_state: int = 0

    supervised: ClassVar[bool] = True
