"""Plainer forms of a column's labels, in which a scale may show that their full text hides."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from encadvisor.reading.vocabulary import list_names, spellings
from encadvisor.reading.words import LONGEST_LABEL, Words, words_of

_NUMBERING = re.compile(r"^\(?(?:[0-9]{1,2}[-_.:=) ]*(?=[^\W\d_]{2})|[A-Za-z][-_.:)] ?(?=\w))")
_EXPLANATION = re.compile(r"(?<=\w) ?\(.*|(?:[:;]| [-–—]) .*")
_LONGEST_JOINED = 30


def rewordings(labels: list[str]) -> Iterator[tuple[list[str], float]]:
    """Each form that still tells the labels apart, with the doubt that it adds to an order found in it."""
    plainest = [label[:LONGEST_LABEL] for label in labels]
    for reword, doubt in ((_unnumbered, 0.0), (_unexplained, 0.0), (_unframed, 1.0), (_parted, 1.0)):
        reworded = reword(plainest)
        if reworded != plainest and all(reworded) and len(set(reworded)) == len(labels):
            plainest = reworded
            yield reworded, doubt


def _unnumbered(labels: list[str]) -> list[str]:
    """Without the "01" or "a)" that lists them."""
    numbers = {match[0] for label in labels if (match := _NUMBERING.match(label))}
    return [_NUMBERING.sub("", label) for label in labels] if len(numbers) == len(labels) else labels


def _unexplained(labels: list[str]) -> list[str]:
    """Without what follows in brackets or after a colon."""
    return [_EXPLANATION.sub("", label) for label in labels]


def _unframed(labels: list[str]) -> list[str]:
    """Without the words with which they all begin or end."""
    worded = [words_of(label) for label in labels]
    opening = _shared_opening(worded)
    closing = _shared_opening([words[opening:][::-1] for words in worded])
    return [" ".join(words[opening : len(words) - closing]) for words in worded] if opening or closing else labels


def _shared_opening(worded: list[Words]) -> int:
    return sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, zip(*worded, strict=False)))


def _unjoined(word: str) -> str:
    """The fewest known words that spell this one, if any do."""
    known = _known_words()
    best: dict[int, list[str]] = {0: []}
    for stop in range(1, len(word) + 1):
        ways = [[*pieces, word[start:stop]] for start, pieces in best.items() if word[start:stop] in known]
        if ways:
            best[stop] = min(ways, key=len)
    return " ".join(best.get(len(word), [word]))


def _parted(labels: list[str]) -> list[str]:
    """With the spaces put back into "notatall" and "lessthanhighschool"."""
    if not all(label.isalpha() and label.isascii() and len(label) <= _LONGEST_JOINED for label in labels):
        return labels
    parted = [_unjoined(label.lower()) if len(label) > 5 else label for label in labels]
    return parted if any(" " in label for label in parted) else labels


@cache
def _known_words() -> frozenset[str]:
    """Short words count only as parts of a phrase: as abbreviations, they would spell anything."""
    lists = [(section, name) for section in ("scales", "ladders", "values") for name in list_names(section)]
    phrases = {phrase for listed in (*lists, ("words", "neutral+below+above")) for phrase in spellings(*listed)}
    words = {word for phrase in phrases for word in phrase.split() if len(word) > 2}
    return frozenset(words | {"a", "at", "no", "of", "or", "to", "hs", "nor"})
