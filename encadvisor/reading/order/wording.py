"""Prepares a worded answer for reading: restores shortened words, parts joined ones, and finds its main clause."""

import re
from functools import cache, lru_cache

from encadvisor.reading.vocabulary import spellings
from encadvisor.reading.words import LONGEST_LABEL, Lexicon, Words, is_subsequence, words_of

_SHORTEST_RESTORED = 6
_VOWELS = re.compile("(?<=.)[aeiou]")
_INITIALS = re.compile(r"\b(?:[A-Z]\.)+[A-Z]\b")
_ASIDE = re.compile(r"[,;:(]| [-–—] ")


@lru_cache(maxsize=8192)
def label_words(text: str) -> Words:
    """The words of a label, with the vowels put back into "slghtly" and the dots taken out of "H.S"."""
    undotted = _INITIALS.sub(lambda initials: initials[0].replace(".", ""), text[:LONGEST_LABEL])
    return tuple(map(_restored, words_of(undotted)))


def _restored(word: str) -> str:
    full = _by_consonants().get(_VOWELS.sub("", word), word)
    return full if len(word) > 3 and is_subsequence(word, full) else word


@cache
def _by_consonants() -> dict[str, str]:
    listed = spellings("values", "modifiers+vague_counts+periods")
    # Only adverbs: elsewhere a word less a vowel is too often another word.
    return {
        _VOWELS.sub("", word): word
        for word in listed
        if len(word) >= _SHORTEST_RESTORED and word.isalpha() and word.endswith(("ly", "al", "st", "at"))
    }


def scale_words(text: str, known: Lexicon[float]) -> Words:
    """The words of a label, with one split where it runs a known word into another: "verylow", "highrisk"."""
    words = label_words(text)
    if len(words) == 2 and known.get(words) is None and known.is_listed("".join(words)):
        return ("".join(words),)
    if len(words) != 1 or len(word := words[0]) < 4 or known.get(words) is not None:
        return words
    for cut in range(len(word) - 2, 0, -1):
        left, right = word[:cut], word[cut:]
        modifies = left in spellings("values", "modifiers") or left in spellings("values", "shifts")
        if known.get((left, right)) is not None or (modifies and len(right) > 2 and known.get((right,)) is not None):
            return left, right
        if modifies and len(left) > 2 and right in spellings("values", "modifiers"):
            return left, right
        if cut > 2 and known.is_listed(left) and (len(right) > 3 or known.is_listed(right)):
            return left, right
    return words


@lru_cache(maxsize=8192)
def clauses_of(text: str) -> tuple[Words, Words]:
    """The words before and after the first comma, colon, bracket or spaced dash."""
    main, *aside = _ASIDE.split(text[:LONGEST_LABEL], maxsplit=1)
    return label_words(main), label_words("".join(aside))
