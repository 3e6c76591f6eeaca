"""Splits a multi-valued cell."""

import json
import re

JSON = "json"
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)"|([^,\s][^,]*)""")


def split_items(text: str, separator: str) -> list[str]:
    """The distinct items of a cell, in order. The separator "json" reads a list in brackets, Python's too."""
    items = list_items(text.strip()) if separator == JSON else text.split(separator)
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def list_items(text: str) -> list[str]:
    if text[:1] + text[-1:] not in ("[]", "{}"):
        return [text]
    try:
        items = json.loads(text)
    except ValueError, RecursionError:
        items = None
    if isinstance(items, list):
        return [str(item) for item in items if item is not None]
    return ["".join(groups) for groups in _QUOTED.findall(text[1:-1])]
