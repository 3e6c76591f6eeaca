"""`rewrite_numbers` in SQL."""

from dataclasses import dataclass

from encadvisor.backends.sql.conform.rules import InAnyText, Judged, Rules, Sign, Tally
from encadvisor.backends.sql.readers import read
from encadvisor.backends.sql.syntax import Sql, affine, call, coalesce, concat, is_null, is_set, times, total, when
from encadvisor.backends.sql.values import Match, Value
from encadvisor.program.conform.numbers import bare_number_pattern
from encadvisor.reading import AmountReader
from encadvisor.reading.dates.moments import DAY
from encadvisor.reading.numbers.amounts import amount_pattern

_PRINTED_DURATION = (
    r"^(?:(-[0-9]{1,5}) days \+|([0-9]{1,5}) days?(?: |$))?(?:([0-9]{2}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]{1,6})?))?$"
)


@dataclass(frozen=True)
class Amounts(Rules):
    """With `guesses`, Python's reader also takes currencies and units that it has not seen."""

    reader: AmountReader | None
    guesses: bool = False

    @property
    def _mark(self) -> str:
        return self.reader.decimal if self.reader else "."

    def own(self, text: Value) -> Sql:
        readings = [read(self.reader, text).sql] if self.reader else []
        if self.reader is None or self.guesses:
            readings += [_bare_number(text, self._mark), text.truth]
        return text.with_numbers(coalesce(*readings)).sql

    def repairs(self, text: Value) -> list[Sql]:
        return [self.own(text.with_texts(self.rewritten(text, None), is_stripped=True))]

    def rewritten(self, text: Value, repaired: Sql) -> Sql:
        swapped = call("TRANSLATE", text.stripped, ".,", ",.")
        return when(text.query.dialect.matches(text.stripped, "[.,]"), swapped)

    def judge(self, text: Value, in_any_text: InAnyText) -> Judged:
        own, matches = self.own(text), text.query.dialect.matches
        # The other mark matters only if the fit's own leaves some text unread.
        (other,) = self.repairs(text.with_texts(when(in_any_text(is_null(own)), text.stripped), is_stripped=True))
        is_lost = is_null(coalesce(own, other))
        signs: dict[Sign, Sql] = {
            "doubtful": is_set(own).and_(is_set(other)),
            "contrary": is_set(other),
            "agreeing": is_set(own).and_(matches(text.stripped, "[.,]")),
        }
        if self.guesses:
            signs["unsure"] = is_lost.and_(matches(text.stripped, amount_pattern(self._mark)))
        return Judged(is_lost, signs)

    def refusals(self, tally: Tally) -> list[tuple[Sql, Sql]]:
        counts, examples = tally.counts, tally.examples
        message = concat(
            *("Column ", tally.name, f" was fitted with {self._mark!r} as its decimal mark, but here "),
            *(examples["contrary"], " has the other mark, so ", examples["doubtful"]),
            " may be misread. Convert the column to numbers.",
        )
        return [((counts["doubtful"] > 0).and_(counts["contrary"] > counts["agreeing"]), message)]


@dataclass(frozen=True)
class Durations(Rules):
    """Reads seconds, and "1 days 10:00:00". Only pandas knows what else it would read."""

    def own(self, text: Value) -> Sql:
        found, groups = Match(text.query, text.sql, _PRINTED_DURATION), range(1, 6)
        sizes = zip(groups, (DAY, DAY, 3600, 60, 1), strict=True)
        seconds = total([affine(coalesce(found.number(group), 0), times=size) for group, size in sizes])
        return text.with_numbers(when(is_null(coalesce(*map(found.text, groups))), text.numbers, seconds)).sql

    def judge(self, text: Value, in_any_text: InAnyText) -> Judged:
        is_lost = is_null(self.own(text))
        return Judged(is_lost, {"unsure": is_lost.and_(text.query.dialect.matches(text.sql, "[0-9]"))})


def _bare_number(text: Value, mark: str) -> Sql:
    """It takes no groups from the pattern, since PostgreSQL is slow to find them."""
    query, dialect = text.query, text.query.dialect
    bare = query.name(when(dialect.matches(text.stripped, bare_number_pattern(mark)), text.stripped))
    padding = dialect.pattern(f"^[^0-9{mark}]+|[^0-9]+$|[^-+0-9eE{mark}]")
    digits = query.name(call("REPLACE", call("REGEXP_REPLACE", bare, padding, "", "g"), mark, "."))
    return times(dialect.parse_number(digits), when(dialect.matches(bare, "^[^0-9]*[-−(]|-[^0-9]*$"), -1, 1))
