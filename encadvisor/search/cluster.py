"""Keeps the search's folds on a Dask cluster's workers, so that a trial sends only its plan."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

from distributed import WorkerPlugin, as_completed, get_worker
from threadpoolctl import threadpool_limits

from encadvisor.recommend import Plan, Space
from encadvisor.search.fold import Attempt, Fold


class _Folds(WorkerPlugin):
    """Unlike scattered data, a plugin outlives every worker, and reaches those that join later."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        self.folds = folds

    def setup(self, worker: Any) -> None:
        self._limits = threadpool_limits(1, user_api="blas")  # more threads would change the rounding

    def teardown(self, worker: Any) -> None:
        self._limits.restore_original_limits()


@contextmanager
def held_by_workers(client: Any, folds: Sequence[Fold], space: Space) -> Iterator[str]:
    """The name under which every worker holds the folds."""
    fields = {field for candidate in space.candidates.values() for field in candidate.fields}
    # Read here, a field's levels keep the whole table's order, as they do in a search on one machine.
    for field in fields | {term.field for term in space.terms}:
        for fold in folds:
            field.of(fold.train)
            field.of(fold.valid)
    name = f"encadvisor-{uuid4().hex}"
    client.register_plugin(_Folds(folds), name=name)
    try:
        yield name
    finally:
        client.unregister_worker_plugin(name)


def n_threads(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


def attempts_on_cluster(client: Any, name: str, tasks: Iterable[tuple[Plan, int]]) -> Iterator[Attempt]:
    """Straight to Dask, since joblib would run them here whenever the cluster is down to one thread."""
    futures, running = [], as_completed(loop=client.loop)
    room = n_threads(client)
    for task in tasks:
        futures.append(client.submit(_attempt, name, *task, pure=False))
        running.add(futures[-1])
        if len(futures) >= room:
            next(running)
    return iter(client.gather(futures))


def _attempt(name: str, plan: Plan, fold: int) -> Attempt:
    held: Any = get_worker().plugins[name]
    return held.folds[fold].attempt(plan)
