"""`encadvisor transform`."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from io import StringIO

import numpy as np
import pandas as pd
from tqdm import tqdm

from encadvisor.arrays import Array
from encadvisor.backends.numpy.blocks import dense
from encadvisor.cli.batches import opened, rows_a_batch
from encadvisor.cli.console import say
from encadvisor.cli.files.output import STDOUT, check_outputs, write_frames
from encadvisor.cli.refit import values_for_new_rows, values_out_of_fold
from encadvisor.errors import InputError
from encadvisor.estimator import EncodingTransformer
from encadvisor.export.saved import load
from encadvisor.leakage.rows import TrainingRows, TrainingTable
from encadvisor.leakage.sketch import Tally
from encadvisor.table import Column, Table

_TABLES_TO_SEARCH = 5  # in a longer file, the training rows are too small a part to show


def run(arguments: Namespace) -> None:
    check_outputs({"--out": None if arguments.out == STDOUT else arguments.out}, [arguments.file, arguments.plan])
    plan = load(arguments.plan, as_new=arguments.as_new)
    if taken := set(arguments.keep) & set(plan.get_feature_names_out()):
        raise InputError(f"--keep {min(taken)!r} has the name of one of the plan's outputs. Leave it out.")
    write_frames(_encoded(plan, arguments), arguments.out)
    if arguments.out != STDOUT:
        say(f"Wrote {arguments.out}.")


def _encoded(plan: EncodingTransformer, arguments: Namespace) -> Iterator[pd.DataFrame]:
    names, n_rows = plan.get_feature_names_out(), 0
    batch_rows = rows_a_batch(plan, arguments)
    is_training_file = not arguments.as_new and _holds_training_rows(plan, arguments, batch_rows)
    source, matcher = opened(plan, arguments)
    with tqdm(desc="encadvisor", unit=" rows", leave=False, delay=1) as progress:
        for table in source.tables(None if is_training_file else batch_rows, matcher.wants_percent):
            kept = pd.DataFrame({name: _as_written(table[name]) for name in arguments.keep})
            values = (values_out_of_fold if is_training_file else _values)(plan, matcher.conformed(table))
            yield pd.concat([kept, pd.DataFrame(values, columns=names)], axis=1)
            progress.update(table.n_rows)
            n_rows += table.n_rows
    matcher.report()
    if is_training_file:
        say("This is the training file, so its rows have their out-of-fold values. To predict for them, give --as-new.")
    say(f"Encoded {n_rows:,} rows as {len(names):,} columns.")


def _values(plan: EncodingTransformer, table: Table) -> Array:
    if isinstance(plan.training_rows_, TrainingRows):  # a file of format 1 holds its rows' out-of-fold values
        return dense(plan.encode(table), table.n_rows)
    return values_for_new_rows(plan, table)


def _holds_training_rows(plan: EncodingTransformer, arguments: Namespace, batch_rows: int) -> bool:
    """Reads the file's start once more, since a single batch may be too small to tell."""
    known = plan.training_rows_
    if not isinstance(known, TrainingTable):
        return False
    tally = Tally.of(np.empty(0, dtype=np.uint64))
    # The reading proper reports whatever this one meets.
    with redirect_stderr(StringIO()), suppress(InputError):
        source, matcher = opened(plan, arguments)
        for table in source.tables(batch_rows, matcher.wants_percent):
            tally += known.tally(matcher.conformed(table))
            if known.sketch.knows(tally):
                return True
            if tally.n_rows > _TABLES_TO_SEARCH * known.sketch.tally.n_rows:
                break
    return False


def _as_written(column: Column) -> pd.Series:
    """As text, so that every batch has the same type."""
    return pd.Series(np.array([*column.texts, None], dtype=object)[column.codes], dtype="string")
