"""The flags that `advise` and `compare` share, as their arguments."""

from argparse import Namespace
from typing import Any

from encadvisor.cli.files.loading import load_table
from encadvisor.cli.files.numbers import with_amounts
from encadvisor.errors import InputError, suggest
from encadvisor.models.families import Family, stand_in
from encadvisor.table import Table


def table_for(arguments: Namespace) -> Table:
    table = load_table(arguments)
    for flag in ("target", "groups", "time", "weight", "exposure"):
        if (name := getattr(arguments, flag)) is not None and name not in table:
            raise InputError(f"--{flag} {name!r} is not a column of {arguments.file}. {suggest(name, table.names)}")
    target = None if arguments.task == "classification" else arguments.target
    return with_amounts(table, [arguments.weight, arguments.exposure, target])


def model_for(family: Family, arguments: Namespace) -> Any:
    if not arguments.task or (arguments.exposure and arguments.task == "regression"):  # rates have their own models
        return family
    if (model := stand_in(family, classify=arguments.task == "classification")) is None:
        raise InputError(f"The {family} family predicts only classes. Give another --model.")
    return model


def options_of(arguments: Namespace) -> dict[str, Any]:
    return {
        "scoring": arguments.scoring,
        "cv": arguments.cv,
        "groups": arguments.groups,
        "time": arguments.time,
        "sample_weight": arguments.weight,
        "exposure": arguments.exposure,
        "columns": dict(arguments.column),
        "monotone": dict(arguments.monotone),
        "n_trials": arguments.trials,
        "time_budget": arguments.time_budget,
        "n_jobs": arguments.jobs,
        "random_state": arguments.seed,
    }
