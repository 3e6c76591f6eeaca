"""Runs the detectors over a table."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from encadvisor.profiling.result import ColumnProfile, Kind, Profile
from encadvisor.table import Column, Table


def profile(df: Any) -> Profile:
    """Say what each column of a table is, and why."""
    return profile_table(Table.of(df), {})


def profile_table(table: Table, declared: Mapping[Hashable, Kind | Sequence[Any]]) -> Profile:
    return Profile({name: profile_column(table[name], declared.get(name)) for name in table.names}, table.n_rows)


def profile_column(column: Column, declared: Kind | Sequence[Any] | None = None) -> ColumnProfile:
    n_levels = len(column.levels)
    kind: Kind = "constant" if n_levels < 2 else "nominal" if column.storage == "text" else "numeric"
    return ColumnProfile(column.name, kind, n_levels, f"Stored as {column.storage}.")
