"""What `advise`, `compare` and `Advice.folds` all do first, so that they take the same input and refuse the same."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sklearn import config_context
from threadpoolctl import threadpool_limits

from encadvisor.profiling import Profile, Suspicion, profile_table
from encadvisor.profiling.rows.frames import pointing_at_stray_rows
from encadvisor.request import Request
from encadvisor.request.arguments import PER_ROW
from encadvisor.search.fold import Problem
from encadvisor.search.metric import Metric
from encadvisor.search.splits import Splitter


def request_of(arguments: Mapping[str, Any]) -> tuple[Request, tuple[Suspicion, ...]]:
    """From the arguments of `advise`. The suspicions are of rows that are not data."""
    per_row = {role: arguments[role] for role in ("y", *PER_ROW)}
    model, columns, seed = arguments["model"], arguments["columns"], int(arguments["random_state"] or 0)
    with pointing_at_stray_rows(arguments["df"]) as (df, stray_rows):
        return Request.of(df, model, columns, seed, arguments["monotone"], **per_row), stray_rows


def problem_of(request: Request, splitter: Splitter, scoring: Any) -> Problem:
    metric = Metric.of(scoring, request.model, request.training.target)
    return Problem(request.table, request.training, request.model, metric, splitter.clusters())


def profile_of(request: Request) -> Profile:
    overrides = request.overrides
    return profile_table(request.table, overrides.declared, overrides.with_own_encoder, request.training.sampled_share)


@contextmanager
def isolated() -> Iterator[None]:
    """One thread for each fit, so that n_jobs neither oversubscribes the cores nor changes a rounding."""
    with (
        warnings.catch_warnings(action="ignore"),
        config_context(transform_output="default", enable_metadata_routing=False),
        threadpool_limits(1),
    ):
        yield
