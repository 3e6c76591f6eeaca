"""One pass over all partitions, which settles what tells their rows apart and finds the witnesses."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.leakage import witnesses
from encadvisor.leakage.copies import FEW_REPEATS, are_copies
from encadvisor.leakage.row_hashes import Stored
from encadvisor.leakage.sketch import Sketch, Tally
from encadvisor.leakage.witnesses import KnownRows, RowHasher, Witnesses
from encadvisor.table import Table, Target
from encadvisor.table.counts import Counts

_WITNESSES_OF_A_BAND = 2**16
_ROWS_TO_SHOW_COPIES = 2**16
_REPETITION_OF_DISTINCT_ROWS = 1.15  # a few repeats, and the sketch's own noise


@dataclass(frozen=True, eq=False)
class _Survey:
    """`drawn` holds some rows' hashes, each with all its repeats, and `targets` their targets."""

    tally: Tally
    values: Counts
    named: Counts
    bands: list[Counts]
    drawn: Array
    targets: Array


def survey(
    total: Callable[..., _Survey],
    targets: Callable[[Table], Array],
    n_rows: int,
    fields: tuple[Stored, ...],
    sample: Table,
) -> KnownRows:
    """`total` applies a function to each partition, and combines the results by another."""
    hasher = RowHasher(fields, by_label=True)
    found = total(partial(_survey_of, hasher, n_rows, targets), _combined)
    limit = _limit(witnesses.MOST_WITNESSES, n_rows)
    by_value = Witnesses(limit, np.sort(found.values.keys))
    named = replace(by_value, chance=1 - found.values.lone_share)
    if found.tally.repetition < _REPETITION_OF_DISTINCT_ROWS:
        hasher = replace(hasher, by_label=False)
    elif _shows_copies(found, n_rows, fields, sample):
        hasher, named = replace(hasher, by_label=False), by_value
    else:
        named = Witnesses(limit, np.sort(found.named.keys))
        shuffled = np.random.default_rng(0).permutation(hasher.by_band(sample)[0])
        asked, matches = named.ask(hasher.named(shuffled, sample.index))
        named = replace(named, chance=(matches.sum() + 0.5) / (asked.sum() + 0.5))
    bands = {
        band: Witnesses(_limit(_WITNESSES_OF_A_BAND, n_rows), np.sort(each.keys))
        for band, each in enumerate(found.bands)
        if each.lone_share > 1 - FEW_REPEATS
    }
    sketch = Sketch.counted(found.tally, lambda: found.values.counts)
    return KnownRows(hasher, sketch, named, by_value, bands, found.values.lone_share)


def _shows_copies(found: _Survey, n_rows: int, fields: tuple[Stored, ...], sample: Table) -> bool:
    codes, distinct = pd.factorize(found.drawn)
    columns = [field.of(sample) for field, _ in fields]
    return len(distinct) < len(codes) and are_copies(codes, columns, Target(found.targets), len(codes) / n_rows)


def _limit(n_wanted: int, n_rows: int) -> np.uint64:
    return np.uint64(min(2**64 * n_wanted // n_rows, 2**64 - 1))


def _survey_of(hasher: RowHasher, n_rows: int, targets: Callable[[Table], Array], table: Table) -> _Survey:
    def up_to(n_wanted: int, hashes: Array) -> Counts:
        return Counts.of(hashes[hashes <= _limit(n_wanted, n_rows)])

    values, bands = hasher.by_band(table)
    drawn = np.flatnonzero(values <= _limit(_ROWS_TO_SHOW_COPIES, n_rows))
    drawn = drawn[: 10 + 4 * _ROWS_TO_SHOW_COPIES * table.n_rows // n_rows]  # one kind of row may fill the table
    return _Survey(
        Tally.of(values),
        up_to(witnesses.MOST_WITNESSES, values),
        up_to(witnesses.MOST_WITNESSES, hasher.named(values, table.index)),
        [up_to(_WITNESSES_OF_A_BAND, each) for each in bands],
        values[drawn],
        targets(table)[drawn],
    )


def _combined(parts: list[_Survey]) -> _Survey:
    return _Survey(
        Tally.total([each.tally for each in parts]),
        Counts.merged([each.values for each in parts]),
        Counts.merged([each.named for each in parts]),
        [Counts.merged(band) for band in zip(*(each.bands for each in parts), strict=True)],
        np.concatenate([each.drawn for each in parts]),
        np.concatenate([each.targets for each in parts]),
    )
