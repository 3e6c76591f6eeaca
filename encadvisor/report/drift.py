"""What `check` found: in sentences, as a frame, as text and as a page."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from encadvisor.drift import ColumnDrift, Drift
from encadvisor.drift.summary import FRACTION, MISSING, OUT_OF_RANGE, UNREADABLE, UNSEEN, Ranges
from encadvisor.drift.verdict import SHARES
from encadvisor.report.bins import Bins
from encadvisor.report.html import Destination, page_of
from encadvisor.report.numbers import counted, percent, round_number
from encadvisor.report.text import as_table, wrapped
from encadvisor.table import level_text

_MOST_LEVELS = 12
_MOST_NEW_LEVELS = 3
# A refusal quotes single cells, which a page must not show.
_REFUSED = "transform would refuse this column: it is absent, or cannot be read as it was at fit."


@dataclass(frozen=True)
class Pair:
    """A share of the rows at fit and now. A `rest` is no level or range of its own."""

    label: str
    before: float
    now: float
    rest: bool = False
    new: bool = False


@dataclass(frozen=True)
class ShownColumn:
    name: str
    drift: ColumnDrift
    reason: str
    heading: str
    pairs: tuple[Pair, ...]


def presented(drift: Drift, path: Destination = None) -> pd.DataFrame:
    """The frame that `check` returns. The page is written to `path`, if given."""
    if path is not None:
        columns = [_shown(each, drift.n_rows) for each in drift.columns]
        page_of("drift.html", path, drift=drift, columns=columns, headline=headline(drift), SHARES=SHARES)
    return drift.to_frame().assign(reason=[_reason(each, drift.n_rows, each.counts.refusal) for each in drift.columns])


def headline(drift: Drift) -> str:
    n_drifted, among = len(drift.drifted), f"of {counted(len(drift.columns), 'column')}"
    return f"{n_drifted or 'None'} {among} {'have' if n_drifted > 1 else 'has'} drifted."


def drift_text(frame: pd.DataFrame) -> str:
    shown = frame[list(SHARES)].map(percent).assign(shift=frame["shift"].map("{:.2f}".format))
    shown["drifted"] = frame["drifted"].map({True: "yes", False: ""})
    reasons = [wrapped("! ", f"{name!r}: {reason}") for name, reason in frame["reason"].items() if reason]
    return "\n".join([as_table(shown.rename_axis(None)), *([""] if reasons else []), *reasons])


def _reason(found: ColumnDrift, n_rows: int, refusal: str) -> str:
    return " ".join(_sentences(found, n_rows, refusal))


def _sentences(found: ColumnDrift, n_rows: int, refusal: str) -> Iterator[str]:
    changes, before, now = found.changes, found.summary.marks, found.shares
    if "refused" in changes:
        yield refusal
    if "missing" in changes:
        yield f"It is missing in {percent(now[MISSING])} of rows, against {percent(before[MISSING])} at fit."
    if "unreadable" in changes:
        yield f"{percent(now[UNREADABLE])} of rows cannot be read."
    # Numbers outside their range are unseen as a matter of course.
    if "unseen" in changes and "out_of_range" not in changes:
        yield f"{percent(now[UNSEEN])} of rows have an unseen level, where {percent(before[UNSEEN])} were expected."
        for pair in _new_levels(found, n_rows)[:1]:
            yield f"The commonest is {pair.label[:40]!r}, in {percent(pair.now)}."
    if "out_of_range" in changes:
        yield f"{percent(now[OUT_OF_RANGE])} of rows lie outside the range at fit."
    if "fraction" in changes:
        yield f"{percent(now[FRACTION])} of rows hold fractions, where it held only whole numbers."
    if "distribution" in changes:
        yield _how_it_moved(found)


def _how_it_moved(found: ColumnDrift) -> str:
    gauge = found.summary.gauge
    before, now = gauge.spans(found.summary.cells), gauge.spans(found.counts.cells / found.counts.cells.sum())
    if found.summary.personal:
        return "Its values are spread otherwise than at fit."
    if gauge.ranges:
        k = int(np.abs(now - before).argmax())
        side = "before" if gauge.ranges.unit == "dates" else "under"
        subject = f"{side} {_edge_names(gauge.ranges)[k]}" + " characters" * (gauge.ranges.unit == "characters")
    else:
        k = int(np.abs(now - before)[:-1].argmax())
        subject = repr(_level_names(found)[k][:40])
    return f"{percent(now[k])} of its values are {subject}, against {percent(before[k])} at fit."


def _edge_names(ranges: Ranges) -> list[str]:
    if ranges.unit != "dates":
        return [round_number(edge) for edge in ranges.edges.tolist()]
    return [str(each).replace("T", " ").removesuffix(" 00:00:00") for each in ranges.edges.astype("datetime64[s]")]


def _level_names(found: ColumnDrift) -> list[str]:
    levels = found.summary.gauge.levels
    assert levels is not None
    return [level_text(level) for level in levels.vocabulary.levels[levels.common].tolist()]


def _new_levels(found: ColumnDrift, n_rows: int) -> list[Pair]:
    named = [(text, rows) for text, rows in found.counts.new_levels.most_common() if text in found.counts.shareable]
    return [Pair(text, 0.0, rows / n_rows, new=True) for text, rows in named[:_MOST_NEW_LEVELS]]


def _shown(found: ColumnDrift, n_rows: int) -> ShownColumn:
    summary, ranges = found.summary, found.summary.gauge.ranges
    before, now = summary.cells * (1 - summary.marks[MISSING]), found.counts.cells / n_rows
    if summary.personal:
        heading, pairs = "Rows", [Pair("with a value", before.sum(), now.sum(), rest=True)]
    elif ranges:
        heading = "Characters" if ranges.unit == "characters" else "Range"
        labels = Bins(ranges.edges.tolist(), _edge_names(ranges), ranges.unit == "dates", ranges.whole).labels
        pairs = [Pair(*each) for each in zip(labels, before.tolist(), now.tolist(), strict=True)]
    else:
        names = _level_names(found)
        most_changed = np.argsort(-np.abs(now - before)[:-1], kind="stable")[:_MOST_LEVELS]
        heading, pairs = "Level", [Pair(names[k], before[k], now[k]) for k in np.sort(most_changed)]
        pairs += _new_levels(found, n_rows)
        left_before = round(before.sum() - sum(each.before for each in pairs), 9)
        left_now = round(now.sum() - sum(each.now for each in pairs), 9)
        pairs.append(Pair("other levels", max(0.0, left_before), max(0.0, left_now), rest=True))
    pairs.append(Pair("missing", summary.marks[MISSING], found.shares[MISSING], rest=True))
    pairs.append(Pair("unreadable", 0.0, found.shares[UNREADABLE], rest=True))
    shown = tuple(each for each in pairs if each.before or each.now)
    return ShownColumn(str(summary.name), found, _reason(found, n_rows, _REFUSED), heading, shown)
