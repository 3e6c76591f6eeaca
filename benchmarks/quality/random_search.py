"""A control for the search: plans drawn at random from the same space, of which the best score is taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from encadvisor.search.parameters import OFF, ON, RULED
from encadvisor.search.study import Search

# A random plan is fitted on all three folds, and a raced one on fewer than two on average.
_PLANS_A_TRIAL = 0.6


def _run(search: Search, free: object = ()) -> None:
    runner, parameters = search.runner, search.progress.parameters
    random = np.random.default_rng(0)
    views = [each for ids in parameters.views.values() for each in ids]
    tunable = {f"{view}.{name}": list(each) for view, own in parameters.tunable.items() for name, each in own.items()}
    best = -np.inf
    for _ in range(round(_PLANS_A_TRIAL * search.progress.n_trials)):
        params = {
            **parameters.of_plan(RULED),
            **{name: values[random.integers(len(values))] for name, values in tunable.items()},
            **{each: ON if random.random() < 0.5 else OFF for each in views},
        }
        plan = search.progress.plan(params)
        if runner.run([plan], search.n_folds) and not runner.failure(plan):
            value = runner.estimate(plan, search.n_folds).value
            if value > best:
                best, search.progress.best = value, params


@contextmanager
def searching_at_random() -> Iterator[None]:
    with patch.object(Search, "run", _run):
        yield
