"""Reads the names of places in a cycle: months, weekdays, seasons, compass points."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from math import nan

from encadvisor.reading.dates.names import Unit, calendar_names, name_key
from encadvisor.reading.text.label_table import LabelTable
from encadvisor.reading.vocabulary import lexicon
from encadvisor.reading.words import LONGEST_LABEL, words_of
from encadvisor.table import Column, Reader

COMPASS = "compass"
_NUMBERED = re.compile(r"([0-9]{1,2})[-_.:) ]+(\D+)")
_POINTS = "N NNE NE ENE E ESE SE SSE S SSW SW WSW W WNW NW NNW"
POINT_PLACES = {point: place for place, point in enumerate(_POINTS.split())}


def calendar_place(text: str, field: Unit, locale: str, *, misspelt: bool = False) -> float | None:
    names, key = calendar_names(field, locale), name_key(text[:LONGEST_LABEL])
    if key not in names and (numbered := _NUMBERED.fullmatch(key)):
        place = names.get(numbered[2])
        # "3-Mar" may be March, but "17-Mar" is a date.
        return place if field == "weekday" or place == int(numbered[1]) else None
    if misspelt and key not in names and len(key) > 4:
        key = next(iter(get_close_matches(key, names, n=1, cutoff=0.8)), key)
    return names.get(key)


def named_place(text: str, cycle: str) -> float | None:
    """The place of a label in a cycle of the vocabulary. The compass has 16 places."""
    words, names = words_of(text), lexicon("cycles", cycle)
    if (place := names.get(words)) is not None:
        return place
    hits = [hit for hit in names.find(words) if len("".join(words[hit.start : hit.stop])) > 2 or not text.isascii()]
    if cycle == COMPASS:  # "north-north-east" spells NNE
        hits = [hit for hit in hits if len(words[hit.start]) > 1 or words[hit.start] > "\u3400"]
        return POINT_PLACES.get("".join(_POINTS.split()[int(hit.meaning)] for hit in hits))
    return hits[0].meaning if len(hits) == 1 and len(words) <= 2 else None


@dataclass(frozen=True)
class CycleReader(Reader):
    """Gives each label's place in a cycle.

    Attributes:
        cycle: Where a label that is not in `places` is looked up: "month" or "weekday" in `locale`,
            or a cycle of the vocabulary, whose places are divided by `step`.
    """

    places: tuple[tuple[str, float], ...]
    cycle: str | None = None
    locale: str | None = None
    step: float = 1.0

    def apply(self, column: Column) -> Column:
        return column.with_level_numbers([self._place(text) for text in column.texts])

    def without_guesses(self) -> CycleReader:
        return CycleReader(self.places)

    def _place(self, text: str) -> float:
        place = self._places.get(text)
        if place is None and self.locale is not None:
            place = calendar_place(text, "month" if self.cycle == "month" else "weekday", self.locale, misspelt=True)
        elif place is None and self.cycle is not None and (place := named_place(text, self.cycle)) is not None:
            place /= self.step
        return nan if place is None else place

    @cached_property
    def _places(self) -> LabelTable[float]:
        return LabelTable(self.places)
