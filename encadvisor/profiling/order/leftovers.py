"""Places the one or two labels that a scale does not know, such as "Blocked" beside "<50%" and "50-99%"."""

import re
from dataclasses import replace
from statistics import median

from encadvisor.profiling.order.ordering import Ordering
from encadvisor.reading.order.scales import scale_placing
from encadvisor.reading.vocabulary import lexicon, list_names, lists_opened_by, spellings
from encadvisor.reading.words import words_of

_MOST_LEFTOVERS = 2
_NEGATED = re.compile("un[a-z]{3,}ed")  # "unburned" comes before any degree of burning


def with_leftovers(ordering: Ordering, labels: list[str]) -> Ordering:
    """A label goes where another scale has its word. Failing that, the last label takes the last vacant place."""
    leftovers = [label for label in labels if label not in ordering.positions]
    if not 0 < len(leftovers) <= min(_MOST_LEFTOVERS, len(ordering.positions) - 1):
        return ordering
    low, high = min(ordering.positions.values()), max(ordering.positions.values())
    if ordering.unexplained > max(1.5, len(labels) / 2 - 0.5) and not any(
        low < place < high for place in ordering.vacant
    ):
        return ordering
    placed = {}
    for label in leftovers:
        if _NEGATED.fullmatch(label.strip().lower()):
            placed[label] = low - 1
        elif len(ordering.positions) < 3:  # two labels are too weak a sign of an order to borrow on
            continue
        elif ordering.scale.startswith("scale:") and (borrowed := _on_other_scales(label)) is not None:
            placed[label] = borrowed
        elif end := _end_of_ladders(label):
            placed[label] = high + 1 if end > 0 else low - 1
    vacant = [
        place
        for place in ordering.vacant
        if not any((place < low, place > high) == (taken < low, taken > high) for taken in placed.values())
    ]
    if len(leftovers) - len(placed) == 1 == len(vacant):
        placed = dict.fromkeys(leftovers, vacant[0]) | placed
    if len(set(placed.values()) - set(ordering.positions.values())) < len(leftovers):
        return ordering
    return replace(ordering, positions=ordering.positions | placed, guessed=len(placed))


def _lists_with(label: str, section: str) -> list[str]:
    opened = lists_opened_by(words_of(label))
    return [name for name in list_names(section) if (section, name) in opened and name not in list_names("cues")]


def _on_other_scales(label: str) -> float | None:
    """All scales count from a middle of 0, so a position carries over where they agree on its side."""
    placings = (scale_placing(label, name) for name in _lists_with(label, "scales") if len(label) > 2)
    positions = [placing.position for placing in placings if placing and placing.headed and not placing.guessed]
    return median(positions) if positions and (min(positions) >= 0 or max(positions) <= 0) else None


def _end_of_ladders(label: str) -> int:
    """-1 if the label is only ever a lowest rung, 1 if only a highest, and else 0."""
    ends = set()
    for name in _lists_with(label, "ladders") if len(label) > 2 else ():
        if (rung := lexicon("ladders", name).get(words_of(label))) is not None:
            rungs = spellings("ladders", name).values()
            ends.add((rung == max(rungs)) - (rung == min(rungs)))
    return ends.pop() if len(ends) == 1 else 0
