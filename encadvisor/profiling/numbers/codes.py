"""Tells what a column of numbers is: an amount, a code, a key or a rating."""

import numpy as np

from encadvisor.profiling.evidence import Evidence
from encadvisor.profiling.numbers.shapes import (
    avoids_repeats,
    follows_rows,
    is_bell,
    is_bell_or_tail,
    is_skewed,
    round_share,
    same_width,
)
from encadvisor.profiling.result import ColumnProfile

NEAR_UNIQUE = 0.9
ENOUGH_ROWS = 20
"""In fewer rows, values that all differ show nothing."""

_ROLES = ("place_code", "key", "code", "count", "amount", "year", "rank", "category")
_TIME_STEPS = ("step", "date", "month", "week", "day_of_month", "hour", "minute", "quarter")
_FEW_CODES = 60
_MOST_STEPS = 20
_YEARS = (1500, 2100)


def classify_numbers(evidence: Evidence) -> ColumnProfile:
    if not evidence.whole:
        if evidence.hints.get("code") == 0 and evidence.distinct_share <= 0.5:
            reason = "Numbers that repeat, under a name that marks them as codes."
            return evidence.verdict("nominal", reason, confidence=0.75, alternative="numeric")
        return evidence.verdict("numeric", "Numbers with fractions.")
    levels = evidence.column.levels
    role = role_of(evidence)
    if set(levels[:3].tolist()) == {0, 1} and role != "count":
        return evidence.verdict("nominal", "A flag with two values.")
    if found := _key(evidence, role) or _named_code(evidence, role) or _rating(evidence, role):
        return found
    if role is None and (found := _unnamed_code(evidence) or _numbered_members(evidence)):
        return found
    repeats = evidence.n_levels > 2 and evidence.distinct_share <= 0.5
    if repeats and (role is None or evidence.n_levels <= 100 or evidence.column.origin.categorical):
        reason = "Whole numbers that repeat: read as amounts, though they may also act as categories."
        return evidence.verdict("numeric", reason, confidence=0.9 if role else 0.75, alternative="nominal")
    return evidence.verdict("numeric", "Whole numbers that measure or count.", confidence=0.95)


def role_of(evidence: Evidence) -> str | None:
    """The hint that heads the name. That is the last one, so "store_size" is an amount and "size_code" a code."""
    hints = evidence.hints
    roles = [role for role in _ROLES if role in hints]
    if (
        evidence.whole
        and np.ptp(evidence.column.levels) > _MOST_STEPS
        and "rank" in roles
        and hints.get("category") == hints["rank"]
    ):
        roles.remove("rank")  # a class with so many numbers is not a step
    if not roles:
        return None
    role = min(roles, key=hints.__getitem__)
    if hints.get("serial") == 0 and (hints.get("key") or hints.get("category")):
        return "code"  # "invoice no", "site number"
    if hints.get("sort") == 0:  # "payment type"
        return "category"
    if role in ("category", "rank") and "count" in hints:  # "number of stores"
        return "count"
    if role == "category" and "amount" in hints:  # "sales per store"
        return "amount"
    if role == "key" and hints[role] > 0 and "category" not in hints and not _opens_with_id(evidence):
        return None  # "subject_bmi"
    if role == "category" and (opening := next((first for first in ("key", "code") if first in hints), None)):
        return opening  # "id_client"
    return None if role == "category" and hints[role] > 0 and not _qualified_category(evidence) else role


def _opens_with_id(evidence: Evidence) -> bool:
    return str(evidence.column.name).lower().startswith("id")


def _qualified_category(evidence: Evidence) -> bool:
    """Whether the words after a category's qualify it ("race_mother") and count nothing ("team_wins")."""
    plural = str(evidence.column.name).lower().endswith("s")
    return evidence.whole and not plural and evidence.n_levels <= _FEW_CODES and evidence.column.levels.min() >= 1


def _key(evidence: Evidence, role: str | None) -> ColumnProfile | None:
    """A key is dropped only if its values show it to be one. If the name alone does, it keeps its `override`."""
    levels = evidence.column.levels
    if evidence.distinct_share < NEAR_UNIQUE or levels.min() < 0 or role in ("amount", "count", "year", "place_code"):
        return None
    named = role in ("key", "code", "category") or (evidence.hints.get("serial") == 0 and evidence.distinct_share == 1)
    if evidence.n_present < ENOUGH_ROWS / (4 if role == "key" else 1):
        return None
    if not named and (evidence.distinct_share < 1 or role == "rank" or _are_years(evidence)):
        return None
    if np.ptp(levels) < 1.1 * evidence.n_levels and (named or not evidence.hinted(*_TIME_STEPS)):
        reason = "Consecutive numbers, one for each row, like a row number."
        return evidence.verdict("identifier", reason, confidence=0.95 if named else 0.85, alternative="numeric")
    is_round = round_share(evidence) > 0.6 and evidence.n_levels >= ENOUGH_ROWS
    if levels.min() >= 1e8 and same_width(evidence) == 1 and not is_round:
        reason = "Long numbers of one width, one for each row, like a key."
        return evidence.verdict("identifier", reason, confidence=0.9 if named else 0.7, alternative="numeric")
    if named and (avoids_repeats(evidence) or follows_rows(evidence)):
        reason = "Named like a key, and its numbers are handed out one to a row."
        return evidence.verdict("identifier", reason, confidence=0.95, alternative="numeric")
    if named and role != "key" and (is_round or is_skewed(evidence)):
        return evidence.verdict("numeric", "Spread like amounts, despite a name that suggests codes.", confidence=0.7)
    if named or (avoids_repeats(evidence) and not evidence.hinted(*_TIME_STEPS)):
        reason = "Nearly every row has its own number, like a key. It may be an amount, so its size is tried too."
        return evidence.verdict("identifier", reason, confidence=0.7, alternative="numeric", override="numeric")
    return None


def _named_code(evidence: Evidence, role: str | None) -> ColumnProfile | None:
    if role not in ("place_code", "key", "code", "category"):
        return None
    if evidence.hinted("year") and _are_years(evidence):  # a year is a point in time even where it is a key
        return None
    if role == "category" and (evidence.distinct_share > 0.5 or _are_years(evidence) or is_bell_or_tail(evidence)):
        return None
    levels = evidence.column.levels
    if role == "code" and evidence.n_levels > 0.5 * np.ptp(levels) and is_bell(evidence):  # "phone calls"
        return None
    reason = "Whole numbers under a name that marks them as codes, not amounts."
    return evidence.verdict("nominal", reason, confidence=0.75 if role == "category" else 0.9, alternative="numeric")


def _rating(evidence: Evidence, role: str | None) -> ColumnProfile | None:
    column = evidence.column
    if role != "rank" or evidence.n_levels < 3 or np.ptp(column.levels) > _MOST_STEPS or evidence.distinct_share > 0.5:
        return None
    if column.levels.min() > 1 and column.levels.max() > 12:  # a scale starts at its bottom, unlike a noise level
        return None
    reason = "A few whole numbers under a name that marks them as steps of a scale."
    return evidence.verdict("ordinal", reason, confidence=0.8, order=sorted(column.values))


def _unnamed_code(evidence: Evidence) -> ColumnProfile | None:
    """Amounts that repeat are small or round. Long, irregular numbers of one width that repeat are codes."""
    levels = evidence.column.levels
    if levels.min() < 0 or evidence.n_levels < 5 or evidence.distinct_share > 0.3:
        return None
    if evidence.share_of_rows(levels >= 10_000) < 0.8 or same_width(evidence) < 0.8 or round_share(evidence) > 0.6:
        return None
    if np.ptp(levels) < 5 * evidence.n_levels:
        return None
    reason = "Long, irregular numbers of one width that repeat, as codes do."
    return evidence.verdict("nominal", reason, confidence=0.7, alternative="numeric")


def _numbered_members(evidence: Evidence) -> ColumnProfile | None:
    """People or items numbered from 1: rows spread evenly over the range, yet unevenly between neighbours."""
    levels, counts = evidence.column.levels, evidence.column.counts
    if levels.min() not in (0, 1) or evidence.n_levels < max(100, 0.4 * levels.max()) or evidence.distinct_share > 0.3:
        return None
    fifths = np.histogram(levels, bins=5, weights=counts)[0] / evidence.n_present
    jumps = np.diff(counts[np.argsort(levels)])
    # Chance alone makes the squared jump between neighbours twice the mean count.
    if fifths.min() < 0.14 or fifths.max() > 0.27 or np.mean(jumps**2) < 6 * counts.mean():
        return None
    reason = "Numbered from the start, with rows that vary between neighbours as those of people or items do."
    return evidence.verdict("nominal", reason, confidence=0.65, alternative="numeric")


def _are_years(evidence: Evidence) -> bool:
    return bool(_YEARS[0] <= evidence.column.levels.min() and evidence.column.levels.max() <= _YEARS[1])
