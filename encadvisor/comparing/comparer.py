"""`compare`: every encoder as it comes, then each tuned, beside our own plan."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import partial
from math import isnan
from typing import Any

from joblib import effective_n_jobs

from encadvisor.comparing.contest import Contest, Measured
from encadvisor.comparing.entrants import Entrant, entrants_of, named_models, shared_metric
from encadvisor.comparing.plans import Plans
from encadvisor.comparing.running import run_all
from encadvisor.comparing.tables import ColumnGains, table_of
from encadvisor.comparison import Comparison
from encadvisor.errors import InputError
from encadvisor.preparation import isolated, problem_of, profile_of, request_of
from encadvisor.profiling.anonymity import MIN_ROWS
from encadvisor.recommend import Options, Rulebook, recommend
from encadvisor.report.attention import without_rare_classes
from encadvisor.request import Request, check_flags, check_options
from encadvisor.search.clock import Clock
from encadvisor.search.procedure import MAX_SCORED_MODEL_ROWS, undefined_metric
from encadvisor.search.splits import MAX_VALIDATION_ROWS, Splitter
from encadvisor.search.users_cv import Split

_TRIALS = 8
_ROWS_TO_SCORE = 4000
_MOST_LISTED = 5

type Contests = Mapping[Hashable, Contest]
type Entrants = Mapping[Hashable, Sequence[Entrant]]
type Tasks = dict[tuple[Hashable, Hashable], Callable[[], Measured | Exception]]


def compare(
    df: Any,
    y: Any,
    models: Any,
    encoders: Any = None,
    *,
    scoring: Any = None,
    cv: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    columns: Mapping[Hashable, Any] | None = None,
    monotone: Mapping[Hashable, int] | None = None,
    n_trials: int | None = None,
    time_budget: float | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
    progress: bool = True,
) -> Comparison:
    """Score encoders against each other on the same folds, each being given to every categorical column.

    One-hot is always among them, since every gain is over it. The arguments not listed are those of `advise`.

    Args:
        models: One model, a list, or a dict by name. Each is an estimator or a family's name.
        encoders: Catalogue names or transformers, in a list or a dict by name. "advised" is the plan that `advise`
            would find. By default that plan, and every family of the catalogue that applies.
        scoring: By default the models' own metric, or else one that suits them all.
        cv: A number of folds or a splitter, whose every split is scored. By default five folds, of which a large
            table needs only some.
        columns: As for `advise`. A column that is given an encoder here keeps it throughout.
        n_trials: TPE's trials for each named encoder, within each fold's training rows. By default 8; 0 tunes nothing.
        time_budget: Seconds after which no further encoder is started or tuned.

    Examples:
        >>> from encadvisor import compare
        >>> from encadvisor.demo import demo_table
        >>> found = compare(demo_table(300), "churned", "linear", ["binary", "target"], n_trials=0, progress=False)
        >>> sorted(found.table.loc["linear"].index)
        ['binary', 'onehot', 'target']
    """
    arguments = locals()
    check_options(n_trials, time_budget, n_jobs, random_state)
    check_flags(progress=progress)
    clock = Clock(time_budget, progress)
    n_trials, n_jobs = _TRIALS if n_trials is None else n_trials, effective_n_jobs(n_jobs)
    models, everyone = named_models(models), entrants_of(encoders)
    requests: dict[Hashable, Request] = {}
    for name, model in models.items():
        requests[name], stray_rows = request_of({**arguments, "model": model})
    first = _first_of_one_task(requests)
    splitter = Splitter.of(cv, first.training, first.has_target)
    splits = _splits(splitter)
    entrants = _entrants_by_model(everyone, requests)

    with isolated():
        contests = _contests(requests, scoring, splitter, splits)
        _run(contests, entrants, n_trials, n_jobs, clock)
    failures = _failures(contests, entrants)
    entrants = {
        model: [each for each in own if each.is_asked or (model, each.name) not in failures]
        for model, own in entrants.items()
    }
    target = first.training.target
    rare = [label for k, label in enumerate(target.classes) if (target.values == k).sum() < MIN_ROWS]
    notes = [
        *(f"{each.message} {each.remedy}" for each in stray_rows),
        *(note for each in requests.values() for note in without_rare_classes(each.notes, rare)),
        *(note for each in contests.values() for note in each.problem.metric.notes),
        *_notes(contests, entrants, clock),
    ]
    return Comparison(
        table=table_of(contests, entrants),
        metric=next(iter(contests.values())).problem.metric.name,
        reference=everyone[0].name,
        levels={name: found.levels for each in contests.values() for name, found in each.plans.readings.items()},
        target=first.target_name,
        n_rows=first.training.n_rows,
        method=_method(splitter, splits, n_trials),
        rough=any(each.score(each.reference).rough for each in contests.values()),
        failures=failures,
        notes=tuple(dict.fromkeys(notes)),
        _measure_columns=ColumnGains(contests, entrants, time_budget, n_jobs, progress),
    )


def _first_of_one_task(requests: Mapping[Hashable, Request]) -> Request:
    by_task = {each.model.classify: name for name, each in requests.items()}
    if len(by_task) > 1:
        raise InputError(
            f"{by_task[True]} is a classifier and {by_task[False]} a regressor, so their scores cannot be compared. "
            "Give models of one kind."
        )
    return next(iter(requests.values()))


def _splits(splitter: Splitter) -> list[Split]:
    splits = splitter.for_cross_validation()
    if splitter.is_users:
        return splits
    if splitter.holds_back:
        splits = splits[-max(1, round(_ROWS_TO_SCORE / len(splits[-1][1]))) :]
    return [(train, splitter.sample(valid, MAX_VALIDATION_ROWS)) for train, valid in splits]


def _entrants_by_model(everyone: Sequence[Entrant], requests: Mapping[Hashable, Request]) -> Entrants:
    entrants = {
        name: [each for each in everyone if each.suits(request.model, request.training.target)]
        for name, request in requests.items()
    }
    for entrant in everyone:
        if entrant.is_asked and not any(entrant in own for own in entrants.values()):
            raise InputError(f"encoders holds {entrant.encoder!r}, but none of these models can be given categories.")
    return entrants


def _contests(
    requests: Mapping[Hashable, Request], scoring: Any, splitter: Splitter, splits: Sequence[Split]
) -> Contests:
    scoring = shared_metric(scoring, [problem_of(each, splitter, scoring) for each in requests.values()])
    contests, profile, declared = {}, None, None
    for name, request in requests.items():
        problem, overrides = problem_of(request, splitter, scoring), request.overrides
        if profile is None or overrides.declared != declared:  # a model's parameters may declare kinds
            profile, declared = profile_of(request), overrides.declared
        options = Options(Rulebook.load(), overrides, group_columns=request.group_columns)
        space = recommend(request.table, profile, request.training, request.model, options)
        plans = Plans(problem, profile, space, options)
        if not plans.readings:
            raise InputError(
                "The table has no categorical column to compare encoders on. If some of its numbers are codes, "
                'declare them, as in columns={"zip": "nominal"}.'
            )
        contests[name] = Contest(problem, splitter, splits, plans, space)
    return contests


def _run(contests: Contests, entrants: Entrants, n_trials: int, n_jobs: int, clock: Clock) -> None:
    """Every encoder gets a score before any is tuned, so that a time budget leaves the table full."""
    untuned: Tasks = {}
    for model, contest in contests.items():
        untuned |= {(model, each.name): partial(contest.untuned, each) for each in entrants[model][1:]}
    tuning = _tuning(contests, entrants, n_trials, clock) if n_trials else {}
    with clock.progress(len(contests) + len(untuned) + len(tuning)):
        for model, contest in contests.items():  # first, so that a model that cannot fit at all fails at once
            contest.results[entrants[model][0].name] = contest.untuned(entrants[model][0])
            if isnan(contest.reference.estimate.value):
                raise undefined_metric(contest.problem, contest.folds[-1])
            clock.advance()
        for (model, name), result in run_all(untuned, n_jobs, clock).items():
            contests[model].results[name] = result
        _check_names_suit(contests, entrants)
        if tuning:
            _tune(contests, entrants, tuning, n_jobs, clock)


def _tune(contests: Contests, entrants: Entrants, tasks: Tasks, n_jobs: int, clock: Clock) -> None:
    """One-hot comes first, since it stands in on the columns for which another encoder is too wide."""
    from encadvisor.search.study import quiet_optuna

    scored = [(model, name) for model, name in tasks if isinstance(contests[model].results.get(name), Measured)]
    onehots = [(model, name) for model, name in scored if name == entrants[model][0].name]
    with quiet_optuna():
        for keys in (onehots, [key for key in scored if key not in onehots]):
            for (model, name), result in run_all({key: tasks[key] for key in keys}, n_jobs, clock).items():
                if isinstance(result, Measured):
                    contests[model].results[name] = result


def _tuning(contests: Contests, entrants: Entrants, n_trials: int, clock: Clock) -> Tasks:
    from encadvisor.comparing.tuning import ranges_of

    tasks: Tasks = {}
    for model, contest in contests.items():
        for each in entrants[model]:
            if each.is_our_plan or ranges_of(each, contest.plans) or contest.plans.too_wide(each):
                tasks[model, each.name] = partial(contest.tuned, each, n_trials, clock)
    return tasks


def _check_names_suit(contests: Contests, entrants: Entrants) -> None:
    """An encoder of ours that refuses this target says so in the words that `advise` would."""
    for model, contest in contests.items():
        for each in entrants[model]:
            result = contest.results.get(each.name)
            if each.is_asked and isinstance(each.encoder, str) and isinstance(result, InputError):
                raise result


def _failures(contests: Contests, entrants: Entrants) -> dict[tuple[Hashable, Hashable], str]:
    failures = {}
    for model, contest in contests.items():
        asked = {each.name for each in entrants[model] if each.is_asked}
        for name, result in contest.results.items():
            if isinstance(result, Exception):
                failures[model, name] = f"{type(result).__name__}: {result}"
                if name in asked:
                    warnings.warn(f"{name} has no score with {model}. {failures[model, name]}", stacklevel=3)
    return failures


def _notes(contests: Contests, entrants: Entrants, clock: Clock) -> Iterator[str]:
    for model, contest in contests.items():
        by_columns: dict[tuple[Hashable, ...], list[Hashable]] = {}
        for each in entrants[model]:
            if columns := contest.plans.too_wide(each):
                by_columns.setdefault(tuple(columns), []).append(each.name)
        for wide, names in by_columns.items():
            yield f"Under {', '.join(map(str, names))}, columns with too many levels stay one-hot: {_listed(wide)}."
        for name, reading in contest.plans.readings.items():
            if reading.barred:
                yield f"The encoders that read the target leave {name!r} out. {reading.barred}"
    if clock.interrupted or clock.cut_short:
        cause = "was interrupted" if clock.interrupted else "ran out of its time budget"
        yield f"The comparison {cause}, so some encoders may be untuned or have no score."


def _listed(columns: Sequence[Hashable]) -> str:
    more = len(columns) - _MOST_LISTED
    return ", ".join(map(repr, columns[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)


def _method(splitter: Splitter, splits: Sequence[Split], n_trials: int) -> str:
    n_scored, folds = sum(len(valid) for _, valid in splits), "1 fold" if len(splits) == 1 else f"{len(splits)} folds"
    method = f"Scored on the same {n_scored:,} rows in {folds}, split {splitter.describe()}."
    if max(len(train) for train, _ in splits) > MAX_SCORED_MODEL_ROWS:
        method += f" The models learnt from {MAX_SCORED_MODEL_ROWS:,} rows, and the encoders from all."
    if not n_trials:
        return f"{method} Nothing was tuned."
    return f"{method} Parameters were tuned within each fold's training rows, in up to {n_trials:,} trials."
