"""Runs a comparison's fits, several at once, until the time is up."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial

from encadvisor.search.clock import Clock
from encadvisor.search.workers import on_threads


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
