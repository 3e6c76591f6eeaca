"""What the spread of a column's numbers shows, whatever its name."""

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling.evidence import Evidence


def counts_in_order(evidence: Evidence) -> Array:
    """The rows of each level, from the lowest level up."""
    counts: Array = evidence.column.counts[np.argsort(evidence.column.levels)]
    return counts


def is_bell_or_tail(evidence: Evidence) -> bool:
    """Whether rows thin out steadily from one peak, as those of measures and counts do."""
    counts = counts_in_order(evidence)
    peak, lowest = int(counts.argmax()), evidence.column.levels.min()
    # A short list of codes is often numbered from the commonest down, so a peak at 1 takes a longer tail.
    fewest = 6 if lowest == 0 else 8 if peak > 1 else 15
    rises = np.diff(counts) * np.where(np.arange(1, len(counts)) <= peak, 1, -1)
    steady = np.mean(rises >= 0) >= 0.85
    # With more levels, chance alone turns some steps the wrong way, but never far.
    noise = np.sqrt(counts[1:] + counts[:-1])
    nearly_steady = len(counts) >= 15 and (rises >= -2.5 * noise).all() and counts.max() >= max(30, 15 * counts[-1])
    return bool(len(counts) >= fewest and (steady or nearly_steady) and counts.max() > 4 * counts.min())


def is_bell(evidence: Evidence) -> bool:
    """Whether rows thin out on both sides of the peak, which no numbering brings about."""
    counts = counts_in_order(evidence)
    return is_bell_or_tail(evidence) and counts.max() >= 30 and max(counts[0], counts[-1]) < counts.max() / 4


def upper_share(evidence: Evidence, part: float) -> float:
    """The share of rows in the top `part` of the range."""
    levels = evidence.column.levels
    return evidence.share_of_rows(levels >= levels.max() - part * np.ptp(levels))


def avoids_repeats(evidence: Evidence) -> bool:
    """Whether the values lie so close together that, were they amounts, many more would have met by chance."""
    gaps = np.diff(np.sort(evidence.column.levels))
    # Chance makes two amounts equal half as often as it makes them neighbours.
    expected = np.count_nonzero(gaps == 1) / 2
    return bool(expected >= 4 and evidence.n_present - evidence.n_levels <= expected / 10)


def follows_rows(evidence: Evidence) -> bool:
    """Whether the values rise or fall from row to row, as a counter's do."""
    rises = np.diff(evidence.column.numbers[~evidence.column.missing]) > 0
    return not 0.02 < rises.mean() < 0.98


def is_skewed(evidence: Evidence) -> bool:
    """Whether the values thin out over a long tail, as prices and populations do."""
    low, middle, high = np.quantile(evidence.column.levels, (0.05, 0.5, 0.95))
    return bool(high - middle > 2.5 * (middle - low) and upper_share(evidence, 0.25) < 0.03)


def same_width(evidence: Evidence) -> float:
    """The share of rows that have the commonest number of digits."""
    widths = np.log10(np.maximum(evidence.column.levels, 1)).astype(int)
    return float(np.bincount(widths, weights=evidence.column.counts).max() / evidence.n_present)


def round_share(evidence: Evidence) -> float:
    """The share of levels that end as prices and estimates do. Chance gives 0.3."""
    return float(np.isin(evidence.column.levels % 10, (0, 5, 9)).mean())
