"""Reads a whole file for `profile` and `advise`."""

from argparse import Namespace

from encadvisor.cli.console import say
from encadvisor.cli.files.numbers import DecimalMarks, typed
from encadvisor.cli.files.source import Source
from encadvisor.profiling import Profile
from encadvisor.table import Table

_KINDS_OF_TEXT = ("nominal", "text", "identifier")


def load_table(arguments: Namespace) -> Table:
    source = Source(arguments)
    table = source.table()
    as_text = [name for name, declared in arguments.column if declared in _KINDS_OF_TEXT]
    table = typed(table, DecimalMarks(arguments.decimal, source.delimiter).of(table), as_text)
    say(f"Read {table.n_rows:,} rows and {len(table.names):,} columns from {source.path}.")
    return table


def mention_guessed_dates(profile: Profile) -> None:
    for name, found in profile.items():
        if found.kind == "datetime" and (found.override or "").startswith("datetime:"):
            say(
                f"Column {name!r}: day and month cannot be told apart, so their order is a guess. "
                f"For the other reading, give --column '{name}={found.override}'."
            )
