"""Places worded answers on a scale.

A word has a side and a distance from the middle, which its modifiers stretch or turn round: "very poor",
"not very likely".
"""

from math import prod
from typing import NamedTuple

from encadvisor.reading.order.heads import find_heads
from encadvisor.reading.order.wording import clauses_of, scale_words
from encadvisor.reading.vocabulary import find_modifiers, find_words, lexicon, spellings
from encadvisor.reading.words import Hit, Words, stems_of, without

OPEN_SCALE = "intensity"
"""The scale for heads that no list holds: the column's own words say what is measured."""

OPPOSED = "-"
"""Marks a stem of the topic as the negative pole."""

MIXED_SCALE = "level+size+quality+frequency"
"""The scale for labels that borrow from several: "poor", "medium", "high"."""

_GRADED = ("level", "size")
_NOTHING = -4.0


class Placing(NamedTuple):
    """Where a label lies, and how well it was understood.

    Attributes:
        headed: Whether a word of the scale itself was found.
        rest: The words that were not understood.
        guessed: Whether the place rests on a loose reading, which gives way to a scale that needs none.
    """

    position: float
    headed: bool
    rest: Words
    guessed: bool = False


def _opposite(word: str) -> Words:
    """What a word may be the opposite of: "unlikely" gives "likely"."""
    prefixes = spellings("words", "opposite_prefixes")
    return tuple(word[len(prefix) :] for prefix in prefixes if word.startswith(prefix) and len(word) > len(prefix) + 2)


def scale_placing(text: str, scale: str, topic: Words = ()) -> Placing | None:
    """Where a label lies on a scale. `topic` holds the stems that the column's labels share."""
    words = _answer(text, scale, topic)
    if find_words("neutral", words):
        return Placing(_tilt(text, scale, topic), False, ())
    heads = _heads(words, scale)
    words = without(words, heads)
    modifiers = find_modifiers(words)
    emphatic = find_words("emphatic", words)
    rest = without(words, modifiers + emphatic)
    rest = without(rest, find_words("range_fillers", rest))
    strength = _strength([hit.meaning for hit in modifiers])
    if emphatic and modifiers and modifiers[0].meaning < 0:  # "not a problem at all"
        strength = -2.0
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
    if rest and not modifiers and scale in _GRADED and set(stems_of(rest)) <= set(topic):
        return Placing(0.0, False, ())  # "Priority" between the low and the high one
    # An answer may go on to explain itself: "Yes, because ...", "Somewhat worried about ...".
    explained = bool(modifiers) and modifiers[0].start == 0 and ("," in text[:4] or abs(strength) != 1)
    # In a short label, another word is another subject: "somewhat polite" is no degree of "rude".
    explained = explained and not (scale == OPEN_SCALE and topic and len(rest) == 1 and "," not in text)
    if modifiers and (not rest or strength <= -1 or explained):
        return Placing(strength if scale == OPEN_SCALE or strength > -1 else 3 * strength, False, rest)
    return Placing(_NOTHING, False, ()) if lexicon("words", "nothing", inflected=False).get(words) else None


def _heads(words: Words, scale: str) -> list[Hit[float]]:
    """The scale's own words, without those that here only modify another."""
    heads = [] if scale == OPEN_SCALE else find_heads("scales", scale, words)
    if len(heads) > 1:  # "little" is no head in "reduced a little"
        phrases = [hit for hit in find_modifiers(words) if hit.length > 1]
        heads = [hit for hit in heads if not any(phrase.covers(hit) for phrase in phrases)] or heads
    if len(heads) > 1:  # in "much higher" and "most often", the first word is a modifier
        modifying = spellings("values", "modifiers").keys() - {"medium", "moderate", "mod", "average"}
        heads = [hit for hit in heads[:-1] if " ".join(words[hit.start : hit.stop]) not in modifying] + heads[-1:]
    return heads


def _tilt(text: str, scale: str, topic: Words) -> float:
    """How far a middle answer leans to one side: "Neutral (leaning positive)"."""
    aside = clauses_of(text)[1]
    leans = any(0 < hit.meaning < 1 for hit in find_modifiers(aside))
    placing = scale_placing(" ".join(aside), scale, topic) if leans else None
    return placing.position / 10 if placing else 0.0


def _answer(text: str, scale: str, topic: Words) -> Words:
    """The words that place a label, without an explanation after them or a "yes" or "no" before them."""
    main, aside = clauses_of(text)
    known = lexicon("scales", scale)
    words = scale_words(text, known)
    if not aside and words[:1] in (("yes",), ("no",)) and lexicon("scales", "frequency").get(words[1:]) is not None:
        main, aside = words[:1], words[1:]  # "no_never" has lost its comma
    if not (main and aside):
        return words
    unexplained = without(aside, find_modifiers(aside))
    if len(main) == 1 and main[0] in spellings("words", "yes_no"):
        if known.find(aside):
            return aside  # "No, never" is not the opposite of never
        refuses = spellings("values", "modifiers").get(main[0], 0) < 0
        on_topic = any(_is_on_topic(stem, topic) for stem in stems_of(unexplained))
        gives_reason = refuses and unexplained and not on_topic  # "No, too expensive"
        return main if scale == OPEN_SCALE and gives_reason else words
    return main if unexplained and known.find(main) else words  # "Never, and not open to it"


def _is_on_topic(stem: str, topic: Words) -> bool:
    return any(stem == shared or (len(shared) >= 4 and stem.startswith(shared)) for shared in topic)


def _strength(modifiers: list[float]) -> float:
    if len(modifiers) > 1 and modifiers[0] < 0 and min(modifiers[1:]) > 1:  # "not very" is milder than "not"
        return -0.5
    if sum(modifier < 0 for modifier in modifiers) > 1:  # "no, not at all"
        return min(modifiers)
    return prod(modifiers, start=1.0)
