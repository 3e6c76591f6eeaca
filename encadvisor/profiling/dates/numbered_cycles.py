"""Finds numbers that go round, such as months and wind directions, from their name and how they fill their range."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.numbers.sentinels import is_code_like
from encadvisor.profiling.numbers.shapes import counts_in_order, is_bell_or_tail, upper_share
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import CycleReader
from encadvisor.reading.vocabulary import lexicon, spellings
from encadvisor.reading.words import plain, words_of

_NUMBERED_LABEL = re.compile(r"([^\W\d_]*)[ _.-]?([0-9]{1,3}) ?([^\W\d_]*)")


class NumberedCycle(NamedTuple):
    """Numbers under the name `hint` go round if they lie within `low` and `high`, and reach at least `reach`.

    Attributes:
        initials: Names too short to mean it unless the numbers fill the cycle.
        telling: Whether filling this cycle is enough under any name. Many things are numbered 1 to 12, few 0 to 23.
    """

    hint: str
    what: str
    period: int
    low: int
    high: int
    reach: int
    initials: tuple[str, ...] = ()
    telling: bool = False


_NUMBERED = (
    NumberedCycle("day_of_year", "days of the year", 365, 0, 366, 32, telling=True),
    NumberedCycle("weekday", "weekdays", 7, 0, 7, 3, ("wd", "dw")),
    NumberedCycle("day_of_month", "weekdays", 7, 0, 7, 6),
    NumberedCycle("day_of_month", "days of the month", 31, 1, 31, 28, ("d", "dd", "dy", "da", "date")),
    NumberedCycle("day_of_month", "days of the year", 365, 1, 366, 300),
    NumberedCycle("month", "months", 12, 0, 12, 4, ("m", "mm", "mn")),
    NumberedCycle("hour", "hours of the day", 24, 0, 24, 12, ("h", "time"), telling=True),
    NumberedCycle("minute", "minutes of the hour", 60, 0, 59, 30, ("min", "mi", "mm", "sec", "ss")),
    NumberedCycle("week", "weeks of the year", 52, 0, 53, 40, ("w", "ww")),
    NumberedCycle("quarter", "quarters", 4, 1, 4, 3, ("q",)),
    NumberedCycle("season", "seasons", 4, 0, 4, 3),
    NumberedCycle("direction", "degrees", 360, -180, 360, 150),
    NumberedCycle("angle", "degrees", 360, 0, 360, 330, telling=True),
)


def find_numbered_cycle(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    """A name needs only a range that fits. Numbers that fill a cycle need only a trace of its name, or none."""
    levels = evidence.column.levels
    low, high = levels.min(), levels.max()
    fitting = [cycle for cycle in _NUMBERED if cycle.low <= low and high <= cycle.high]
    for cycle in fitting:
        if evidence.hinted(cycle.hint) and (insist or _goes_round(evidence, cycle)):
            return numbered_cycle(evidence, cycle.period, f"Named and ranged like {cycle.what}", confidence=0.85)
    for cycle in fitting:
        if _fills(evidence, cycle) and (_has_trace(evidence, cycle) or (cycle.telling and not _has_role(evidence))):
            return numbered_cycle(evidence, cycle.period, f"Spread like {cycle.what}", confidence=0.7)
    return None


def find_cycle_with_codes(evidence: Evidence) -> ColumnProfile | None:
    """Months 1 to 12 beside a 99, or directions beside a -1."""
    column = evidence.column
    for cycle in (each for each in _NUMBERED if evidence.whole and evidence.hinted(each.hint)):
        # Beside a 12th month, a rare 0 is a code too.
        first = int(
            cycle.period <= 12 and cycle.high in column.levels and evidence.share_of_rows(column.levels == 0) < 0.02
        )
        outside = (column.levels < first) | (column.levels > cycle.high)
        codes = column.levels[outside]
        if (
            not 0 < len(codes) <= 2
            or not all(map(is_code_like, codes[codes != 0]))
            or evidence.share_of_rows(outside) > 0.3
        ):
            continue
        places = range(first, cycle.high + 1)
        reader = CycleReader(tuple((str(place), float(place)) for place in places))
        rest = Evidence(column.read(reader), evidence.hints)
        if rest.n_levels > 3 and codes.max() != cycle.high + 1 and _fills(rest, cycle):
            found = numbered_cycle(rest, cycle.period, f"Named and ranged like {cycle.what}", confidence=0.8)
            off_scale = tuple(sorted(int(code) for code in codes))
            reason = f"{found.reason} {' and '.join(map(str, off_scale))} has no place in it."
            return replace(found, reason=reason, values=reader, off_scale=off_scale)
    return None


def numbers_in_labels(evidence: Evidence) -> CycleReader | None:
    """The numbers of labels that differ in nothing else, such as "M01" and "M02", or "5°" and "10°"."""
    matches = {text: _NUMBERED_LABEL.fullmatch(text.strip()) for text in evidence.column.texts}
    frames = {match and (match[1], match[3]) for match in matches.values()}
    if len(frames) > 1 or None in frames:
        return None
    return CycleReader(evidence.with_aliases({text: float(match[2]) for text, match in matches.items() if match}))


def numbered_cycle(evidence: Evidence, period: float, what: str, **found: Any) -> ColumnProfile:
    order = sorted(evidence.column.values) if evidence.n_levels <= 366 else None
    return evidence.verdict("cyclic", f"{what}: a cycle of {period:g}.", period=period, order=order, **found)


def _goes_round(evidence: Evidence, cycle: NumberedCycle) -> bool:
    """Whether the numbers are places in the cycle, not amounts of time or steps since a start."""
    levels, hints = evidence.column.levels, evidence.hints
    if levels.max() < cycle.reach or (not evidence.whole and cycle.hint not in ("hour", "direction", "angle")):
        return False
    if cycle.period <= 12 and np.ptp(levels) >= cycle.period:  # months 0 to 12 are a duration
        return False
    if cycle.hint == "month" and levels.min() == 0 and evidence.n_levels <= levels.max():  # visits at months 0, 3, 6
        return False
    if cycle.hint == "day_of_month" and cycle.period == 7 and evidence.n_levels < 7:
        return False
    thins_out = upper_share(evidence, 0.5) < 0.01 or (upper_share(evidence, 0.25) < 0.02 and is_bell_or_tail(evidence))
    if cycle.period != 360 and levels.min() <= 1 and thins_out:  # a count, such as "week nights"
        return False
    # "sales per month" and "wind speed" are amounts; "wind direction degrees" is not.
    amounts = [hints[hint] for hint in ("amount", "count") if hint in hints]
    return not amounts or (cycle.hint == "direction" and hints[cycle.hint] <= min(amounts))


def _fills(evidence: Evidence, cycle: NumberedCycle) -> bool:
    """Whether the numbers run from end to end of the cycle and stop there, without thinning out or piling up."""
    levels, period = evidence.column.levels, cycle.period
    if period < 360:
        whole_range = evidence.whole and evidence.n_levels - period in (0, period == 52) and np.ptp(levels) <= period
        reaches = whole_range and levels.min() <= 1 and (period != 24 or levels.min() == 0 or "hour" in evidence.hints)
    else:
        ends = (364, 366) if period == 365 else (350, 360)
        reaches = evidence.n_levels >= 30 and 0 <= levels.min() <= 10 and ends[0] <= levels.max() <= ends[1]
        reaches = reaches and (period == 360 or (evidence.whole and levels.min() >= 1))
    if not reaches or evidence.distinct_share > (0.5 if period < 360 else 0.9 if evidence.whole else 1):
        return False
    # Chance leaves a place twice as full as the rest, but a cap or a count from zero leaves it far fuller.
    counts = counts_in_order(evidence)
    piles_up = counts[-1] > 5 * counts.mean() or (period != 360 and counts[0] > 5 * counts.mean())
    return not piles_up and upper_share(evidence, 0.1) >= 0.03 and upper_share(evidence, 0.5) >= 0.25


def _has_trace(evidence: Evidence, cycle: NumberedCycle) -> bool:
    """Whether the name holds the cycle's word anywhere, as "epiweek" does. "Weeks" and "per week" are amounts."""
    words = words_of(str(evidence.column.name))
    amounts = lexicon("names", "amount+count", inflected=False).find(words)
    names = [plain(name) for name in spellings("names", cycle.hint)]
    for word in words[: amounts[0].start] if amounts else words:
        if any(word.startswith(name) or word.endswith(name) for name in names if len(name) > 2 or len(word) <= 8):
            return not word.endswith("s") or word in names
    return len(words) <= 2 and any(word in cycle.initials for word in words[-1:]) and len(amounts) <= (len(words) == 1)


def _has_role(evidence: Evidence) -> bool:
    return evidence.hinted("amount", "count", "rank", "category", "code", "key", "serial", "duration")
