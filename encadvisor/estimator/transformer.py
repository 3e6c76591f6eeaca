"""The `ColumnTransformer` that never gives a row its own target."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from time import monotonic
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import ColumnTransformer
from sklearn.utils import Tags
from threadpoolctl import threadpool_limits

from encadvisor.arrays import Array, Block
from encadvisor.drift import Drift, Summary, check, summarised
from encadvisor.encoders import Encoder, Field
from encadvisor.encoders.contract import Encoded, TableContract, check_size
from encadvisor.encoders.parameters import check_choice, check_number
from encadvisor.encoders.plugged import PluggedEncoder, as_encoder
from encadvisor.errors import InputError, suggest
from encadvisor.estimator.partitions import Encodings, Given, also_partitioned, with_large_graphs
from encadvisor.estimator.selectors import selected
from encadvisor.leakage.rows import TrainingRows, TrainingTable
from encadvisor.leakage.training import Training
from encadvisor.leakage.witnesses import PartitionedRows
from encadvisor.loss import Loss
from encadvisor.program import Program
from encadvisor.program.outputs import Container, legally_named
from encadvisor.table import Table, Task
from encadvisor.table.intake import is_partitioned
from encadvisor.table.partitions import PLACE, Source

Step = tuple[str, Any, Any]
Selected = tuple[str, Any, list[Hashable]]
"""A step with the names of its columns."""


class EncodingTransformer(TableContract, ColumnTransformer):
    """Applies encoders to columns. Training rows get out-of-fold values from `transform` too.

    Each column is read once, and all encoders share one set of folds.
    With no step at all, the output is one constant column, so that any model fits as a constant.

    Parameters:
        transformers: `(name, transformer, columns)`. Columns are given as to any `ColumnTransformer`,
            but where the table has integer labels, an integer is a label.
        task: "classification", "regression", or "auto" to tell from the target.
        output: "dense", "sparse", or "frame" for a pandas frame with `category` columns.
        groups, time, sample_weight: The column that holds each, read from whatever table is fitted on.
        exposure: The column over which the target is a count or a total. The encoders then learn its rate.
        required: Those of "groups", "time" and "exposure" that `fit` must be given, since they are not columns.
        ignore: Columns that are no part of a row, such as the target.
        respell: Read a label that comes back in another case or with other spaces as that label.
        loss: What a regressor minimises, which is what the target's encoders then estimate: "squared_error",
            "absolute_error", "huber", "poisson", "gamma", "quantile:0.9" or "tweedie:1.5".
        monotone: For any column, 1 or -1. A model that follows each output's `direction` then never falls, or never
            rises, with that column.
        as_new: Treat every row that `transform` gets as new, even a training row. Use it to predict, never to train.
        random_state: Seeds the folds.
        remainder, n_jobs, transformer_weights, verbose: As in any `ColumnTransformer`.
        sparse_threshold: As there, but by default `output` alone decides.
        verbose_feature_names_out: As there, but off by default, since each output's name starts with its column's.

    Attributes:
        program_: What it gives for new rows.
        steps_: The fitted encoders, each with its name and its columns.
        outputs_: Each output's name, and the input columns that it comes from.
        summary_: What `check` knows of the training table. None if it was loaded from a file of format 1.
        target_name_: The name of the column or series that was the target, or None.

    Examples:
        >>> from encadvisor import make_encoder
        >>> from encadvisor.demo import demo_table
        >>> df = demo_table(300)
        >>> steps = [("mean", make_encoder("target"), ["town"]), ("count", make_encoder("count"), ["town"])]
        >>> EncodingTransformer(steps).fit(df, df["churned"]).get_feature_names_out().tolist()
        ['town_target', 'town_count']
    """

    __metadata_request__fit: ClassVar[dict[str, bool]] = dict.fromkeys(
        ("sample_weight", "groups", "time", "exposure"), True
    )
    summary_: Summary | None

    def __init__(
        self,
        transformers: Sequence[Step],
        *,
        task: Task = "auto",
        output: Container = "dense",
        groups: Hashable | None = None,
        time: Hashable | Field | None = None,
        sample_weight: Hashable | None = None,
        exposure: Hashable | None = None,
        required: Sequence[str] = (),
        ignore: Sequence[Hashable] = (),
        respell: bool = True,
        loss: str = "squared_error",
        monotone: Mapping[Hashable, int] | None = None,
        as_new: bool = False,
        random_state: int = 0,
        remainder: Any = "drop",
        sparse_threshold: float = 0.0,
        n_jobs: int | None = None,
        transformer_weights: Mapping[str, float] | None = None,
        verbose: bool = False,
        verbose_feature_names_out: bool | str | Callable[[str, str], str] = False,
    ) -> None:
        self.transformers = transformers
        self.task = task
        self.output = output
        self.groups = groups
        self.time = time
        self.sample_weight = sample_weight
        self.exposure = exposure
        self.required = required
        self.ignore = ignore
        self.respell = respell
        self.loss = loss
        self.monotone = monotone
        self.as_new = as_new
        self.random_state = random_state
        self.remainder = remainder
        self.sparse_threshold = sparse_threshold
        self.n_jobs = n_jobs
        self.transformer_weights = transformer_weights
        self.verbose = verbose
        self.verbose_feature_names_out = verbose_feature_names_out

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        exposure: Any = None,
    ) -> Self:
        """Learn from these rows. Each argument after `X` is a column's name or one value for each row.

        Of a Dask DataFrame, level tables, counts and the additive model are learnt from all rows.
        """
        given = self.given(X, y, sample_weight, groups, time, exposure)
        self._fit(given)
        return self

    def fit_transform(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        time: Any = None,
        exposure: Any = None,
    ) -> Any:
        """Fit, and give the rows their out-of-fold values, on which a model can safely be trained."""
        given = self.given(X, y, sample_weight, groups, time, exposure)
        blocks = self._fit(given).blocks
        if not is_partitioned(X):
            return self._contain(blocks, given.table)
        return self._with(as_new=False).transform(given.source.frame if given.source else X)

    def given(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None, exposure: Any = None
    ) -> Given:
        """The arguments of a fit, with this transformer's own in place of those that are left out."""
        per_row = {"groups": self.groups if groups is None else groups, "time": self.time if time is None else time}
        per_row["exposure"] = self.exposure if exposure is None else exposure
        for name in self.required:
            if per_row[name] is None:
                harm = "totals would pass for rates" if name == "exposure" else "shuffled folds would leak"
                raise InputError(
                    f"This plan was made with {name}= as an array, and {harm}. Pass it to fit "
                    f"again (in a pipeline: encode__{name}=...), or give advise the name of a column."
                )
        table = None if is_partitioned(X) else Table.of(X)
        if sample_weight is None and self.sample_weight is not None:
            sample_weight = self.sample_weight if self.sample_weight in (X if table is None else table) else None
        per_row |= {"y": y, "sample_weight": sample_weight}
        return Given.drawn(X, per_row, self.random_state) if table is None else Given(X, table, per_row)

    def fit_for_model(self, given: Given) -> tuple[Any, Training]:
        """The rows to fit a model on, encoded out of fold whatever `set_output` says, and what is known of them."""
        rows = self._fit(given).for_model(self.program_, self.training_rows_)
        return self.serving(as_frame=False)._contain(rows.blocks, rows.table), rows.training

    def transform(self, X: Any) -> Any:
        """Training rows get their out-of-fold values, and every other row the full-data values.

        A Dask DataFrame is mapped lazily: to a Dask DataFrame, or to a Dask array if the output is sparse.
        """
        return self._transform(X)

    def contained(self, blocks: Sequence[Block], table: Table) -> Any:
        """What `transform` returns, from the values that each step gives for these rows."""
        return self._contain(blocks, table)

    def check(self, rows: Any, report: str | PathLike[str] | None = None) -> pd.DataFrame:
        """Compare rows with the training table. What `transform` would refuse is reported, and not raised.

        Args:
            report: Where to write a page with plots.

        Returns:
            For each column that the plan reads: the shares of rows that are `unseen`, `missing`, `unreadable` and
            `out_of_range`, the `shift` of its outputs, whether it has `drifted`, and the `reason`.
            Drifted columns come first, in order of their shift.

        Examples:
            >>> from encadvisor import make_encoder
            >>> from encadvisor.demo import demo_table
            >>> df = demo_table(300)
            >>> fitted = EncodingTransformer([("plan", make_encoder("onehot"), ["plan"])]).fit(df)
            >>> fitted.check(df.assign(plan="premium")).loc["plan", ["unseen", "drifted"]].to_dict()
            {'unseen': 1.0, 'drifted': True}
        """
        from encadvisor.report.drift import presented

        return presented(self.drift_of([Table.of(rows)]), report)

    def drift_of(self, batches: Iterable[Table]) -> Drift:
        """What `check` finds in the rows of all these batches."""
        self._check_fitted()
        if self.summary_ is None:
            raise InputError(
                "This plan was saved by encadvisor 0.3.0 or earlier, which kept no summary of the training table to "
                "compare rows with. Fit it on that table again, with plan.fit(rows, y) or 'encadvisor advise', "
                "and save it."
            )
        groups = self.groups if pd.api.types.is_hashable(self.groups) else None
        return check(self.program_, self.summary_, batches, groups)

    @property
    def columns_used_(self) -> list[Hashable]:
        return list(self.program_.schema.inputs)

    def serving(self, as_frame: bool | None = None) -> Self:
        """The same fitted transformer, treating every row as new. `as_frame` overrules `set_output`."""
        config = {"_sklearn_output_config": {"transform": "pandas" if as_frame else "default"}}
        return self._with(as_new=True, **({} if as_frame is None else config))

    @property
    def asks_for_frames(self) -> bool:
        return vars(self).get("_sklearn_output_config", {}).get("transform", "default") != "default"

    def without_rows(self) -> Self:
        """The same transformer, knowing only a sketch of its training rows, as a loaded one does."""
        rows = vars(self).get("training_rows_")
        return self._with(training_rows_=rows.sketched()) if rows else self

    def _with(self, **attributes: Any) -> Self:
        other = object.__new__(type(self))
        other.__dict__ = vars(self) | attributes
        return other

    def learn(
        self, table: Table, training: Training, places: Array | None = None, source: Source | None = None
    ) -> tuple[Any, Training]:
        """`fit_for_model` on checked columns. `places` says where the rows were, if the user's table had more."""
        rows = self._learn(None, table, training, self.ignore, places, source)
        rows = rows.for_model(self.program_, self.training_rows_)
        return self._contain(rows.blocks, rows.table), rows.training

    def keep_outputs(self) -> None:
        """Make every later fit give the outputs of this one, so that a model's inputs stay what they are."""
        given = {name: step for name, step, _ in self.transformers}
        for name, step, _ in self.steps_:
            if isinstance(given.get(name), Encoder) and step.keeps_outputs:
                given[name].outputs = step.outputs = tuple(step.get_feature_names_out())

    def _learn(
        self,
        frame: Any,
        whole: Table,
        training: Training,
        ignore: Sequence[Hashable],
        places: Array | None = None,
        source: Source | None = None,
    ) -> Encodings:
        """`frame` is the table as the user passed it, for steps that select their columns by a function."""
        check_choice("output", self.output, "dense", "sparse", "frame")
        check_number("sparse_threshold", self.sparse_threshold, 1)
        table = whole.without(ignore)
        check_size(table)
        chosen = self._selected(frame, whole, table)
        self.steps_ = self.encoders_for(chosen)
        # More threads would change the rounding from one machine to the next, and are slower on such small products.
        with threadpool_limits(1), with_large_graphs(source):
            learnt, blocks, partitions = self._fit_steps(
                [(step, columns) for _, step, columns in self.steps_],
                table,
                training,
                respell=self.respell,
                places=places,
                source=source,
            )
        program = self.program_
        if not table.named:  # an array's columns keep their positions
            program = replace(program, schema=replace(program.schema, columns=tuple(whole.names)))
        self.target_name_ = training.target_name
        self.labelled_by_place_ = table.index is not None and table.index.name == PLACE
        is_sparse = self.output == "sparse" or (self.output == "dense" and _density(blocks) < self.sparse_threshold)
        steps = [
            Program(program.schema.select(columns), (each.operation,), each.outputs)
            for each, (*_, columns) in zip(learnt, self.steps_, strict=True)
        ]
        rows, time = self.training_rows_, self.time if isinstance(self.time, Field) else Field(self.time)
        if isinstance(rows, TrainingRows) and self.time is not None and time.column in whole:
            rows = rows.ordered_by(time, whole)
        self.restore(chosen, steps, self._renamed(program, steps), rows, is_sparse)
        return Encodings(table, training, blocks, partitions)

    def _selected(self, frame: Any, whole: Table, table: Table) -> list[Selected]:
        names = [name for name, _, _ in self.transformers]
        if len({*names, "remainder"}) <= len(names):
            raise InputError(f"Each step needs its own name, other than 'remainder', got {names}.")
        for name in self.transformer_weights or ():
            if name not in (*names, "remainder"):
                raise InputError(f"transformer_weights names {name!r}, which is no step. {suggest(name, names)}")
        chosen = [
            (name, step, [each for each in selected(columns, whole, frame) if each in table])
            for name, step, columns in self.transformers
        ]
        taken = {name for _, _, columns in chosen for name in columns}
        rest = [name for name in table.names if name not in taken]
        return [*chosen, ("remainder", self.remainder, rest)] if rest else chosen

    def encoders_for(self, chosen: Sequence[Selected]) -> list[tuple[str, Encoder, list[Hashable]]]:
        """An unfitted encoder for each step that has work to do."""
        steps = [
            (name, clone(as_encoder(step)), columns) for name, step, columns in chosen if step != "drop" and columns
        ]
        for name, step, _ in steps:
            step.weight *= (self.transformer_weights or {}).get(name, 1)
        return steps

    def _learn_steps(
        self, steps: Sequence[tuple[Encoder, Sequence[Hashable]]], table: Table, training: Training
    ) -> list[Encoded]:
        def learn(number: int, step: Encoder, columns: Sequence[Hashable]) -> Encoded:
            started = monotonic()
            learnt = step.learn(table.select(columns), training)
            if self.verbose:
                name, seconds = self.steps_[number][0], monotonic() - started
                print(f"[{type(self).__name__}] ({number + 1} of {len(steps)}) Processing {name}, total={seconds:.1f}s")
            return learnt

        run = Parallel(self.n_jobs or 1, backend="threading")
        return run(delayed(learn)(number, *step) for number, step in enumerate(steps))

    def _renamed(self, program: Program, steps: Sequence[Program]) -> Program:
        form = (
            "{transformer_name}__{feature_name}"
            if self.verbose_feature_names_out is True
            else self.verbose_feature_names_out
        )
        if not form or not any(step.outputs for step in steps):
            return program
        named = [
            (name, output) for (name, _, _), step in zip(self.steps_, steps, strict=True) for output in step.outputs
        ]
        write = form if callable(form) else lambda name, output: form.format(transformer_name=name, feature_name=output)
        return replace(
            program, outputs=legally_named(replace(each, name=write(name, each.name)) for name, each in named)
        )

    def restore(
        self,
        chosen: Sequence[Selected],
        steps: Sequence[Program],
        program: Program,
        training_rows: TrainingRows | PartitionedRows | TrainingTable | None,
        is_sparse: bool,
    ) -> None:
        """Become fitted, with the attributes of a `ColumnTransformer`. `steps` has a program for each of `steps_`."""
        self.adopt(program, training_rows)
        self.sparse_output_ = is_sparse
        self.output_indices_ = {name: slice(0, 0) for name in (*(name for name, _, _ in chosen), "remainder")}
        start, fitted = 0, {}
        for (name, step, _), own in zip(self.steps_, steps, strict=True):
            step.adopt(own)
            fitted[name] = step
            self.output_indices_[name] = slice(start, start := start + len(own.outputs))
        self.transformers_ = [
            (name, _as_given(step, fitted.get(name, step)), columns) for name, step, columns in chosen
        ]
        self._remainder = (
            "remainder",
            self.remainder,
            chosen[-1][2] if chosen and chosen[-1][0] == "remainder" else [],
        )

    def _summarise(self, table: Table, blocks: Sequence[Block], training: Training) -> None:
        self.summary_ = summarised(self.program_, table, blocks, training)

    def _needs_an_output(self) -> bool:
        return True

    def _container(self) -> Container:
        return "sparse" if self.sparse_output_ else self.output

    def _fit(self, given: Given) -> Encodings:
        table, per_row = given.table, given.per_row
        ignore = [*self.ignore, *table.names_among(per_row["y"], per_row["sample_weight"], per_row["exposure"])]
        training = Training.of(table, task=self.task, seed=self.random_state, ignore=ignore, **per_row)
        training = replace(training, loss=Loss.of(self.loss), monotone=self.monotone or {}, sampled_share=given.share)
        return self._learn(given.frame, table, training, ignore, source=given.source)

    def set_output(self, *, transform: str | None = None) -> Self:
        return TransformerMixin.set_output(self, transform=transform)  # the parent would set the steps' too

    def get_metadata_routing(self) -> Any:
        return BaseEstimator.get_metadata_routing(self)  # a consumer, where the parent is a router

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        tags.input_tags.sparse = False
        return tags


def _as_given(given: Any, fitted: Any) -> Any:
    """The user's own transformer without our wrapper, where one fitted copy of it does all the work."""
    is_wrapped = isinstance(fitted, PluggedEncoder) and not isinstance(given, Encoder)
    models: Sequence[Any] = getattr(fitted, "models_", ()) if is_wrapped else ()
    return models[0] if len(models) == 1 else fitted


def _density(blocks: Sequence[Block]) -> float:
    """As scikit-learn counts it: a dense block is full, and dense blocks alone are never made sparse."""
    if not any(map(sparse.issparse, blocks)):
        return 1.0
    return sum(block.size for block in blocks) / max(1, sum(np.prod(block.shape) for block in blocks))


EncodingTransformer.transform = also_partitioned(EncodingTransformer.transform)  # type: ignore[assignment]
