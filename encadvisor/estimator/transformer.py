"""The `ColumnTransformer` that never gives a row its own target."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import Tags
from threadpoolctl import threadpool_limits

from encadvisor.arrays import Array, Block
from encadvisor.encoders.base import Encoder
from encadvisor.encoders.blocks import Container, Output
from encadvisor.encoders.estimator import TableContract
from encadvisor.encoders.parameters import check_choice
from encadvisor.encoders.plugged import as_encoder
from encadvisor.errors import InputError
from encadvisor.estimator.partitions import also_partitioned
from encadvisor.estimator.selectors import selected
from encadvisor.leakage.rows import NEW, RowMemory, recall
from encadvisor.leakage.training import Training
from encadvisor.program.field import Field
from encadvisor.program.known_labels import known_labels
from encadvisor.reading.text.respelling import Respeller
from encadvisor.table import Table, Task
from encadvisor.table.partitions import PLACE

Step = tuple[str, Any, Any]
CONSTANT = Output("constant", ())


class EncodingTransformer(TableContract, ColumnTransformer):
    """Applies encoders to columns. Training rows get out-of-fold values from `transform` too.

    Each column is read once, and all encoders share one set of folds. Columns in no step are dropped.
    With no step at all, the output is one constant column, so that any model fits as a constant.

    Parameters:
        transformers: `(name, transformer, columns)`. Columns are given as to any `ColumnTransformer`,
            but where the table has integer labels, an integer is a label.
        task: "classification", "regression", or "auto" to tell from the target.
        output: "dense", "sparse", or "frame" for a pandas frame with `category` columns.
        groups, time, sample_weight: The column that holds each, read from whatever table is fitted on.
        required: Those of "groups" and "time" that `fit` must be given, since they are not columns.
        ignore: Columns that are no part of a row, such as the target.
        respell: Read a label that comes back in another case or with other spaces as that label.
        random_state: Seeds the folds.
    """

    # The parent's options that have one meaning here.
    remainder = "drop"
    n_jobs = None
    transformer_weights = None
    verbose = False
    verbose_feature_names_out = False

    memory_: RowMemory | None

    # For plans that were saved without them.
    respell = True
    labelled_by_place_ = False
    respellers_: Mapping[Hashable, Respeller] = MappingProxyType({})

    __metadata_request__fit: ClassVar[dict[str, bool]] = {"sample_weight": True, "groups": True, "time": True}

    def __init__(
        self,
        transformers: Sequence[Step],
        *,
        task: Task = "auto",
        output: Container = "dense",
        groups: Hashable | None = None,
        time: Hashable | Field | None = None,
        sample_weight: Hashable | None = None,
        required: Sequence[str] = (),
        ignore: Sequence[Hashable] = (),
        respell: bool = True,
        random_state: int = 0,
    ) -> None:
        self.transformers = transformers
        self.task = task
        self.output = output
        self.groups = groups
        self.time = time
        self.sample_weight = sample_weight
        self.required = required
        self.ignore = ignore
        self.respell = respell
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        self._fit(X, Table.of(X), y, sample_weight, groups, time)
        return self

    def fit_transform(
        self, X: Any, y: Any = None, sample_weight: Any = None, groups: Any = None, time: Any = None
    ) -> Any:
        table = Table.of(X)
        return self.join(self._fit(X, table, y, sample_weight, groups, time), table)

    def transform(self, X: Any) -> Any:
        """Training rows get their out-of-fold values, and every other row the full-data values.

        A Dask DataFrame is mapped lazily: to a Dask DataFrame, or to a Dask array if the output is sparse.
        """
        table = self.check(X)
        return self.join(self.encode(table), table)

    def check(self, X: Any) -> Table:
        """Later rows as checked columns, with labels spelt as in training."""
        self._check_fitted()
        table = self._later_rows(X, self.columns_used_)
        respelt = {name: respeller.apply(table[name]) for name, respeller in self.respellers_.items()}
        changed = any(column is not table[name] for name, column in respelt.items())
        return table.replaced(respelt) if changed else table

    def encode(self, table: Table) -> list[Block]:
        """Each step's values for checked columns."""
        blocks = [step.encode(table) for _, step, _ in self.transformers_]
        if self.memory_ is not None and ((found := self.memory_.find(table)) != NEW).any():
            for position, out_of_fold in self.out_of_fold_:
                blocks[position] = recall(blocks[position], out_of_fold, found)
        return blocks

    def learn(self, table: Table, training: Training, left_out: Array | None = None) -> list[Block]:
        """Fit on checked columns, and return each step's values for the training rows.

        `left_out` holds the places, in the table as the user passed it, of rows that are not among them.
        """
        blocks = self._learn(None, table, training, self.ignore)
        self.memory_ = self.memory_ and replace(self.memory_, left_out=left_out)
        return blocks

    def _learn(self, frame: Any, whole: Table, training: Training, ignore: Sequence[Hashable]) -> list[Block]:
        """`frame` is the table as the user passed it, for steps that select their columns by a function."""
        table = whole.without(ignore)
        self._remember_columns(table if table.named else whole)  # an array's columns keep their positions
        check_choice("output", self.output, "dense", "sparse", "frame")
        if len({name for name, _, _ in self.transformers}) < len(self.transformers):
            raise InputError(f"Each step needs its own name, got {[name for name, _, _ in self.transformers]}.")
        self.transformers_: list[tuple[str, Encoder, list[Hashable]]] = [
            (name, clone(as_encoder(step)), names)
            for name, step, columns in self.transformers
            if step != "drop" and (names := [each for each in selected(columns, whole, frame) if each in table])
        ]
        # More threads would change the rounding from one machine to the next, and are slower on such small products.
        with threadpool_limits(1):
            blocks = [step.learn(table.select(columns), training) for _, step, columns in self.transformers_]
        steps = [step for _, step, _ in self.transformers_]
        self.out_of_fold_: list[tuple[int, Block]] = [
            (position, blocks[position]) for position, step in enumerate(steps) if step.supervised
        ]
        fields = [field for step in steps for field in step.fields_]
        self.memory_ = RowMemory.of(table, fields, training.time is not None) if self.out_of_fold_ else None
        self._remember_measures(table, fields)
        known = known_labels(table, steps) if self.respell else {}
        self.respellers_ = {name: Respeller(labels) for name, labels in known.items()}
        self.labelled_by_place_ = table.index is not None and table.index.name == PLACE
        self.columns_used_ = list(dict.fromkeys(field.column for field in fields))
        # SQL is written for the types that the columns had.
        self.stored_as_ = {
            name: (table[name].storage, replace(table[name].origin, declared_order=None)) for name in self.columns_used_
        }
        ends = np.cumsum([0, *(len(step.outputs_) for step in steps)]).tolist()
        self.output_indices_ = {name: slice(*ends[k : k + 2]) for k, (name, _, _) in enumerate(self.transformers_)}
        self.sparse_output_ = self.output == "sparse"
        self._name_outputs([output for step in steps for output in step.outputs_] or [CONSTANT])
        return blocks

    def join(self, blocks: Sequence[Block], table: Table) -> Any:
        """The steps' values in the container fixed at fit."""
        return self._contain(self.output_blocks(blocks, table.n_rows), self.output, table)

    def output_blocks(self, blocks: Sequence[Block], n_rows: int) -> Sequence[Block]:
        """The steps' values as they are handed out, or the constant if the steps give none."""
        if self.outputs_ == [CONSTANT]:
            return [np.ones((n_rows, 1))]
        return [blocks[0].copy()] if len(blocks) == 1 else blocks  # a lone block is not copied by joining it

    def _fit(self, frame: Any, table: Table, y: Any, sample_weight: Any, groups: Any, time: Any) -> list[Block]:
        ignore = [*self.ignore, *table.names_among(y, sample_weight)]
        given = {"groups": self.groups if groups is None else groups, "time": self.time if time is None else time}
        for name in self.required:
            if given[name] is None:
                raise InputError(
                    f"This plan was made with {name}= as an array, and shuffled folds would leak. Pass it to fit "
                    f"again (in a pipeline: encode__{name}=...), or give advise the name of a column."
                )
        if sample_weight is None and self.sample_weight is not None and self.sample_weight in table:
            sample_weight = self.sample_weight
        training = Training.of(table, y, task=self.task, sample_weight=sample_weight, seed=self.random_state, **given)
        return self._learn(frame, table, training, ignore)

    def set_output(self, *, transform: str | None = None) -> Self:
        return TransformerMixin.set_output(self, transform=transform)  # the parent would set the steps' too

    def get_metadata_routing(self) -> Any:
        return BaseEstimator.get_metadata_routing(self)  # a consumer, where the parent is a router

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        tags.input_tags.sparse = False
        return tags


EncodingTransformer.transform = also_partitioned(EncodingTransformer.transform)  # type: ignore[assignment]
