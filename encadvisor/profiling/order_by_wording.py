"""Orders labels by what their words mean."""

from collections import Counter
from collections.abc import Iterator

from encadvisor.profiling.ordering import Ordering
from encadvisor.reading.scales import MIXED_SCALE, OPEN_SCALE, Placing, ladder_placing, scale_placing
from encadvisor.reading.vocabulary import lexicon, list_names, spellings
from encadvisor.reading.words import Words, stems_of, without, words_of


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
            yield _ordering(f"{section[:-1]}:{name}", what, placings, topic if section == "scales" else ())
    placings = {label: placing for label in labels if (placing := scale_placing(label, OPEN_SCALE, topic))}
    # "Yes", "No" and "No phone" differ in their modifiers too, as do "Married" and "Never married", but not by degree.
    degrees = any(placing.position > -1 and placing.position != 1 for placing in placings.values())
    if len({placing.position for placing in placings.values()}) >= 3 and degrees:
        yield _ordering(f"scale:{OPEN_SCALE}", "Degrees of one thing, ordered by their modifiers", placings, topic)


def _candidates(labels: list[str]) -> Iterator[tuple[str, str]]:
    """The scales and ladders whose words occur often enough to be worth a full reading."""
    listed = [(section, name) for section in ("scales", "ladders") for name in list_names(section)]
    for section, name in (*listed, ("scales", MIXED_SCALE)):
        known = lexicon(section, name)
        if sum(bool(known.find(words_of(label))) for label in labels) >= max(1, len(labels) // 5):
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
    unexplained = sum(len(placing.rest) + (not placing.headed) for placing in placings.values())
    return Ordering(scale, what, positions, topic, unexplained=unexplained)
