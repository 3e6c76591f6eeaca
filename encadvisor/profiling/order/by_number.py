"""Orders labels by the numbers and letters in them: ranges, rates and grades."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from statistics import fmean

from encadvisor.profiling.order.by_wording import OPINIONS, by_wording, topic_of
from encadvisor.profiling.order.ordering import Ordering
from encadvisor.reading.order.grades import GRADES, Grade
from encadvisor.reading.order.ranges import (
    TIME,
    TIME_IN_LETTERS,
    Span,
    range_position,
    rate_position,
    span_of,
    units_of,
)
from encadvisor.reading.order.ranks import NO_SCALE
from encadvisor.reading.order.scales import MIXED_SCALE, OPEN_SCALE, scale_placing
from encadvisor.reading.order.wording import label_words
from encadvisor.reading.vocabulary import find_words, lexicon, spellings
from encadvisor.reading.words import plain, stems_of, words_of

_DIGIT_IN_WORD = re.compile("[A-Za-z][0-9][A-Za-z]")  # "b2b"
_TWO_NUMBERS = re.compile(" *[0-9]+-[0-9]")
_FEW_STEPS = 8
_MOST_OTHER_WORDS = 4
_DIMENSIONS = ("length", "mass", "volume", "data", TIME_IN_LETTERS)
_GRADES_IN_WORDS = {
    "numbered": "Numbered grades",
    "lettered": "Lettered grades",
    "rating": "Lettered grades",
    "listed": "Numbered answers",
    "marked": "Rows of marks",
}


def by_range(labels: list[str], *, named: bool) -> Iterator[Ordering]:
    if sum(bool(_DIGIT_IN_WORD.fullmatch(label)) for label in labels) > 1 and not named:
        return
    dimension = _dimension(labels)
    spans = {label: span for label in labels if (span := span_of(label, dimension)) and span.low <= span.high}
    spans = _with_open_ends(spans)
    found = list(spans.values())
    if len(spans) < max(2, len(labels) / 3) or not (named or _same_subject(found)):
        return
    units = Counter(span.unit for span in found if span.unit)
    unit = units.most_common(1)[0][0] if units else 0.0
    positions = {label: position for label in spans if (position := range_position(label, dimension, unit)) is not None}
    lowest = min(positions.values())
    positions |= _worded_positions([label for label in labels if not span_of(label, dimension)], spans, positions, unit)
    if 2 * len(spans) < len(labels) and len(positions) < len(labels):
        return
    banded = any(span.side or span.low < span.high or span.spelt for span in found)
    bare = not any(span.rest and not label[0].isdigit() for label, span in spans.items())
    # "none", "1 cup", "2 cups" is a count and "N0", "N1", "N2" a dose, but "control", "trt1", "trt2" is neither.
    from_nothing = (bare and len(positions) > len(spans)) or (lowest == 0 and 2 < len(spans) <= _FEW_STEPS)
    sentences = sum(len(span.rest) for span in found) > _MOST_OTHER_WORDS * len(found)
    # "Single parent" and "Two parents" count nothing if other labels stand beside them.
    if len(spans) == 2 and len(positions) < len(labels) and not named and not any(map(str.isdigit, "".join(spans))):
        return
    counted = not sentences and (named or units or from_nothing or _are_steps(list(spans)))
    # Numbers that overlap count different things, unless their units differ: "Grades 1-8", "College 1-3 years".
    if (banded or counted) and (len(units) > 1 or not _overlap(found, strictly=not _one_subject(found))):
        # "Several days" and "nearly every day" name a unit, but a worded scale fits them better.
        vague = len(spans) if units and not any(map(str.isdigit, "".join(spans))) else 0
        what = "Ranges or counts, in the order of their numbers"
        scale, vacant = f"range:{dimension}:{unit!r}", _vacant_ends(spans, positions)
        yield Ordering(scale, what, positions, measured=True, unexplained=vague, vacant=vacant)


def _with_open_ends(spans: dict[str, Span]) -> dict[str, Span]:
    """Single numbers that touch both ends of a run of ranges are bounds, in any language: "sotto 25", "oltre 65"."""
    ranges = [span for span in spans.values() if span.low < span.high]
    singles = sorted((span.low, label) for label, span in spans.items() if span.low == span.high)
    if not ranges or len(singles) != 2:
        return spans
    ends = min(span.low for span in ranges), max(span.high for span in ranges)
    if any(abs(number - end) > 1 or not spans[label].rest for (number, label), end in zip(singles, ends, strict=True)):
        return spans
    return spans | {label: spans[label]._replace(side=side) for (_, label), side in zip(singles, (-1, 1), strict=True)}


def _vacant_ends(spans: dict[str, Span], positions: dict[str, float]) -> tuple[float, ...]:
    """The ends that no label closes. "Under 5", zero and a word close one, and so does "over 60"."""
    first, last = (pick(positions, key=positions.__getitem__) for pick in (min, max))
    below = first in spans and spans[first].side >= 0 and spans[first].low > 0
    above = last in spans and spans[last].side <= 0
    if below and spans[first].low == 1:  # a count from 1 lacks its zero before all else
        return (0.0,)
    return (positions[first] - 1,) * below + (positions[last] + 1,) * above


def _dimension(labels: list[str]) -> str:
    """What the labels measure, where that matters because they use several units: "500 m", "2 km"."""
    words = [words_of(label) for label in labels]
    following = {later for own in words for earlier, later in pairwise(own) if earlier.isdigit()}
    mixed = (name for name in _DIMENSIONS if len({units_of(name).get((word,)) for word in following} - {None}) > 1)
    found = next(mixed, TIME) if len(following) > 1 else TIME
    uses_letters = any(units_of(TIME_IN_LETTERS).get((word,)) and not units_of(TIME).get((word,)) for word in following)
    if found == TIME_IN_LETTERS and (not uses_letters or "m" in following):  # minutes, months or millions
        return TIME
    return found


def _worded_positions(
    labels: list[str], spans: dict[str, Span], positions: dict[str, float], unit: float
) -> dict[str, float]:
    """Where the labels without a number lie among those that have one."""
    lowest, highest = min(positions.values()), max(positions.values())
    found = {label: place for label in labels if (place := _worded_position(label, unit, lowest, highest)) is not None}
    if unit and 2 * sum(bool(find_words("elapsed", words_of(label))) for label in spans) > len(spans):
        # "Never" is longer ago than any time.
        found |= {label: 2 * highest for label in found if _says_none(label)}
    points = all(label.isdigit() for label in spans) and highest - lowest == len(spans) - 1 and 1 <= lowest <= 2
    if points and len(spans) > 2 and len(labels) == 2 and not (len(found) == 2 and len(set(found.values())) == 2):
        # A rating with worded ends: "Not at all", 2, 3, 4, "Completely".
        heights = {label: found[label] - lowest if label in found else _height(label, labels) for label in labels}
        if len(set(heights.values())) == 2:
            return dict(zip(sorted(labels, key=heights.__getitem__), (lowest - 1, highest + 1), strict=True))
    return found


def _height(label: str, labels: list[str]) -> float:
    """Which end of a rating a label is, by its sign. Zero if its words do not say."""
    topic = topic_of([label_words(each) for each in labels])
    placings = (scale_placing(label, scale, topic) for scale in (*OPINIONS, OPEN_SCALE))
    return next((placing.position for placing in placings if placing and placing.headed), 0.0)


def _worded_position(label: str, unit: float, lowest: float, highest: float) -> float | None:
    words = words_of(label)
    if unit and (period := lexicon("values", "periods").find(words)):  # "monthly" beside "one year"
        return period[0].meaning / unit
    if (steps := lexicon("values", "beyond", inflected=False).get(words)) is not None:
        if 0 < steps < 1:
            return lowest * steps if lowest > 0 else lowest + steps - 1
        return highest + steps if steps > 0 else min(0.0, lowest - 1) + steps
    if _says_none(label):
        return 0.0 if lowest > 0 else lowest - 1
    if find_words("below", words):
        return lowest / 2 if lowest > 0 else lowest - 0.5
    return highest + 1 if find_words("above+everything", words) else None


def _are_steps(labels: list[str]) -> bool:
    """Decades ("1980s") and ratings ("3 stars")."""
    ratings = lexicon("names", "grade", inflected=False)
    return all(label.endswith(("0s", "0's")) or ratings.find(words_of(label)[1:]) for label in labels)


def _same_subject(spans: list[Span]) -> bool:
    """Whether the labels differ only in their numbers, unlike "4 Cycle" and "2 Door"."""
    if len(spans) > 2 and 2 * sum(bool(span.side) or span.low < span.high for span in spans) > len(spans):
        return True  # ranges may each have their own name: "young (18-30)"
    return _one_subject(spans)


def _one_subject(spans: list[Span]) -> bool:
    if len(spans) > 2:  # the singular may be another word: "1 person", "2 people"
        spans = [span for span in spans if span.position != 1]
    subjects = {frozenset(stem[:5] for stem in stems_of(span.rest)) for span in spans} - {frozenset()}
    return len(subjects) <= 1 or bool(frozenset.intersection(*subjects))


def _overlap(spans: list[Span], *, strictly: bool) -> bool:
    """Whether ranges run into each other, as scores and part numbers with a dash do."""
    ordered = sorted((span.low, span.high) for span in spans if not span.side)
    return sum(later[0] < earlier[1] for earlier, later in pairwise(ordered)) > (0 if strictly else len(ordered) // 4)


def by_rate(labels: list[str]) -> Iterator[Ordering]:
    marks = lexicon("values", "rate_marks", inflected=False)
    marked = sum(bool(marks.find(words_of(label.replace("/", " per ")))) for label in labels)
    if marked >= max(2, len(labels) / 2 - 1):
        positions = {label: rate for label in labels if (rate := rate_position(label)) is not None}
        # A unit among other words states no rate: "only on feast days".
        positions = {label: rate for label, rate in positions.items() if not _only_names_a_unit(label)}
        positions |= {label: 0.0 for label in labels if label not in positions and _says_none(label)}
        if rates := [rate for rate in positions.values() if rate > 0]:
            what = "Frequencies, in the order of times a day"
            yield Ordering("rate", what, positions, vacant=(min(rates) / 2,))


def _only_names_a_unit(label: str) -> bool:
    words = label_words(label)
    counts = lexicon("values", "numbers+vague_counts+every+periods+rate_marks", inflected=False)
    span = span_of(label)
    return bool(span and len(span.rest) > 2 and not counts.find(words) and not any(map(str.isdigit, words)))


def by_count(labels: list[str]) -> Iterator[Ordering]:
    """How many times, in words: "No", "Yes, once", "Yes, several times"."""
    positions = {}
    for label in labels:
        words = label_words(label)
        counts = lexicon("values", "numbers+vague_counts", inflected=False).find(words)
        if counts and min(hit.meaning for hit in counts) >= 1:
            positions[label] = fmean(hit.meaning for hit in counts) + bool(find_words("above", words)) / 2
        elif _says_none(label):
            positions[label] = 0.0
    answers = all(not _yes_or_no().isdisjoint(words_of(label)[:1]) for label in labels)
    if answers and len(positions) == len(labels) > 2:
        yield Ordering(NO_SCALE, "Counts in words", positions)


@cache
def _yes_or_no() -> set[str]:
    return set(map(plain, spellings("words", "yes_no+nothing")))


def by_grade(labels: list[str], *, named: bool, categorical: bool) -> Iterator[Ordering]:
    """Numbers and letters also name plots, teams and batches, so a grade needs some further sign of order."""
    for family, parse in GRADES.items():
        if len(labels) > 20 and not any(map(parse, labels[::4])):
            continue
        grades = {label: grade for label in labels if (grade := parse(label))}
        if len(grades) < max(2, len(labels) / 2) or (len(grades) == 2 and not named):
            continue
        if _are_ordered(family, grades, labels, named, categorical):
            positions = {label: float(grade.position) for label, grade in grades.items()}
            vacant: tuple[float, ...] = ()
            if family == "numbered":
                bases = [label for label in labels if label not in grades and (_says_none(label) or _is_normal(label))]
                vacant = (max(positions.values()) + 1,) * len(bases[:1])
                positions |= dict.fromkeys(bases, -1.0)
            whole = family in ("numbered", "listed") and all(position.is_integer() for position in positions.values())
            yield Ordering(f"grade:{family}", _GRADES_IN_WORDS[family], positions, measured=whole, vacant=vacant)


def _are_ordered(family: str, grades: dict[str, Grade], labels: list[str], named: bool, categorical: bool) -> bool:
    if family == "listed":
        wording = [grade.stem for grade in grades.values()]
        # Only a scale leaves its middle steps without words.
        return len(grades) == len(labels) and (named or "" in wording or _ordered_wording(wording))
    if family == "marked":
        return True
    if family == "rating":
        return _are_ratings(grades, named)
    if family == "numbered" and any(_TWO_NUMBERS.match(label) for label in grades):  # a range or a score
        return False
    if family == "lettered" and not _is_run(grades):
        return False
    stems = {grade.stem for grade in grades.values()}
    graded = named or any(lexicon("names", "grade+step", inflected=False).find(words_of(stem)) for stem in stems)
    patterned = (
        all(grade.roman for grade in grades.values())
        or (family == "lettered" and _is_grid(grades))
        or (stems == {"q"} and len(grades) == 5)  # quintiles
        or (family == "numbered" and (_is_subdivided(grades) or _has_worded_ends(labels)))
        or (family == "numbered" and any(_is_normal(label) or _lacks(label, stems) for label in labels))
    )
    return len(stems - {""}) <= 1 and (graded or (patterned and not categorical))


def _says_none(label: str) -> bool:
    words = words_of(label)
    return bool(find_words("nothing", words)) or (lexicon("values", "modifiers", inflected=False).get(words) or 0) <= -1


def _is_normal(label: str) -> bool:
    """Beside "normal" or "negative", numbered labels are degrees of a finding."""
    return lexicon("ladders", "finding").get(words_of(label)) == 0


def _lacks(label: str, stems: set[str]) -> bool:
    """ "No dose" beside "Dose 1" and "Dose 2"."""
    return _says_none(label) and not stems.isdisjoint(words_of(label))


def _is_run(grades: dict[str, Grade]) -> bool:
    """Grades take the alphabet nearly in turn. Letters from all over it are initials."""
    letters = sorted({int(grade.position) for grade in grades.values()})
    # The last may stand apart, as U for "ungraded" does.
    letters = letters[:-1] if len(letters) > 4 else letters
    return letters[-1] - letters[0] <= len(letters) + (letters[0] == 0)


def _are_ratings(grades: dict[str, Grade], named: bool) -> bool:
    letters = {grade.stem.upper() for grade in grades.values()}
    if "AAA" in letters or "BBB" in letters:
        return True
    if letters == set("ABCDF"):
        return True
    signed = any(label.rstrip()[-1] in "+-−*" for label in grades)
    # Blood groups have signs too, but only the letters A and B.
    return (signed and (named or not letters <= {"A", "B"})) or (named and "AA" in letters)


def _is_subdivided(grades: dict[str, Grade]) -> bool:
    """T1a, T1b, T2: a few steps, of which some are split."""
    split = sum(not float(grade.position).is_integer() for grade in grades.values())
    return 2 <= split < len(grades) and all(grade.stem and grade.position < 6 for grade in grades.values())


def _has_worded_ends(labels: list[str]) -> bool:
    """Q1 (lowest) to Q4 (highest)."""
    asides = (words_of(label.partition("(")[2]) for label in labels)
    return any(lexicon("scales", MIXED_SCALE).find(words) for words in asides)


def _is_grid(grades: dict[str, Grade]) -> bool:
    """A1 to G5: letters from A on, each with the same few digits."""
    letters = {int(grade.position) for grade in grades.values()}
    digits = {round(grade.position % 1, 1) for grade in grades.values()}
    full = len(grades) >= 0.8 * len(letters) * len(digits)
    return (
        full and letters == set(range(len(letters))) and len(letters) >= 3 and 2 <= len(digits) <= 5 and 0 not in digits
    )


def _ordered_wording(labels: list[str]) -> bool:
    """Whether the words after the numbers are a scale, unlike "1. Married", "2. Divorced"."""
    if 2 * sum(span_of(label) is not None for label in labels) > len(labels):
        return True
    return any(2 * len(set(found.positions.values())) > len(labels) for found in by_wording(labels, named=True))
