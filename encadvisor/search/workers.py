"""Where fits run: on this process's threads or, under joblib's Dask backend, on the cluster."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed
from joblib.parallel import get_active_backend

from encadvisor.recommend import Plan, Space
from encadvisor.search.fold import Attempt, Fold

T = TypeVar("T")
Attempts = Callable[[Iterable[tuple[Plan, int]]], Iterator[Attempt]]
"""Tries each plan on the fold of that number. It takes up a task only when there is room for it."""


def on_threads(tasks: Iterable[Callable[[], T]], n_jobs: int) -> Iterator[T]:
    """Threads share the encoded blocks, and the fits that take the time release the interpreter's lock."""
    run = Parallel(min(n_jobs, cpu_count()), backend="threading", return_as="generator", pre_dispatch="n_jobs")
    return run(delayed(task)() for task in tasks)


def local_attempts(folds: Sequence[Fold], n_jobs: int) -> Attempts:
    return lambda tasks: on_threads((partial(folds[fold].attempt, plan) for plan, fold in tasks), n_jobs)


@contextmanager
def workers(folds: Sequence[Fold], space: Space, n_jobs: int) -> Iterator[Attempts]:
    client: Any = getattr(get_active_backend()[0], "client", None)
    if client is None:
        yield local_attempts(folds, n_jobs)
        return
    from encadvisor.search.cluster import attempts_on_cluster, held_by_workers

    with held_by_workers(client, folds, space) as name:
        yield partial(attempts_on_cluster, client, name)
