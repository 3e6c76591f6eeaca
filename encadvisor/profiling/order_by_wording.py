"""Orders labels by what their words mean."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from encadvisor.profiling.ordering import Ordering
from encadvisor.reading.scales import (
    MIXED_SCALE,
    OPEN_SCALE,
    OPPOSED,
    Placing,
    ladder_placing,
    scale_placing,
    scale_words,
)
from encadvisor.reading.vocabulary import lexicon, list_names, spellings
from encadvisor.reading.words import Words, stems_of, without, words_of

_OPINIONS = ("agreement", "sentiment", "change", "likelihood", "quality", "level")
_MOST_POLES = 12


def by_wording(labels: list[str], *, named: bool) -> Iterator[Ordering]:
    worded = [words_of(label) for label in labels]
    topic = _topic(worded)
    for section, name in _candidates(labels):
        if section == "scales":
            found = [scale_placing(label, name, topic) for label in labels]
        else:
            found = [ladder_placing(label, name) for label in labels]
        placings = {label: placing for label, placing in zip(labels, found, strict=True) if placing}
        if _convincing(placings, topic, named):
            what = f"Steps of a scale of {'degree' if name == MIXED_SCALE else name.replace('_', ' ')}"
            if section == "scales":
                placings = _with_middle(placings, labels, name)
            yield _ordering(f"{section[:-1]}:{name}", what, placings, topic if section == "scales" else ())
    for context in dict.fromkeys((topic, _with_poles(topic, worded))):
        placings = {label: placing for label in labels if (placing := scale_placing(label, OPEN_SCALE, context))}
        positions = {placing.position for placing in placings.values()}
        # "Yes", "No" and "No phone" differ in their modifiers too, but not by degree.
        by_degree = any(position > -1 and position != 1 for position in positions)
        if len(positions) >= (3 if context == topic else 4) and by_degree:
            what = "Degrees of one thing, ordered by their modifiers"
            yield _ordering(f"scale:{OPEN_SCALE}", what, _with_middle(placings, labels, OPEN_SCALE), context)


def _with_poles(topic: Words, worded: list[Words]) -> Words:
    """The topic with two words that never share a label taken as opposites: "very rude", "somewhat polite"."""
    holders = {stem: {place for place, words in enumerate(worded) if stem in stems_of(words)} for stem in topic}
    for first, second in combinations(topic[:_MOST_POLES], 2):
        # One label, the middle, may hold both or neither.
        if (
            len(holders[first] ^ holders[second]) >= max(4, len(worded) - 1)
            and len(holders[first] & holders[second]) <= 1
        ):
            return first, OPPOSED + second
    return topic


def _with_middle(placings: dict[str, Placing], labels: list[str], scale: str) -> dict[str, Placing]:
    """One unknown answer between as many for as against is the middle."""
    unplaced = [label for label in labels if label not in placings]
    sides = Counter((placing.position > 0) - (placing.position < 0) for placing in placings.values())
    balanced = sides[1] == sides[-1] >= (1 if scale in _OPINIONS else 2) and not sides[0]
    return (
        placings | {unplaced[0]: Placing(0.0, False, words_of(unplaced[0]))}
        if balanced and len(unplaced) == 1
        else placings
    )


def _candidates(labels: list[str]) -> Iterator[tuple[str, str]]:
    """The scales and ladders whose words occur often enough to be worth a full reading."""
    listed = [(section, name) for section in ("scales", "ladders") for name in list_names(section)]
    for section, name in (*listed, ("scales", MIXED_SCALE)):
        known = lexicon(section, name)
        # Splitting words that were run together is slow, so only the broadest scale is searched that way.
        worded = (scale_words(label, known) if name == MIXED_SCALE else words_of(label) for label in labels)
        if sum(bool(known.find(words)) for words in worded) >= max(1, len(labels) // 5):
            yield section, name


def _topic(worded: list[Words]) -> Words:
    """The stems that several labels share, counting "unlikely" towards "likely"."""
    modifiers, prefixes = lexicon("values", "modifiers", inflected=False), spellings("words", "opposite_prefixes")
    stems = [set(stems_of(without(words, modifiers.find(words)))) for words in worded]
    counts = Counter(stem for own in stems for stem in own if not stem.isdigit())
    opposed = {stem for stem in counts for prefix in prefixes if len(stem) > 2 and prefix + stem in counts}
    opposites = {prefix + stem for stem in opposed for prefix in prefixes}
    return tuple(sorted(({stem for stem, count in counts.items() if count > 1} | opposed) - opposites))


def _convincing(placings: dict[str, Placing], topic: Words, named: bool) -> bool:
    headed = sum(placing.headed for placing in placings.values())
    if len(placings) == 2:  # any two names may hold "New" and "Old"; letters and yes/no are flags
        flags = spellings("words", "yes_no")
        bare = all(
            not placing.rest and len(label) > 2 and label.lower() not in flags for label, placing in placings.items()
        )
        return headed == 2 and bare
    foreign = sum(any(stem not in topic for stem in stems_of(placing.rest)) for placing in placings.values())
    return (headed >= 2 and (named or headed >= 3 or foreign <= 1)) or (headed == 1 and not foreign)


def _ordering(scale: str, what: str, placings: dict[str, Placing], topic: Words) -> Ordering:
    positions = {label: round(placing.position, 9) for label, placing in placings.items()}
    # The open scale needs no head, and gives way to a scale that knows every word.
    headless = 0.5 if scale.endswith(OPEN_SCALE) else sum(not placing.headed for placing in placings.values())
    unexplained = headless + sum(len(placing.rest) for placing in placings.values())
    return Ordering(scale, what, positions, topic, unexplained=unexplained)
