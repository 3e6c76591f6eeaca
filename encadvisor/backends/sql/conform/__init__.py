"""`conform` in SQL.

A query cannot know its table's types when it is written, so it asks the engine. A column of its fitted type is cast,
and any other is read as text. The batch is judged by a subquery on the distinct texts, which fails the query or
settles the order of day and month.
"""

from encadvisor.backends.sql.conform.columns import conformed

__all__ = ["conformed"]
