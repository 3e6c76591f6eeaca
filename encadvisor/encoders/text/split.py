"""The parts of a compound string, each as its own category."""

from dataclasses import dataclass, replace

from encadvisor.encoders.base import encoder
from encadvisor.encoders.levels.onehot import OneHotEncoder
from encadvisor.encoders.parameters import check_separator, check_whole
from encadvisor.profiling import profile_column
from encadvisor.program.field import Field
from encadvisor.table import Column, Reader, Table

_USUAL_SEPARATORS = "/|:-_ .,"


@dataclass(frozen=True)
class Piece(Reader):
    """The piece at `position`, from 0, of a text cut into at most `at_most` pieces. An empty piece is missing."""

    text: Reader | None
    separator: str
    position: int
    at_most: int

    def apply(self, column: Column) -> Column:
        whole = column.read(self.text)
        cut = (text.split(self.separator, self.at_most - 1) for text in whole.texts)
        return whole.with_texts(["".join(each[self.position : self.position + 1]).strip() or None for each in cut])

    def without_guesses(self) -> Reader:
        return replace(self, text=self.text and self.text.without_guesses())


@encoder("split")
class SplitEncoder(OneHotEncoder):
    """One-hot of each part of a compound string, so that an unseen level keeps the parts that are known. Missing and
    unseen parts are treated as by `onehot`. A column with no parts is encoded whole.

    Parameters:
        separator: What divides the parts. By default the parts are those that the profiler finds,
            or else those between a mark that most levels have.
        max_parts: With a separator, the last of this many parts takes the rest of the text.
    """

    separator: str | None = None
    max_parts: int = 4
    max_levels: int | None = 50

    def estimate_width(self, n_levels: int, target_width: int) -> int:
        return 1  # the column's levels do not tell how many pieces there are

    def _choose_fields(self, table: Table) -> list[Field]:
        check_separator(self.separator)
        check_whole("max_parts", self.max_parts)
        return [part for field in super()._choose_fields(table) for part in self._parts(field, table) or [field]]

    def _parts(self, field: Field, table: Table) -> list[Field]:
        if self.separator is None and (found := profile_column(table[field.column], "nominal").parts):
            return [Field(field.column, part.reader, part.name) for part in found]
        column = field.of(table)
        if (separator := self.separator or _shared_separator(column)) is None:
            return []
        n_parts = 1 + max((text.count(separator) for text in column.texts), default=0)
        return [
            Field(field.column, Piece(field.reader, separator, position, self.max_parts), f"part{position + 1}")
            for position in range(min(n_parts, self.max_parts))
        ]


def _shared_separator(column: Column) -> str | None:
    texts = column.texts if column.storage == "text" else []
    return next((mark for mark in _USUAL_SEPARATORS if 2 * sum(mark in text for text in texts) > len(texts)), None)
