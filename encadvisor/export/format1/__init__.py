"""Converts the files of 0.1.0, 0.2.0 and 0.3.0, which list those versions' objects by class and attribute.

It states what those objects computed, and so calls no encoder: what an encoder learns may change, and a file may not.
"""

from encadvisor.export.format1.plan import convert

__all__ = ["convert"]
