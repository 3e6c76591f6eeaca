"""Places worded answers on a ladder: each word is a rung, which its modifiers only nudge, as in "some college"."""

from functools import cache
from statistics import fmean

from encadvisor.reading.order.grades import numbered_grade
from encadvisor.reading.order.heads import find_heads
from encadvisor.reading.order.ranges import span_of
from encadvisor.reading.order.scales import Placing
from encadvisor.reading.order.wording import clauses_of, scale_words
from encadvisor.reading.vocabulary import find_modifiers, find_words, lexicon, spellings
from encadvisor.reading.words import Hit, Words, stems_of, without

EDUCATION = "education"
"""Its rungs are years of school, so "9th grade" finds its place too."""

_SCHOOL_YEARS = 20
_HIGH_SCHOOL = 12.0
_COLLEGE = (15.5, 16.0)
_NOTHING = -1.0
_NEGATIONS = ("no", "not", "non")


def ladder_placing(text: str, ladder: str, topic: Words = ()) -> Placing | None:
    """The rung of a label. `topic` holds the stems that the column's labels share."""
    words = scale_words(text, lexicon("ladders", ladder))
    heads = _without_shifts(find_heads("ladders", ladder, words), words)
    span = span_of(text) if any(map(str.isdigit, words)) else None
    if not heads:
        if ladder == EDUCATION and span and 0 <= span.position < _SCHOOL_YEARS:
            return Placing(span.position - 0.1, False, span.rest)
        return _unmarked(words, ladder, topic)
    main, aside = clauses_of(text)
    leading = [hit for hit in heads if aside and hit.stop <= len(main)]
    head = max(leading or heads, key=lambda hit: hit.length)  # the most specific, and of equals the first
    if head.start > 0 and ladder != EDUCATION and words[0] in _NEGATIONS:
        return Placing(_NOTHING, True, ())
    rung = fmean(hit.meaning for hit in heads) if _is_span(heads, words) else head.meaning
    if ladder == EDUCATION and _COLLEGE[0] <= rung <= _COLLEGE[1] and span and span.unit and span.position < 9:
        rung = _HIGH_SCHOOL + span.position  # "2 years of college"
    if leading:  # "Current smoker (some days)"
        rung += sum(hit.meaning - head.meaning for hit in heads[len(leading) :][:1]) / 100
    others = without(words, heads)
    shifts = lexicon("values", "shifts").find(others)
    modifiers = [] if shifts or ladder == EDUCATION else _intensifiers(others)
    # "Very" moves a rung away from the ladder's middle.
    outwards = sum(hit.meaning - 1 for hit in modifiers) * (0.2 if rung >= _middle(ladder) else -0.2)
    nudge = min((hit.meaning for hit in shifts), default=outwards)
    rest = tuple(word for word in without(others, shifts + modifiers) if not leading or word in main)
    grade = numbered_grade(text)
    number = min(abs(span.position if span else grade.position if grade else 0), 99) / 1000
    return Placing(rung + nudge + number, True, rest, guessed=bool(modifiers))


def _without_shifts(heads: list[Hit[float]], words: Words) -> list[Hit[float]]:
    """Beside another rung, a word that can nudge does so: "senior manager", "master or higher"."""
    shifts = lexicon("values", "shifts").find(words) if len(heads) > 1 else []
    rungs = [hit for hit in heads if not any(shift.covers(hit) for shift in shifts)]
    return rungs or heads[-1:]


def _is_span(heads: list[Hit[float]], words: Words) -> bool:
    """Whether the label runs from one rung to another: "mild to moderate", "bronze/silver"."""
    if len(heads) != 2:
        return False
    between = words[heads[0].stop : heads[1].start]
    return between in (("to",), ("or",)) or (len(words) == 2 and abs(heads[0].meaning - heads[1].meaning) <= 2)


def _intensifiers(words: Words) -> list[Hit[float]]:
    return [hit for hit in find_modifiers(words) if hit.meaning > 0][:1]


@cache
def _middle(ladder: str) -> float:
    rungs = spellings("ladders", ladder).values()
    return (min(rungs) + max(rungs)) / 2


def _unmarked(words: Words, ladder: str, topic: Words) -> Placing | None:
    """A label with no rung says "none", or is the plain case: "Developer" between the junior and the senior one."""
    if find_words("nothing", words):
        return Placing(_NOTHING, False, ())
    middle = lexicon("ladders", ladder).get(("middle",))
    return Placing(middle, False, ()) if middle is not None and words and set(stems_of(words)) <= set(topic) else None
