"""The operation that reads a column. Every other operation starts from fields."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, Self

from encadvisor.table import Column, Reader, Table


@dataclass(frozen=True)
class Field:
    """A column as one reader sees it. `part` names the reading in output names, such as "month"."""

    column: Hashable
    reader: Reader | None = None
    part: str = ""

    @property
    def name(self) -> str:
        column = f"x{self.column}" if isinstance(self.column, int) else str(self.column)
        return f"{column}_{self.part}" if self.part else column

    def of(self, table: Table) -> Column:
        return table[self.column].read(self.reader)

    def without_guesses(self) -> Self:
        return replace(self, reader=self.reader and self.reader.without_guesses())

    def __deepcopy__(self, memo: Any) -> Self:
        return self  # frozen, and `clone` copies every parameter
