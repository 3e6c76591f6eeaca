"""Finds columns whose values go round: calendar names, clock times, compass points, and numbers named for them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import ClockReader, CycleReader
from encadvisor.reading.dates.names import SPACED_LOCALES, Unit, locales_for, name_key
from encadvisor.reading.order.cycles import COMPASS, calendar_place, named_place
from encadvisor.reading.vocabulary import is_off_scale, lexicon
from encadvisor.reading.words import words_of
from encadvisor.table import Reader

_MOST_NAMES = 60
_LONGEST_NAME = 16
_MOST_OPENINGS = 16
_CALENDAR: dict[Unit, int] = {"month": 12, "weekday": 7}
_VOCABULARY_CYCLES = {"season": "Seasons", "quarter": "Quarters", "day": "Parts of the day", COMPASS: "Compass points"}


class NumberedCycle(NamedTuple):
    """Numbers under the name `hint` go round if they lie within `low` and `high`, and reach at least `reach`."""

    hint: str
    what: str
    period: int
    low: int
    high: int
    reach: int


_NUMBERED = (
    NumberedCycle("day_of_year", "days of the year", 365, 0, 366, 32),
    NumberedCycle("weekday", "weekdays", 7, 0, 7, 3),
    NumberedCycle("day_of_month", "weekdays", 7, 0, 7, 6),
    NumberedCycle("day_of_month", "days of the month", 31, 1, 31, 28),
    NumberedCycle("day_of_month", "days of the year", 365, 1, 366, 360),
    NumberedCycle("month", "months", 12, 0, 12, 4),
    NumberedCycle("hour", "hours of the day", 24, 0, 24, 12),
    NumberedCycle("minute", "minutes of the hour", 60, 0, 59, 30),
    NumberedCycle("week", "weeks of the year", 52, 0, 53, 40),
    NumberedCycle("quarter", "quarters", 4, 1, 4, 3),
    NumberedCycle("season", "seasons", 4, 0, 4, 3),
    NumberedCycle("direction", "degrees", 360, -180, 360, 150),
    NumberedCycle("angle", "degrees", 360, 0, 360, 330),
)


def find_numbered_cycle(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    """Numbers that their name and their range both place in a cycle."""
    levels = evidence.column.levels
    low, high = levels.min(), levels.max()
    for cycle in _NUMBERED:
        within = evidence.hinted(cycle.hint) and cycle.low <= low <= high <= cycle.high
        if within and (insist or _goes_round(evidence, cycle)):
            return numbered_cycle(evidence, cycle.period, f"Named and ranged like {cycle.what}", confidence=0.85)
    packed = evidence.hinted("clock", "hour") and evidence.whole and low >= 0 and 1300 <= high <= 2400
    if packed and (levels % 100 < 60).all() and (evidence.n_levels >= 12 or insist):
        return _clock(evidence, ClockReader(packed=True))
    return None


def _goes_round(evidence: Evidence, cycle: NumberedCycle) -> bool:
    """Whether the numbers are places in the cycle, not amounts of time or steps since a start."""
    levels, hints = evidence.column.levels, evidence.hints
    if levels.max() < cycle.reach or (not evidence.whole and cycle.hint not in ("hour", "direction", "angle")):
        return False
    if cycle.period <= 12 and np.ptp(levels) >= cycle.period:  # months 0 to 12 are a duration
        return False
    if cycle.hint == "day_of_month" and cycle.period == 7 and evidence.n_levels < 7:
        return False
    # "sales per month" and "wind speed" are amounts; "wind direction degrees" is not.
    amounts = [hints[hint] for hint in ("amount", "count") if hint in hints]
    return not amounts or (cycle.hint == "direction" and hints[cycle.hint] <= min(amounts))


def numbered_cycle(evidence: Evidence, period: float, what: str, **found: Any) -> ColumnProfile:
    order = sorted(evidence.column.values) if evidence.n_levels <= 366 else None
    return evidence.verdict("cyclic", f"{what}: a cycle of {period:g}.", period=period, order=order, **found)


def find_clock(evidence: Evidence) -> ColumnProfile | None:
    reader = ClockReader()
    first = list(evidence.sample)[:20]
    if sum(":" in text or "h" in text or text.lower().rstrip(". ").endswith("m") for text in first) < 0.8 * len(first):
        return None
    if np.isnan([reader.hours(text) for text in evidence.sample]).mean() > 0.05:
        return None
    return _clock(evidence, reader)


def _clock(evidence: Evidence, reader: ClockReader) -> ColumnProfile:
    reason = "Times of day, read as hours since midnight: a cycle of 24."
    order = None
    if evidence.n_levels <= 1441:
        order = _around(evidence, {text: hours for text in evidence.column.texts if (hours := reader.hours(text)) >= 0})
    return evidence.verdict("cyclic", reason, period=24, order=order, values=reader, confidence=0.9)


def find_named_cycle(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    if evidence.n_levels > _MOST_NAMES:
        return None
    texts = [text for text in evidence.column.texts if not is_off_scale(text)]
    if len(texts) < (1 if insist else 2):
        return None
    return _vocabulary_cycle(evidence, texts, insist) or _calendar_cycle(evidence, texts, insist)


def _likely_locales(names: list[str], *, few_suffice: bool) -> list[str]:
    """Loading locales is most of a first call's time, so labels that cannot be a calendar's rule them out."""
    openings = {name_key(name)[:2] for name in names if name[:1].isalpha()}
    if len(openings) > _MOST_OPENINGS or (len(names) < 3 and not few_suffice):
        return []
    locales = locales_for(min(names))
    phrases = sum(len(name.split()) > 1 and name.replace(" ", "").isalpha() for name in names)
    return SPACED_LOCALES if "en" in locales and 3 * phrases > len(names) else locales


def _calendar_cycle(evidence: Evidence, texts: list[str], insist: bool) -> ColumnProfile | None:
    names = [text for text in texts if len(text) <= _LONGEST_NAME and len(text.split()) <= 2]
    if len(names) < 0.8 * len(texts):
        return None
    for locale in _likely_locales(names, few_suffice=insist or evidence.hinted(*_CALENDAR, "day_of_month")):
        for field, period in _CALENDAR.items():
            exact = sum(calendar_place(text, field, locale) is not None for text in names)
            if exact < 0.7 * len(texts):
                continue
            found = {text: calendar_place(text, field, locale, misspelt=True) for text in names}
            places = {text: float(place) for text, place in found.items() if place is not None}
            # Two names, or a few of two letters, may be a coincidence in one of so many languages.
            short = max(map(len, places)) <= 2 and min(places).isascii()
            needed = 1 if insist or evidence.hinted(field, "day_of_month") else 5 if short else 3
            if len(set(places.values())) >= needed and len(places) >= len(texts) - len(texts) // 6:
                reader = CycleReader(evidence.with_aliases(places), field, locale)
                return _named(evidence, places, period, f"Names of {field}s", reader)
    return None


def _vocabulary_cycle(evidence: Evidence, texts: list[str], insist: bool) -> ColumnProfile | None:
    for cycle, what in _VOCABULARY_CYCLES.items():
        places = {text: place for text in texts if (place := named_place(text, cycle)) is not None}
        distinct = sorted(set(places.values()))
        unplaced = [text for text in texts if text not in places and not lexicon("values", "calm").find(words_of(text))]
        if len(distinct) < (1 if insist else 3) or len(unplaced) > len(texts) // 6:
            continue
        period, step = 4, 1
        if cycle == COMPASS:
            # North, South, East and West are more often regions than directions.
            if not (insist or evidence.hinted("direction") or (len(distinct) > 6 and not evidence.hinted("category"))):
                continue
            step = next(step for step in (4, 2, 1) if all(place % step == 0 for place in distinct))
            period, places = 16 // step, {text: place / step for text, place in places.items()}
        elif cycle == "day":  # people cut the day in many ways, so the parts in use make up the cycle
            period, places = len(distinct), {text: float(distinct.index(place)) for text, place in places.items()}
        reader = CycleReader(evidence.with_aliases(places), None if cycle == "day" else cycle, step=float(step))
        return _named(evidence, places, period, what, reader)
    return None


def _named(evidence: Evidence, places: Mapping[str, float], period: int, what: str, reader: Reader) -> ColumnProfile:
    order = _around(evidence, places)
    return evidence.verdict(
        "cyclic",
        f"{what}: a cycle of {period}.",
        confidence=0.95,
        period=period,
        order=order,
        positions=[places[text] for text in order],
        off_scale=tuple(sorted(text for text in evidence.column.texts if text not in places)),
        values=reader,
    )


def _around(evidence: Evidence, places: Mapping[str, float]) -> list[Any]:
    own = dict(zip(evidence.column.texts, evidence.column.values, strict=True))
    return [own[text] for text in sorted(places, key=lambda text: (places[text], text))]
