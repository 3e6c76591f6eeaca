"""A table from labels to results that ignores how a level is stored."""

from collections.abc import Iterable

from encadvisor.table.levels import LARGEST_EXACT_INTEGER, level_number


class LabelTable[T]:
    """Finds "1.0" under "1" and "true" under "True", which are the same level from another dtype."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_text = dict(entries)
        numbered = ((level_number(text), result) for text, result in self._by_text.items())
        self._by_number = {number: result for number, result in numbered if abs(number) < LARGEST_EXACT_INTEGER}

    @property
    def by_number(self) -> dict[float, T]:
        return self._by_number

    def get(self, text: str) -> T | None:
        found = self._by_text.get(text)
        return self._by_number.get(level_number(text)) if found is None and self._by_number else found
