"""Finds dates, and fixes one format and one time-zone rule for the column."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from itertools import pairwise

import numpy as np

from encadvisor.profiling.dates.guesses import guess_formats, shorter_forms
from encadvisor.profiling.evidence import Evidence, spread
from encadvisor.profiling.numbers.sentinels import SENTINEL_DAYS
from encadvisor.profiling.result import ColumnProfile
from encadvisor.reading import DateReader
from encadvisor.reading.dates.formats import (
    EPOCH,
    ISO,
    LAST_SHORT_YEAR,
    SERIAL_DAYS,
    format_pattern,
    swap_day_and_month,
)
from encadvisor.reading.dates.moments import DAY, SERIAL_OF_1970, SERIAL_RANGE

_EXAMPLES = 6
_MOST_OTHER_FORMATS = 2
_NEAR_YEARS = 5
_MOST_COMPARED = 20_000
_COMMONEST = 20
_YEARS = range(1600, 2201)
_PACKED_YEARS = range(1900, 2101)
_PACKED_SENTINELS = [99_999_999, *(int(f"{day:%Y%m%d}") for day in SENTINEL_DAYS if day.year > 999)]
_FEWEST_BESIDE_ZERO = 5
# 1970 to 2050. Lower counts may be days since 1960 or 1970, as Stata and R store them.
_SERIALS = (SERIAL_OF_1970, 55_000)
_TICKS = {1: "seconds", 10**3: "milliseconds", 10**6: "microseconds", 10**9: "nanoseconds"}
# In seconds since 1970: 1980 to 2050 under a date's name, and 2001 to 2035 under any other.
_NAMED_EPOCH, _UNNAMED_EPOCH = (3.2e8, 2.5e9), (1e9, 2.05e9)
_NOT_DATES = ("key", "code", "place_code", "amount", "count")


def stored_dates(evidence: Evidence) -> ColumnProfile:
    zone = evidence.column.origin.timezone
    reason = f"Stored as dates, read on the clock of {zone}." if zone else "Stored as dates."
    return evidence.verdict("datetime", reason, values=DateReader(zone=zone))


def find_number_dates(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    """Integers such as 20240131, counts of seconds since 1970, and a spreadsheet's counts of days."""
    levels = evidence.column.levels
    # A 0 or a -1 stands for no date, and so does 99991231 among packed dates.
    is_stand_in = np.isin(levels, (0, -1, *_PACKED_SENTINELS) if 1e7 < levels.max() < 1e8 else (0, -1))
    if np.count_nonzero(~is_stand_in) >= (1 if levels.min() > 0 else _FEWEST_BESIDE_ZERO):
        levels = levels[~is_stand_in]
    low, high = levels.min(), levels.max()
    named = insist or evidence.hinted("date", "clock", "month")
    if not insist and evidence.hinted(*_NOT_DATES) and not evidence.hinted("date"):
        return None
    if evidence.whole and 100_000 <= low <= high < 1e14 and (named or evidence.n_levels >= 6):
        for date_format, _ in guess_formats(str(int(high)))[: None if named else 1]:
            reader = DateReader(date_format)
            moments = [reader.moment(str(int(level))) for level in levels[spread(len(levels), 400)]]
            valid = low > high / 10 and all(moment and moment.year in _PACKED_YEARS for moment in moments)
            if valid and (named or date_format != "%Y%m" or evidence.n_levels >= 13):
                return evidence.verdict("datetime", f"Dates packed as {date_format}.", values=reader, confidence=0.9)
    earliest, latest = _NAMED_EPOCH if named else _UNNAMED_EPOCH
    for ticks, unit in _TICKS.items():
        if not earliest <= low / ticks <= high / ticks <= latest:
            continue
        if named or (evidence.whole and evidence.n_levels >= 20 and (high - low) / ticks > DAY):
            reason = f"Counts of {unit} since 1970, read in UTC."
            reader = DateReader(EPOCH, "UTC", per_second=ticks)
            return evidence.verdict(
                "datetime",
                reason,
                values=reader,
                confidence=0.9 if named else 0.55,
                override=None if named else "numeric",
            )
    in_range = SERIAL_RANGE[0] <= low and high <= _SERIALS[1] and np.median(levels) >= _SERIALS[0]
    if in_range and (insist or (evidence.hinted("date", "birth") and not evidence.hinted(*_NOT_DATES))):
        reason = "Counts of days since 1900, as a spreadsheet stores dates (its serial dates)."
        override = None if insist else "numeric"
        return evidence.verdict("datetime", reason, values=DateReader(SERIAL_DAYS), confidence=0.7, override=override)
    return None


def find_text_dates(evidence: Evidence, *, insist: bool = False) -> ColumnProfile | None:
    texts = list(evidence.sample)
    if not (readers := _best_readers(texts)):
        return None
    read = {text: moment for text in texts if (moment := _plausible(readers[0], text))}
    if len(read) >= 0.3 * len(texts) and (
        others := _formats_of_misfits(readers[0], [each for each in texts if each not in read])
    ):
        readers = [replace(reader, variants=reader.variants + others) for reader in readers]
        read = {text: moment for text in texts if (moment := _plausible(readers[0], text))}
    needed = 0.7 if evidence.hinted("date") else 0.9
    reads_enough = len(read) >= 0.6 * len(texts) and evidence.share_of_sample(read) >= needed
    reads_enough = reads_enough or (len(read) >= 0.97 * len(texts) and _has_one_stand_in(evidence, readers[0]))
    if not insist and (not reads_enough or _looks_like_code(evidence, readers[0], read)):
        return None
    readers = [reader for reader in readers if reader.locale == readers[0].locale]
    if len(readers) > 1 and evidence.n_levels > len(texts):  # one day past the 12th, anywhere, settles it
        every = evidence.column.texts
        readers = _reading_most(readers, [every[level] for level in spread(len(every), _MOST_COMPARED)])
    if len(readers) > 1:
        readers.sort(key=lambda reader: _oddness(evidence, reader, list(read)))
    found = dates_by(evidence, readers[0])
    rival = next((reader for reader in readers[1:] if _swaps_day_and_month(reader, readers[0])), None)
    if rival is None:
        return found
    first = "day" if rival.format.index("%m") < rival.format.index("%d") else "month"
    override = f"datetime:{rival.format}"
    reason = (
        f"{found.reason[:-1]}; day and month cannot be told apart, so {first} first is assumed "
        f"(to override: columns={{{evidence.column.name!r}: {override!r}}})."
    )
    return replace(found, reason=reason, confidence=0.5, override=override)


def _best_readers(texts: list[str]) -> list[DateReader]:
    """The formats that read most of these texts."""
    examples = [texts[place] for place in spread(len(texts), _EXAMPLES)]
    guesses = dict.fromkeys(guess for text in examples for guess in guess_formats(text))
    readers = [
        DateReader(guess, locale=locale, variants=shorter_forms(guess)) for guess, locale in guesses if _is_valid(guess)
    ]
    return _reading_most(_reading_most(readers, examples + texts[:30], slack=2), texts)


def _formats_of_misfits(reader: DateReader, misfits: list[str]) -> tuple[str, ...]:
    """The further formats of a column that was joined from several sources, where each leaves no doubt."""
    found: tuple[str, ...] = ()
    while len(found) < _MOST_OTHER_FORMATS:
        so_far = replace(reader, variants=reader.variants + found)
        unread = [text for text in misfits if so_far.moment(text) is None]
        if len(unread) < 3:
            break
        dated = [each.format for each in _best_readers(unread) if re.search("%[Yy]|ISO", each.format)]
        if not dated or (swap_day_and_month(dated[0]) in dated[1:] and "%m" in dated[0] and "%d" in dated[0]):
            break
        # Were "05/06/2020" read day first in some rows and month first in others, no row could be trusted.
        shape = re.sub("%[dmy]", "%", reader.format)
        if dated[0] in so_far.variants or re.sub("%[dmy]", "%", dated[0]) == shape or len(dated[0]) < len("%b %y"):
            break
        found += (dated[0],)
    return found


def dates_by(evidence: Evidence, reader: DateReader) -> ColumnProfile:
    """The verdict for a known format. The zone is the one that all values state, or else UTC."""
    strict = replace(reader, variants=())
    moments = {text: strict.moment(text) for text in evidence.sample}
    misfits = [text for text, moment in moments.items() if moment is None]
    possible = dict.fromkeys(shorter_forms(reader.format) + reader.variants)
    forms = (form for form in possible if any(map(replace(strict, format=form).moment, misfits)))
    reader = replace(reader, variants=tuple(forms))
    moments |= {text: reader.moment(text) for text in misfits}
    zones = {str(moment.tzinfo) for moment in moments.values() if moment and moment.tzinfo}
    zone = None if not zones else zones.pop() if len(zones) == 1 else "UTC"
    reason = f"Dates written as {'ISO 8601' if reader.format == ISO else reader.format}"
    if others := other_formats(reader):
        reason += f", or as {' or '.join(others)}"
    if "%y" in "".join((reader.format, *others)) and (last := _last_short_year(moments.values())) != LAST_SHORT_YEAR:
        reader = replace(reader, last_short_year=last)
        reason += f", with years from {1901 + last} to {2000 + last}"
    reason += f", read on the clock of {zone}." if zone else "."
    unread = _unread_share(evidence, reader, {text for text, moment in moments.items() if moment is None})
    notes = (f"About {unread:.1%} of the values do not fit the format, and are read as missing.",) if unread else ()
    return evidence.verdict("datetime", reason, values=replace(reader, zone=zone), confidence=0.95, notes=notes)


def other_formats(reader: DateReader) -> list[str]:
    """The reader's variants that are more than its format cut short."""
    return [form for form in reader.variants if form not in shorter_forms(reader.format)]


def _commonest(evidence: Evidence) -> dict[str, int]:
    """With their rows. "tbd" is one level of many rows, which a sample of the levels may miss or overweigh."""
    texts, counts = evidence.column.texts, evidence.column.counts
    return {texts[level]: int(counts[level]) for level in np.argsort(-counts, kind="stable")[:_COMMONEST]}


def _has_one_stand_in(evidence: Evidence, reader: DateReader) -> bool:
    """One word loses nothing by becoming missing. Two, such as "active" and "suspended", would merge."""
    unread = [count for text, count in _commonest(evidence).items() if reader.moment(text) is None]
    return len(unread) == 1 and unread[0] < evidence.n_present / 2


def _unread_share(evidence: Evidence, reader: DateReader, unread_in_sample: set[str]) -> float:
    common = _commonest(evidence)
    rest = {text: count for text, count in evidence.sample.items() if text not in common}
    share_of_rest = sum(rest.get(text, 0) for text in unread_in_sample) / max(sum(rest.values()), 1)
    unread = sum(count for text, count in common.items() if reader.moment(text) is None)
    return (unread + share_of_rest * (evidence.n_present - sum(common.values()))) / evidence.n_present


def _last_short_year(moments: Iterable[datetime | None]) -> int:
    """Birth dates run through 68 and 69, where strptime changes century. Then it changes in their widest gap."""
    years = sorted({moment.year % 100 for moment in moments if moment})
    gaps = list(pairwise(years))
    is_cut = any(low <= LAST_SHORT_YEAR < high and high - low <= _NEAR_YEARS for low, high in gaps)
    if not is_cut:
        return LAST_SHORT_YEAR
    earlier = [(years[-1] - 100, years[0]), *((low, high) for low, high in gaps if high <= LAST_SHORT_YEAR)]
    newest, oldest = max(earlier, key=lambda gap: gap[1] - gap[0])
    if oldest - newest <= _NEAR_YEARS:  # a whole century, which no choice reads right
        return LAST_SHORT_YEAR
    # Most of the gap is left to later rows, which tend to be newer.
    return max(oldest - 1 - (oldest - newest) // 4, -1)


def _is_valid(date_format: str) -> bool:
    try:
        format_pattern(date_format)
    except ValueError:
        return False
    return True


def _plausible(reader: DateReader, text: str) -> datetime | None:
    moment = reader.moment(text)
    return moment if moment and (moment.year in _YEARS or moment.date() in SENTINEL_DAYS) else None


def _reading_most(readers: list[DateReader], texts: list[str], slack: int = 0) -> list[DateReader]:
    read = [sum(_plausible(reader, text) is not None for text in texts) for reader in readers]
    needed = max(max(read, default=0) - slack, 1)
    return [reader for reader, count in zip(readers, read, strict=True) if count >= needed]


def _looks_like_code(evidence: Evidence, reader: DateReader, read: dict[str, datetime]) -> bool:
    """Versions ("1.2.10"), decimals ("2010.5"), seasons ("2010-11") and digit strings fit some formats by chance."""
    if evidence.hinted("date", "month"):
        return False
    if "%d" in reader.format and not any(part in reader.format for part in ("%Y", "%y", "%b")):
        return True  # "3/4" is more often a fraction
    padded = all(len(text.strip()) == (8 if "%d" in reader.format else 7) for text in read)
    if reader.format in ("%m.%d.%y", "%d.%m.%y", "%y.%m.%d", "%Y.%m", "%m.%Y"):
        return not padded or evidence.hinted(*_NOT_DATES)
    if reader.format in ("%Y-%m", "%Y/%m") and all(moment.month == (moment.year + 1) % 100 for moment in read.values()):
        return True
    packed = next(iter(read)).strip().isdigit()
    if packed and reader.format == "%y%m%d":
        return True
    years = (moment.year for moment in read.values() if moment.date() not in SENTINEL_DAYS)
    return packed and (evidence.hinted(*_NOT_DATES) or len(read) < 13 or any(y not in _PACKED_YEARS for y in years))


def _swaps_day_and_month(first: DateReader, second: DateReader) -> bool:
    return "%m" in first.format and first.format == swap_day_and_month(second.format)


def _oddness(evidence: Evidence, reader: DateReader, texts: list[str]) -> tuple[bool, bool, bool]:
    """Sorts formats that read the same values, the likeliest first."""
    date_format = reader.format
    if "%m" not in date_format or "%d" not in date_format:
        return False, False, False
    moments = [moment for text in texts if (moment := reader.moment(text))]
    monthly = all(moment.day == 1 for moment in moments)
    day_first = date_format.index("%d") < date_format.index("%m")
    usual_day_first = "." in date_format[:6] or evidence.hinted("day_first")
    return date_format.startswith("%y"), not monthly, day_first != usual_day_first


def years_as_dates(evidence: Evidence) -> ColumnProfile | None:
    levels = evidence.column.levels
    if not evidence.whole or not np.isin(levels, _YEARS).all():
        return None
    return evidence.verdict("datetime", "Years, each read as its first day.", values=DateReader("%Y"))
