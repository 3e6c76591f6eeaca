"""One way to order a column's labels."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Ordering:
    """The labels that a scale can place.

    Attributes:
        scale: The scale's name for `position_on`, with `topic` as its context.
        what: The scale in words, to begin a reason.
        measured: Whether the labels state their positions, so that distances mean something.
        unexplained: The words that the scale did not understand, which decide between scales that place as much.
    """

    scale: str
    what: str
    positions: dict[str, float]
    topic: tuple[str, ...] = ()
    measured: bool = False
    unexplained: float = 0
