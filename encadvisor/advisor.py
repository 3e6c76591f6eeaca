"""`advise`: table, profile, rules, search, fit."""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any

from joblib import cpu_count, effective_n_jobs
from sklearn import config_context
from threadpoolctl import threadpool_limits

from encadvisor.advice import Advice, Context
from encadvisor.attribution.survey import Survey
from encadvisor.explain import explain_columns
from encadvisor.final_fit import FinalFit
from encadvisor.profiling import profile_table
from encadvisor.profiling.anonymity import is_personal
from encadvisor.profiling.numbers.sentinels import sentinel_notes
from encadvisor.profiling.rows.frames import pointing_at_stray_rows
from encadvisor.recommend import Options, Rulebook, recommend
from encadvisor.recommend.portable import without_guesses
from encadvisor.report.digest import Digest
from encadvisor.request import Request, check_flags, check_options
from encadvisor.request.fingerprint import scoring_as_values
from encadvisor.request.spelling import Call
from encadvisor.search.clock import Clock
from encadvisor.search.fold import Problem
from encadvisor.search.importance import importances
from encadvisor.search.metric import Metric
from encadvisor.search.procedure import Procedure, Settings
from encadvisor.search.splits import Splitter
from encadvisor.suspicions import Fitted, find_suspicions
from encadvisor.tariff import Tariff

_TRIALS = 8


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
        df: A pandas or Polars frame, an Arrow table or a 2-D array. Of a Dask DataFrame, a sample is used.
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
        portable: Use only what `Advice.to_sql` can express.
        readable: Make a scorecard or a tariff. Each column becomes at most 10 named groups or ranges, plus missing,
            in a matrix of full rank. See `Advice.tariff`.
        n_trials: The most plans to try. By default 8; 0 takes the rules' plan.
        time_budget: Seconds for the whole call, apart from the final fit.
        n_jobs: Model fits to run at once. The advice does not depend on it.
        random_state: Seeds the folds, the search and a model that has no seed.
        progress: Show a progress bar on stderr.
        rules: The path of your own rule file, laid over ours.
        storage: An Optuna storage, its URL or a file's path, in which to keep the search and resume it.
    """
    arguments = locals()
    check_options(n_trials, time_budget, n_jobs, random_state)
    check_flags(construct=construct, portable=portable, readable=readable, progress=progress)
    clock = Clock(time_budget, progress)
    with pointing_at_stray_rows(df) as (df, stray_rows):
        request = Request.of(
            df,
            model,
            columns,
            int(random_state or 0),
            monotone,
            y=y,
            groups=groups,
            time=time,
            sample_weight=sample_weight,
            exposure=exposure,
        )
    table, training, known = request.table, request.training, request.model
    splitter = Splitter.of(cv, training, request.has_target)
    problem = Problem(table, training, known, Metric.of(scoring, known, training.target), splitter.clusters())
    options = Options(Rulebook.load(rules), request.overrides, construct, portable, request.group_columns, readable)

    # One thread for each fit, so that n_jobs neither oversubscribes the cores nor changes a rounding.
    with (
        warnings.catch_warnings(action="ignore"),
        config_context(transform_output="default", enable_metadata_routing=False),
    ):
        with threadpool_limits(1):
            profile = profile_table(table, request.overrides.declared, request.overrides.with_own_encoder)
            profile = without_guesses(profile) if portable else profile
            space = recommend(table, profile, training, known, options)
            if rules is not None and n_trials == 0:  # the user has written the plan, as with a forced encoder
                space = replace(space, fallbacks={})
            settings = Settings(_TRIALS if n_trials is None else n_trials, effective_n_jobs(n_jobs))
            if storage is not None:
                fingerprint = request.fingerprint(
                    problem.metric.name,
                    [(each.id, each.params, each.view.tune) for each in space.candidates.values()],
                    sorted(space.default.on),
                    splitter.for_score()[-1][1].tolist(),
                    [splitter.n_folds, splitter.is_users],
                    *scoring_as_values(scoring),
                )
                settings = replace(settings, storage=storage, fingerprint=fingerprint)
            final = FinalFit(request)
            procedure = partial(Procedure, problem, splitter, settings, clock, final.prepare)
            findings = procedure().run(space)
            plan = findings.space.plan(findings.choice)
            pipeline = final.pipeline(plan, min(settings.n_jobs, cpu_count()))
            importance = importances(pipeline, problem, findings.residuals)
            survey = Survey.of(pipeline, table, training, profile, importance, request.overrides.dropped)
            banding = Tariff.of(pipeline, table, training) if readable else None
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
        columns=explain_columns(findings, pipeline[0], profile, importance),
        trials=findings.trials,
        suspicions=stray_rows + suspicions,
        notes=(*request.notes, *sentinel_notes(readers), *problem.metric.notes, *findings.notes),
        context=Context.of(request, findings, clock, Call.of(advise, arguments)),
        digest=digest,
        survey=survey,
        banding=banding,
    )
