"""Finds columns whose values go round: calendar names, clock times and compass points."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from encadvisor.profiling.dates.initials import compass_by_initials, months_spanned, weekdays_by_initials
from encadvisor.profiling.dates.numbered_cycles import find_numbered_cycle, numbers_in_labels
from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import ClockReader, CycleReader
from encadvisor.reading.dates.clock import HALF_OF_DAY
from encadvisor.reading.dates.names import SPACED_LOCALES, Unit, locales_for, name_key
from encadvisor.reading.order.cycles import COMPASS, calendar_place, named_place
from encadvisor.reading.vocabulary import is_off_scale, lexicon
from encadvisor.reading.words import plain, words_of
from encadvisor.table import Reader

# "14.30" and "14 h" may as well be amounts.
_CLOCK_MARK = re.compile(f"[:：时時시]|h ?[0-9]|uhr|uur|{HALF_OF_DAY}")
_LONGEST_TIME = 30
_LETTER_AND_DIGIT = re.compile("[A-Za-z][0-9]")
_MOST_NAMES = 60
_LONGEST_NAME = 16
_MOST_OPENINGS = 16
_CALENDAR: dict[Unit, int] = {"month": 12, "weekday": 7}
_VOCABULARY_CYCLES = {"season": "Seasons", "quarter": "Quarters", "day": "Parts of the day", COMPASS: "Compass points"}


def find_packed_clock(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    """830 for 08:30. Without a name that says so, it takes many values, of which none has 60 minutes or more."""
    levels = evidence.column.levels
    if not (evidence.whole and levels.min() >= 0 and 1300 <= levels.max() <= 2400 and (levels % 100 < 60).all()):
        return None
    minutes = np.unique(levels % 100)
    unmistakable = evidence.n_levels >= 50 and len(minutes) >= 12 and minutes[-1] >= 55 and np.ptp(levels) >= 800
    named = evidence.hinted("clock", "hour") and (evidence.n_levels >= 6 or insist)
    return _clock(evidence, ClockReader(packed=True)) if named or unmistakable else None


def find_clock(evidence: Evidence) -> ColumnProfile | None:
    reader = ClockReader()
    first = list(evidence.sample)[:20]
    if sum(bool(_CLOCK_MARK.search(text[:_LONGEST_TIME].lower())) for text in first) < 0.8 * len(first):
        return None
    if evidence.n_levels <= 12 and all("-" in text for text in first):  # a few bands, such as "06:00-09:00"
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
    return (
        _vocabulary_cycle(evidence, texts, insist)
        or _calendar_cycle(evidence, texts, insist)
        or _shortened_cycle(evidence, texts)
        or _labelled_numbers(evidence)
    )


def _shortened_cycle(evidence: Evidence, texts: list[str]) -> ColumnProfile | None:
    """Labels that say too little one by one, but fit a cycle together."""
    if evidence.hinted("weekday", "day_of_month") and (places := weekdays_by_initials(texts)):
        return _named(evidence, places, 7, "Initials of weekdays", CycleReader(evidence.with_aliases(places)))
    if places := months_spanned(texts):
        return _named(evidence, places, len(places), "Parts of the year", CycleReader(evidence.with_aliases(places)))
    return None


def _labelled_numbers(evidence: Evidence) -> ColumnProfile | None:
    if (reader := numbers_in_labels(evidence)) is None:
        return None
    found = find_numbered_cycle(Evidence(evidence.column.read(reader), evidence.hints))
    if found is None or not evidence.hinted(*_CALENDAR, "hour", "week", "quarter"):
        return None
    places = {text: place for text, place in reader.places if text not in evidence.aliases}
    return replace(found, values=reader, order=_around(evidence, places))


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
    if all(map(_LETTER_AND_DIGIT.fullmatch, names)) and not (insist or evidence.hinted("weekday", "day_of_month")):
        return None  # "T2" is Monday in Vietnamese, and a tank or a term anywhere else
    for locale in _likely_locales(names, few_suffice=insist or evidence.hinted(*_CALENDAR, "day_of_month")):
        for field, period in _CALENDAR.items():
            # Under a telling name, every label may be a little off: "Mondays".
            may_miss = len(names) - (0 if locale == "en" and evidence.hinted(field, "day_of_month") else 0.7) * len(
                texts
            )
            misses = (text for text in names if calendar_place(text, field, locale) is None)
            if next(islice(misses, int(may_miss), None), None) is not None:
                continue
            found = {text: calendar_place(text, field, locale, misspelt=True) for text in names}
            places = {text: float(place) for text, place in found.items() if place is not None}
            # Two names, or a few of two letters, may be a coincidence in one of so many languages.
            short = max(map(len, places), default=0) <= 2 and all(map(str.isascii, places))
            needed = 1 if insist or evidence.hinted(field, "day_of_month") else 5 if short else 3
            if len(set(places.values())) >= needed and len(places) >= len(texts) - len(texts) // 6:
                reader = CycleReader(evidence.with_aliases(places), field, locale)
                return _named(evidence, places, period, f"Names of {field}s", reader)
    return None


def _vocabulary_cycle(evidence: Evidence, texts: list[str], insist: bool) -> ColumnProfile | None:
    for cycle, what in _VOCABULARY_CYCLES.items():
        places = {text: place for text in texts if (place := named_place(text, cycle)) is not None}
        if cycle == COMPASS and len(by_initials := compass_by_initials(texts)) >= len(places):
            places = by_initials
        elif cycle == "season" and evidence.hinted("season"):  # "spr", "sum"
            shortened = {text: lexicon("cycles", cycle).nearest(plain(text).strip(". ")) for text in texts}
            places = {text: place for text, place in shortened.items() if place is not None} | places
        distinct = sorted(set(places.values()))
        if len(distinct) < (1 if insist else 3):
            continue
        unplaced = [text for text in texts if text not in places and not lexicon("values", "calm").find(words_of(text))]
        if len(unplaced) > len(texts) // 6:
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
