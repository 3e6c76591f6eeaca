"""Rewrites Python's regular expressions so that another engine reads them as Python does."""

import re
from collections.abc import Callable

from encadvisor.errors import Inexpressible

ANY = r"(?:.|\n)"
_WHITESPACE = "\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
SPACE = f"[{_WHITESPACE}]"
"""What `str.strip` removes."""

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<\w+>|\(\?.|[*+?}]\+|\{,|.", re.DOTALL)
_ESCAPE = re.compile(r"\\.")
_SAME_EVERYWHERE = {r"\s": SPACE, r"\n": "\n", ".": "[^\n]", "$": "\n?$", "(?:": "(?:"}
# Classes such as \w depend on the engine's locale, and the engines lack lookarounds and possessive repeats.
_ENGINE_SPECIFIC = re.compile(r"\\[^\W_]|^\(\?|^[*+?}]\+|^\{,|\[:")


def translate(pattern: str, escape: Callable[[int], str]) -> str:
    """`escape` spells a code point. Named groups become plain ones."""

    def rewrite(token: re.Match[str]) -> str:
        text = token[0]
        if text in _SAME_EVERYWHERE or text.startswith("(?P<"):
            return _SAME_EVERYWHERE.get(text, "(")
        if text.startswith("["):
            text = _ESCAPE.sub(lambda each: _WHITESPACE if each[0] == r"\s" else each[0], text)
        if _ENGINE_SPECIFIC.search(text.replace("\\\\", "")) and not re.fullmatch(r"\[:[^\\\[]*\]", text):
            raise Inexpressible(f"the pattern {pattern!r} uses {text}, which other engines read differently")
        return text

    return "".join(each if each.isprintable() else escape(ord(each)) for each in _TOKEN.sub(rewrite, pattern))
