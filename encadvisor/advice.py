"""What `advise` returns. It holds none of the table's own rows."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any

import pandas as pd

from encadvisor.errors import InputError

if TYPE_CHECKING:
    from optuna import Study
    from sklearn.pipeline import Pipeline

    from encadvisor.attribution.survey import Survey
    from encadvisor.encoded_folds import EncodedFolds
    from encadvisor.estimator import EncodingTransformer
    from encadvisor.explain import ColumnAdvice
    from encadvisor.profiling import Profile, Suspicion
    from encadvisor.recommend.decisions import Decisions
    from encadvisor.report.digest import Digest
    from encadvisor.request import Request
    from encadvisor.request.question import Question
    from encadvisor.request.spelling import Call
    from encadvisor.search.clock import Clock
    from encadvisor.search.procedure import Findings
    from encadvisor.search.score import Score
    from encadvisor.search.trial import Trial
    from encadvisor.tariff import Tariff


@dataclass(frozen=True)
class Context:
    """The question that was asked, and how it was answered.

    Attributes:
        method: How the rows were split and scored.
        call: The arguments that were given, as source text.
        overruled_by: The baseline that is returned, if it was shown to be better than the plan that was chosen.
    """

    target: Hashable | None
    task: str
    classes: tuple[Any, ...]
    model: str
    family: str
    n_rows: int
    method: str
    seed: int
    seconds: float
    interrupted: bool
    out_of_time: bool
    call: Call
    overruled_by: str | None = None

    @classmethod
    def of(cls, request: Request, findings: Findings, clock: Clock, call: Call) -> Context:
        training, model = request.training, request.model
        return cls(
            request.target_name,
            training.target.kind,
            training.target.classes,
            model.name,
            model.family,
            training.n_rows,
            findings.method,
            training.seed,
            clock.elapsed,
            clock.interrupted,
            clock.cut_short,
            call,
            findings.overruled_by,
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Advice:
    """A fitted plan, its honest score, and the reasons for it.

    Attributes:
        transformer: The fitted `ColumnTransformer`. It gives training rows their out-of-fold values.
        pipeline: That transformer, then the model, fitted on all rows. It treats every row as new.
        profile: What each column is, and why.
        score: The score on rows that played no part in the choice.
        baselines: Plain encodings, scored on the same rows.
        gains: For each baseline, our score less its score, with the interval of that difference.
        study: The Optuna study, or None with `n_trials=0`.
        columns: For each input column, its encoders and the reasons.
        trials: What the search tried, in order.
        suspicions: What only you can settle, each with the argument that settles it.
        notes: What was assumed or left out.
        context: The question that was asked, and how the score was measured.
        digest: The counts, means and encoded values that the report shows.
        survey: The averages from which `effects` and `contributions` are given.
        banding: For a readable plan, what `tariff` is given from.
        question, decisions: The arguments and the choices that `revise` and `folds` start from.

    Examples:
        >>> from encadvisor import advise
        >>> from encadvisor.demo import demo_table
        >>> advice = advise(demo_table(300), "churned", "linear", portable=True, n_trials=0, progress=False)
        >>> advice.summary.loc["customer_id", ["kind", "encoders"]].tolist()
        ['identifier', 'drop']
        >>> page = advice.to_html("report.html")
        >>> source = advice.to_python()
        >>> query = advice.to_sql("customers", keep="customer_id")
    """

    transformer: EncodingTransformer
    pipeline: Pipeline
    profile: Profile
    score: Score
    baselines: dict[str, Score]
    gains: dict[str, Score]
    study: Study | None
    columns: dict[Hashable, ColumnAdvice]
    trials: tuple[Trial, ...]
    suspicions: tuple[Suspicion, ...]
    notes: tuple[str, ...]
    context: Context
    digest: Digest
    survey: Survey
    banding: Tariff | None
    question: Question
    decisions: Decisions

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.pipeline.steps[0] = ("encode", self.transformer)  # the pipeline's own pickle forgets the training rows

    @property
    def interrupted(self) -> bool:
        """Whether Ctrl-C ended the search early."""
        return self.context.interrupted

    @property
    def summary(self) -> pd.DataFrame:
        """One row for each input column. That of a readable plan also has its `information_value`, for two classes."""
        rows = [
            (found.kind, found.n_levels, ", ".join(each.encoders), each.width, each.reason, each.importance)
            for found, each in zip(self.profile.values(), self.columns.values(), strict=True)
        ]
        index = pd.Index(list(self.columns), name="column", tupleize_cols=False)
        frame = pd.DataFrame(rows, index=index, columns=["kind", "levels", "encoders", "width", "reason", "importance"])
        if self.banding:
            frame["information_value"] = [self.banding.information_value.get(name, float("nan")) for name in index]
        return frame

    @property
    def tariff(self) -> pd.DataFrame:
        """The scorecard or tariff of a readable plan, indexed by column and band. Its first row is the base.

        Returns:
            Each band's `rows`, `exposure`, observed `rate` or `mean`, and `levels`. For two classes, also its weight
            of evidence `woe`, its `information_value` and the model's `log_odds`. For an amount, the model's
            `relativity` if its effects multiply, and otherwise its `difference`. These compare a band with its
            column's largest, and the base has the prediction for a row in all the largest bands.

        Examples:
            >>> from encadvisor import advise
            >>> from encadvisor.demo import demo_table
            >>> advice = advise(demo_table(1000), "churned", "linear", readable=True, n_trials=0, progress=False)
            >>> list(advice.tariff.columns)
            ['rows', 'rate', 'woe', 'information_value', 'log_odds', 'levels']
        """
        if self.banding is None:
            raise InputError("Only a readable plan has a tariff. Call advise with readable=True.")
        return self.banding.table.copy()

    def effects(self, column: Hashable) -> pd.DataFrame:
        """How the pipeline's average prediction moves when rows are given each level or range of one column.

        Returns:
            By level or range, its training `rows` and its `effect`, which averages 0 over those rows. The effect is
            in the target's units. For two classes it is a change in the second's probability, and for more,
            `effect` has a column for each class.

        Examples:
            >>> from encadvisor import advise
            >>> from encadvisor.demo import demo_table
            >>> advice = advise(demo_table(300), "churned", "linear", n_trials=0, progress=False)
            >>> list(advice.effects("plan").columns)
            ['rows', 'effect']
        """
        return self.survey.effect_of(column)

    def contributions(self, rows: Any) -> pd.DataFrame:
        """What each input column adds to the pipeline's prediction for each of these rows.

        Args:
            rows: Any table that the pipeline can predict for.

        Returns:
            A column for each input column, and `base`, which is the prediction for an average row. A row adds up
            to its prediction, in the target's units or, for two classes, in log-odds of the second. With more
            classes, `contributions[label]` is such a frame for the log-odds of one class against the rest.

        Examples:
            >>> from encadvisor import advise
            >>> from encadvisor.demo import demo_table
            >>> df = demo_table(300)
            >>> advice = advise(df, "churned", "linear", n_trials=0, progress=False)
            >>> log_odds = advice.contributions(df).sum(axis=1)
            >>> bool(abs(log_odds - advice.pipeline.decision_function(df)).max() < 1e-9)
            True
        """
        from encadvisor.attribution.contributions import contributions

        return contributions(self.pipeline, self.survey, rows)

    def revise(
        self, df: Any, y: Any, *, columns: Mapping[Hashable, Any] | None = None, plan: str | None = None, **options: Any
    ) -> Advice:
        """A new advice with some columns changed, or with a baseline's plan. All else is kept, and nothing is searched.

        Args:
            df: The table, as for `advise`.
            y: The target, as for `advise`.
            columns: As for `advise`, and added to those given there. None takes back what was said of a column.
            plan: The name of one of the `baselines`.
            options: `groups`, `time`, `sample_weight`, `exposure` or `cv` again, if `advise` got a value for each row.
                Also `n_jobs` and `progress`.

        Examples:
            >>> from encadvisor import advise
            >>> from encadvisor.demo import demo_table
            >>> df = demo_table(300)
            >>> advice = advise(df, "churned", "linear", n_trials=0, progress=False)
            >>> advice.revise(df, "churned", columns={"town": "woe"}).columns["town"].encoders
            ('woe',)
        """
        from encadvisor.advisor import revise

        return revise(self, df, y, columns, plan, options)

    def folds(self, df: Any, y: Any, cv: Any = None, **options: Any) -> EncodedFolds:
        """A reusable sequence of `(X_train, y_train, X_valid, y_valid)`, each encoded from its training rows alone.

        Args:
            df: The table, as for `advise`.
            y: The target, as for `advise`.
            cv: A number of folds or a splitter. By default the one that `advise` got, or else five folds.
                They keep groups whole and run forward in time.
            options: `groups`, `time`, `sample_weight` or `exposure` again, if `advise` got a value for each row.

        Examples:
            >>> from encadvisor import advise
            >>> from encadvisor.demo import demo_table
            >>> df = demo_table(300)
            >>> advice = advise(df, "churned", "linear", n_trials=0, progress=False)
            >>> [(len(X_train), len(X_valid)) for X_train, _, X_valid, _ in advice.folds(df, "churned", cv=3)]
            [(200, 100), (200, 100), (200, 100)]
        """
        from encadvisor.encoded_folds import encoded_folds

        return encoded_folds(self, df, y, {**options, "cv": cv})

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report, as one self-contained page. It is also written to `path`, if given."""
        from encadvisor.report.html import advice_page

        return advice_page(self, path)

    def _repr_html_(self) -> str:
        from encadvisor.report.html import framed

        return framed(self.to_html())

    def __repr__(self) -> str:
        from encadvisor.report.text import advice_text

        return advice_text(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the fitted transformer as a data file, which `encadvisor.load` reads."""
        from encadvisor.export.saved import save

        save(self.transformer, path)

    def to_python(self) -> str:
        """Source text that defines `transformer`: the same plan, unfitted."""
        from encadvisor.export.python import to_python

        return to_python(self.transformer, reasons={name: each.reason for name, each in self.columns.items()})

    def to_sql(self, table: str | Sequence[str], dialect: str = "duckdb", *, keep: str | Sequence[str] = ()) -> str:
        """One SELECT that gives the transformer's columns for new rows of `table`, after any columns in `keep`."""
        from encadvisor.export.sql import to_sql

        return to_sql(self.transformer, table, dialect, keep=keep)

    def to_onnx(self, path: str | PathLike[str]) -> pd.DataFrame:
        """Write the whole pipeline of a `portable=True` plan as one file, which needs only ONNX Runtime.

        Each used column is an input of shape (n, 1), under its name. A regressor gives `prediction`, and a classifier
        `label` and `probabilities`.

        Returns:
            For each input, its `type`, whether it must come `parsed`, as a date must, and what to `supply`.

        Examples:
            >>> from pathlib import Path
            >>> from tempfile import TemporaryDirectory
            >>> from encadvisor import advise
            >>> from encadvisor.demo import demo_table
            >>> advice = advise(demo_table()[:300], "churned", "linear", portable=True, n_trials=0)
            >>> with TemporaryDirectory() as folder:
            ...     inputs = advice.to_onnx(Path(folder, "churn.onnx"))
            >>> inputs.loc["plan", "type"]
            'string'
        """
        from encadvisor.export.onnx import to_onnx

        return to_onnx(self.pipeline, path)
