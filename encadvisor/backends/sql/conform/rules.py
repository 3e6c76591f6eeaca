"""What the rules for numbers and for dates have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

from encadvisor.backends.sql.readers import read
from encadvisor.backends.sql.syntax import Sql, is_null
from encadvisor.backends.sql.values import Value
from encadvisor.table import Reader

Sign = Literal["agreeing", "contrary", "doubtful", "unsure"]
"""What a text says of its batch's format. An "unsure" text is one that only Python may be able to read."""

InAnyText = Callable[[Sql], Sql]
"""Whether a condition holds for any text of the same column."""


@dataclass(frozen=True)
class Judged:
    """`signs` holds conditions, of which the first that holds counts. `is_lost` is whether a text cannot be read."""

    is_lost: Sql
    signs: dict[Sign, Sql]


@dataclass(frozen=True)
class Tally:
    """One column's rows: those with a value, and those with each sign. `name` and the examples are in quotes."""

    name: Sql
    n_values: Sql
    counts: dict[Sign, Sql]
    examples: dict[Sign, Sql]


@dataclass(frozen=True)
class Rules:
    """How text is read as numbers or dates. Columns with equal rules share their SQL."""

    reader: Reader | None
    """Without its sentinels, which count as read."""

    form: ClassVar[str] = "numbers"

    @property
    def batch_chooses(self) -> bool:
        """Whether there are several `repairs`, and the batch's `choice` says which one counts."""
        return False

    def own(self, text: Value) -> Sql:
        """The number that the fit's own format gives."""
        return read(self.reader, text).numbers

    def repairs(self, text: Value) -> list[Sql]:
        """The number for a text that has no `own`."""
        return []

    def rewritten(self, text: Value, repaired: Sql) -> Sql:
        """A repaired text, as Python hands it to the column's other readers."""
        return text.with_numbers(repaired).texts

    def judge(self, text: Value, in_any_text: InAnyText) -> Judged:
        return Judged(is_null(self.own(text)), {})

    def refusals(self, tally: Tally) -> list[tuple[Sql, Sql]]:
        """Conditions, each with its message."""
        return []

    def choice(self, tally: Tally) -> Sql:
        """A place among the `repairs`, from 1."""
        raise NotImplementedError

    def n_also_lost(self, tally: Tally) -> Sql | None:
        """The rows that are lost only because of what the batch shows."""
        return None
