"""Finds the order of labels, by trying each family of scales and keeping the one that explains most."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from encadvisor.profiling.evidence import RARE, Evidence
from encadvisor.profiling.order.by_form import by_initials, by_signs
from encadvisor.profiling.order.by_number import by_count, by_grade, by_range, by_rate
from encadvisor.profiling.order.by_wording import by_contrast, by_prefix, by_wording
from encadvisor.profiling.order.leftovers import with_leftovers
from encadvisor.profiling.order.ordering import Ordering
from encadvisor.profiling.order.rewordings import rewordings
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import RankReader
from encadvisor.reading.order.ranks import position_on
from encadvisor.reading.text.label_table import LabelTable
from encadvisor.reading.vocabulary import is_off_scale
from encadvisor.reading.words import words_of
from encadvisor.table import level_text

_MOST_LEVELS = 120
_MOST_WORDED_LEVELS = 30
_MOST_STEPS = 11


def find_order(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    if evidence.n_levels > _MOST_LEVELS:
        return None
    labels = _answers(evidence.column.texts)
    best = best_ordering(evidence, labels, named=insist or _named_as_ordered(evidence))
    if best is None or (insist and len(best.positions) < len(labels)):
        return None
    order = sorted(best.positions, key=lambda label: (best.positions[label], len(label), label))
    rows, lowest, highest = _rows_by_label(evidence), order[0], order[-1]
    ends = f", from {lowest.strip()!r} to {highest.strip()!r}" if min(rows[lowest], rows[highest]) >= RARE else ""
    clean = not best.guessed and len(order) == len(labels) == len(set(best.positions.values()))
    return ranked(evidence, order, f"{best.what}{ends}", best, confidence=0.9 if clean else 0.65)


def with_possible_order(found: ColumnProfile, evidence: Evidence) -> ColumnProfile:
    """ "T1" to "T4" may be steps or only names. They stay labels, and their order is the other reading."""
    if found.kind != "nominal" or found.separator or not 2 < evidence.n_levels <= _MOST_STEPS:
        return found
    labels = _answers(evidence.column.texts)
    graded = (each for each in by_grade(labels, named=True, categorical=False) if len(labels) > 2)
    ordering = next((each for each in graded if len(set(each.positions.values())) == len(labels)), None)
    if ordering is None:
        return found
    steps = ranked(evidence, sorted(labels, key=ordering.positions.__getitem__), ordering.what, ordering)
    reason = "Numbered or lettered labels, which may be names or steps. Their order is tried too."
    return replace(found, reason=reason, confidence=0.7, alternative="ordinal", order=steps.order, values=steps.values)


def _answers(texts: list[str]) -> list[str]:
    """Without those that decline to answer. Beside "partial response" and "full response", "no response" is one."""
    declining = [text for text in texts if is_off_scale(text)]
    answers = [text for text in texts if text not in declining]
    endings = Counter(words_of(text)[-1:] for text in answers) if declining else Counter()
    on_topic = [text for text in declining if len(words_of(text)) == 2 and endings[words_of(text)[-1:]] > 1]
    return sorted(answers + on_topic[: len(on_topic) == 1])


def _rows_by_label(evidence: Evidence) -> Counter[str]:
    return Counter(dict(zip(evidence.column.texts, evidence.column.counts.tolist(), strict=True)))


def _named_as_ordered(evidence: Evidence) -> bool:
    """Named as a grade, or as an amount that has only a few labels, and not as the key of one."""
    banded = evidence.hinted("amount", "step") and evidence.n_levels <= _MOST_WORDED_LEVELS
    return (banded or evidence.hinted("rank", "grade")) and evidence.hints.get("key") != 0


def best_ordering(evidence: Evidence, labels: list[str], *, named: bool) -> Ordering | None:
    """`named` says that the column's name, or the user, suggests an order."""
    if len(labels) < 2:
        return None
    rows = _rows_by_label(evidence)
    best = None
    for ordering in _orderings(evidence, labels, named):
        found = with_leftovers(ordering, labels)
        if _fits(found, labels, rows, named) and (best is None or _merit(found) > _merit(best)):
            best = found
            if _merit(best) == (len(labels), 0):  # nothing can do better
                break
    return best


def _merit(ordering: Ordering) -> tuple[float, float]:
    return len(set(ordering.positions.values())) - ordering.guessed / 4, -ordering.unexplained


def _orderings(evidence: Evidence, labels: list[str], named: bool) -> Iterator[Ordering]:
    yield from by_grade(labels, named=named, categorical=evidence.hinted("category", "code", "key") and not named)
    yield from by_rate(labels)
    yield from by_range(labels, named=named)
    if len(labels) <= _MOST_WORDED_LEVELS:
        yield from by_initials(labels)
        yield from by_signs(labels)
        yield from by_count(labels)
        yield from _by_meaning(evidence, labels, named)
        for reworded, doubt in rewordings(labels):
            label_of = dict(zip(reworded, labels, strict=True))
            # Rewording breaks up decimals and signs, so only numbers in words are read again.
            has_digits = any(map(str.isdigit, "".join(reworded)))
            spelt = [] if has_digits else [*by_rate(reworded), *by_range(reworded, named=named)]
            for found in (*spelt, *_by_meaning(evidence, reworded, named)):
                positions = {label_of[text]: position for text, position in found.positions.items()}
                yield replace(found, positions=positions, unexplained=found.unexplained + doubt)


def _by_meaning(evidence: Evidence, labels: list[str], named: bool) -> Iterator[Ordering]:
    yield from by_wording(labels, named=named, column_name=words_of(str(evidence.column.name)))
    yield from by_prefix(labels)
    yield from by_contrast(labels)


def _fits(ordering: Ordering, labels: list[str], rows: Mapping[str, int], named: bool) -> bool:
    """Nearly all labels must have a place, and nearly all a place of their own."""
    placed, distinct = len(ordering.positions), len(set(ordering.positions.values()))
    unplaced = [label for label in labels if label not in ordering.positions]
    if distinct < (3 if unplaced else 2) or distinct < (0.6 if named or distinct >= 4 else 0.75) * placed:
        return False
    common = sum(rows[label] > 0.01 * sum(rows.values()) for label in unplaced)
    one_in = 3 if named else 5 if ordering.unexplained else 4
    return len(unplaced) <= 0.4 * len(labels) and common <= len(labels) // one_in


def ranked(
    evidence: Evidence, order: Sequence[Any], what: str, ordering: Ordering | None, **found: Any
) -> ColumnProfile:
    """The verdict for a known order. `ordering` gives the scale on which labels first seen later are placed."""
    column = evidence.column
    ranks = {level_text(value): float(rank) for rank, value in enumerate(order)}
    ranked_as = LabelTable(ranks.items())
    left_out = sorted(
        (text, value) for text, value in zip(column.texts, column.values, strict=True) if ranked_as.get(text) is None
    )
    table, off_scale = evidence.with_aliases(ranks), tuple(text for text, _ in left_out)
    reader = RankReader(table, off_scale)
    if ordering is not None and (anchors := _anchors(ordering, ranks)):
        reader = RankReader(table, off_scale, True, ordering.scale, ordering.topic, anchors)
        if ordering.measured and not ordering.guessed and ranks.keys() <= ordering.positions.keys():
            positions = [ordering.positions[label] for label in ranks]
            steps = np.diff(positions)
            if (np.abs(steps) > 0).all():
                found |= {"positions": positions, "equal_steps": bool(np.allclose(steps, steps[0], rtol=0.05))}
    count = f"{len(left_out):,} values are" if len(left_out) > 1 else "1 value is"
    reason = f"{what}; {count} off the scale." if left_out else f"{what}."
    off_values = tuple(value for _, value in left_out)
    return evidence.verdict("ordinal", reason, order=list(order), off_scale=off_values, values=reader, **found)


def _anchors(ordering: Ordering, ranks: Mapping[str, float]) -> tuple[tuple[float, float], ...]:
    """Each position with its rank, or nothing if the scale disagrees with the order in either direction."""
    placed = {position_on(ordering.scale, label, ordering.topic): rank for label, rank in ranks.items()}
    anchors = sorted(
        (float(position), rank) for position, rank in placed.items() if position is not None and np.isfinite(position)
    )
    steps = np.diff([rank for _, rank in anchors])
    return tuple(anchors) if len(anchors) >= 2 and ((steps > 0).all() or (steps < 0).all()) else ()
