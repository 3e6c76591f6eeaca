"""Where fits run: on this process's threads or, under joblib's Dask backend, on the cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any

from joblib import Parallel, cpu_count, delayed
from joblib.parallel import get_active_backend

from encadvisor.recommend import Plan, Space
from encadvisor.search.fold import Attempt, Fold


@dataclass(frozen=True)
class Workers:
    """`attempts` tries each plan on the fold of that number, and asks before it starts each whether to go on."""

    attempts: Callable[[Sequence[tuple[Plan, int]], Callable[[], bool]], Iterator[Attempt]]
    at_once: int


def on_threads[T](
    tasks: Sequence[Callable[[int], T]], n_jobs: int, go_on: Callable[[], bool] = lambda: True
) -> Iterator[T]:
    """Threads share the encoded blocks, and the fits that take the time release the interpreter's lock.

    A task is told how many threads it may use: the last few share the cores that would otherwise be idle.
    """
    n_jobs = min(n_jobs, cpu_count())
    n_last = len(tasks) % n_jobs
    shares = [1 if k < len(tasks) - n_last else n_jobs // n_last for k in range(len(tasks))]
    calls = (delayed(task)(share) for task, share in zip(tasks, shares, strict=True))
    run = Parallel(n_jobs, backend="threading", return_as="generator", pre_dispatch="n_jobs")
    return run(takewhile(lambda _: go_on(), calls))


def local_workers(folds: Sequence[Fold], n_jobs: int) -> Workers:
    return Workers(
        lambda tasks, go_on: on_threads([partial(folds[k].attempt, plan) for plan, k in tasks], n_jobs, go_on),
        min(n_jobs, cpu_count()),
    )


@contextmanager
def workers(folds: Sequence[Fold], space: Space, n_jobs: int) -> Iterator[Workers]:
    client: Any = getattr(get_active_backend()[0], "client", None)
    if client is None:
        yield local_workers(folds, n_jobs)
        return
    from encadvisor.search.cluster import attempts_on_cluster, held_by_workers, n_threads

    with held_by_workers(client, folds, space) as name:
        yield Workers(
            lambda tasks, go_on: attempts_on_cluster(client, name, takewhile(lambda _: go_on(), tasks)),
            n_threads(client),
        )
