"""`rewrite_dates` in SQL."""

from dataclasses import dataclass
from typing import ClassVar

from encadvisor.backends.sql.calendar import as_text, on_clock
from encadvisor.backends.sql.conform.rules import InAnyText, Judged, Rules, Sign, Tally
from encadvisor.backends.sql.dates import day_number, full_year, month_named, serial_seconds, twelve_hour
from encadvisor.backends.sql.syntax import (
    Sql,
    affine,
    call,
    case,
    coalesce,
    concat,
    double,
    is_null,
    is_set,
    literal,
    when,
)
from encadvisor.backends.sql.values import Match, Value, unless_longer
from encadvisor.program.conform.dates import (
    EPOCH_PATTERN,
    EPOCH_SECONDS,
    FEWEST_TO_CONTRADICT,
    PACKED_PATTERN,
    STRAY_SHARE,
    WRITTEN_PATTERN,
    fitted_order,
    month_names,
)
from encadvisor.reading import DateReader
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.words import LONGEST_LABEL

_WAY_ON = "Convert the column to DATE or TIMESTAMP."


@dataclass(frozen=True)
class Dates(Rules):
    reader: DateReader

    form: ClassVar[str] = "dates"

    @property
    def batch_chooses(self) -> bool:
        return fitted_order(self.reader) is None

    def repairs(self, text: Value) -> list[Sql]:
        first, second = self._in_both_orders(text)
        if not self.batch_chooses:
            return [first]
        return [first, second, when(first.neq(second), None, coalesce(first, second))]

    def rewritten(self, text: Value, repaired: Sql) -> Sql:
        return as_text(repaired)

    def judge(self, text: Value, in_any_text: InAnyText) -> Judged:
        is_unread = is_null(self.own(text))
        # Texts that the fit's format reads matter only where they outvote others that it cannot read.
        matters = is_unread if self.batch_chooses else in_any_text(is_unread)
        first, second = self._in_both_orders(text.with_texts(when(matters, text.stripped), is_stripped=True))
        signs: dict[Sign, Sql] = {
            "agreeing": is_set(first).and_(is_null(second)),
            "contrary": is_unread.and_(is_null(first), is_set(second)),
        }
        if self.batch_chooses:
            return Judged(is_unread.and_(is_null(coalesce(first, second))), signs | {"doubtful": first.neq(second)})
        return Judged(is_unread.and_(is_null(first)), signs)

    def refusals(self, tally: Tally) -> list[tuple[Sql, Sql]]:
        counts, examples = tally.counts, tally.examples
        if self.batch_chooses:
            message = concat(
                *("Column ", tally.name, " has dates in another form than at fit, such as ", examples["doubtful"]),
                f", whose day and month cannot be told apart. {_WAY_ON}",
            )
            return [(_is_undecided(tally).and_(_too_many(counts["doubtful"], tally.n_values)), message)]
        at_fit = (
            f" had the {fitted_order(self.reader)} first at fit ({self.reader.format}), but here has dates such as "
        )
        message = concat("Column ", tally.name, at_fit, examples["contrary"], f". {_WAY_ON}")
        return [(_too_many(counts["contrary"], counts["contrary"] + counts["agreeing"]), message)]

    def choice(self, tally: Tally) -> Sql:
        return case([(_is_undecided(tally), 3), (tally.counts["agreeing"] > 0, 1)], 2)

    def n_also_lost(self, tally: Tally) -> Sql | None:
        return when(_is_undecided(tally), tally.counts["doubtful"], 0) if self.batch_chooses else None

    def _in_both_orders(self, value: Value) -> list[Sql]:
        """The seconds with the fit's order, or else with the day first; and then with the other order."""
        query = value.query
        text = query.name(unless_longer(value.stripped, LONGEST_LABEL))
        counted = query.name(coalesce(serial_seconds(value, text), _since_1970(value, text, self.reader.zone)))
        readings = [query.name(coalesce(each, counted)) for each in _written(value, text, self.reader)]
        return readings[::-1] if fitted_order(self.reader) == "month" else readings


@dataclass(frozen=True)
class Periods(Rules):
    """Only pandas knows which period a text stands for."""

    form: ClassVar[str] = "dates"

    def own(self, text: Value) -> Sql:
        return double(None)

    def judge(self, text: Value, in_any_text: InAnyText) -> Judged:
        return Judged(is_set(text.sql), {"unsure": text.query.dialect.matches(text.sql, "^[0-9]{4}")})


def _is_undecided(tally: Tally) -> Sql:
    return call("SIGN", tally.counts["agreeing"]).eq(call("SIGN", tally.counts["contrary"]))


def _too_many(count: Sql, among: Sql) -> Sql:
    return (count * 2 > among).or_((count >= FEWEST_TO_CONTRADICT).and_(count > among * literal(STRAY_SHARE)))


def _since_1970(value: Value, text: Sql, zone: str | None) -> Sql:
    query, (low, high) = value.query, EPOCH_SECONDS
    count = query.name(when(query.dialect.matches(text, EPOCH_PATTERN), double(text)))
    ticks = (1000.0**k for k in range(4))
    in_range = (((count >= literal(low * each)).and_(count < literal(high * each)), each) for each in ticks)
    seconds = query.name(count / double(case(in_range)))
    seconds = query.name(query.dialect.round_half_even(seconds * 10**6) / 10**6)
    return on_clock(query, seconds, zone) if zone else seconds


def _written(value: Value, text: Sql, reader: DateReader) -> list[Sql]:
    """With the day first, and with the month first."""
    query = value.query
    found, packed = Match(query, text, WRITTEN_PATTERN, ignore_case=True), Match(query, text, PACKED_PATTERN)
    first, second, third = (query.name(coalesce(found.number(2 * k - 1), packed.number(k))) for k in (1, 2, 3))
    named = query.name(double(month_named(query, coalesce(found.text(2), found.text(4)), month_names(reader), reader)))
    year_leads = query.name(call("LENGTH", coalesce(found.text(1), packed.text(1))).eq(4))
    digits = call("LENGTH", found.text(5))
    year = case([(year_leads, first), (digits.eq(4), third), (digits.eq(2), full_year(third, reader))])
    half = call("LOWER", found.text(9))
    hour = query.name(coalesce(twelve_hour(found.number(6), half, optional=True), 0))
    time = affine(when(hour < 24, hour), times=3600) + coalesce(found.number(7), 0) * 60 + coalesce(found.number(8), 0)
    time, has_name = query.name(time), query.name(is_set(coalesce(found.text(2), found.text(4))))

    def seconds(day: Sql, month: Sql) -> Sql:
        month = case([(has_name, named), (year_leads, second)], month)
        day = case([(year_leads, third), (has_name, coalesce(first, second))], day)
        return day_number(query, year, month, day) * DAY + time

    return [seconds(first, second), seconds(second, first)]
