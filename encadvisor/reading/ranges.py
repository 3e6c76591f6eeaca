"""Places ranges, bounds and counts on the number line: "18-24", "65+", "under 3 years", "twice a week"."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from encadvisor.reading.vocabulary import lexicon, spellings
from encadvisor.reading.words import LONGEST_LABEL, Lexicon, Words, plain, without, words_of

_FLOAT = r"\s*([-+]?(?:inf|[0-9]+(?:\.[0-9]*)?(?:e[-+]?[0-9]{1,2})?))\s*"
_INTERVAL = re.compile(rf"[\[(]{_FLOAT}[,;]{_FLOAT}[\])]")
# A minus is a sign only where it cannot be a dash between two numbers.
_NUMBER = re.compile(
    r"(?P<minus>(?:^|(?<=[<>=(\[~-])|(?<=[a-z] )|(?<=- ))-)?"
    r"(?:(?P<grouped>[1-9][0-9]{0,2}(?:[,.' ][0-9]{3})+)(?![0-9])(?P<cents>[.,][0-9]{1,2}(?![0-9]))?"
    r"|(?P<plain>[0-9]+(?:[.,][0-9]+)?|(?<![\w.])\.[0-9]+))"
)
_POWER = re.compile(r"(?<=\bm)[23]\b|(?<=\b[ck]m)[23]\b")
_DAY = 86_400


class Span(NamedTuple):
    """What a label covers. `side` is -1 for "under", 1 for "over"; `rest` holds the words that were not understood."""

    low: float
    high: float
    side: int
    rest: Words
    unit: float | None = None
    spelt: bool = False

    @property
    def position(self) -> float:
        """The middle of a range, or a point just past a bound."""
        nudge = min(0.5, abs(self.low) / 10) or 0.5
        return (self.low + self.high) / 2 + self.side * nudge


@cache
def _time_units() -> Lexicon[float]:
    return Lexicon(
        (unit, size) for unit, size in spellings("units", "time").items() if len(unit) > 1 or unit > "\u3400"
    )


@lru_cache(maxsize=4096)
def span_of(text: str) -> Span | None:
    """The span of a label with one or two numbers, in digits or in words."""
    lowered = plain(text[:LONGEST_LABEL]).strip()
    if interval := _INTERVAL.search(lowered):
        return _interval_span(float(interval[1]), float(interval[2]))
    if (main := lowered.partition(" (")[0]) != lowered and any(map(str.isdigit, main)):  # "5-10 km (3-6 miles)"
        return span_of(main)
    words = words_of(text)
    numbers, units = _numbers_in(_POWER.sub("", lowered))
    units = units or [hit.meaning for hit in _time_units().find(words)][-1:]
    spelt = not numbers
    if spelt:
        hits = lexicon("values", "numbers", inflected=False).find(words)
        hits = hits or (lexicon("values", "vague_counts", inflected=False).find(words) if units else [])
        numbers, words = [hit.meaning for hit in hits] or [1.0] * len(units), without(words, hits)
    if not 1 <= len(numbers) <= 2:
        return None
    unit = units[-1] if units else None
    if len(units) == 2:  # "6 months to 2 years"
        numbers[0] *= units[0] / units[1]
    if len(numbers) == 2 and numbers[0] > 1800 and 0 <= numbers[1] < 100:  # "2010-14"
        numbers[1] = numbers[0] + (numbers[1] - numbers[0]) % 100
    side, words = _side(words)
    if len(numbers) == 2:
        side = 0
    elif lowered.endswith("-"):
        side = 1
    spelt = spelt or bool(lexicon("words", "ordinal_endings", inflected=False).find(words))
    for known in (_time_units(), lexicon("words", "range_fillers"), lexicon("words", "ordinal_endings")):
        words = without(words, known.find(words))
    rest = tuple(word for word in words if not word.isdigit() and word not in spellings("units", "count"))
    return Span(numbers[0], numbers[-1], side, rest, unit, spelt)


def _interval_span(low: float, high: float) -> Span | None:
    open_below, open_above = abs(low) == float("inf"), abs(high) == float("inf")
    if open_below and open_above:
        return None
    return Span(high if open_below else low, low if open_above else high, open_above - open_below, ())


def _numbers_in(lowered: str) -> tuple[list[float], list[float]]:
    """The numbers, each times the multiplier that follows it, and the units of time that follow them."""
    matches = list(_NUMBER.finditer(lowered))[:3]
    numbers, multipliers, units = [], [], []
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        digits = re.sub("[^0-9]", "", match["grouped"]) + (match["cents"] or "") if match["grouped"] else match["plain"]
        after = words_of(lowered[match.end() : following.start() if following else None])
        numbers.append(float(digits.replace(",", ".")) * (-1 if match["minus"] else 1))
        multipliers.append(spellings("units", "count").get(after[0], 1.0) if after else 1.0)
        units += [hit.meaning for hit in _time_units().find(after)][:1]
    if len(numbers) == 2 and multipliers[0] == 1 and numbers[0] <= numbers[1]:  # "10-20k"
        multipliers[0] = multipliers[1]
    return [number * multiplier for number, multiplier in zip(numbers, multipliers, strict=True)], units


def _side(words: Words) -> tuple[int, Words]:
    below, above = (lexicon("words", name, inflected=False).find(words) for name in ("below", "above"))
    # The longer phrase wins: "no more than" holds "more than".
    lengths = [max((hit.stop - hit.start for hit in hits), default=0) for hits in (below, above)]
    return (lengths[1] > lengths[0]) - (lengths[0] > lengths[1]), without(words, below + above)


def range_position(text: str, unit: float) -> float | None:
    """Where a label lies. Times are given in `unit` seconds, and a label that says "none" lies at zero."""
    if span := span_of(text):
        return span.position * (span.unit / unit if span.unit and unit else 1)
    words = words_of(text)
    return 0.0 if lexicon("words", "nothing", inflected=False).find(words) else None


def rate_position(text: str) -> float | None:
    """How many times a day a label says: "daily", "2-3 times a week", "every few months"."""
    words = words_of(text)
    periods = lexicon("values", "periods").find(words) or _time_units().find(words)
    if not periods:
        return lexicon("values", "rates").get(words)
    span = span_of(text)
    count = (span.low + span.high) / 2 if span else 1.0
    if every := lexicon("values", "every", inflected=False).find(words):
        interval = span_of(" ".join(words[every[0].stop :]))
        if interval and interval.position > 1:  # "every 2 weeks" divides, but "twice every week" does not
            count = 1 / interval.position
    return count * _DAY / periods[-1].meaning * 1.2 ** _side(words)[0]
