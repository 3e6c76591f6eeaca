"""Talks to the user on stderr, so that stdout holds only results."""

import re
import sys
from importlib import import_module
from types import ModuleType

from encadvisor.errors import InputError

_CONTROL = re.compile(r"\s*[\x00-\x1f\x7f-\x9f\u2028\u2029]+\s*")


def say(message: str) -> None:
    """One line, whatever a file or a library put in the message."""
    print(f"encadvisor: {_CONTROL.sub(' ', message).strip()}", file=sys.stderr)


def require(module: str, extra: str) -> ModuleType:
    """Import an optional library, or name the extra that brings it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(f'{extra.title()} files need an extra: pip install "encadvisor[{extra}]"') from error
