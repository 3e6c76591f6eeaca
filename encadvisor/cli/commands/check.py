"""`encadvisor check`."""

import json
from argparse import Namespace

from encadvisor.cli.batches import opened, rows_a_batch
from encadvisor.cli.console import say
from encadvisor.cli.files.output import check_outputs
from encadvisor.export.saved import load
from encadvisor.report.drift import drift_text, headline, presented

DRIFTED = 3


def run(arguments: Namespace) -> int:
    check_outputs({"--report": arguments.report}, [arguments.file, arguments.plan])
    plan = load(arguments.plan)
    source, matcher = opened(plan, arguments)
    drift = plan.drift_of(map(matcher.as_at_fit, source.tables(rows_a_batch(plan, arguments), matcher.wants_percent)))
    frame = presented(drift, arguments.report)
    print(json.dumps(frame.rename(index=str).to_dict("index"), indent=2) if arguments.json else drift_text(frame))
    if arguments.report:
        say(f"Wrote {arguments.report}.")
    say(headline(drift))
    return DRIFTED if drift.drifted else 0
