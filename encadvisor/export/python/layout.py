"""Lays nested brackets out in lines, as a formatter would."""

import textwrap
from dataclasses import dataclass
from functools import cached_property

WIDTH = 100
_INDENT = "    "
_MOST_LINES_OF_DATA = 6


@dataclass(frozen=True)
class Item:
    """An entry between brackets. `prefix` is its keyword or key, and `comment` goes above it."""

    code: Code
    prefix: str = ""
    comment: str = ""

    @property
    def flat(self) -> str:
        return self.prefix + flat(self.code)


@dataclass(frozen=True)
class Brackets:
    opening: str
    items: tuple[Item, ...]
    closing: str

    @cached_property
    def flat(self) -> str:
        lone_tuple = self.opening == "(" and len(self.items) == 1
        return self.opening + ", ".join(item.flat for item in self.items) + "," * lone_tuple + self.closing

    @cached_property
    def commented(self) -> bool:
        return any(item.comment or (isinstance(item.code, Brackets) and item.code.commented) for item in self.items)

    @property
    def packed(self) -> bool:
        """Whether it is a long table of data, which would take pages at one entry a line."""
        is_data = all(not item.prefix and item.flat[0] in '"(-0123456789' for item in self.items)
        return is_data and len(self.items) > _MOST_LINES_OF_DATA and not self.commented


type Code = str | Brackets


def flat(code: Code) -> str:
    return code if isinstance(code, str) else code.flat


def lines(item: Item, indent: str = "", ending: str = "") -> list[str]:
    """An item on one line if it fits, and otherwise with its entries indented."""
    code, above = item.code, comment(item.comment, indent)
    line = indent + item.flat + ending
    if isinstance(code, str) or not code.items or (len(line) <= WIDTH and not code.commented):
        return [*above, line]
    inner = indent + _INDENT
    body = _packed(code, inner) if code.packed else [each for entry in code.items for each in lines(entry, inner, ",")]
    return [*above, indent + item.prefix + code.opening, *body, indent + code.closing + ending]


def _packed(code: Brackets, indent: str) -> list[str]:
    rows = [""]
    for item in code.items:
        if rows[-1] and len(indent + rows[-1] + item.flat) >= WIDTH:
            rows.append("")
        rows[-1] += f"{item.flat}, "
    return [indent + row.rstrip() for row in rows]


def comment(text: str, indent: str = "") -> list[str]:
    """Comment lines. Line breaks and other unprintable characters are spelt out, so no text can end the comment."""
    printable = "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)
    return textwrap.wrap(printable, WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def quoted(text: str) -> str:
    literal = repr(text)
    return literal if '"' in text else f'"{literal[1:-1]}"'
