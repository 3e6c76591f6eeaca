"""Reads one piece of a compound string."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from math import nan

from encadvisor.reading.words import LONGEST_LABEL
from encadvisor.table import Column, Reader


@dataclass(frozen=True)
class PartReader(Reader):
    """Gives the first group of `pattern`, searched for in the first 200 characters of what `source` reads.

    The patterns use nothing that SQL's regular expressions lack. A `numeric` part is a run of digits.
    """

    pattern: str
    numeric: bool = False
    source: Reader | None = None

    def apply(self, column: Column) -> Column:
        column = column.read(self.source)
        pieces = self.pieces(column.texts)
        if self.numeric:
            return column.with_level_numbers([nan if piece is None else float(piece) for piece in pieces])
        return column.with_texts(pieces)

    def without_guesses(self) -> PartReader:
        return self if self.source is None else replace(self, source=self.source.without_guesses())

    def pieces(self, texts: list[str]) -> list[str | None]:
        search = self._compiled.search
        return [match[1] if (match := search(text[:LONGEST_LABEL])) else None for text in texts]

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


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
