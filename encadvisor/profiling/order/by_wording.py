"""Orders labels by what their words mean."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from math import inf
from statistics import fmean

import numpy as np

from encadvisor.profiling.order.ordering import Ordering
from encadvisor.reading.order.ladders import EDUCATION, ladder_placing
from encadvisor.reading.order.prefixes import prefix_position, roots_of
from encadvisor.reading.order.ranks import NO_SCALE
from encadvisor.reading.order.scales import MIXED_SCALE, OPEN_SCALE, OPPOSED, Placing, scale_placing
from encadvisor.reading.order.wording import label_words, scale_words
from encadvisor.reading.vocabulary import find_modifiers, find_words, lexicon, list_names, lists_opened_by, spellings
from encadvisor.reading.words import Words, stems_of, without, words_of

OPINIONS = ("agreement", "sentiment", "change", "likelihood", "quality", "level")
_MOST_POLES = 12
_LONGEST_NAME = 3
_NONE = -3.0  # "none" and "never" lie here or below, and do not make up a side by themselves


def by_wording(labels: list[str], *, named: bool, column_name: Words = ()) -> Iterator[Ordering]:
    worded = [label_words(label) for label in labels]
    topic = topic_of(worded)
    for section, name in _candidates(labels, column_name):
        placings = {label: placing for label in labels if (placing := _placing(label, section, name, topic))}
        if section == "ladders":
            placings = _on_rungs(placings)
        if _convincing(placings, topic, named, len(labels)) and not _coincidence(placings, labels, topic, name, named):
            what = f"Steps of a scale of {'degree' if name == MIXED_SCALE else name.replace('_', ' ')}"
            placings = {label: _flag_guess(placing, label, section, name) for label, placing in placings.items()}
            yield _ordering(f"{section[:-1]}:{name}", what, _untied(placings), topic)
    yield from _by_modifiers(labels, topic, _with_poles(topic, worded), named)


def _by_modifiers(labels: list[str], topic: Words, topic_with_poles: Words, named: bool) -> Iterator[Ordering]:
    """Degrees of a word that no list holds: "slightly crunchy", "very crunchy"."""
    for context in dict.fromkeys((topic, topic_with_poles)):
        placings = {label: placing for label in labels if (placing := scale_placing(label, OPEN_SCALE, context))}
        placings = _with_emphasis(_with_hedge({label: _by_adjective(each) for label, each in placings.items()}, labels))
        positions = {placing.position for placing in placings.values()}
        # "Yes", "No" and "No phone" differ in their modifiers too, but not by degree.
        by_degree = any(position > -1 and position != 1 for position in positions)
        enough = len(positions) >= (3 if context == topic else 4) or _are_half_and_whole(placings, context)
        if enough and by_degree and (named or not _are_names(placings, labels, context)):
            what = "Degrees of one thing, ordered by their modifiers"
            yield _ordering(f"scale:{OPEN_SCALE}", what, placings, context)


def _are_half_and_whole(placings: dict[str, Placing], topic: Words) -> bool:
    """Two degrees of the very same words, as in "semi-automatic" and "fully automatic", or "no" and "minor"."""
    subjects = {placing.rest for placing in placings.values()}
    degrees = sorted(placing.position for placing in placings.values())
    return (
        len(set(degrees)) == len(degrees) == 2
        and len(subjects) == 1
        and bool(topic)
        and any(0 < each < 1 for each in degrees)
    )


def by_contrast(labels: list[str]) -> Iterator[Ordering]:
    """Two like-worded answers around a neutral one: "mainly a risk", "neither", "mainly an opportunity"."""
    ends = [label for label in labels if not find_words("neutral", words_of(label))] if len(labels) == 3 else []
    if len(ends) == 2:
        first, second = map(words_of, ends)
        weight = lexicon("values", "modifiers", inflected=False).get(first[:1]) if first[:1] == second[:1] else None
        if (weight is not None and weight > 0) or len(set(stems_of(first)) & set(stems_of(second))) > 1:
            positions = dict.fromkeys(labels, 0.0) | {ends[0]: -1.0, ends[1]: 1.0}
            yield Ordering(NO_SCALE, "Two opposites around a neutral answer", positions, unexplained=inf)


def by_prefix(labels: list[str]) -> Iterator[Ordering]:
    bare = {"".join(label_words(label)) for label in labels}
    for root, count in Counter(root for label in labels for root in roots_of(label)).items():
        if count > 1 or root in bare:
            positions = {label: place for label in labels if (place := prefix_position(label, root)) is not None}
            # "Pre-frail" and "Frail" leave the start to another word, but "Unpaid" and "Paid" leave nothing.
            starts_late = -1 <= min(positions.values()) < 0 and max(positions.values()) == 0
            if len(positions) > 2 or starts_late:
                what = "One word, ordered by its prefixes"
                yield Ordering(f"prefix:{root}", what, positions, unexplained=0.4, vacant=(-2.0,) * starts_late)


def _untied(placings: dict[str, Placing]) -> dict[str, Placing]:
    """Labels with one head are told apart by their other words, if these are degrees: "mild gout", "severe gout"."""
    rows = Counter(placing.position for placing in placings.values())
    untied = dict(placings)
    for position in (position for position, count in rows.items() if count > 1):
        tied = {label: placing for label, placing in placings.items() if placing.position == position}
        degrees = {label: lexicon("ladders", "severity").find(placing.rest) for label, placing in tied.items()}
        if len({hits[0].meaning for hits in degrees.values() if hits}) == len(tied):
            for label, (hit, *_) in degrees.items():
                step = hit.meaning / 100 * (-1 if position < 0 else 1)
                untied[label] = tied[label]._replace(position=position + step, rest=without(tied[label].rest, [hit]))
    return _with_emphasis(untied)


def _by_adjective(placing: Placing) -> Placing:
    """An adjective of degree acts as a modifier: "limited access" is as "slight access"."""
    hits = lexicon("ladders", "severity").find(placing.rest) if placing.position == 1 else []
    if len(hits) != 1 or hits[0].meaning < 1 or hits[0].length == len(placing.rest):
        return placing
    strength = float(np.interp(hits[0].meaning, (1, 2, 3, 4, 7), (0.25, 0.45, 0.7, 1.45, 2.2)))
    return placing._replace(position=strength, rest=without(placing.rest, hits), guessed=True)


def _with_emphasis(placings: dict[str, Placing]) -> dict[str, Placing]:
    """An unknown word before another label strengthens it: "crystal clear" lies beyond "clear"."""
    positions = {label_words(label): placing.position for label, placing in placings.items()}
    stronger = {
        label: placing._replace(position=placing.position * 1.05, guessed=True)
        for label, placing in placings.items()
        if positions.get(label_words(label)[1:]) == placing.position
    }
    return placings | stronger if len(stronger) == 1 else placings


def _placing(label: str, section: str, name: str, topic: Words) -> Placing | None:
    """An answer that joins two lies between them: "rarely or never"."""
    if section == "ladders":
        return ladder_placing(label, name, topic)
    halves = [scale_placing(half, name, topic) for half in label.split(" or ")] if label.count(" or ") == 1 else []
    if halves and all(half and half.headed and not half.rest for half in halves):
        return Placing(fmean(half.position for half in halves if half), True, ())
    return scale_placing(label, name, topic)


def _on_rungs(placings: dict[str, Placing]) -> dict[str, Placing]:
    """The placings on a ladder, without those that show it to be the wrong one."""
    if sum(not placing.headed and placing.position >= 0 for placing in placings.values()) > 1 and not any(
        map(str.isdigit, "".join(placings))
    ):
        return {}  # only one label can be the plain case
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


def _vacant_on_scale(positions: list[float], scale: str) -> tuple[float, ...]:
    """What a scale lacks to be symmetric: its middle, or one side."""
    lowest, *higher = sorted(positions)
    graded = higher if lowest <= _NONE and higher and higher[0] >= 0 else positions
    sides = Counter((position > 0) - (position < 0) for position in graded)
    if sides[1] == sides[-1] >= (1 if scale in OPINIONS else 2) and not sides[0]:
        return (1.0,) if max(graded) < 1 == sides[1] and min(graded) <= -1 else (0.0,)
    if scale == OPEN_SCALE:  # its degrees run from "not" to the thing itself
        return (-1.0,) * (not sides[-1]) + (2.5,) * (max(positions) < 1)
    if sides[-1] and sides[1] and abs(sides[-1] - sides[1]) == 1:
        end = max(graded) + 1 if sides[1] < sides[-1] else min(positions) - 1
        return (end,) if sides[0] else (0.0, end)
    return (-1.0,) * (not sides[-1]) + (1.0,) * (not sides[1]) if sides[0] else ()


def _vacant_on_ladder(rungs: list[float], ladder: str) -> tuple[float, ...]:
    """The half of the ladder that has no label, if the labels reach its other end."""
    listed = spellings("ladders", ladder).values()
    low, high = min(listed), max(listed)
    if min(rungs) <= low and max(rungs) <= (low + high) / 2:
        return (high,)
    return (low,) if max(rungs) >= high and min(rungs) >= (low + high) / 2 else ()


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


def topic_of(worded: list[Words]) -> Words:
    """The stems that several labels share, counting "unlikely" towards "likely"."""
    prefixes = spellings("words", "opposite_prefixes")
    stems = [set(stems_of(without(words, find_modifiers(words)))) for words in worded]
    counts = Counter(stem for own in stems for stem in own if not stem.isdigit())
    opposed = {stem for stem in counts for prefix in prefixes if len(stem) > 2 and prefix + stem in counts}
    opposites = {prefix + stem for stem in opposed for prefix in prefixes}
    return tuple(sorted(({stem for stem, count in counts.items() if count > 1} | opposed) - opposites))


def _convincing(placings: dict[str, Placing], topic: Words, named: bool, n_labels: int) -> bool:
    headed = sum(placing.headed for placing in placings.values())
    if len(placings) == 2:  # any two names may hold "New" and "Old"; letters and yes/no are flags
        flags = spellings("words", "yes_no")
        subjects = {placing.rest for placing in placings.values()}
        bare = subjects == {()} or (len(subjects) == 1 and n_labels > 2)
        return headed == 2 and bare and all(len(label) > 2 and label.lower() not in flags for label in placings)
    foreign = sum(any(stem not in topic for stem in stems_of(placing.rest)) for placing in placings.values())
    return (headed >= 2 and (named or headed >= 3 or foreign <= 1)) or (headed == 1 and not foreign)


def _coincidence(placings: dict[str, Placing], labels: list[str], topic: Words, scale: str, named: bool) -> bool:
    """Whether the labels only happen to hold words of a scale, as initials and names do."""
    if all(len(label) <= 3 and label.isascii() and label.isalpha() for label in labels):
        headed = sum(placing.headed for placing in placings.values())
        return not (named and max(map(len, labels)) > 1) and headed < len(labels) - any(map(_is_nothing, labels))
    # A name that suggests an order settles the doubt only for a scale that has nearly every label.
    trusted = named and len(placings) >= len(labels) - (len(labels) > 5 or scale in list_names("ladders"))
    return not trusted and scale != EDUCATION and _are_names(placings, labels, topic)


def _is_nothing(label: str) -> bool:
    return lexicon("words", "nothing", inflected=False).get(words_of(label)) is not None


def _are_names(placings: dict[str, Placing], labels: list[str], topic: Words) -> bool:
    """Short labels that describe different things: "Little Rock" and "Long Beach", or "Big box" and "Big bag"."""
    subjects = [set(stems_of(each.rest)) for label, each in placings.items() if len(words_of(label)) <= _LONGEST_NAME]
    subjects = [subject for subject in subjects if subject]
    if sum(not subject <= set(topic) for subject in subjects) >= max(3, 0.75 * len(placings)):
        return True
    # Two subjects may be synonyms or opposites, but then every label has a place of its own.
    is_whole = len({placing.position for placing in placings.values()}) == len(labels)
    if is_whole or any(stem.startswith(OPPOSED) for stem in topic):
        return False
    return len(subjects) >= max(2, len(placings) / 2) and _have_little_in_common(subjects)


def _have_little_in_common(subjects: list[set[str]]) -> bool:
    commonest = max(Counter(stem for subject in subjects for stem in subject).values())
    return 3 * commonest < 2 * len(subjects)


def _ordering(scale: str, what: str, placings: dict[str, Placing], topic: Words) -> Ordering:
    positions = {label: round(placing.position, 9) for label, placing in placings.items()}
    # The open scale needs no head, and gives way to a scale that knows every word.
    headless = 0.5 if scale.endswith(OPEN_SCALE) else sum(not placing.headed for placing in placings.values())
    foreign = sum(stem not in topic for placing in placings.values() for stem in stems_of(placing.rest))
    unexplained = headless + foreign + sum(placing.guessed for placing in placings.values())
    shared = sum(len(placing.rest) for placing in placings.values()) - foreign
    family, _, name = scale.partition(":")
    vacant = _vacant_on_scale(list(positions.values()), name) if family == "scale" else ()
    if family == "ladder" and not foreign:
        vacant = _vacant_on_ladder(list(positions.values()), name)
    return Ordering(scale, what, positions, topic, unexplained=unexplained + shared / 10, vacant=vacant)
