"""Gives text as it would be after a trip through `pandas.read_csv`."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from encadvisor.table import Column, Reader, level_text

_NUMBER = re.compile(r" *[-+]?([0-9]{1,40}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})? *")
_WORDS: dict[str, str | None] = {
    **dict.fromkeys(("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None")),
    **{text: text.title() for text in ("true", "TRUE", "false", "FALSE")},
}


def unpadded(text: str) -> str:
    """Digits without their leading zeros. Any other text stays as it is."""
    return (text.lstrip("0") or "0") if text.isdigit() else text


def parsed(text: str) -> str | None:
    """Such as "7" for "007", "True" for "TRUE", and missing for "N/A"."""
    if text.isdigit():
        return unpadded(text)
    if not _NUMBER.fullmatch(text):
        return _WORDS.get(text, text)
    return str(int(text)) if text.strip(" +-").isdigit() else level_text(float(text))


def changes_when_parsed(texts: Collection[str]) -> bool:
    return not _WORDS.keys().isdisjoint(texts) or any(parsed(text) != text for text in filter(_NUMBER.fullmatch, texts))


@dataclass(frozen=True)
class AsParsed(Reader):
    """Each text that `source` reads, as `parsed`."""

    source: Reader | None = None

    def apply(self, column: Column) -> Column:
        column = column.read(self.source)
        return column.with_texts(list(map(parsed, column.texts)))
