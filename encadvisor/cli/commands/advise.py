"""`encadvisor advise`."""

from argparse import Namespace
from importlib import import_module

from encadvisor.advice import Advice
from encadvisor.advisor import advise
from encadvisor.atomic import replacing
from encadvisor.cli.console import say
from encadvisor.cli.files.loading import mention_guessed_dates
from encadvisor.cli.files.output import check_outputs
from encadvisor.cli.question import model_for, options_of, table_for


def run(arguments: Namespace) -> None:
    flags = ("report", "save", "python", "sql", "onnx", "storage")
    check_outputs({f"--{flag}": getattr(arguments, flag) for flag in flags}, [arguments.file, arguments.rules])
    if arguments.onnx:
        import_module("encadvisor.export.onnx")  # which names a missing extra, before the search
    advice = advise(
        table_for(arguments),
        arguments.target,
        model_for(arguments.model, arguments),
        **options_of(arguments),
        construct=not arguments.no_construct,
        portable=arguments.portable or arguments.sql is not None or arguments.onnx is not None,
        readable=arguments.readable,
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
    if arguments.onnx:
        for name, supply in advice.to_onnx(arguments.onnx).query("parsed")["supply"].items():
            say(f"Give ONNX {name!r} parsed. {supply}")
    if arguments.save:
        advice.save(arguments.save)
    if arguments.report:
        advice.to_html(arguments.report)
    for path, source in sources.items():
        with replacing(path) as draft:
            draft.write_text(source.rstrip("\n") + "\n", encoding="utf-8")
    for path in filter(None, [arguments.onnx, arguments.save, arguments.report, *sources]):
        say(f"Wrote {path}.")
