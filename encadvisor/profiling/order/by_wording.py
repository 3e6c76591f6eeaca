"""Orders labels by what their words mean."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from math import inf

from encadvisor.profiling.order.ordering import Ordering
from encadvisor.reading.order.ladders import EDUCATION, ladder_placing
from encadvisor.reading.order.prefixes import prefix_position, roots_of
from encadvisor.reading.order.ranks import NO_SCALE
from encadvisor.reading.order.scales import MIXED_SCALE, OPEN_SCALE, OPPOSED, Placing, scale_placing
from encadvisor.reading.order.wording import label_words, scale_words
from encadvisor.reading.vocabulary import find_modifiers, find_words, lexicon, list_names, lists_opened_by, spellings
from encadvisor.reading.words import Words, stems_of, without, words_of

_OPINIONS = ("agreement", "sentiment", "change", "likelihood", "quality", "level")
_MOST_POLES = 12
_LONGEST_NAME = 3


def by_wording(labels: list[str], *, named: bool, column_name: Words = ()) -> Iterator[Ordering]:
    worded = [label_words(label) for label in labels]
    topic = _topic(worded)
    for section, name in _candidates(labels, column_name):
        place = scale_placing if section == "scales" else ladder_placing
        placings = {label: placing for label in labels if (placing := place(label, name, topic))}
        if section == "ladders":
            placings = _on_rungs(placings)
        if _convincing(placings, topic, named) and (named or not _coincidence(placings, labels, topic, name)):
            what = f"Steps of a scale of {'degree' if name == MIXED_SCALE else name.replace('_', ' ')}"
            if section == "scales":
                placings = _with_middle(placings, labels, name)
            placings = {label: _flag_guess(placing, label, section, name) for label, placing in placings.items()}
            yield _ordering(f"{section[:-1]}:{name}", what, placings, topic)
    yield from _by_modifiers(labels, topic, _with_poles(topic, worded), named)


def _by_modifiers(labels: list[str], topic: Words, topic_with_poles: Words, named: bool) -> Iterator[Ordering]:
    """Degrees of a word that no list holds: "slightly crunchy", "very crunchy"."""
    for context in dict.fromkeys((topic, topic_with_poles)):
        placings = {label: placing for label in labels if (placing := scale_placing(label, OPEN_SCALE, context))}
        placings = _with_hedge(placings, labels)
        positions = {placing.position for placing in placings.values()}
        # "Yes", "No" and "No phone" differ in their modifiers too, but not by degree.
        by_degree = any(position > -1 and position != 1 for position in positions)
        enough = len(positions) >= (3 if context == topic else 4)
        if enough and by_degree and (named or not _are_names(placings, context)):
            what = "Degrees of one thing, ordered by their modifiers"
            yield _ordering(f"scale:{OPEN_SCALE}", what, _with_middle(placings, labels, OPEN_SCALE), context)


def by_contrast(labels: list[str]) -> Iterator[Ordering]:
    """Two like-worded answers around a neutral one: "mainly a risk", "neither", "mainly an opportunity"."""
    ends = [label for label in labels if not find_words("neutral", words_of(label))] if len(labels) == 3 else []
    if len(ends) == 2 and len(opening := {words_of(label)[:1] for label in ends}) == 1:
        weight = lexicon("values", "modifiers", inflected=False).get(opening.pop())
        if weight is not None and weight > 0:
            positions = dict.fromkeys(labels, 0.0) | {ends[0]: -1.0, ends[1]: 1.0}
            yield Ordering(NO_SCALE, "Two opposites around a neutral answer", positions, unexplained=inf)


def by_prefix(labels: list[str]) -> Iterator[Ordering]:
    for root, count in Counter(root for label in labels for root in roots_of(label)).items():
        if count > 1:
            positions = {label: place for label in labels if (place := prefix_position(label, root)) is not None}
            if len(positions) > 2:
                yield Ordering(f"prefix:{root}", "One word, ordered by its prefixes", positions, unexplained=0.5)


def _on_rungs(placings: dict[str, Placing]) -> dict[str, Placing]:
    """The placings on a ladder, without those that show it to be the wrong one."""
    on_rungs = {label: placing for label, placing in placings.items() if placing.position >= 0 or placing.headed}
    if len({round(placing.position) for placing in on_rungs.values() if placing.position > -1}) < 2:
        return {}  # degrees of one rung are for the open scale
    # One label may say "none". Several that hold a "no" are about other things: "Never worked", "Without pay".
    return placings if len(placings) <= len(on_rungs) + 1 else on_rungs


def _flag_guess(placing: Placing, label: str, section: str, name: str) -> Placing:
    """A head that is not listed as it is spelt is a guess."""
    known = lexicon(section, name)
    return placing._replace(guessed=True) if placing.headed and not known.find(scale_words(label, known)) else placing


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


def _with_hedge(placings: dict[str, Placing], labels: list[str]) -> dict[str, Placing]:
    """Beside a plain yes and no, an answer that holds a word such as "some" lies between them."""
    others = [label for label in labels if label.casefold() not in spellings("words", "yes_no")]
    if len(labels) != 3 or len(others) != 1 or others[0] in placings:
        return placings
    hedges = find_modifiers(words_of(others[0]))
    return placings | {others[0]: Placing(0.5, False, ())} if any(0 < hit.meaning < 1 for hit in hedges) else placings


def _with_middle(placings: dict[str, Placing], labels: list[str], scale: str) -> dict[str, Placing]:
    """One unknown answer between as many for as against is the middle."""
    unplaced = [label for label in labels if label not in placings]
    sides = Counter((placing.position > 0) - (placing.position < 0) for placing in placings.values())
    balanced = sides[1] == sides[-1] >= (1 if scale in _OPINIONS else 2) and not sides[0]
    if not balanced or len(unplaced) != 1:
        return placings
    return placings | {unplaced[0]: Placing(0.0, False, words_of(unplaced[0]))}


def _candidates(labels: list[str], column_name: Words) -> Iterator[tuple[str, str]]:
    """The scales and ladders whose words occur often enough to be worth a full reading."""
    enough = max(1, len(labels) // 5)
    opened = Counter(listed for label in labels for listed in lists_opened_by(words_of(label)))
    for section in ("scales", "ladders"):
        for name in list_names(section):
            if opened[section, name] >= enough and _is_cued(name, column_name):
                known = lexicon(section, name)
                if sum(bool(known.find(words_of(label))) for label in labels) >= enough:
                    yield section, name
    # Splitting words that were run together is slow, so only the broadest scale is searched that way.
    known = lexicon("scales", MIXED_SCALE)
    if sum(bool(known.find(scale_words(label, known))) for label in labels) >= enough:
        yield "scales", MIXED_SCALE


def _is_cued(scale: str, column_name: Words) -> bool:
    """Colours are a scale only under a name such as "belt"."""
    return scale not in list_names("cues") or bool(lexicon("cues", scale).find(column_name))


def _topic(worded: list[Words]) -> Words:
    """The stems that several labels share, counting "unlikely" towards "likely"."""
    prefixes = spellings("words", "opposite_prefixes")
    stems = [set(stems_of(without(words, find_modifiers(words)))) for words in worded]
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


def _coincidence(placings: dict[str, Placing], labels: list[str], topic: Words, scale: str) -> bool:
    """Whether the labels only happen to hold words of a scale, as initials and names do."""
    if all(len(label) <= 3 and label.isascii() and label.isalpha() for label in labels):
        return sum(placing.headed for placing in placings.values()) < len(labels) - any(map(_is_nothing, labels))
    return scale != EDUCATION and _are_names(placings, topic)


def _is_nothing(label: str) -> bool:
    return lexicon("words", "nothing", inflected=False).get(words_of(label)) is not None


def _are_names(placings: dict[str, Placing], topic: Words) -> bool:
    """Short labels that each describe another thing: "Little Rock", "Long Beach", "Great Falls"."""
    described = sum(
        len(words_of(label)) <= _LONGEST_NAME and any(stem not in topic for stem in stems_of(placing.rest))
        for label, placing in placings.items()
    )
    return described >= max(3, 0.75 * len(placings))


def _ordering(scale: str, what: str, placings: dict[str, Placing], topic: Words) -> Ordering:
    positions = {label: round(placing.position, 9) for label, placing in placings.items()}
    # The open scale needs no head, and gives way to a scale that knows every word.
    headless = 0.5 if scale.endswith(OPEN_SCALE) else sum(not placing.headed for placing in placings.values())
    foreign = sum(stem not in topic for placing in placings.values() for stem in stems_of(placing.rest))
    unexplained = headless + foreign + sum(placing.guessed for placing in placings.values())
    shared = sum(len(placing.rest) for placing in placings.values()) - foreign
    return Ordering(scale, what, positions, topic, unexplained=unexplained + shared / 10)
