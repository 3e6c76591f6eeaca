"""`encadvisor profile`."""

import json
from argparse import Namespace
from dataclasses import fields
from typing import Any

from encadvisor.cli.console import say
from encadvisor.cli.files.loading import load_table, mention_guessed_dates
from encadvisor.cli.files.output import check_outputs
from encadvisor.errors import InputError, suggest
from encadvisor.profiling import ColumnProfile, profile_table
from encadvisor.table import level_text

_NOT_DATA = ("name", "labels", "values")


def run(arguments: Namespace) -> None:
    check_outputs({"--report": arguments.report}, [arguments.file])
    table, declared = load_table(arguments), dict(arguments.column)
    for name in declared:
        if name not in table:
            raise InputError(f"--column names {name!r}, which is not in the file. {suggest(name, table.names)}")
    profile = profile_table(table, declared)
    mention_guessed_dates(profile)
    if arguments.report:
        profile.to_html(arguments.report)
        say(f"Wrote {arguments.report}.")
    if arguments.json:
        print(json.dumps({name: _as_data(found) for name, found in profile.items()}, indent=2, default=_plain))
    else:
        print(profile)


def _as_data(found: ColumnProfile) -> dict[str, Any]:
    data = {field.name: getattr(found, field.name) for field in fields(found) if field.name not in _NOT_DATA}
    return data | {"parts": {part.name: part.kind for part in found.parts}}


def _plain(value: Any) -> Any:
    return value.item() if hasattr(value, "item") else level_text(value)
