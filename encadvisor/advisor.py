"""`advise`: table, profile, rules, search, fit."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from types import SimpleNamespace
from typing import Any

from joblib import cpu_count, effective_n_jobs

from encadvisor.advice import Advice, Context
from encadvisor.attribution.survey import Survey
from encadvisor.explain import explain_columns
from encadvisor.final_fit import FinalFit
from encadvisor.preparation import isolated, problem_of, profile_of, request_of
from encadvisor.profiling.anonymity import is_personal
from encadvisor.profiling.numbers.sentinels import sentinel_notes
from encadvisor.recommend import Options, Rulebook, recommend
from encadvisor.recommend.decisions import Decisions
from encadvisor.recommend.plain import AVERAGE
from encadvisor.recommend.portable import without_guesses
from encadvisor.report.digest import Digest
from encadvisor.request import check_flags, check_options
from encadvisor.request.arguments import PER_ROW
from encadvisor.request.fingerprint import scoring_as_values
from encadvisor.request.question import Question
from encadvisor.request.spelling import Call
from encadvisor.revision import Revision
from encadvisor.search.clock import Clock
from encadvisor.search.importance import importances
from encadvisor.search.procedure import Procedure, Settings
from encadvisor.search.splits import Splitter
from encadvisor.suspicions import Fitted, find_suspicions
from encadvisor.tariff import Tariff

_TRIALS = 8
_FROM_ALL_ROWS = (
    "Level tables, counts and the additive model were then learnt from all rows. "
    "Where levels are many, expect better than the sample's score."
)


def advise(
    df: Any,
    y: Any,
    model: Any,
    *,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    columns: Mapping[Hashable, Any] | None = None,
    monotone: Mapping[Hashable, int] | None = None,
    construct: bool = True,
    portable: bool = False,
    readable: bool = False,
    n_trials: int | None = None,
    time_budget: float | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
    progress: bool = True,
    rules: str | PathLike[str] | None = None,
    storage: Any = None,
) -> Advice:
    """Find how to encode a table for a model, score that choice honestly, and fit it on all rows.

    Args:
        df: A pandas or Polars frame, an Arrow table or a 2-D array. Or a Dask DataFrame, of which a sample
            chooses the plan. Its level tables, counts and additive model are then learnt from all rows.
        y: The target. Like `groups`, `time` and `sample_weight`, a column's name or one value a row.
        model: A scikit-learn-compatible estimator, or a family's name such as "linear" or "boosting".
        scoring: A scikit-learn metric's name, or a scorer. By default a proper loss that suits the model.
        cv: The search's number of folds, or a splitter.
        groups: Rows that must stay in one fold.
        time: Validate and encode forward in time.
        sample_weight: Weights for the encoders, the model and the score.
        exposure: The days, years or other units over which the target is a count or a total, as a column's name or
            one value a row. The pipeline then predicts the rate for one unit.
        columns: For any column: its kind, its order as a list, an encoder's name, a transformer or "drop".
            For a tuple of columns: an encoder that reads them together, such as "cross".
        monotone: For any ordered column: 1 if the prediction must never fall with it, or -1 if it must never rise.
        construct: If False, each output comes from one column, and numbers are only imputed and scaled.
        portable: Use only what `Advice.to_sql` and `Advice.to_onnx` can express.
        readable: Make a scorecard or a tariff. Each column becomes at most 10 named groups or ranges, plus missing,
            in a matrix of full rank. See `Advice.tariff`.
        n_trials: The most plans to try. By default 8; 0 takes the rules' plan.
        time_budget: Seconds for the whole call, apart from the final fit.
        n_jobs: Model fits to run at once. The advice does not depend on it.
        random_state: Seeds the folds, the search and a model that has no seed.
        progress: Show a progress bar on stderr.
        rules: The path of your own rule file, laid over ours.
        storage: An Optuna storage, its URL or a file's path, in which to keep the search and resume it.

    Examples:
        >>> from encadvisor.demo import demo_table
        >>> df = demo_table(300)
        >>> advice = advise(df, "churned", "linear", n_trials=0, progress=False)
        >>> advice.score.metric
        'neg_log_loss'
        >>> advice.pipeline.predict_proba(df.head()).shape
        (5, 2)
    """
    return answer(locals())


def answer(arguments: Mapping[str, Any], revision: Revision | None = None) -> Advice:
    """`arguments` are those of `advise`. A `revision` takes the search's place."""
    asked = SimpleNamespace(**arguments)
    check_options(asked.n_trials, asked.time_budget, asked.n_jobs, asked.random_state)
    check_flags(construct=asked.construct, portable=asked.portable, readable=asked.readable, progress=asked.progress)
    clock = Clock(asked.time_budget, asked.progress)
    request, stray_rows = request_of(arguments)
    table, training, known = request.table, request.training, request.model
    splitter = Splitter.of(asked.cv, training, request.has_target)
    problem = problem_of(request, splitter, asked.scoring)
    options = Options(
        Rulebook.load(asked.rules),
        request.overrides,
        asked.construct,
        asked.portable,
        request.group_columns,
        asked.readable,
    )

    with isolated():
        profile = profile_of(request)
        profile = without_guesses(profile) if asked.portable else profile
        space = recommend(table, profile, training, known, options)
        revised = revision and revision.applied_to(space)
        if asked.rules is not None and asked.n_trials == 0:  # the user has written the plan, as with a forced encoder
            space = replace(space, fallbacks={})
        if asked.readable:  # the other baselines are still scored, but are no table of bands
            space = replace(space, fallbacks={name: each for name, each in space.fallbacks.items() if name == AVERAGE})
        n_trials = 0 if revised else _TRIALS if asked.n_trials is None else asked.n_trials
        settings = Settings(n_trials, effective_n_jobs(asked.n_jobs))
        if asked.storage is not None:
            fingerprint = request.fingerprint(
                problem.metric.name,
                [(each.id, each.params, each.view.tune) for each in space.candidates.values()],
                sorted(space.default.on),
                splitter.for_score()[-1][1].tolist(),
                [splitter.n_folds, splitter.is_users],
                *scoring_as_values(asked.scoring),
            )
            settings = replace(settings, storage=asked.storage, fingerprint=fingerprint)
        final = FinalFit(request)
        procedure = partial(Procedure, problem, splitter, settings, clock, final.prepare)
        findings = revised.scored_by(procedure()) if revised else procedure().run(space)
        baseline = revised.baseline if revised else findings.overruled_by
        plan = findings.space.plan(findings.choice)
        pipeline = final.pipeline(plan, min(settings.n_jobs, cpu_count()))
        importance = importances(pipeline, problem, findings.residuals)
        survey = Survey.of(pipeline, table, training, profile, importance, request.overrides.dropped)
        banding = Tariff.of(pipeline, table, training) if asked.readable and baseline in (None, AVERAGE) else None
        fitted = Fitted(
            plan,
            problem.metric,
            findings.score,
            importance,
            clock.has_time_to_spare,
            lambda name: procedure().score_of(findings.space.without(name).plan(findings.choice)),
        )
        suspicions = find_suspicions(request, profile, fitted)
        pipeline[0].summary_ = pipeline[0].summary_.with_personal({k for k in profile if is_personal(profile[k])})
        digest = Digest.of(table, training.target, profile, pipeline[0], request.overrides.dropped, training.groups)

    readers = {name: each.reader for name, each in pipeline[0].program_.schema.inputs.items()}
    return Advice(
        transformer=pipeline[0],
        pipeline=pipeline,
        profile=profile.without_values_of(request.overrides.dropped),
        score=findings.score,
        baselines=findings.baselines,
        gains=findings.gains,
        study=findings.study,
        columns=explain_columns(findings, pipeline[0], profile, importance, revised.cause if revised else None),
        trials=findings.trials,
        suspicions=stray_rows + suspicions,
        notes=(
            *request.notes,
            *([_FROM_ALL_ROWS] if request.source else []),
            *sentinel_notes(readers),
            *problem.metric.notes,
            *findings.notes,
        ),
        context=Context.of(request, findings, clock, Call.of(advise, arguments)),
        digest=digest,
        survey=survey,
        banding=banding,
        question=Question.of(arguments, request),
        decisions=Decisions.of(findings.space, [findings.choice, *findings.by_fold], baseline, findings.luck),
    )


def revise(advice: Advice, df: Any, y: Any, columns: Any, plan: Any, options: Mapping[str, Any]) -> Advice:
    revision = Revision(
        advice.decisions, tuple(advice.transformer.columns_used_), {} if columns is None else columns, plan
    )
    allowed = (*PER_ROW, "cv", "n_jobs", "progress", *advice.question.withheld & {"scoring"})
    arguments = advice.question.again("revise", df, y, options, allowed)
    return answer({**arguments, "columns": revision.columns_after(arguments["columns"])}, revision)
