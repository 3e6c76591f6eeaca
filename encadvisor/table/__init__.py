"""Turns whatever the user passed into checked columns, and defines "the same level" and "missing"."""

from encadvisor.table.column import Column, Reader
from encadvisor.table.frame import Table
from encadvisor.table.intake import to_column
from encadvisor.table.levels import Vocabulary, level_text
from encadvisor.table.target import Target, Task

__all__ = ["Column", "Reader", "Table", "Target", "Task", "Vocabulary", "level_text", "to_column"]
