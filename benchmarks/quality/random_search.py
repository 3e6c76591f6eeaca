"""A control for the search: plans drawn at random from the same space, of which the best score is taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from encadvisor.recommend import Choice
from encadvisor.recommend.rulebook import DROP
from encadvisor.search.race import Race

# A random plan is fitted on all three folds, and a raced one on fewer than two on average.
_PLANS_A_TRIAL = 0.6


def _run(race: Race) -> None:
    space, runner = race.space, race.runner
    random = np.random.default_rng(0)
    views = [each for each in space.searchable if space.candidates[each].view.name != DROP]
    tunable = race.journal.tunable
    scores = {}
    for _ in range(round(_PLANS_A_TRIAL * race.n_trials)):
        choice = Choice(frozenset(each for each in views if random.random() < 0.5))
        choice = choice.tuned_to({key: values[random.integers(len(values))] for key, values in tunable.items()})
        plan = space.plan(choice)
        if runner.run([plan], race.n_folds) and not runner.failure(plan):
            scores[choice] = runner.estimate(plan, race.n_folds).value
    race.best = max(scores, key=scores.__getitem__, default=space.default)


@contextmanager
def searching_at_random() -> Iterator[None]:
    with patch.object(Race, "run", _run):
        yield
