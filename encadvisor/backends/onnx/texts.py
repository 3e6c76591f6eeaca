"""Work on strings. ONNX itself cannot find a pattern inside one, so this uses ONNX Runtime's Tokenizer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import nan

import numpy as np

from encadvisor.backends.onnx.graph import Tensor
from encadvisor.backends.patterns import SPACE, translate
from encadvisor.errors import Inexpressible

_NOT_SPACE = f"[^{SPACE[1:]}"
_START, _END = "\x02", "\x03"
# A cast fails the whole batch on a number that a double cannot hold.
_CASTABLE = r"-?(?:[0-9]{1,60}\.?[0-9]{0,60}|\.[0-9]{1,60})(?:[eE][-+]?0*(?:[01]?[0-9]?[0-9]|2[0-3][0-9]))?"
_ATOM = r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]"
_AROUND_GROUP = re.compile(rf"((?:{_ATOM}|\(\?:|[^(\[\\])*)\(((?:{_ATOM}|[^()\[\\])*)\)(.*)", re.DOTALL)


def _escape(code: int) -> str:
    return f"\\x{{{code:x}}}"


def literal(text: str) -> str:
    return "".join(_escape(ord(each)) for each in text)


def from_python(pattern: str) -> str:
    return translate(pattern, _escape)


@dataclass(frozen=True, eq=False)
class Texts:
    """A column of strings, in which "" is missing. Patterns are in RE2's syntax, and take the longest match.

    `blank` has a "" for each row, with one more axis, so that a list of tokens can be made long enough.
    """

    tensor: Tensor
    blank: Tensor

    def of(self, tensor: Tensor) -> Texts:
        return replace(self, tensor=tensor)

    @property
    def is_missing(self) -> Tensor:
        return self.tensor.equals("")

    def matches(self, pattern: str) -> Tensor:
        return self.tensor.op("RegexFullMatch", dtype=bool, pattern=pattern)

    def only_if(self, pattern: str) -> Texts:
        return self.of(self.tensor.where(self.matches(pattern), ""))

    def between(self, before: str = "", after: str = "") -> Texts:
        tensor = self.tensor.like(before).op("StringConcat", self.tensor) if before else self.tensor
        return self.of(tensor.op("StringConcat", after) if after else tensor)

    def _tokens(self, n_blank: int, **how: object) -> Tensor:
        return self._padded(self.tensor.op("Tokenizer", mark=0, mincharnum=1, pad_value="", **how), n_blank)

    def _padded(self, tokens: Tensor, n_blank: int) -> Tensor:
        return tokens.op("Concat", *[self.blank] * n_blank, axis=-1)

    def all(self, pattern: str, at_least: int = 1) -> Tensor:
        """Each match, along a new axis."""
        return self._tokens(at_least, tokenexp=pattern)

    def split(self, *separators: str) -> Tensor:
        """The pieces that are not empty, along a new axis. Each pattern cuts what the one before it left."""
        return self._tokens(1, separators=separators)

    def first(self, pattern: str) -> Texts:
        return self.of(self.all(pattern).take(0))

    def without(self, *patterns: str) -> Texts:
        """For patterns that match at the start or the end."""
        return self.of(self.split(*patterns).take(0))

    def piece(self, separator: str, position: int, at_most: int) -> Texts:
        dtypes = (object, np.int64)
        pieces, _ = self.tensor.graph.node(
            "StringSplit", [self.tensor], dtypes, delimiter=separator, maxsplit=at_most - 1
        )
        return self.of(self._padded(pieces, position + 1).take(position))

    def stripped(self) -> Texts:
        return self.first(f"(?s){_NOT_SPACE}(?:.*{_NOT_SPACE})?")

    def joined(self, tokens: Tensor) -> Texts:
        """The tokens of each row, end to end. Neighbours are joined in pairs until one is left."""

        def halved(_round: Tensor, _goes_on: Tensor, pieces: Tensor) -> list[Tensor]:
            padded = self._padded(pieces, 1)
            left, right = (padded.op("Slice", [start], [end], [2], [2]) for start, end in ((0, -1), (1, 2**62)))
            pairs = left.op("StringConcat", right)
            return [pairs.op("Shape", start=2, dtype=np.int64).take(0) > 1, pairs]

        # Not by Scan, whose reused buffers ONNX Runtime's StringConcat appends to.
        body = tokens.graph.body(halved, (np.int64, []), (bool, []), (object, [None] * 3))
        (whole,) = tokens.graph.node("Loop", [64, True, tokens], [object], body=body)
        return self.of(whole.take(0))

    def translated(self, table: Mapping[str, str]) -> Texts:
        return self.joined(replaced(self.split(""), table))

    def captured(self, pattern: str, *, ends_early: bool = False) -> Texts:
        """The one group of a Python pattern's first match.

        The group is taken to start as late as it can. It ends as late as it can, unless it is lazy or `ends_early`.
        """
        if not (parts := _AROUND_GROUP.fullmatch(pattern)) or re.compile(pattern).groups != 1:
            raise Inexpressible(f"the pattern {pattern!r} has no single plain group")
        before, group, after = (from_python(each) for each in (parts[1].removeprefix("^"), parts[2], parts[3]))
        found = self.first(from_python(pattern))
        is_lazy = ends_early or group.endswith(("+?", "*?"))
        if after and not is_lazy:
            found = found.first(f"^{before}{group}")
        if before:  # the marks keep a match from being empty, which would cost a character
            found = found.between(before=_START).without(f"^{_START}(?:{before})?")
        if after and is_lazy:
            head, rest = found.first("(?s)^."), found.without("(?s)^.").between(after=_END)
            ending = after.removesuffix("$") + _END if after.endswith("$") else f"{after}(?s:.*)"
            found = self.of(head.tensor.op("StringConcat", rest.without(ending, f"{_END}$").tensor))
        return found

    def numbers(self, otherwise: float = nan) -> Tensor:
        """The value of digits, with any sign, point and exponent."""
        return self.tensor.where(self.matches(_CASTABLE), str(otherwise)).cast(float)


def replaced(tokens: Tensor, table: Mapping[str, str]) -> Tensor:
    """Each token's entry, or else the token."""
    entries = tokens.mapped(table, "")
    return entries.unless(entries.equals(""), tokens)
