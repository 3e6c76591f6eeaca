"""`encadvisor compare`."""

from argparse import Namespace

from encadvisor.atomic import replacing
from encadvisor.cli.console import say
from encadvisor.cli.files.output import check_outputs
from encadvisor.cli.question import model_for, options_of, table_for
from encadvisor.comparing import compare
from encadvisor.report.comparison import by_column_text


def run(arguments: Namespace) -> None:
    check_outputs({"--report": arguments.report, "--out": arguments.out}, [arguments.file])
    models = {family: model_for(family, arguments) for family in arguments.model}
    comparison = compare(table_for(arguments), arguments.target, models, arguments.encoder, **options_of(arguments))
    print(comparison, flush=True)
    if arguments.by_column:
        print(f"\n{by_column_text(comparison)}")
    if arguments.report:
        comparison.to_html(arguments.report)
    if arguments.out:
        with replacing(arguments.out) as draft:
            comparison.table.to_csv(draft)
    for path in filter(None, [arguments.report, arguments.out]):
        say(f"Wrote {path}.")
