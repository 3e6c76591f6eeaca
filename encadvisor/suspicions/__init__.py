"""Raises what only the user can settle: leaks, undeclared groups and time, unseen levels and doubtful readings."""

from encadvisor.profiling import Profile, Suspicion
from encadvisor.request import Request
from encadvisor.suspicions.columns import doubtful_readings, undeclared_time, unseen_levels
from encadvisor.suspicions.costs import with_costs
from encadvisor.suspicions.fitted import Fitted
from encadvisor.suspicions.groups import undeclared_groups
from encadvisor.suspicions.leaks import leaks
from encadvisor.suspicions.shares import Sample

__all__ = ["Fitted", "find_suspicions"]

_MOST_A_TOPIC = 5


def find_suspicions(request: Request, profile: Profile, fitted: Fitted) -> tuple[Suspicion, ...]:
    training, overrides, sample = request.training, request.overrides, Sample.of(request.training)
    columns = [each for name, each in profile.items() if name not in request.group_columns and each.kind != "constant"]
    # A copy of a leak counts, since it takes the other's place once that is dropped.
    leaking = leaks(request, [each for each in columns if each.name not in overrides.dropped], sample, fitted)
    settled = {relation.second for relation in profile.relations if relation.kind in ("duplicate", "renaming")}
    keys = [each for each in columns if each.name not in {found.column for found in leaking}]
    grouping = undeclared_groups(request, keys, sample, fitted) if training.groups is None else []
    columns = [each for each in columns if each.name not in settled and each.name not in overrides.forced]
    raised = {suspicion.column for suspicion in (*leaking, *grouping)}
    topics = (
        leaking,
        grouping,
        list(undeclared_time(columns))[:1] if training.time is None else [],
        [suspicion for suspicion in unseen_levels(columns) if suspicion.column not in raised],
        list(doubtful_readings(columns)),
    )
    return tuple(with_costs([suspicion for topic in topics for suspicion in topic[:_MOST_A_TOPIC]], fitted))
