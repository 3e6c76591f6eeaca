"""Reads each column as an expert would: its kind, order, cycle and structure."""

from encadvisor.profiling.profiler import profile, profile_column, profile_table
from encadvisor.profiling.result import KINDS, ColumnProfile, Kind, Part, Profile, Relation, Suspicion

__all__ = [
    "KINDS",
    "ColumnProfile",
    "Kind",
    "Part",
    "Profile",
    "Relation",
    "Suspicion",
    "profile",
    "profile_column",
    "profile_table",
]
