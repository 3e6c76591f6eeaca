"""When a plan has been shown to beat another."""

from dataclasses import dataclass

from scipy.special import ndtri

from encadvisor.search.score import Estimate
from encadvisor.search.trial import Outcome

MARGIN = 0.0002
"""As a share of the score: the least gain worth a change, and the most that a narrower plan may lose."""
_LUCK_OF_FIRST_MOVE, _LUCK_OF_LATER_MOVES = 0.2, 0.1


def evidence_needed(place: int) -> float:
    """The normal deviate that the move in this place, from 1, must reach.

    Earlier moves are broader and likelier to help, so they get more of the allowance for luck.
    """
    return float(ndtri(1 - (_LUCK_OF_FIRST_MOVE if place == 1 else _LUCK_OF_LATER_MOVES / place)))


@dataclass(frozen=True)
class Standing:
    """A plan against the best one, on some of the folds. `lenient_evidence` lets a narrower plan lose the margin."""

    is_worth_it: bool
    evidence: float
    lenient_evidence: float
    narrows: bool
    needed: float
    share_of_folds: float

    @classmethod
    def of(cls, gain: Estimate, best_value: float, narrows: bool, needed: float, share_of_folds: float = 1) -> Standing:
        margin = MARGIN * abs(best_value)
        lenient = gain.evidence(-margin if narrows else 0.0)
        return cls(bool(gain.value > margin), gain.evidence(), lenient, narrows, needed, share_of_folds)

    @property
    def outcome(self) -> Outcome:
        if self.is_worth_it and self.evidence > self.needed:
            return "kept"
        return "narrowed" if self.narrows and self.lenient_evidence > self.needed else "not proven"
