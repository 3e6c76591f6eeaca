"""Runs a comparison's fits, several at once, until the time is up."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from sklearn import config_context
from threadpoolctl import threadpool_limits

from encadvisor.search.clock import Clock
from encadvisor.search.workers import on_threads


@contextmanager
def isolated() -> Iterator[None]:
    """One thread for each fit, so that n_jobs neither oversubscribes the cores nor changes a rounding."""
    with (
        warnings.catch_warnings(action="ignore"),
        config_context(transform_output="default", enable_metadata_routing=False),
        threadpool_limits(1),
    ):
        yield


def run_all[K: Hashable, T](tasks: Mapping[K, Callable[[], T]], n_jobs: int, clock: Clock) -> dict[K, T]:
    """The results of the tasks that were started in time, and ended before any Ctrl-C."""
    done = {}
    with clock.until_interrupted():
        results = on_threads([partial(_call, task) for task in tasks.values()], n_jobs, lambda: clock.allows(0))
        for result, key in zip(results, tasks, strict=False):
            done[key] = result
            clock.advance()
    return done


def _call[T](task: Callable[[], T], n_threads: int) -> T:
    return task()
