"""A plan as Python source."""

from encadvisor.export.python.script import Script, script_of, to_python

__all__ = ["Script", "script_of", "to_python"]
