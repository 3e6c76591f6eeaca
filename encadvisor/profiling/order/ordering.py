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
        vacant: Positions at which the scale is plainly missing a step, such as below "1-3" and "4+".
        guessed: How many of the labels were placed without being on the scale.
    """

    scale: str
    what: str
    positions: dict[str, float]
    topic: tuple[str, ...] = ()
    measured: bool = False
    unexplained: float = 0
    vacant: tuple[float, ...] = ()
    guessed: int = 0
