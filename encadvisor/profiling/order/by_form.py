"""Orders labels by how they are built from one another, whatever their words mean."""

from collections.abc import Iterator

from encadvisor.profiling.order.ordering import Ordering
from encadvisor.reading.order.ranks import NO_SCALE

# The initials of "very", "extremely" and "extra", and of "moderately" and "partly".
_STRENGTHS = {"": 1.0, "v": 1.5, "e": 2.0, "x": 2.0, "m": 0.7, "p": 0.6}
_MIDDLES = ("m", "n", "i")


def by_initials(labels: list[str]) -> Iterator[Ordering]:
    """Two opposite letters, with modifiers' initials and perhaps a middle: "VS", "S", "M", "F"."""
    keys = {label: label.strip().lower() for label in labels}
    if len(labels) < 4 or not all(key.isalpha() and key[:-1] in _STRENGTHS for key in keys.values()):
        return
    sided = {label: key for label, key in keys.items() if key not in _MIDDLES}
    poles = sorted({key[-1] for key in sided.values()})
    if len(poles) == 2 and set(poles) <= set(sided.values()) and len(sided) >= max(3, len(labels) - 1):
        positions = {label: _STRENGTHS[key[:-1]] * (2 * poles.index(key[-1]) - 1) for label, key in sided.items()}
        what = "Initials of two opposites and their degrees"
        yield Ordering(NO_SCALE, what, dict.fromkeys(labels, 0.0) | positions, unexplained=2)


def by_signs(labels: list[str]) -> Iterator[Ordering]:
    """One name with more or fewer signs after it: "Cover", "Cover+", "Cover++"."""
    stems = {label.rstrip("+-* ") for label in labels}
    if len(labels) > 2 and len(stems) == 1 and (stem := stems.pop()):
        signs = {label: label.removeprefix(stem).replace(" ", "") for label in labels}
        positions = {label: float(len(own) - 2 * own.count("-")) for label, own in signs.items()}
        yield Ordering(NO_SCALE, "One name, ordered by its signs", positions)
