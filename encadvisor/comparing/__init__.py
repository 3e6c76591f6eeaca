"""Scores encoders against each other, on the search's folds."""

from encadvisor.comparing.comparer import compare

__all__ = ["compare"]
