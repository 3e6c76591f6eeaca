"""What the reader should know before trusting the score."""

from __future__ import annotations

from typing import TYPE_CHECKING

from encadvisor.report.numbers import counted
from encadvisor.report.privacy import MIN_ROWS

if TYPE_CHECKING:
    from encadvisor.advice import Advice

TOPICS = {
    "leak": "May give the target away",
    "groups": "Rows may be groups",
    "time": "Rows may be ordered in time",
    "unseen": "Many unseen levels",
    "doubtful": "A doubtful reading",
}


def notes(advice: Advice) -> list[str]:
    """The advice's notes, with a count in place of any that names a rare class."""
    context = advice.context
    rare = [f"{context.classes[position]!r} (" for position in advice.digest.rare_classes]
    shown = [note for note in advice.notes if not any(name in note for name in rare)]
    if rare:
        shown.append(f"The target has {counted(len(rare), 'class')} of under {MIN_ROWS} rows, too few to learn well.")
    if context.interrupted or context.out_of_time:
        cause = "was interrupted" if context.interrupted else "ran out of its time budget"
        shown.append(f"The search {cause}, so this is the best plan found until then.")
    return shown
