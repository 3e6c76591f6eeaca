"""The errors that encadvisor raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class EncadvisorError(Exception):
    """The root of every error below."""


class InputError(EncadvisorError, ValueError):
    """The table, the target or an argument cannot be used as given."""


class TrainingRowsError(InputError):
    """`transform` was given the training rows, and cannot give them their out-of-fold values."""


class RuleError(EncadvisorError, ValueError):
    """A rule or vocabulary file is not valid."""


class ExportError(EncadvisorError, ValueError):
    """A plan cannot be written in the form asked for, or a saved file cannot be read."""


class Inexpressible(ExportError):
    """SQL or ONNX cannot give exactly what Python gives. The message says which part is in the way."""


def suggest(wrong: object, choices: Iterable[object]) -> str:
    """A sentence that points from a wrong name to the nearest right one."""
    by_spelling = {str(choice).casefold(): choice for choice in choices}
    if nearest := get_close_matches(str(wrong).casefold(), by_spelling, n=1):
        return f"Did you mean {by_spelling[nearest[0]]!r}?"
    shown = ", ".join(map(repr, list(by_spelling.values())[:40]))
    return f"Choose from {shown}{', ...' if len(by_spelling) > 40 else '.'}"
