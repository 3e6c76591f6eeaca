"""Measures pieces of work, and prints the figures."""

import resource
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import nan
from statistics import median
from typing import Any

from threadpoolctl import threadpool_limits

_ENOUGH_SECONDS = 1.0
_MAX_RUNS = 200


@dataclass(frozen=True)
class Timing:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float = nan


Case = Callable[..., Iterator[Timing]]


def fastest(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The best of as many runs as fit in a second. By default in CPU time, which a busy machine distorts least."""
    runs: list[float] = []
    while sum(runs) < _ENOUGH_SECONDS and len(runs) < _MAX_RUNS:
        started = clock()
        work()
        runs.append(clock() - started)
    return min(runs)


def median_once_each(work: Callable[[Any], object], inputs: Iterable[Any]) -> float:
    """For work that remembers what it was given, and so must not be timed on one input again and again."""
    runs = []
    for each in inputs:
        started = time.process_time()
        work(each)
        runs.append(time.process_time() - started)
    return median(runs)


def report(name: str, case: Case) -> None:
    print(name, flush=True)
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        for each in case():
            ratio = each.peer_seconds / each.seconds
            beside = f"  {ratio:8.2f}× the speed of {each.peer} ({each.peer_seconds:.4g} s)" if each.peer else ""
            print(f"  {each.work:40} {each.seconds:9.4g} s{beside}", flush=True)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"  {'peak memory, with inputs and peers':40} {peak / 2**30:9.2f} GiB", flush=True)
