"""The Optuna pruner that decides how far each trial gets."""

import optuna
from optuna.pruners import BasePruner
from optuna.trial import FrozenTrial

from encadvisor.search.evidence import Standing

_SLACK = 1.25


class RacePruner(BasePruner):
    """Stops a trial that is not on course to beat the best plan, row by row on the same folds.

    A trial that is still unproven after the last fold is pruned too. So each complete trial beat those before it, and
    the study's best trial is the plan that was kept.
    """

    def prune(self, study: optuna.Study, trial: FrozenTrial) -> bool:
        if "standing" not in trial.user_attrs:
            return False
        standing = Standing(**trial.user_attrs["standing"])
        if standing.share_of_folds == 1:
            return standing.outcome == "not proven"
        # What a move that will just pass shows on these folds, less an allowance for bad luck there.
        return standing.lenient_evidence < standing.needed * standing.share_of_folds**0.5 - _SLACK
