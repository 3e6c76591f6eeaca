"""What one trial of the search found."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["start", "kept", "narrowed", "not proven", "pruned", "failed"]
TAKEN: tuple[Outcome, ...] = ("start", "kept", "narrowed")
"""The outcomes after which a trial's plan was the best so far."""


@dataclass(frozen=True)
class Trial:
    """One plan, compared with the best so far on the same rows.

    Attributes:
        move: The change, in words.
        columns: Positions of the columns that it touched; empty if it replaced the whole plan.
        value: Its cross-validated score. For a pruned trial, the best plan's score plus `gain`.
        gain, error: Its paired gain over the best plan, and that gain's standard error.
        evidence, needed: The gain as a normal deviate, and what it had to reach, given how many were tried.
    """

    move: str
    columns: tuple[int, ...]
    outcome: Outcome
    value: float | None = None
    gain: float | None = None
    error: float | None = None
    evidence: float | None = None
    needed: float | None = None
    width: int = 0
    seconds: float = 0.0
    failure: str | None = None
