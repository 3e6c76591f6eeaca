"""A program's operations, regrouped into a few wide layers.

For one row, the time goes on calling each operation and not on its arithmetic. So every number that a program works
out gets a register, and the numbers that need the same work are worked out together, whichever step they belong to.
"""

from encadvisor.backends.fused.layers import Add, Apply, Fused, Layer, Match, Pick, Search
from encadvisor.backends.fused.scheduling import fuse

__all__ = ["Add", "Apply", "Fused", "Layer", "Match", "Pick", "Search", "fuse"]
