"""Runs a program's operations on a table in memory."""

from encadvisor.backends.numpy.evaluation import cells_of, evaluate, slots_of

__all__ = ["cells_of", "evaluate", "slots_of"]
