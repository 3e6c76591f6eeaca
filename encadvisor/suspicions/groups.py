"""A key whose rows belong together, so that the score holds only for keys that were trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from encadvisor.arrays import Array
from encadvisor.profiling import ColumnProfile, Suspicion
from encadvisor.profiling.evidence import name_hints, spread
from encadvisor.reading.vocabulary import find_words
from encadvisor.reading.words import words_of
from encadvisor.report.measure import Measure
from encadvisor.report.numbers import in_ascii, number
from encadvisor.request import Request
from encadvisor.request.spelling import literal
from encadvisor.search.score import Score
from encadvisor.suspicions.fitted import Fitted, ForNewGroups
from encadvisor.suspicions.shares import FEWEST_THIN_LEVELS, Sample, binned, has_thin_levels
from encadvisor.table import Column

_SHARED, _SHARED_UNDER_A_KEY = 0.9, 0.5
_SOME_SHARED, _STANDARD_ERRORS = 0.05, 5
_CARRIED, _LOST = 0.4, 0.5
_RELIED_ON = 0.02
_MOSTLY = 0.9
_COARSE_BINS = 6
_LEVELS_TO_READ = 200
_NOT_KEYS = {"amount", "count", "rank", "duration", "year", "place_code", "sort"}


@dataclass(frozen=True, eq=False)
class _Key:
    """
    Attributes:
        shared: How much of the target's variation its rows have in common.
        is_plain: Whether that alone makes it a suspect, or only a worse score for new groups does.
    """

    found: ColumnProfile
    shared: float
    is_plain: bool
    is_named: bool


def undeclared_groups(
    request: Request, columns: Sequence[ColumnProfile], sample: Sample, fitted: Fitted
) -> list[Suspicion]:
    """The likeliest key, if there is one."""
    keys = _keys(request, columns, sample, fitted)
    if not (key := max(keys, key=lambda each: (each.is_plain, each.is_named, each.shared), default=None)):
        return []
    name, column = key.found.name, request.table[key.found.name].read(key.found.labels)
    # A row without a key is a group of its own.
    groups = np.where(column.missing, len(column.levels) + np.cumsum(column.missing) - 1, column.codes)
    usual, new = fitted.score, fitted.for_new_groups(request, groups)
    # With no second score to go by, a column that the user has dropped is taken as settled.
    if not (key.is_plain or (_is_much_worse(new, usual) if new else name not in request.overrides.dropped)):
        return []
    opening = f"Rows with the same {name!r} have much the same target ({key.shared:.0%} of its variation)."
    message = (
        (opening if key.is_plain else f"The model leans on knowing each value of {name!r}.")
        + (_both_scores(usual, new.score) if new else "")
        + " If new rows will have new values of it, the score is too good unless such rows stay in one fold."
    )
    return [Suspicion("groups", name, message, f"groups={literal(name)}", new.score if new else None)]


def _is_much_worse(new: ForNewGroups, usual: Score) -> bool:
    """Whether new groups lose most of what the model gains over a constant."""
    if usual.value > new.constant:
        return usual.value - new.score.value >= _LOST * (usual.value - new.constant)
    return new.score.value < usual.low  # there is no gain to lose, or the constant has no score


def _both_scores(usual: Score, new: Score) -> str:
    measure = Measure.of(usual.metric)
    known, value, low, high = map(number, (measure.quoted(usual.value), *measure.interval(new)))
    return in_ascii(
        f" The {measure.name} is {known} as scored here, and {value} ({low} to {high}) "
        "for values that were not trained on."
    )


def _keys(request: Request, columns: Sequence[ColumnProfile], sample: Sample, fitted: Fitted) -> Iterator[_Key]:
    table = request.table
    relied_on = {name: share for name, share in fitted.reliance.items() if share >= _RELIED_ON}
    for found in columns:
        if found.n_levels < FEWEST_THIN_LEVELS or found.kind not in ("nominal", "identifier", "text", "numeric"):
            continue
        column, is_named = table[found.name].read(found.labels), "key" in name_hints(found.name)
        is_thin, is_key = has_thin_levels(found, table.n_rows), is_named or _looks_like_a_key(column, found)
        if not (is_thin or is_key):
            continue
        codes = column.codes[sample.rows]
        keyed, codes = sample.take(np.flatnonzero(codes >= 0)), codes[codes >= 0]
        shared, error = keyed.shared_within(codes)
        if is_thin and shared >= (_SHARED_UNDER_A_KEY if is_named else _SHARED):
            yield _Key(found, shared, found.name not in request.overrides.dropped, is_named)
        elif is_key and shared >= max(_SOME_SHARED, _STANDARD_ERRORS * error):
            # Columns that describe the key let a model know it too.
            carried = sum(share for name, share in relied_on.items() if _fixes(codes, table[name].codes[keyed.rows]))
            if carried >= _CARRIED and (found.kind != "numeric" or _has_no_trend(column, keyed, shared)):
                yield _Key(found, shared, False, is_named)


def _looks_like_a_key(column: Column, found: ColumnProfile) -> bool:
    """New people and new codes keep coming. New job titles and towns seldom do, however much they tell."""
    if not _NOT_KEYS.isdisjoint(hint for hint, from_end in name_hints(found.name).items() if from_end == 0):
        return False
    if found.kind == "numeric":
        return column.storage == "number" and not (column.numbers[~column.missing] % 1).any()
    if column.storage == "number" or find_words("individuals", words_of(str(found.name))[-2:]):
        return True
    texts = [column.texts[level] for level in spread(len(column.levels), _LEVELS_TO_READ)]
    return bool(np.mean([text.count(" ") < 2 and any(map(str.isdigit, text)) for text in texts]) >= _MOSTLY)


def _fixes(keys: Array, codes: Array) -> bool:
    """Whether nearly every row has the same code as another row of its key."""
    last = np.zeros(keys.max() + 1, dtype=codes.dtype)
    last[keys] = codes
    n_others = len(keys) - np.count_nonzero(np.bincount(keys))
    return bool(np.count_nonzero(last[keys] != codes) <= (1 - _MOSTLY) * n_others)


def _has_no_trend(column: Column, sample: Sample, shared: float) -> bool:
    """Neighbouring amounts have like targets, and neighbouring keys do not."""
    return sample.explained(binned(column.numbers[sample.rows], _COARSE_BINS)).whole < shared / 2
