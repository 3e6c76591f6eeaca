"""A plan as Python source."""

from encadvisor.export.python.script import to_python

__all__ = ["to_python"]
