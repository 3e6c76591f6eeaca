"""`encadvisor demo`."""

from argparse import Namespace

from encadvisor.advisor import advise
from encadvisor.cli.console import say
from encadvisor.cli.files.output import check_outputs, write_frames
from encadvisor.demo import TARGET, demo_table


def run(arguments: Namespace) -> None:
    check_outputs({"--report": arguments.report, "--data": arguments.data})
    table = demo_table()
    if arguments.data:
        write_frames([table], arguments.data)
        say(f"Wrote {arguments.data}.")
    print(f"A generated table of {len(table):,} made-up customers. The model is to predict {TARGET!r}.\n", flush=True)
    advice = advise(table, TARGET, arguments.model)
    advice.to_html(arguments.report)
    print(advice)
    print(f"\nThe report is in {arguments.report}. Open it in a browser.")
