"""Pairs latitudes with longitudes."""

from collections.abc import Hashable, Mapping

import numpy as np

from encadvisor.profiling.result import ColumnProfile, Relation
from encadvisor.reading.vocabulary import lexicon
from encadvisor.reading.words import Words, without, words_of
from encadvisor.table import Table


def find_coordinates(table: Table, profiles: Mapping[Hashable, ColumnProfile]) -> list[Relation]:
    """Columns in the range of degrees whose names differ only in "lat" and "lon"."""
    latitudes, longitudes = _named(table, profiles, "latitude", 90), _named(table, profiles, "longitude", 360)
    return [
        Relation(
            "coordinates", name, longitudes[rest], 1.0, f"{name!r} and {longitudes[rest]!r} give a place on Earth."
        )
        for rest, name in latitudes.items()
        if rest in longitudes
    ]


def _named(table: Table, profiles: Mapping[Hashable, ColumnProfile], axis: str, limit: int) -> dict[Words, Hashable]:
    """The columns of one axis, by the other words of their names."""
    named = {}
    for name, found in profiles.items():
        words = words_of(str(name))
        if found.kind == "numeric" and (hits := lexicon("names", axis, inflected=False).find(words)):
            degrees = table[name].read(found.values).numbers
            if (np.abs(degrees) > limit).mean() < 0.01:
                named[without(words, hits)] = name
    return named
