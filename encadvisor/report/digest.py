"""All that the report needs from the training rows, as aggregates that are safe to show."""

from collections.abc import Hashable, Set
from dataclasses import dataclass, replace

import numpy as np

from encadvisor.arrays import Array
from encadvisor.estimator import EncodingTransformer
from encadvisor.profiling import Profile
from encadvisor.profiling.anonymity import MIN_ROWS, Anonymity
from encadvisor.report.distribution import Bar, Interval, Responses, distribution, find_bins
from encadvisor.report.privacy import shareable_levels
from encadvisor.report.probe import Encoding, Probe, encodings
from encadvisor.table import Table, Target


@dataclass(frozen=True)
class ColumnDigest:
    """`shareable` holds the levels that may be shown. `encoding` is None if the column has no outputs to show."""

    bars: tuple[Bar, ...]
    shareable: frozenset[str]
    encoding: Encoding | None


@dataclass(frozen=True)
class Digest:
    """
    Attributes:
        classes: The classes whose shares the bars give. For regression none, and they give the mean.
        overall: The same over all rows.
        rare_classes: The positions of the classes that may not be named.
    """

    columns: dict[Hashable, ColumnDigest]
    classes: tuple[str, ...]
    overall: tuple[Interval, ...]
    rare_classes: tuple[int, ...]

    @classmethod
    def of(
        cls,
        table: Table,
        target: Target,
        profile: Profile,
        transformer: EncodingTransformer,
        hidden: Set[Hashable],
        groups: Array | None,
    ) -> Digest:
        """Nothing is kept of the `hidden` columns."""
        responses, anonymity = Responses.of(target), Anonymity(groups)
        columns = dict.fromkeys(profile, ColumnDigest((), frozenset(), None))
        probes, used = {}, set(transformer.columns_used_)
        for name in (name for name in profile if name not in hidden):
            column, found = table[name], profile[name]
            bins, shareable = find_bins(column, found), shareable_levels(column, found, anonymity)
            bars = distribution(column, found, bins, responses, anonymity)
            columns[name] = ColumnDigest(bars, shareable, None)
            if name in used:
                probes[name] = Probe.of(column, found, bins, bars, shareable)
        for name, encoding in encodings(transformer, probes).items():
            columns[name] = replace(columns[name], encoding=encoding)
        (overall,) = responses.by_slot(np.zeros(table.n_rows, np.intp), np.array([table.n_rows]))
        rare = np.flatnonzero(np.bincount(target.values) < MIN_ROWS).tolist() if target.classes else []
        return cls(columns, responses.classes, overall, tuple(rare))
