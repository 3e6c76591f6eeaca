"""Reads later input against a schema, for every interface.

A cell that can be read without doubt is rewritten in a form that the program's readers take. A batch that contradicts
the fitted format is refused by column name. Any other cell that cannot be read is missing, and is counted.
"""

from encadvisor.program.conform.table import Conformed, Unreadable, conform, matched, with_strays

__all__ = ["Conformed", "Unreadable", "conform", "matched", "with_strays"]
