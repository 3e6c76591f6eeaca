"""All that the report needs from the training rows, as aggregates that are safe to show."""

from __future__ import annotations

from collections.abc import Hashable, Set
from dataclasses import dataclass

import numpy as np

from encadvisor.encoders import EncodingTransformer
from encadvisor.profiling import Profile
from encadvisor.report.distribution import Bar, Interval, Responses, distribution, find_bins
from encadvisor.report.privacy import MIN_ROWS, shareable_levels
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
        cls, table: Table, target: Target, profile: Profile, transformer: EncodingTransformer, hidden: Set[Hashable]
    ) -> Digest:
        """Nothing is kept of the `hidden` columns."""
        responses = Responses.of(target)
        shown = {name: found for name, found in profile.items() if name not in hidden}
        bins = {name: find_bins(table[name], found) for name, found in shown.items()}
        bars = {name: distribution(table[name], found, bins[name], responses) for name, found in shown.items()}
        probes = {name: Probe.of(table[name], found, bins[name], bars[name]) for name, found in shown.items()}
        encoded = encodings(transformer, probes)
        columns = {
            name: ColumnDigest(bars[name], shareable_levels(table[name], found), encoded.get(name))
            if name in shown
            else ColumnDigest((), frozenset(), None)
            for name, found in profile.items()
        }
        (overall,) = responses.by_slot(np.zeros(table.n_rows, np.intp), np.array([table.n_rows]))
        rare = np.flatnonzero(np.bincount(target.values) < MIN_ROWS).tolist() if target.classes else []
        return cls(columns, responses.classes, overall, tuple(rare))
