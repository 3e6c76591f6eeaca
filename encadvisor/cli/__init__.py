"""The command line. Nothing heavy is imported before the arguments are understood."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from encadvisor.cli.arguments import build_parser
from encadvisor.cli.console import say
from encadvisor.errors import EncadvisorError

_INTERRUPTED, _PIPE_CLOSED = 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A level may be in any script. A terminal shows what it can, and a pipe gets it all.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        status = import_module(f"{__name__}.commands.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        say("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python fails to flush it at exit
        return _PIPE_CLOSED
    except Exception as error:
        if arguments.traceback:
            raise
        say(f"error: {_described(error)}")
        return 1
    return status or 0


def _described(error: Exception) -> str:
    if isinstance(error, EncadvisorError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return f"{type(error).__name__}: {error} (--traceback shows where)"
