"""Compares later rows with a summary of the training table."""

from encadvisor.drift.check import check
from encadvisor.drift.fitting import summarised
from encadvisor.drift.summary import Summary
from encadvisor.drift.verdict import ColumnDrift, Drift

__all__ = ["ColumnDrift", "Drift", "Summary", "check", "summarised"]
