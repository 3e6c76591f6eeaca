"""A fitted transformer as one SELECT. Each module mirrors, in SQL, the code that `transform` runs."""

from encadvisor.backends.sql.select import to_sql

__all__ = ["to_sql"]
