"""The words for rows that are not data, which the command line and the profile share."""

from collections.abc import Sequence

ROLES = {
    "above": "titles or header rows",
    "empty": "no values",
    "header": "the header again",
    "note": "notes or headings",
    "totals": "totals",
    "other table": "another table",
    "label": "only a label",
    "words": "words in place of numbers",
}


def ranges(numbers: Sequence[int], most: int | None = None) -> str:
    """Rising numbers as "1-3, 7". After `most` ranges, the rest are counted."""
    starts = [place for place, number in enumerate(numbers) if not place or number != numbers[place - 1] + 1]
    runs = [numbers[start:stop] for start, stop in zip(starts, [*starts[1:], len(numbers)], strict=True)]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else f"{run[0]}" for run in runs[:most])
    n_left = sum(map(len, runs[most:])) if most else 0
    return f"{shown} and {n_left:,} more" if n_left else shown
