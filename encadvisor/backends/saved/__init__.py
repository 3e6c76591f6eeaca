"""A fitted transformer as a data file."""

from encadvisor.backends.saved.plan import load, save

__all__ = ["load", "save"]
