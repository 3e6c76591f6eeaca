"""Places labels in a cycle by their initials, which have one meaning only when they are taken together."""

import numpy as np

from encadvisor.reading.dates.names import full_names, locales_for, name_key
from encadvisor.reading.order.cycles import POINT_PLACES, calendar_place
from encadvisor.reading.words import is_subsequence, words_of

# North, east, south and west. "O" is east in German and Dutch, and west in Spanish and French.
_COMPASS_INITIALS = ("NESW", "NOSW", "NESO", "NLSO", "NOZW")
_MONTH_INITIALS = "JFMAMJJASOND" * 2


def compass_by_initials(texts: list[str]) -> dict[str, float]:
    """Places out of 16, in the language that reads most labels."""
    keys = {text: key for text in texts if len(key := text.strip().upper()) <= 3 and key[:1] in "NESWOLZ"}
    readings = []
    for initials in _COMPASS_INITIALS if keys else ():
        english = {text: key.translate(str.maketrans(initials, "NESW")) for text, key in keys.items()}
        own = [text for text in keys if set(keys[text]) <= set(initials) and english[text] in POINT_PLACES]
        readings.append({text: float(POINT_PLACES[english[text]]) for text in own})
    return max(readings, key=len, default={})


def weekdays_by_initials(texts: list[str]) -> dict[str, float]:
    """Gives each label its own day: in "M T W R F", the R is Thursday because Tuesday takes the T."""
    keys = [name_key(text) for text in sorted(texts)]
    if not 5 <= len(keys) <= 7 or not all(key.isalpha() and len(key) <= 3 for key in keys):
        return {}
    from scipy.optimize import linear_sum_assignment  # slower to import than the whole profiler

    for locale in locales_for(keys[0]):
        fit = np.array([[_fit(key, name) for name in full_names("weekday", locale)] for key in keys])
        # Of two days with one initial, the earlier has it.
        labels, days = linear_sum_assignment(fit * (1 - np.arange(7) / 100), maximize=True)
        if np.count_nonzero(fit[labels, days] == 1) >= max(4, len(keys) - 2):
            return dict(zip(sorted(texts), days.astype(float).tolist(), strict=True))
    return {}


def _fit(key: str, name: str) -> float:
    return 1.0 if name.startswith(key) else 0.5 * is_subsequence(key, name)


def months_spanned(texts: list[str]) -> dict[str, float]:
    """The turn of each label, if they are runs of months that make up a year: "DJF", "MAM"; "Jan-Mar", "Apr-Jun"."""
    spans = {text: span for text in texts if (span := _months(text))} if 3 <= len(texts) <= 6 else {}
    if len(spans) < len(texts) or sum(length for _, length in spans.values()) != 12:
        return {}
    return {text: float(turn) for turn, text in enumerate(sorted(spans, key=spans.__getitem__))}


def _months(text: str) -> tuple[float, float] | None:
    """The first month of a label, and how many it covers."""
    if len(text) >= 3 and text in _MONTH_INITIALS:
        return _MONTH_INITIALS.index(text) + 1, len(text)
    words = words_of(text)
    if len(words) < 2 or not (first := calendar_place(words[0], "month", "en")):
        return None
    last = calendar_place(words[-1], "month", "en")
    return (first, (last - first) % 12 + 1) if last else None
