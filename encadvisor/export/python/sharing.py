"""Leaves out the levels that may not be shown."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import pandas as pd

from encadvisor.reading.words import words_of
from encadvisor.table import Reader, level_text

Shareable = Mapping[Hashable, Collection[str]]
_NOT_LEVELS = ("units", "anchors", "variants")
# Numbers that spell out what the levels say, such as the middle of each range.
_FROM_LEVELS = ("anchors", "positions")


class Censor:
    """Filters the parameters of one step or reader, and counts what it has `withheld`, and from which `columns`."""

    def __init__(self, shareable: Shareable | None) -> None:
        self._shareable = shareable
        self.withheld = 0
        self.columns: dict[Hashable, None] = {}

    def parameters(self, owner: object, given: dict[str, Any], columns: Iterable[Hashable]) -> dict[str, Any]:
        if self._shareable is None:
            return given
        columns = list(columns)
        shown = {text for column in columns for text in self._shareable.get(column, ())}
        before = self.withheld
        if isinstance(owner, Reader):
            kept = {
                name: self._table(value, _words_in(shown) if name == "topic" else shown)
                for name, value in given.items()
                if isinstance(value, tuple) and name not in _NOT_LEVELS
            }
        else:
            shown |= set(map(level_text, columns))
            kept = {name: self._listed(value, shown) for name, value in given.items() if _may_list_levels(name, value)}
        given = {name: value for name, value in given.items() if name != "outputs"}  # their names may hold levels
        if self.withheld > before:
            self.columns |= dict.fromkeys(columns)
            given = {name: value for name, value in given.items() if name not in _FROM_LEVELS}
        return given | kept

    def _table(self, entries: tuple[Any, ...], shown: set[str]) -> tuple[Any, ...]:
        """A reader's entries, each a label or a pair that holds labels."""
        rows = (entry if isinstance(entry, tuple) else (entry,) for entry in entries)
        allowed = (all(each in shown for each in row if isinstance(each, str)) for row in rows)
        kept = tuple(entry for entry, is_allowed in zip(entries, allowed, strict=True) if is_allowed)
        self.withheld += len(entries) - len(kept)
        return kept

    def _listed(self, value: Any, shown: set[str]) -> Any:
        """Levels in any nesting of lists and dicts, as an order or another library's categories are given."""

        def allowed(entry: Any) -> bool:
            is_allowed = _is_collection(entry) or entry is None or level_text(entry) in shown
            self.withheld += not is_allowed
            return is_allowed

        if isinstance(value, Mapping | pd.Series):
            return {
                key: self._listed(item, shown)
                for key, item in value.items()
                if key in ("col", "mapping") or allowed(key)  # category_encoders' own keys
            }
        if not _is_collection(value):
            return value
        kept = [self._listed(entry, shown) for entry in value if allowed(entry)]
        return tuple(kept) if isinstance(value, tuple) else kept


def _words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in words_of(text)}


def _is_collection(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | bytes)


def _may_list_levels(name: str, value: Any) -> bool:
    if name in ("fields", "terms", "outputs", "shown", "steps", "transformers", "transformer_list", *_FROM_LEVELS):
        return False
    return _is_collection(value) and not name.endswith("_range")
