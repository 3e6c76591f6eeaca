"""Places worded answers on a scale.

On a *scale*, a word has a side and a distance from the middle, which its modifiers stretch or turn round:
"very poor", "not very likely". On a *ladder*, each word is a rung, which its modifiers only nudge: "some college".
"""

from typing import NamedTuple

from encadvisor.reading.grades import numbered_grade
from encadvisor.reading.ranges import span_of
from encadvisor.reading.vocabulary import lexicon, spellings
from encadvisor.reading.words import Hit, Lexicon, Words, stems_of, without, words_of

OPEN_SCALE = "intensity"
"""The scale for heads that no list holds: the column's own words say what is measured."""

OPPOSED = "-"
"""Marks a stem of the topic as the negative pole."""

MIXED_SCALE = "level+size+quality+frequency"
"""The scale for labels that borrow from several: "poor", "medium", "high"."""

_SCHOOL_YEARS = 20
_NOTHING = -4.0


class Placing(NamedTuple):
    """`headed` says that a word of the scale itself was found; `rest` holds the words that were not understood."""

    position: float
    headed: bool
    rest: Words


def scale_words(text: str, known: Lexicon[float]) -> Words:
    """The words of a label, with one split where it runs a known word into another: "verylow", "highrisk"."""
    words = words_of(text)
    if len(words) != 1 or len(word := words[0]) < 4 or known.get(words) is not None:
        return words
    for cut in range(len(word) - 2, 0, -1):
        left, right = word[:cut], word[cut:]
        modifies = left in spellings("values", "modifiers") or left in spellings("values", "shifts")
        if known.get((left, right)) is not None or (modifies and len(right) > 2 and known.get((right,)) is not None):
            return left, right
        if cut > 2 and known.is_listed(left) and (len(right) > 3 or known.is_listed(right)):
            return left, right
    return words


def _heads(section: str, name: str, words: Words) -> list[Hit[float]]:
    known = lexicon(section, name)
    hits = known.find(words)
    # One letter ("M") counts only as the whole label, and two ("HS") only with nothing but modifiers.
    others = without(words, hits)
    bare = not without(others, lexicon("values", "modifiers+shifts", inflected=False).find(others))
    fewest = 1 if len(words) == 1 else 2 if bare else 3
    hits = [hit for hit in hits if len("".join(words[hit.start : hit.stop]).encode()) >= fewest]
    return hits or _mistyped_phrase(known, words) or _misspelt_head(known, words)


def _mistyped_phrase(known: Lexicon[float], words: Words) -> list[Hit[float]]:
    return (
        [hit for hit in known.find(known.corrected(words)) if hit.stop - hit.start > 1] if 1 < len(words) <= 6 else []
    )


def _misspelt_head(known: Lexicon[float], words: Words) -> list[Hit[float]]:
    """A label that is one word of the scale, cut short ("Sev", "hvy") or mistyped ("Exellent")."""
    modifiers = lexicon("values", "modifiers", inflected=False).find(words)
    rest = [word for word in without(words, modifiers) if not word.isdigit()]
    negated = any(hit.meaning <= -1 for hit in modifiers)
    if (
        len(rest) != 1
        or negated
        or (len(words) > 1 and _is_short(rest[0]))
        or (meaning := known.nearest(rest[0])) is None
    ):
        return []
    return [Hit(words.index(rest[0]), words.index(rest[0]) + 1, meaning)]


def _is_short(word: str) -> bool:
    return len(word) <= 2 and word.isascii()


def _opposite(word: str) -> Words:
    """What a word may be the opposite of: "unlikely" gives "likely"."""
    prefixes = spellings("words", "opposite_prefixes")
    return tuple(word[len(prefix) :] for prefix in prefixes if word.startswith(prefix) and len(word) > len(prefix) + 2)


def scale_placing(text: str, scale: str, topic: Words = ()) -> Placing | None:
    """Where a label lies on a scale. `topic` holds the stems that the column's labels share."""
    words = words_of(text) if scale == OPEN_SCALE else scale_words(text, lexicon("scales", scale))
    if lexicon("words", "neutral", inflected=False).find(words):
        return Placing(0.0, False, ())
    heads = [] if scale == OPEN_SCALE else _heads("scales", scale, words)
    if heads and "," in text and heads[-1].stop <= len(clause := words_of(text.partition(",")[0])):
        words = clause  # "Never, and not open to it"
    if len(heads) > 1:  # in "much higher" and "most often", the first word is a modifier
        modifying = spellings("values", "modifiers").keys() - {"medium", "moderate", "mod", "average"}
        heads = [hit for hit in heads[:-1] if " ".join(words[hit.start : hit.stop]) not in modifying] + heads[-1:]
    words = without(words, heads)
    modifiers = lexicon("values", "modifiers", inflected=False).find(words)
    rest = without(words, modifiers)
    rest = without(rest, lexicon("words", "range_fillers", inflected=False).find(rest))
    strength = _strength([hit.meaning for hit in modifiers])
    if heads:
        head = sum(hit.meaning for hit in heads) / len(heads)
        # The middle has no side to stretch: "about average" stays near it.
        return Placing(head * strength if head else (strength - 1) / 10, True, rest)
    for word in rest:
        for positive in _opposite(word):
            known = None if scale == OPEN_SCALE else lexicon("scales", scale).get((positive,))
            if known or stems_of((positive,))[0] in topic:
                return Placing(-(known or 1) * strength, True, tuple(other for other in rest if other != word))
    if scale == OPEN_SCALE and any(OPPOSED + stem in topic for stem in stems_of(rest)):
        return Placing(-strength, True, rest)
    on_topic = any(_is_on_topic(stem, topic) for stem in stems_of(rest))
    if on_topic and (modifiers or scale == OPEN_SCALE):
        return Placing(strength, scale == OPEN_SCALE, rest)
    # An answer may go on to explain itself: "Yes, because ...", "Somewhat worried about ...".
    explained = bool(modifiers) and modifiers[0].start == 0 and ("," in text[:4] or abs(strength) != 1)
    if modifiers and (not rest or strength <= -1 or explained):
        return Placing(strength if scale == OPEN_SCALE or strength > -1 else 3 * strength, False, rest)
    return Placing(_NOTHING, False, ()) if lexicon("words", "nothing", inflected=False).get(words) else None


def _is_on_topic(stem: str, topic: Words) -> bool:
    return any(stem == shared or (len(shared) >= 4 and stem.startswith(shared)) for shared in topic)


def _strength(modifiers: list[float]) -> float:
    strength = 1.0
    for modifier in modifiers:
        strength *= modifier
    if len(modifiers) > 1 and modifiers[0] < 0 and min(modifiers[1:]) > 1:  # "not very" is milder than "not"
        return -0.5
    return min(modifiers) if sum(modifier < 0 for modifier in modifiers) > 1 else strength  # "no, not at all"


def ladder_placing(text: str, ladder: str) -> Placing | None:
    """The rung of a label. The rungs of education are years of school, so "9th grade" finds its place too."""
    words = scale_words(text, lexicon("ladders", ladder))
    heads = _heads("ladders", ladder, words)
    span = span_of(text) if any(map(str.isdigit, words)) else None
    if not heads:
        if ladder == "education" and span and 0 <= span.position < _SCHOOL_YEARS:
            return Placing(span.position - 0.1, False, span.rest)
        return Placing(-1.0, False, ()) if lexicon("words", "nothing", inflected=False).find(words) else None
    head = max(heads, key=lambda hit: hit.stop - hit.start)  # the most specific, and of equals the first
    if head.start > 0 and ladder != "education" and words[0] in ("no", "not", "non"):
        return Placing(-1.0, True, ())
    words = without(words, heads)
    shifts = lexicon("values", "shifts").find(words)
    shift = min((hit.meaning for hit in shifts), default=0.0)
    grade = numbered_grade(text)
    number = min(abs(span.position if span else grade.position if grade else 0), 99) / 1000
    return Placing(head.meaning + shift + number, True, without(words, shifts))
