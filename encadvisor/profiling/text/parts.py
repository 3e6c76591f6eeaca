"""Finds the meaningful pieces of compound strings."""

from collections import Counter

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.result import Part
from encadvisor.reading import PartReader

_MOST_PARTS = 3
_FEWEST_LEVELS = 12
_SIDES = r"(?: @ | vs\.? | v\.? | at | to | - | -> |->|→| / |: )"
# In order of preference. A piece that only repeats an earlier one is skipped.
_PIECES = {
    "domain": r"^[^@ ]+@([^@ ]+\.[^@ ]+)$",
    "host": r"^[a-z]+://([^/?#]+)",
    "path_head": r"^(?:[a-z]+://[^/]+/|[/\\]?)([^/\\: ]+)[/\\][^ /]",
    "path_head_2": r"^[/\\]?([^/\\: ]+[/\\][^/\\ ]+)[/\\]",
    "extension": r"^[^@ ]+\.([a-z][a-z0-9]{1,3})$",
    "title": r", +([^ ,.]+)\. ",
    "left": rf"^(.+?){_SIDES}",
    "right": rf"{_SIDES}(.+)$",
    "after_comma": r", *([^,]+)$",
    "first_word": r"^ *([^ ]+) ",
    "first_two_words": r"^ *([^ ]+ +[^ ]+)",
    "head": r"^([^-_.:/@ ]+)[-_.:/][^ ]+$",
    "tail": r"^[^@ ]+[-_:/]([^-_.:/ ]+)$",
    "prefix": r"^([A-Za-z]+)[-_ ]?[0-9]",
    "suffix": r"^[^ ]*[0-9]([A-Za-z]+)$",
    "last_word": r" ([^ ]+) *$",
    "first_digits": r"^([0-9]{2})[0-9]{3,}$",
}
_NUMBER = r"^[A-Za-z]{1,3}[-_ ]?([0-9]{1,4})(?:[^0-9]|$)"
_SHORT_NAME = 8


def find_parts(evidence: Evidence, *, unique: bool) -> tuple[Part, ...]:
    """Pieces that most values have, with far fewer levels than the whole. `unique` marks keys and prose."""
    texts = list(evidence.sample)
    if len(texts) < _FEWEST_LEVELS or sum(text.count(" ") for text in texts) > _SHORT_NAME * len(texts):
        return ()
    parts: list[Part] = []
    taken: list[list[str | None]] = []
    # A sample holds a larger share of the pieces than of the wholes.
    most = len(texts) * (0.4 if len(texts) == evidence.n_levels else 0.6)
    for name, pattern in _PIECES.items():
        reader = PartReader(pattern, source=evidence.labels)
        if reader.pieces(texts[:40]).count(None) > 0.7 * len(texts[:40]):
            continue
        pieces = reader.pieces(texts)
        counts = Counter(filter(None, pieces))
        allowed = 0.6 * len(texts) if name in ("left", "right", "first_two_words") else most
        if counts.total() < 0.6 * len(texts) or not 2 <= len(counts) <= allowed:
            continue
        if max(counts.values()) > 0.97 * len(texts) or any(_repeats(pieces, earlier) for earlier in taken):
            continue
        parts.append(Part(name, "nominal", reader))
        taken.append(pieces)
        if name == "prefix" and not unique:
            parts.append(Part("number", "numeric", PartReader(_NUMBER, True, evidence.labels)))
        if len(parts) >= _MOST_PARTS:
            break
    return tuple(parts[:_MOST_PARTS])


def _repeats(pieces: list[str | None], earlier: list[str | None]) -> bool:
    pairs = len(set(zip(pieces, earlier, strict=True)))
    return pairs <= 1.15 * min(len(set(pieces)), len(set(earlier)))
