"""Writes a program as one SELECT, for DuckDB or PostgreSQL."""

from encadvisor.backends.sql.select import write_select

__all__ = ["write_select"]
