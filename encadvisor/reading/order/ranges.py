"""Places ranges, bounds and counts on the number line: "18-24", "65+", "under 3 years", "twice a week"."""

import re
from functools import cache, lru_cache
from statistics import geometric_mean
from typing import NamedTuple

from encadvisor.reading.dates.clock import hour_of_day
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.order.wording import label_words
from encadvisor.reading.vocabulary import find_words, lexicon, spellings
from encadvisor.reading.words import LONGEST_LABEL, Hit, Lexicon, Words, plain, without, words_of

TIME = "time"
TIME_IN_LETTERS = "time+letters"
"""With "h" and "d" too, for labels that show them to be units."""

_FLOAT = r"\s*([-+]?(?:inf|[0-9]+(?:\.[0-9]*)?(?:e[-+]?[0-9]{1,2})?))\s*"
_INTERVAL = re.compile(rf"[\[(]{_FLOAT}[,;]{_FLOAT}[\])]")
_HOUR = r"([0-9]{1,2})(?::([0-5][0-9]))? ?(?:([ap])\.?m\.?)?"
_HOURS = re.compile(rf"{_HOUR} ?(?:-|–|to) ?{_HOUR}")
# A minus is a sign only where it cannot be a dash between two numbers.
_NUMBER = re.compile(
    r"(?P<minus>(?:^|(?<=[<>=(\[~-])|(?<=to )|(?<=than )|(?<=[-<>=] ))-)?"
    r"(?:(?P<grouped>[1-9][0-9]{0,2}(?:[,.' ][0-9]{3})+)(?![0-9])(?P<cents>[.,][0-9]{1,2}(?![0-9]))?"
    r"|(?P<over>[1-3])[/⁄](?P<under>[248])(?![0-9])"
    r"|(?P<plain>[0-9]+(?:[.,][0-9]+)?|(?<![\w.])\.[0-9]+))"
)
_POWER = re.compile(r"(?<=\bm)[23]\b|(?<=\b[ck]m)[23]\b")
_OR = re.compile("[ _.]or[ _.]")
_LIFETIME = 30_000 * DAY


class Span(NamedTuple):
    """What a label covers.

    Attributes:
        side: -1 for "under", 1 for "over".
        rest: The words that were not understood.
        unit: The size of the unit that the numbers are in, if the label names one.
        spelt: Whether the number is a word or an ordinal, as in "two" and "2nd".
    """

    low: float
    high: float
    side: int = 0
    rest: Words = ()
    unit: float | None = None
    spelt: bool = False

    @property
    def position(self) -> float:
        """The middle of a range, or a point just past a bound."""
        nudge = min(0.5, abs(self.low) / 10) or 0.5
        return (self.low + self.high) / 2 + self.side * nudge


@cache
def units_of(dimension: str) -> Lexicon[float]:
    """Time is looked for in every label, so its one-letter units, which could mean anything, are left out."""
    units = spellings("units", dimension).items()
    return Lexicon(entry for entry in units if dimension != TIME or len(entry[0]) > 1 or entry[0] > "\u3400")


@lru_cache(maxsize=4096)
def span_of(text: str, dimension: str = TIME) -> Span | None:
    """The span of a label with one or two numbers, in digits or in words."""
    lowered = plain(text[:LONGEST_LABEL]).strip()
    if interval := _INTERVAL.search(lowered):
        return _interval_span(float(interval[1]), float(interval[2]))
    if (hours := _HOURS.search(lowered)) and (hours[5] or hours[6]):
        return _hours_span(*hours.groups())
    if (main := lowered.partition(" (")[0]) != lowered and any(map(str.isdigit, main)):  # "5-10 km (3-6 miles)"
        return span_of(main, dimension)
    return _worded_span(lowered, label_words(text), dimension)


def _worded_span(lowered: str, words: Words, dimension: str) -> Span | None:
    numbers, units = _numbers_in(_POWER.sub("", lowered), dimension)
    units = units or [hit.meaning for hit in units_of(dimension).find(words)][-1:]
    spelt = not numbers or bool(find_words("ordinal_endings", words))
    if not numbers:
        hits = lexicon("values", "numbers", inflected=False).find(words)
        vague = lexicon("values", "vague_counts", inflected=False).find(words) if units else []
        # In "one week, several times" the one belongs to the week.
        if not hits or (vague and len(hits) == 1 and vague[0].start == hits[0].stop + 1 and vague[0].meaning > 2):
            hits = vague
        numbers, words = [hit.meaning for hit in hits] or [1.0] * len(units), without(words, hits)
    if not 1 <= len(numbers) <= 2:
        return None
    if len(units) == 2:  # "6 months to 2 years"
        numbers[0] *= units[0] / units[1]
    if len(numbers) == 2 and numbers[0] > 1800 and 0 <= numbers[1] < 100:  # "2010-14"
        numbers[1] = numbers[0] + (numbers[1] - numbers[0]) % 100
    side, words = _side(words)
    if len(numbers) == 2:
        side = 0
    elif lowered.endswith("-"):  # "65-" is open above
        side = 1
    for known in (units_of(dimension), lexicon("words", "range_fillers+ordinal_endings", inflected=False)):
        words = without(words, known.find(words))
    rest = tuple(word for word in words if not word.isdigit() and word not in spellings("units", "count"))
    return Span(numbers[0], numbers[-1], side, rest, units[-1] if units else None, spelt)


def _interval_span(low: float, high: float) -> Span | None:
    open_below, open_above = abs(low) == float("inf"), abs(high) == float("inf")
    if open_below and open_above:
        return None
    return Span(high if open_below else low, low if open_above else high, open_above - open_below)


def _hours_span(*parts: str | None) -> Span:
    """A stretch of the day, from the hour, minute and "a" or "p" of each end."""

    def hours(hour: str | None, minute: str | None, half: str | None) -> float:
        return hour_of_day(int(hour or 0), half) + int(minute or 0) / 60

    start, end = hours(parts[0], parts[1], parts[2] or parts[5]), hours(*parts[3:])
    if start > end and parts[5] and not parts[2]:  # "11-1pm"
        start = (start + 12) % 24
    return Span(start, end if end > start else end + 24)


def _numbers_in(lowered: str, dimension: str) -> tuple[list[float], list[float]]:
    """The numbers, each times the multiplier that follows it, and the units that follow them."""
    matches = list(_NUMBER.finditer(lowered))[:3]
    known = spellings("units", "count") if dimension == TIME else {}
    numbers, multipliers, units = [], [], []
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        after = words_of(lowered[match.end() : following.start() if following else None])
        word = after[0] if after else ""
        numbers.append(_number(match))
        multipliers.append(known.get(word) or known.get(word.upper() if "$" in lowered else "", 1.0))
        units += [hit.meaning for hit in units_of(dimension).find(after)][:1]
    if len(numbers) == 2 and multipliers[0] == 1 and numbers[0] <= numbers[1]:  # "10-20k"
        multipliers[0] = multipliers[1]
    return [number * multiplier for number, multiplier in zip(numbers, multipliers, strict=True)], units


def _number(match: re.Match[str]) -> float:
    if match["over"]:
        return int(match["over"]) / int(match["under"])
    digits = match["plain"] or re.sub("[^0-9]", "", match["grouped"]) + (match["cents"] or "")
    return float(digits.replace(",", ".")) * (-1 if match["minus"] else 1)


def _side(words: Words) -> tuple[int, Words]:
    below, above = (find_words(name, words) for name in ("below", "above"))
    # The longer phrase wins: "no more than" holds "more than".
    under, over = (max((hit.length for hit in hits), default=0) for hits in (below, above))
    return (over > under) - (under > over), without(words, below + above)


def range_position(text: str, dimension: str, unit: float) -> float | None:
    """Where a label lies, in units of size `unit`. A label that says "none" lies at zero."""
    if span := span_of(text, dimension):
        parts = lexicon("values", "parts", inflected=False).find(span.rest) if span.low == span.high else []
        position = span.position + sum(hit.meaning for hit in parts[:1])  # "early 30s"
        return position * (span.unit / unit if span.unit and unit else 1)
    return 0.0 if find_words("nothing", words_of(text)) else None


def rate_position(text: str) -> float | None:
    """How many times a day a label says: "daily", "2-3 times a week", "every few months"."""
    either = [_single_rate(part) for part in _OR.split(text, maxsplit=2) if _periods(label_words(part))]
    rates = [rate for rate in either if rate and rate > 0]
    return geometric_mean(rates) if len(rates) > 1 else _single_rate(text)  # "twice a month or weekly"


def _periods(words: Words) -> list[Hit[float]]:
    return lexicon("values", "periods").find(words) or units_of(TIME).find(words)


def _single_rate(text: str) -> float | None:
    words = label_words(text)
    periods = _periods(words)
    if not periods and (span := span_of(text)) and span.spelt:  # "once or twice", ever
        return span.position * DAY / _LIFETIME
    if not periods:
        return next((hit.meaning for hit in lexicon("values", "rates").find(words)), None)
    span = span_of(text)
    vague = lexicon("values", "vague_counts", inflected=False).find(words)  # "almost daily"
    count = (span.low + span.high) / 2 if span else vague[0].meaning if vague else 1.0
    if every := lexicon("values", "every", inflected=False).find(words):
        interval = span_of(" ".join(words[every[0].stop :]))
        if interval and interval.position > 1:  # "every 2 weeks" divides, but "twice every week" does not
            count = 1 / interval.position
    return count * DAY / periods[-1].meaning * 1.2 ** _side(words)[0]
