"""What it would cost to leave a column out, for each suspicion whose remedy is to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from encadvisor.profiling import Suspicion
from encadvisor.report.measure import Measure
from encadvisor.report.numbers import in_ascii, number
from encadvisor.search.score import Score
from encadvisor.suspicions.columns import override
from encadvisor.suspicions.fitted import Fitted

_RELIED_ON = 0.05
_MOST_REFITS = 2


def with_costs(suspicions: Sequence[Suspicion], fitted: Fitted) -> Iterator[Suspicion]:
    """Measuring a cost takes a fit, so only the columns that matter most get one."""
    reliance = fitted.reliance
    leaving = {each.column for each in suspicions if each.remedy == override(each.column, "drop")}
    relied_on = [name for name in reliance if name in leaving and reliance[name] >= _RELIED_ON]
    refitted = sorted(relied_on, key=lambda name: -reliance[name])[: _MOST_REFITS * fitted.may_refit]
    scores = {name: fitted.score_without(name) for name in refitted}
    for each in suspicions:
        if each.remedy != override(each.column, "drop"):
            yield each
        elif score := scores.get(each.column):
            yield replace(each, message=f"{each.message} {_cost(fitted.score, score)}", score=score)
        else:
            cost = "relies on it, so the score may fall" if each.column in relied_on else "hardly relies on it"
            yield replace(each, message=f"{each.message} The plan {cost}.")


def _cost(usual: Score, without: Score) -> str:
    measure = Measure.of(usual.metric)
    before, after = (number(measure.quoted(each.value)) for each in (usual, without))
    effect = "would cost" if without.value < usual.value else "would cost nothing"
    effect += " much" * (without.value < usual.low) + " a little" * (usual.low <= without.value < usual.value)
    return in_ascii(f"Leaving it out {effect}: the {measure.name} would go from {before} to {after}.")
