"""Raises what only the user can settle: leaks, undeclared groups and time, unseen levels and doubtful readings."""

import json
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from encadvisor.arrays import Array
from encadvisor.profiling.evidence import name_hints, spread
from encadvisor.profiling.result import ColumnProfile, Profile, Suspicion
from encadvisor.table import Table

_SAMPLED_ROWS = 20_000
_FEWEST_REPEATS = 30
_BINS = 64
_GIVES_AWAY = 0.97
_SHARED = 0.9
_SHARED_UNDER_A_KEY = 0.5
_FEWEST_GROUPS = 20
_MANY_UNSEEN = 0.2
_DOUBTFUL = 0.6
_MOST_A_TOPIC = 5


def find_suspicions(
    table: Table,
    profile: Profile,
    y: Array,
    *,
    classify: bool,
    groups: Hashable | None,
    has_groups: bool,
    has_time: bool,
) -> tuple[Suspicion, ...]:
    """`y` holds class codes if `classify`, and numbers otherwise. `groups` names the group column, if there is one."""
    repeated = {relation.second for relation in profile.relations if relation.kind in ("duplicate", "renaming")}
    columns = [
        found
        for name, found in profile.columns.items()
        if name in table and name != groups and name not in repeated and found.kind != "constant"
    ]
    leaks, grouping = _against_target(table, columns, y, classify)
    raised = {suspicion.column for suspicion in (*leaks, *grouping)}
    topics = (
        leaks,
        [] if has_groups else grouping[:1],
        [] if has_time else list(_undeclared_time(columns))[:1],
        [suspicion for suspicion in _unseen(columns) if suspicion.column not in raised],
        list(_doubtful(columns)),
    )
    return tuple(suspicion for topic in topics for suspicion in topic[:_MOST_A_TOPIC])


def _literal(name: Hashable) -> str:
    return json.dumps(name, ensure_ascii=False) if isinstance(name, str) else repr(name)


def _override(name: Hashable, reading: str) -> str:
    return f"columns={{{_literal(name)}: {_literal(reading)}}}"


def _against_target(
    table: Table, columns: list[ColumnProfile], y: Array, classify: bool
) -> tuple[list[Suspicion], list[Suspicion]]:
    """The columns that give the target away, and those that look like groups, the likeliest first."""
    rows = spread(table.n_rows, _SAMPLED_ROWS)
    target = y[rows]
    if len(rows) < _FEWEST_REPEATS or np.ptp(target) == 0:
        return [], []
    # Ranks, so that a few huge targets neither hide a leak nor fake one.
    target = target if classify else pd.Series(target).rank().to_numpy()
    leaks, grouping = [], []
    for found in columns:
        name = found.name
        column = table[name].read(found.labels)
        measured = found.kind in ("numeric", "datetime") and found.n_levels > _BINS
        codes = _binned(table[name].read(found.values).numbers[rows]) if measured else column.codes[rows] + 1
        many = not measured and found.n_levels >= max(_FEWEST_GROUPS, table.n_rows / 200)
        by_level = not (found.kind in ("identifier", "text") or (many and found.kind == "nominal"))
        if (share := _explained(codes if by_level else np.sign(codes), target, classify)) >= _GIVES_AWAY:
            subject = repr(name) if by_level else f"Whether {name!r} is filled in"
            message = (
                f"{subject} alone explains {share:.0%} of the target's variation. "
                "If it is not known when a prediction is made, leave it out."
            )
            leaks.append(Suspicion("leak", name, message, _override(name, "drop")))
        elif many and found.kind in ("nominal", "identifier", "text"):
            share = _explained(codes[codes > 0], target[codes > 0], classify)
            keyed = "key" in name_hints(name)
            if share >= (_SHARED_UNDER_A_KEY if keyed else _SHARED):
                message = (
                    f"Rows with the same {name!r} have much the same target ({share:.0%} of its variation). "
                    "If new rows will have new values of it, the score is too high unless such rows stay in one fold."
                )
                grouping.append((-keyed, -share, Suspicion("groups", name, message, f"groups={_literal(name)}")))
    return leaks, [suspicion for *_, suspicion in sorted(grouping, key=lambda entry: entry[:2])]


def _binned(numbers: Array) -> Array:
    """Codes of bins of equal size, with 0 for missing."""
    present = ~np.isnan(numbers)
    ordered = np.sort(numbers[present])
    n_bins = min(_BINS, len(ordered) // 3 + 1)
    edges = ordered[np.arange(1, n_bins) * len(ordered) // n_bins]
    return np.where(present, np.searchsorted(edges, numbers) + 1, 0)


def _explained(codes: Array, target: Array, classify: bool) -> float:
    """One less the variance within levels over the whole variance. Both are unbiased, so many levels earn nothing."""
    sizes = np.bincount(codes)
    freedom = len(codes) - np.count_nonzero(sizes)
    if freedom < _FEWEST_REPEATS:
        return 0.0
    if classify:
        n_classes = int(target.max()) + 1
        cells, together = np.unique(codes * n_classes + target.astype(np.intp), return_counts=True)
        within = len(codes) - (together**2 / sizes[cells // n_classes]).sum()
        # Of the rows in repeated levels only: a rare class among the single rows must not count as explained.
        classes = np.bincount(target[sizes[codes] > 1].astype(np.intp))
        total = 1 - ((classes / classes.sum()) ** 2).sum()
    else:
        means = np.bincount(codes, weights=target) / np.maximum(sizes, 1)
        within, total = ((target - means[codes]) ** 2).sum(), target[sizes[codes] > 1].var()
    return float(1 - within / freedom / total) if total > 0 else 0.0


def _undeclared_time(columns: list[ColumnProfile]) -> Iterator[Suspicion]:
    dates = [
        found for found in columns if found.kind == "datetime" and found.missing_share == 0 and found.n_levels >= 10
    ]
    for found in sorted(dates, key=lambda found: -found.n_levels):
        if "birth" not in name_hints(found.name):
            message = (
                f"{found.name!r} holds dates, but the folds are shuffled. "
                "If the model will predict later rows from earlier ones, validate it forward in time."
            )
            yield Suspicion("time", found.name, message, f"time={_literal(found.name)}")


def _unseen(columns: list[ColumnProfile]) -> Iterator[Suspicion]:
    for found in columns:
        single_labels = found.kind == "nominal" and not found.separator
        if single_labels and found.unseen_share >= _MANY_UNSEEN and found.n_levels >= 20:
            message = (
                f"About {found.unseen_share:.0%} of new rows will have a level of {found.name!r} that was never seen. "
                "If it only names the rows, leave it out."
            )
            yield Suspicion("unseen", found.name, message, _override(found.name, "drop"))


def _doubtful(columns: list[ColumnProfile]) -> Iterator[Suspicion]:
    for found in columns:
        if found.confidence < _DOUBTFUL:
            remedy = _override(found.name, found.override or found.alternative or "nominal")
            yield Suspicion("doubtful", found.name, f"The reading of {found.name!r} is a guess. {found.reason}", remedy)
