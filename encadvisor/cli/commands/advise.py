"""`encadvisor advise`."""

from argparse import Namespace

from encadvisor.advice import Advice
from encadvisor.advisor import advise
from encadvisor.atomic import replacing
from encadvisor.cli.console import say
from encadvisor.cli.files.loading import load_table, mention_guessed_dates
from encadvisor.cli.files.numbers import with_amounts
from encadvisor.cli.files.output import check_outputs
from encadvisor.errors import InputError, suggest
from encadvisor.models.families import stand_in


def run(arguments: Namespace) -> None:
    outputs = {f"--{flag}": getattr(arguments, flag) for flag in ("report", "save", "python", "sql", "storage")}
    check_outputs(outputs, [arguments.file, arguments.rules])
    table = load_table(arguments)
    for flag in ("target", "groups", "time", "weight", "exposure"):
        if (name := getattr(arguments, flag)) is not None and name not in table:
            raise InputError(f"--{flag} {name!r} is not a column of {arguments.file}. {suggest(name, table.names)}")
    model = arguments.model
    task = None if arguments.exposure and arguments.task == "regression" else arguments.task  # rates have own models
    if task and (model := stand_in(model, classify=task == "classification")) is None:
        raise InputError(f"The {arguments.model} family predicts only classes. Give another --model.")
    advice = advise(
        with_amounts(
            table, [arguments.weight, arguments.exposure, None if task == "classification" else arguments.target]
        ),
        arguments.target,
        model,
        scoring=arguments.scoring,
        cv=arguments.cv,
        groups=arguments.groups,
        time=arguments.time,
        sample_weight=arguments.weight,
        exposure=arguments.exposure,
        columns=dict(arguments.column),
        monotone=dict(arguments.monotone),
        construct=not arguments.no_construct,
        portable=arguments.portable or arguments.sql is not None,
        readable=arguments.readable,
        n_trials=arguments.trials,
        time_budget=arguments.time_budget,
        n_jobs=arguments.jobs,
        random_state=arguments.seed,
        rules=arguments.rules,
        storage=arguments.storage,
    )
    mention_guessed_dates(advice.profile)
    _write(advice, arguments)
    print(advice)


def _write(advice: Advice, arguments: Namespace) -> None:
    """The exports that can refuse a plan come before the first file is written."""
    sources = {}
    if arguments.python:
        sources[arguments.python] = advice.to_python()
    if arguments.sql:
        sources[arguments.sql] = advice.to_sql(arguments.sql_table or arguments.file.stem, arguments.sql_dialect)
    if arguments.save:
        advice.save(arguments.save)
    if arguments.report:
        advice.to_html(arguments.report)
    for path, source in sources.items():
        with replacing(path) as draft:
            draft.write_text(source.rstrip("\n") + "\n", encoding="utf-8")
    for path in filter(None, [arguments.save, arguments.report, *sources]):
        say(f"Wrote {path}.")
