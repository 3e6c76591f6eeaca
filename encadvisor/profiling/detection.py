"""Asks the detectors in turn what a column is. The first that recognises it decides."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from encadvisor.profiling.dates.cycles import find_clock, find_named_cycle, find_packed_clock
from encadvisor.profiling.dates.moments import find_number_dates, find_text_dates, stored_dates
from encadvisor.profiling.dates.numbered_cycles import find_cycle_with_codes, find_numbered_cycle
from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.numbers.amounts import FEW_LEVELS, find_amounts, has_digit_codes
from encadvisor.profiling.numbers.codes import classify_numbers
from encadvisor.profiling.numbers.compounds import find_compounds
from encadvisor.profiling.numbers.dotted import find_dotted_codes
from encadvisor.profiling.numbers.frames import find_framed_amounts
from encadvisor.profiling.order.ordering import Ordering
from encadvisor.profiling.order.search import best_ordering, find_order, ranked, with_possible_order
from encadvisor.profiling.result import ColumnProfile
from encadvisor.profiling.text.strings import classify_strings
from encadvisor.reading import AmountReader
from encadvisor.table import Column, level_text
from encadvisor.table.levels import level_number


def detect(evidence: Evidence) -> ColumnProfile:
    column = evidence.column
    if evidence.n_levels == 0:
        return evidence.verdict("constant", "Every value is missing.")
    if evidence.n_levels == 1:
        if evidence.n_present == len(column):
            return evidence.verdict("constant", "Every row has the same value.")
        return evidence.verdict("nominal", "One value, so all it tells is whether it is there.")
    if column.storage == "moment":
        return stored_dates(evidence)
    if column.origin.declared_order is not None:
        return (column.storage == "text" and find_named_cycle(evidence)) or _ordered_dtype(evidence)
    if column.storage == "number":
        return _detect_numbers(evidence)
    if numbers := as_numbers(evidence):
        found = _detect_numbers(numbers)
        if found.kind not in ("cyclic", "datetime") and (codes := find_dotted_codes(evidence)):
            return codes
        if found.kind in ("cyclic", "datetime") or not has_digit_codes(column.texts):
            return in_own_spelling(found, evidence)
    return (
        (None if evidence.hinted("duration") else find_clock(evidence))
        or find_named_cycle(evidence)
        or find_text_dates(evidence)
        or find_compounds(evidence)
        or find_dotted_codes(evidence)
        or _amounts_or_codes(evidence)
        or _order_or_framed_amounts(evidence)
        or with_possible_order(classify_strings(evidence), evidence)
    )


def _detect_numbers(evidence: Evidence) -> ColumnProfile:
    found = (
        find_number_dates(evidence)
        or find_numbered_cycle(evidence)
        or find_cycle_with_codes(evidence)
        or find_packed_clock(evidence)
        or classify_numbers(evidence)
    )
    if found.kind == "ordinal" and found.order is not None:
        return _ranked_by_number(evidence, found, found.order)
    return found


def _ranked_by_number(evidence: Evidence, found: ColumnProfile, order: Sequence[object]) -> ColumnProfile:
    what = found.reason.removesuffix(".")
    return ranked(evidence, order, what, number_ordering(order), confidence=found.confidence)


def _order_or_framed_amounts(evidence: Evidence) -> ColumnProfile | None:
    """ "Week 1" to "Week 8" are steps, but "3 days ago" to "90 days ago" are amounts."""
    if evidence.n_levels <= FEW_LEVELS:
        return find_order(evidence) or find_framed_amounts(evidence)
    framed = find_framed_amounts(evidence)
    return framed if framed and framed.kind == "numeric" else find_order(evidence) or framed


def _amounts_or_codes(evidence: Evidence) -> ColumnProfile | None:
    """Bare numbers among a few words ("unknown") may be codes, ratings or months, as stored numbers may."""
    # In a ledger, brackets mark a few amounts as negative. Around every value, they are only brackets.
    if all(text.startswith("(") for text in evidence.sample) and (framed := find_framed_amounts(evidence)):
        return framed
    found = find_amounts(evidence)
    if found is None or found.values != AmountReader():
        return found
    parsed = _detect_numbers(
        Evidence(evidence.column.read(found.values), evidence.hints, sampled_share=evidence.sampled_share)
    )
    if parsed.kind == "ordinal":
        return find_order(evidence) or found
    if parsed.kind in ("nominal", "identifier"):
        return replace(parsed, values=found.values, alternative="numeric")
    if parsed.kind == "cyclic" and parsed.values is None:
        return replace(found, kind="cyclic", period=parsed.period, reason=parsed.reason)
    return replace(found, alternative=parsed.alternative)


def number_ordering(order: Sequence[object]) -> Ordering:
    texts = map(level_text, order)
    return Ordering("number", "Numbers", {text: level_number(text) for text in texts}, measured=True)


def _ordered_dtype(evidence: Evidence) -> ColumnProfile:
    dropped = {*evidence.aliases, *getattr(evidence.labels, "placeholders", ())}
    order = [value for value in evidence.column.origin.declared_order or () if level_text(value) not in dropped]
    return ranked(evidence, order, "Its dtype states the order", scale_behind(evidence, order))


def scale_behind(evidence: Evidence, order: list[object]) -> Ordering | None:
    """The scale, if any, that can place new labels in an order that was given."""
    if evidence.column.storage == "number":
        return number_ordering(order)
    return best_ordering(evidence, [level_text(value) for value in order], named=True) if len(order) <= 120 else None


def as_numbers(evidence: Evidence) -> Evidence | None:
    """The same column stored as numbers, if every label is one. Leading zeros and padding are let through."""
    column = evidence.column
    if column.storage != "text":
        return evidence if column.storage == "number" else None
    if np.isnan([_number(text) for text in list(evidence.sample)[:20]]).any():
        return None
    numbers = np.array([_number(text) for text in column.texts], dtype=float)
    if not np.isfinite(numbers).all():
        return None
    per_row = np.append(numbers, np.nan)[column.codes]
    as_stored = Column(column.name, "number", numbers=per_row, origin=column.origin)
    return Evidence(as_stored, evidence.hints, sampled_share=evidence.sampled_share)


def _number(text: str) -> float:
    text = text.strip()
    return float(text) if text.isascii() and text.isdigit() else level_number(text)


def in_own_spelling(found: ColumnProfile, evidence: Evidence) -> ColumnProfile:
    """A verdict on `as_numbers(evidence)`, as one on the text that the user passed."""
    if evidence.column.storage != "text":
        return found
    if found.order is not None:
        spelling = {_number(text): text for text in sorted(evidence.column.texts)}
        order = [spelling[float(value)] for value in found.order]
        if found.kind == "ordinal":
            return _ranked_by_number(evidence, found, order)
        found = replace(found, order=order)
    if found.values is None and (found.kind in ("numeric", "cyclic") or found.alternative == "numeric"):
        return replace(found, values=AmountReader())
    return found
