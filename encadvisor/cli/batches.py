"""Opens a file for a saved plan to read in batches."""

from argparse import Namespace

from encadvisor.cli.files import Source
from encadvisor.cli.files.matching import Matcher
from encadvisor.cli.files.numbers import DecimalMarks
from encadvisor.estimator import EncodingTransformer

_CELLS_A_BATCH = 1_000_000
_MOST_ROWS_A_BATCH = 20_000


def opened(plan: EncodingTransformer, arguments: Namespace) -> tuple[Source, Matcher]:
    schema = plan.program_.schema
    source = Source(arguments, list(map(str, schema.columns)) if schema.named else ())
    return source, Matcher(schema, DecimalMarks(arguments.decimal, source.delimiter), dict(arguments.column))


def rows_a_batch(plan: EncodingTransformer, arguments: Namespace) -> int:
    fitting = max(1, _CELLS_A_BATCH // (len(plan.outputs_) + plan.n_features_in_))
    return arguments.batch_rows or min(fitting, _MOST_ROWS_A_BATCH)
