"""Finds numbers that are stored as text."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

import numpy as np

from encadvisor.profiling.evidence import RARE, Evidence
from encadvisor.profiling.result import ColumnProfile, Part
from encadvisor.reading import AmountReader, PartReader
from encadvisor.reading.numbers.amounts import (
    CLOSING_MINUS,
    LONGEST_AMOUNT,
    amount_pattern,
    bare_unit,
    currency_of,
    shown_decimal_mark,
    split_amount,
    unit_size,
)
from encadvisor.reading.vocabulary import is_off_scale, lexicon, list_names, spellings
from encadvisor.reading.words import half_width, plain, words_of

_DIGIT_CODE = re.compile(r"\s*(?:0[0-9]+|[0-9]{16,})\s*")
_UNIT_NAME = re.compile(r"[^\W\d_]{2,}(?:[ ./-]{1,2}[^\W\d_]+){0,2}[23²³]?|[%°‰x].{0,2}|/\w+|[^\x00-\x7f]")
_READS_WITH_POINT = re.compile(amount_pattern(".")).match
FEW_LEVELS = 25
_MOST_STRAYS = 3

Affixes = tuple[str, str]


def has_digit_codes(texts: Collection[str]) -> bool:
    """Whether there are digits that a number would not keep: leading zeros, or too many."""
    return any(_DIGIT_CODE.fullmatch(half_width(text)) for text in texts)


def find_amounts(evidence: Evidence) -> ColumnProfile | None:
    """Text of which nearly all is a number, in units that fit together."""
    sample = [text for text in evidence.sample if split_amount(text, ".") or split_amount(text, ",")]
    if len(sample) < len(evidence.sample) / 2 or has_digit_codes(evidence.column.texts):
        return None
    if evidence.n_levels <= FEW_LEVELS and _are_steps(sample):
        return None
    found = read_amounts(evidence)
    if found is None:
        return None
    amounts = evidence.column.read(found.values)
    strays = [text for text in found.off_scale[:50] if not is_off_scale(text)]
    n_strays = len(strays) + len(found.off_scale[50:])
    n_read = evidence.n_levels - len(found.off_scale)
    if not n_strays:
        return found if n_read >= min(2, evidence.n_levels) else None
    read_share = 1 - (amounts.missing.sum() - evidence.column.missing.sum()) / evidence.n_present
    few_words = n_strays <= _MOST_STRAYS and n_read >= 12 * n_strays
    return found if few_words or (read_share >= 0.95 and n_strays <= n_read / 8) else None


def _are_steps(texts: list[str]) -> bool:
    """Bounds ("10+ years", "5 or more"), decades and stars belong to an ordered scale."""
    lists = (("words", "below"), ("words", "above"), ("names", "grade"))
    marks = (
        hit for text in texts for listed in lists for hit in lexicon(*listed, inflected=False).find(words_of(text))
    )
    # A plus at the start is only a sign.
    bounded = any(hit.start > 0 for hit in marks) or any(text.lstrip()[0] in "<>≤≥" for text in texts)
    return bounded or all(text.endswith(("0s", "0's")) for text in texts)


def read_amounts(evidence: Evidence) -> ColumnProfile | None:
    """The best reading of a column as amounts, however much of it that leaves unread."""
    column = evidence.column
    decimal = _decimal_mark(column.texts)
    splits = [split_amount(text, decimal) for text in column.texts]
    rows: Counter[Affixes] = Counter()
    for split, count in zip(splits, column.counts.tolist(), strict=True):
        if split:
            rows[split[1:]] += count
    units = {affixes: unit for affixes in sorted(rows) if (unit := bare_unit(*affixes)) is not None}
    rows_of_unit: Counter[str] = Counter()
    for affixes, unit in units.items():
        rows_of_unit[unit] += rows[affixes]
    if not rows_of_unit:
        return None
    dimension, base, factors = _unit_factors(rows_of_unit, evidence.n_levels)
    table = {"".join(affixes): factors[unit] for affixes, unit in units.items() if unit in factors}
    reader = AmountReader(decimal, tuple(sorted(({"": 1.0} | table).items())), dimension, base)
    unread = np.flatnonzero([not split or split[1] + split[2] not in table for split in splits])
    if len(unread) == evidence.n_levels:
        return None
    amounts = (reader.scaled(text, split) for text, split in zip(column.texts, splits, strict=True))
    column.memo(reader, lambda: column.with_level_numbers(list(amounts)))  # spares parsing the text again
    main, main_rows = rows_of_unit.most_common(1)[0]
    parts = _currency_part(units)
    details = ["a decimal comma"] if decimal == "," else []
    if main and main_rows >= RARE and main in factors:
        details.append(_describe_unit(main, dimension, factors))
    if parts:
        details.append("several currencies, which are not converted")
    reason = "Numbers written as text" + (f", with {' and '.join(details)}" if details else "")
    n_unread = column.counts[unread].sum()
    reason += f"; other text, in {n_unread:,} of the rows, is read as missing." if n_unread else "."
    off_scale = tuple(sorted(column.texts[level] for level in unread))
    found = evidence.verdict("numeric", reason, confidence=0.95, values=reader, off_scale=off_scale, parts=parts)
    if not (main or off_scale) or evidence.n_levels > FEW_LEVELS:
        return found
    # A few doses or terms, with a unit or beside a word, are also labels in an order.
    placed = sorted((reader.amount(text), text) for text in column.texts if text not in off_scale)
    positions = [amount for amount, _ in placed]
    return replace(found, order=[text for _, text in placed], positions=positions if np.diff(positions).all() else None)


def _describe_unit(main: str, dimension: str, factors: Mapping[str, float]) -> str:
    if main == CLOSING_MINUS:
        return "the minus at their end"
    if dimension == "count":
        return f"the unit {main!r}" if factors[main] == 1 else f"multipliers such as {main!r}"
    return f"units converted to {main!r}" if len(set(factors.values())) > 1 else f"the unit {main!r}"


def _currency_part(affixes: Iterable[Affixes]) -> tuple[Part, ...]:
    """No rate is known to convert by, so the model is told which currency each amount is in."""
    currencies = {currency for each in affixes if (currency := currency_of(*each))}
    if len(currencies) < 2 or len(set(map(_usual_sign, currencies))) < 2:  # the first spares an import
        return ()
    longest_first = sorted(currencies, key=lambda currency: (-len(currency), currency))
    return (Part("currency", "nominal", PartReader(f"({'|'.join(map(re.escape, longest_first))})")),)


def _usual_sign(currency: str) -> str:
    """The same for "eur", "EUR" and "€"."""
    from babel.numbers import get_currency_symbol

    return get_currency_symbol(currency.upper().rstrip("."), "en_US")


def _decimal_mark(texts: list[str]) -> str:
    """The mark under which more of the values are numbers. "1,200" alone is twelve hundred."""
    texts = list(map(half_width, texts))
    marked = [text for text in texts if "," in text or text.count(".") > 1]
    if not marked:
        return "."
    marked = (marked + [text for text in texts if "." in text])[:5000]
    return (
        "."
        if all(_READS_WITH_POINT(text.strip()) for text in marked if len(text) <= LONGEST_AMOUNT)
        else shown_decimal_mark(marked) or "."
    )


def _unit_factors(rows: Counter[str], n_levels: int) -> tuple[str, float, dict[str, float]]:
    """The dimension that explains most rows, the size of its main unit, and each unit's factor."""
    # In a few labels, or among amounts with a unit, "10-" and "20-" are the starts of ranges.
    is_ledger = CLOSING_MINUS in rows and n_levels > FEW_LEVELS and rows[""] + rows[CLOSING_MINUS] > rows.total() / 2
    signs = {"": 1.0, CLOSING_MINUS: -1.0} if is_ledger else {"": 1.0}
    named = [unit for unit, _ in rows.most_common(50) if unit not in signs]

    def explained(dimension: str) -> int:
        return sum(rows[unit] for unit in named if unit_size(unit, dimension))

    # Of dimensions that explain as much, the first wins. That is the count, so that "5m" beside "7k" is millions,
    # but "5m" alone is left unscaled, since it may be metres, minutes or millions.
    others = [name for name in list_names("units") if name != "count"]
    dimension = max([*others, "count"] if named == ["m"] else ["count", *others], key=explained)
    sizes = {unit: size for unit in named if (size := unit_size(unit, dimension))}
    if not sizes or 2 * explained(dimension) < sum(rows[unit] for unit in named):
        return "count", 1.0, dict.fromkeys(_unlisted_units(named, n_levels), 1.0) | signs
    base = 1.0 if dimension == "count" else next(iter(sizes.values()))
    return dimension, base, {unit: size / base for unit, size in sizes.items()} | signs


def _unlisted_units(named: list[str], n_levels: int) -> list[str]:
    """One or two units that no list holds are kept as they are. More would be a code, like seats 12A to 12F."""
    kinds = {unit.casefold().rstrip("s") for unit in named}
    are_names = n_levels <= 2 and " " in "".join(kinds)  # "2 point shot", "3 point shot"
    if are_names or len(kinds) > (2 if n_levels > FEW_LEVELS else 1):
        return []
    endings = spellings("words", "ordinal_endings")
    return [unit for unit in named if _UNIT_NAME.fullmatch(unit) and plain(unit).split()[0] not in endings]
