"""The scikit-learn contract that the encoders and the transformer share: a fitted `Program`, and its training rows."""

import warnings
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn import get_config
from sklearn.exceptions import NotFittedError

from encadvisor.arrays import Array, Block
from encadvisor.backends.numpy import evaluate
from encadvisor.backends.numpy.blocks import as_polars, assemble
from encadvisor.encoders.records import record_in, records_for
from encadvisor.errors import InputError
from encadvisor.leakage.partitions import Partitions
from encadvisor.leakage.rows import NEW, TrainingRows, TrainingTable, recalled
from encadvisor.leakage.seats import ByFold
from encadvisor.leakage.training import Training
from encadvisor.leakage.witnesses import PartitionedRows
from encadvisor.program import Field, Input, Output, Program, Schema
from encadvisor.program.conform import conform, matched, with_strays
from encadvisor.program.conform.table import ENOUGH_TO_JUDGE
from encadvisor.program.known_labels import known_labels
from encadvisor.program.operations import Constant, Find, Hash, Operation, Values, in_order
from encadvisor.program.outputs import Container, legal_names, legally_named
from encadvisor.table import Table
from encadvisor.table.partitions import Source

if TYPE_CHECKING:
    from encadvisor.encoders.base import Encoder

CONSTANT = Output("constant", ())
_ONE_ROW = Table.of_columns([], 1)


@dataclass(frozen=True, eq=False)
class Encoded:
    """One fitted step. `block` holds the training rows' values, which are out of fold if it is `cross_fitted`.

    For a table in partitions they are the sample's, and `by_fold` works out those of any training row.
    """

    operation: Values
    outputs: tuple[Output, ...]
    block: Block
    cross_fitted: bool
    by_fold: tuple[tuple[Operation, ByFold], ...] = ()


class TableContract:
    """
    Attributes:
        program_: What it gives for new rows.
        training_rows_: What it knows of its training rows. None if they get the same values as new rows.
    """

    as_new: bool
    program_: Program
    training_rows_: TrainingRows | PartitionedRows | TrainingTable | None

    @property
    def outputs_(self) -> tuple[Output, ...]:
        """Each output's name, and the input columns that it comes from."""
        return self.program_.outputs

    def adopt(
        self, program: Program, training_rows: TrainingRows | PartitionedRows | TrainingTable | None = None
    ) -> None:
        """Become fitted with this program."""
        self.program_, self.training_rows_ = program, training_rows
        columns = program.schema.columns
        self.n_features_in_ = len(columns)
        vars(self).pop("feature_names_in_", None)
        if all(isinstance(name, str) for name in columns):
            self.feature_names_in_ = np.array(columns, dtype=object)

    def _fit_steps(
        self,
        steps: Sequence[tuple[Encoder, Sequence[Hashable]]],
        table: Table,
        training: Training,
        *,
        respell: bool,
        as_spelt: bool = False,
        places: Array | None = None,
        source: Source | None = None,
    ) -> tuple[list[Encoded], list[Block], Partitions | None]:
        """Fit each encoder on its columns. Returns what each learnt, and the blocks of the training rows' outputs.

        With `as_spelt`, a later "010" is not the 10 of a field that has no reader.
        With a `source`, `table` is its sample, and its partitions are returned too.
        """
        fields = [field for step, columns in steps for field in step.choose_fields(table.select(columns))]
        schema = Schema.of(table, fields)
        table = conform(schema, table, strict=False).table
        partitions = Partitions(source, schema, fields, training) if source and fields else None
        learnt = self._learn_steps(steps, table, partitions.sample if partitions else training)
        operations = in_order(each.operation for each in learnt)
        labels = known_labels(table, operations, (partitions or training.all_rows(table)).levels) if respell else {}
        inputs = (with_strays(each, table[name]) for name, each in schema.inputs.items())
        inputs = (replace(each, labels=labels.get(each.name)) for each in inputs)
        schema = schema.with_inputs(as_codes_if_only_looked_up(list(inputs), operations, fields, as_spelt))

        whole = learnt
        if self._needs_an_output() and not any(each.outputs for each in learnt):
            whole = [*learnt, Encoded(Constant(np.ones(1)), (CONSTANT,), np.ones((table.n_rows, 1)), False)]
        outputs = legally_named(output for each in whole for output in each.outputs)
        out_of_fold = {position: each.block for position, each in enumerate(learnt) if each.cross_fitted}
        rows: TrainingRows | PartitionedRows | None = None
        if out_of_fold and partitions:
            rows = partitions.training_rows(dict(pair for each in learnt for pair in each.by_fold))
        elif out_of_fold:
            rows = TrainingRows.of(table, fields, out_of_fold, places)
        self.adopt(Program(schema, tuple(each.operation for each in whole), outputs), rows)
        self._summarise(table, [each.block for each in whole], training)
        # A lone block is handed out as it is, and must not be the one that is kept.
        blocks = [whole[0].block.copy()] if len(whole) == 1 and rows else [each.block for each in whole]
        return learnt, blocks, partitions

    def _learn_steps(
        self, steps: Sequence[tuple[Encoder, Sequence[Hashable]]], table: Table, training: Training
    ) -> list[Encoded]:
        return [step.learn(table.select(columns), training) for step, columns in steps]

    def _summarise(self, table: Table, blocks: Sequence[Block], training: Training) -> None:
        """Keep what is needed to notice drift. A lone encoder keeps nothing."""

    def _needs_an_output(self) -> bool:
        return False

    def _transform(self, X: Any) -> Any:
        if (record := record_in(X)) is not None and self.__sklearn_is_fitted__() and not self._knows_partitions:
            # A sketch of the training table knows no single row.
            rows = self.training_rows_ if isinstance(self.training_rows_, TrainingRows) and not self.as_new else None
            if (records := records_for(self.program_, rows)) and (values := records.values(record, rows)) is not None:
                return self._contain([values], _ONE_ROW)
        table = self.later_rows(X)
        return self._contain(self.encode(table), table)

    @property
    def _knows_partitions(self) -> bool:
        return isinstance(self.training_rows_, PartitionedRows) and not self.as_new

    def later_rows(self, X: Any) -> Table:
        self._check_fitted()
        schema = self.program_.schema
        conformed = conform(schema, matched(schema, Table.of(X), type(self).__name__))
        for name, strays in conformed.unreadable.items() if conformed.table.n_rows >= ENOUGH_TO_JUDGE else ():
            warnings.warn(
                f"Column {name!r}: values that cannot be read count as missing "
                f"({strays.count:,}, such as {strays.example!r}).",
                stacklevel=5,
            )
        return conformed.table

    def encode(self, table: Table) -> list[Block]:
        """Each step's values for conformed rows."""
        rows, steps = self.training_rows_, self.program_.steps
        if isinstance(rows, PartitionedRows):
            return _from_partitions(None if self.as_new else rows, steps, table)
        if rows is None or self.as_new or not (known := (found := rows.find(table)) != NEW).any():
            return [evaluate(step, table) for step in steps]
        assert isinstance(rows, TrainingRows)
        if known.all():
            return [
                rows.out_of_fold[k][found] if k in rows.out_of_fold else evaluate(step, table)
                for k, step in enumerate(steps)
            ]
        blocks = [evaluate(step, table) for step in steps]
        return [
            recalled(each, rows.out_of_fold[k], found) if k in rows.out_of_fold else each
            for k, each in enumerate(blocks)
        ]

    def _container(self) -> Container:
        raise NotImplementedError

    def _contain(self, blocks: Sequence[Block], table: Table) -> Any:
        """In the container that was fixed at fit, unless `set_output` asks for a frame."""
        container = self._container()
        asked = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        if asked != "default":
            container = "frame" if container == "frame" or any(each.dtype == object for each in blocks) else "dense"
        output = assemble(blocks, self.outputs_, container, table.n_rows, table.index)  # scikit-learn wraps an array
        return as_polars(output) if (asked, container) == ("polars", "frame") else output

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call 'fit' first.")

    def __sklearn_is_fitted__(self) -> bool:
        return "program_" in vars(self)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The outputs' names, in order. `input_features` names the columns of an array that was fitted on."""
        self._check_fitted()
        names, schema = [output.name for output in self.outputs_], self.program_.schema
        if input_features is not None:
            if len(input_features) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}.")
            if hasattr(self, "feature_names_in_") and tuple(input_features) != schema.columns:
                raise InputError("input_features is not equal to feature_names_in_.")
            if not schema.named:
                names = legal_names(_with_column_name(output, input_features) for output in self.outputs_)
        return np.array(names, dtype=object)


def _from_partitions(rows: PartitionedRows | None, steps: Sequence[Values], table: Table) -> list[Block]:
    known, given = rows.out_of_fold(table) if rows else (np.zeros(table.n_rows, dtype=bool), {})
    blocks = [evaluate(step, table, given) for step in steps]
    if not given or known.all():
        return blocks
    found = np.where(known, np.arange(table.n_rows), NEW)
    return [
        block if given.keys().isdisjoint(in_order([step])) else recalled(evaluate(step, table), block, found)
        for step, block in zip(steps, blocks, strict=True)
    ]


def check_size(table: Table) -> None:
    shape = f"(shape=({table.n_rows}, {len(table.names)})) while a minimum of 1 is required."
    if not table.n_rows:
        raise InputError(f"Found a table with 0 sample(s) {shape}")
    if not table.names:
        raise InputError(f"Found a table with 0 feature(s) {shape}")


def as_codes_if_only_looked_up(
    inputs: Sequence[Input], operations: Sequence[Operation], fields: Sequence[Field], as_spelt: bool
) -> list[Input]:
    measured = {field.column for each in operations if not isinstance(each, Find | Hash) for field in each.fields}
    measured |= {field.column for field in fields if field.reader and as_spelt}
    codes = {each.name for each in inputs if (each.form, each.reader) == ("numbers", None)} - measured
    return [replace(each, form="labels" if as_spelt else "codes") if each.name in codes else each for each in inputs]


def _with_column_name(output: Output, names: Any) -> str:
    name = output.name
    for position in output.columns:
        name = name.replace(f"x{position}", str(names[position]), 1)
    return name
