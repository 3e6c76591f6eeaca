"""Finds the words of a scale in a label, even where they are shortened or mistyped."""

from encadvisor.reading.vocabulary import find_modifiers, lexicon
from encadvisor.reading.words import Hit, Lexicon, Words, without


def find_heads(section: str, name: str, words: Words) -> list[Hit[float]]:
    known = lexicon(section, name)
    hits = known.find(words)
    # One letter ("M") counts only as the whole label, and two ("HS") only with nothing but modifiers.
    others = without(words, hits)
    bare = not without(others, lexicon("values", "modifiers+shifts", inflected=False).find(others))
    fewest = 1 if len(words) == 1 else 2 if bare else 3
    hits = [hit for hit in hits if len("".join(words[hit.start : hit.stop]).encode()) >= fewest]
    return hits or _mistyped_phrase(known, words) or _misspelt_head(known, words)


def _mistyped_phrase(known: Lexicon[float], words: Words) -> list[Hit[float]]:
    return [hit for hit in known.find(known.corrected(words)) if hit.length > 1] if 1 < len(words) <= 6 else []


def _misspelt_head(known: Lexicon[float], words: Words) -> list[Hit[float]]:
    """A label that is one word of the scale, cut short ("Sev", "hvy") or mistyped ("Exellent")."""
    modifiers = find_modifiers(words)
    rest = [word for word in without(words, modifiers) if not word.isdigit()]
    negated = any(hit.meaning <= -1 for hit in modifiers)
    numbered = any(map(str.isdigit, words[1:]))  # "Grade 9" is no slip for "grad"
    if len(rest) != 1 or numbered or negated or (len(words) > 1 and _is_short(rest[0])):
        return []
    place, meaning = words.index(rest[0]), known.nearest(rest[0])
    return [] if meaning is None else [Hit(place, place + 1, meaning)]


def _is_short(word: str) -> bool:
    return len(word) <= 2 and word.isascii()
