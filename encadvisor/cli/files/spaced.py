"""Text whose cells are separated by spaces, or lined up with them."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from encadvisor.cli.files.sifting import Row
from encadvisor.profiling.rows.body import figure_shape

_CELL = re.compile(r'"[^"]*"|\S+')
_PADDING = re.compile(r"\S {2,}\S")
_COMMA_OUTSIDE_NUMBER = re.compile(r"(?<!\d),|,(?!\d+(\s|$))")
_MOSTLY = 0.8


def is_spaced(lines: Sequence[str], delimiter: str) -> bool:
    """Whether spaces split the lines better than `delimiter`, which is "" if none was found."""
    lines = [line for line in lines if line.strip()]
    if len(lines) < 2:
        return False
    width, evenness = _usual(len(_CELL.findall(line)) for line in lines)
    is_padded = _share(bool(_PADDING.search(line)) for line in lines) >= 0.5
    own_width, own_evenness = _usual(line.count(delimiter) + 1 if delimiter else 1 for line in lines)
    if own_width > 1 and (own_evenness >= _MOSTLY or not is_padded):
        # The delimiter may be a tab that lines cells up, or a decimal comma.
        only_pads = delimiter == "\t" or (delimiter == "," and not any(map(_COMMA_OUTSIDE_NUMBER.search, lines)))
        is_doubled = width == own_width and evenness == 1 > own_evenness and any("\t\t" in line for line in lines)
        return only_pads and (is_doubled or (is_padded and evenness >= _MOSTLY and width > own_width))
    # One column of names or sentences has spaces too, but no figures, or a header of one word.
    has_figures = _share(any(map(figure_shape, _CELL.findall(line))) for line in lines) >= _MOSTLY
    is_even = evenness >= _MOSTLY and len(_CELL.findall(lines[0])) > 1 and (has_figures or width > 3)
    return width > 1 and (is_padded or is_even)


def is_aligned(lines: Sequence[str]) -> bool:
    """Whether only a cell's place tells its column, since some cells are empty or hold spaces."""
    table = [line for line in _stretch(lines) if _has_values(line)]
    counts = {len(_CELL.findall(line)) for line in table}
    if len(counts) < 2 or any("\t" in line for line in table):
        return False
    return _read(table).shape[1] >= max(2, _usual(len(_PADDING.findall(line)) + 1 for line in table)[0])


def aligned_rows(lines: Iterable[str], skips: Callable[[int], bool]) -> Iterator[Row]:
    """pandas finds the columns from all lines at once. Titles, notes and rules would hide them, and stay whole."""
    texts = ["" if skips(number) else line.rstrip() for number, line in enumerate(lines, 1)]
    stretch = set(_stretch(texts))
    is_row = [text in stretch and _has_values(text) for text in texts]
    cells = iter(_read([text for text, each in zip(texts, is_row, strict=True) if each]).to_numpy().tolist())
    for number, text in enumerate(texts, 1):
        yield number, next(cells) if is_row[number - 1] else [text.strip()]


def _read(lines: Sequence[str]) -> pd.DataFrame:
    text = io.StringIO("\n".join(line.rstrip() for line in lines))
    return pd.read_fwf(text, header=None, infer_nrows=len(lines), dtype=str, na_filter=False)


def _stretch(lines: Sequence[str]) -> Sequence[str]:
    """The lines from the first that is padded to the last, and those next to them that have the usual cells."""
    padded = [place for place, line in enumerate(lines) if _PADDING.search(line)]
    if not padded:
        return []
    start, stop = padded[0], padded[-1] + 1
    width, _ = _usual(len(lines[place].split()) for place in padded)
    while start and len(lines[start - 1].split()) == width:
        start -= 1
    while stop < len(lines) and len(lines[stop].split()) == width:
        stop += 1
    return lines[start:stop]


def _has_values(line: str) -> bool:
    return any(map(str.isalnum, line)) and not line.startswith("#")


def _usual(counts: Iterable[int]) -> tuple[int, float]:
    """The commonest count, and its share."""
    tally = Counter(counts)
    count, times = tally.most_common(1)[0]
    return count, times / tally.total()


def _share(facts: Iterable[bool]) -> float:
    tally = Counter(facts)
    return tally[True] / tally.total()
