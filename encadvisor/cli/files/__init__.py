"""Reads and writes tables as files. Cells are read as text, and the profiler does the typing."""

from encadvisor.cli.files.source import Source

__all__ = ["Source"]
