"""`encadvisor transform`."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np
import pandas as pd
from tqdm import tqdm

from encadvisor.backends.numpy.blocks import dense
from encadvisor.cli.console import say
from encadvisor.cli.files import Source
from encadvisor.cli.files.matching import Matcher
from encadvisor.cli.files.numbers import DecimalMarks
from encadvisor.cli.files.output import STDOUT, check_outputs, write_frames
from encadvisor.errors import InputError
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.saved import load
from encadvisor.table import Column

_CELLS_A_BATCH = 1_000_000
_MOST_ROWS_A_BATCH = 20_000


def run(arguments: Namespace) -> None:
    check_outputs({"--out": None if arguments.out == STDOUT else arguments.out}, [arguments.file, arguments.plan])
    plan = load(arguments.plan)
    if taken := set(arguments.keep) & set(plan.get_feature_names_out()):
        raise InputError(f"--keep {min(taken)!r} has the name of one of the plan's outputs. Leave it out.")
    write_frames(_encoded(plan, arguments), arguments.out)
    if arguments.out != STDOUT:
        say(f"Wrote {arguments.out}.")


def _encoded(plan: EncodingTransformer, arguments: Namespace) -> Iterator[pd.DataFrame]:
    source, names = Source(arguments), plan.get_feature_names_out()
    matcher = Matcher(plan, DecimalMarks(arguments.decimal, source.delimiter), dict(arguments.column))
    fitting = max(1, _CELLS_A_BATCH // (len(names) + plan.n_features_in_))
    n_rows = 0
    with tqdm(desc="encadvisor", unit=" rows", leave=False, delay=1) as progress:
        for table in source.tables(arguments.batch_rows or min(fitting, _MOST_ROWS_A_BATCH), matcher.wants_percent):
            kept = pd.DataFrame({name: _as_written(table[name]) for name in arguments.keep})
            values = plan.transform(matcher.matched(table))
            values = values.astype(float).to_numpy() if plan.output == "frame" else dense([values], table.n_rows)
            yield pd.concat([kept, pd.DataFrame(values, columns=names)], axis=1)
            progress.update(table.n_rows)
            n_rows += table.n_rows
    matcher.report()
    say(f"Encoded {n_rows:,} rows as {len(names):,} columns.")


def _as_written(column: Column) -> pd.Series:
    """As text, so that every batch has the same type."""
    return pd.Series(np.array([*column.texts, None], dtype=object)[column.codes], dtype="string")
