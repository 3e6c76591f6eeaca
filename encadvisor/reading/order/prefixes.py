"""Places labels that are one root under different prefixes: "hypotensive", "normotensive", "hypertensive"."""

from encadvisor.reading.order.wording import label_words
from encadvisor.reading.vocabulary import find_modifiers, spellings
from encadvisor.reading.words import Words

_SHORTEST_ROOT = 4


def roots_of(text: str) -> list[str]:
    """What may be left of a label without its prefix."""
    joined = "".join(label_words(text))
    prefixes = [prefix for prefix in spellings("values", "prefixes") if joined.startswith(prefix)]
    return [joined[len(prefix) :] for prefix in prefixes if len(joined) - len(prefix) >= _SHORTEST_ROOT]


def prefix_position(text: str, root: str) -> float | None:
    """The bare root lies at zero. A modifier stretches a prefix: "slightly overpriced"."""
    words, prefixes = label_words(text), spellings("values", "prefixes")
    modifiers = find_modifiers(words)
    for start, strength in [(0, 1.0), *((hit.stop, hit.meaning) for hit in modifiers[:1] if hit.start == 0)]:
        joined = "".join(words[start:])
        if joined == root and not start:
            return 0.0
        if joined.endswith(root) and (prefix := joined.removesuffix(root)) in prefixes and strength > 0:
            return prefixes[prefix] * strength
    return _qualified(words, root)


def _qualified(words: Words, root: str) -> float | None:
    """A first word moves a label a little: "half ripe" lies short of "ripe", "late preterm" after "preterm"."""
    if len(words) < 2 or (position := prefix_position(" ".join(words[1:]), root)) is None:
        return None
    if (shift := spellings("values", "shifts").get(words[0])) is not None:
        return position + shift
    strength = spellings("values", "modifiers").get(words[0])
    if position:
        return position * 1.2 if strength is None else None
    return None if strength is None else (strength - 1) / 2
