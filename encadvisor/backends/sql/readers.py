"""Each reader in SQL."""

from functools import singledispatch
from itertools import count

from encadvisor.backends.sql.calendar import date_part
from encadvisor.backends.sql.dates import read_date, twelve_hour, which_sentinel
from encadvisor.backends.sql.syntax import (
    Sql,
    affine,
    call,
    case,
    cast,
    clip,
    coalesce,
    concat,
    finite,
    interpolate,
    is_null,
    literal,
    modulo,
    total,
    when,
)
from encadvisor.backends.sql.tables import by_label, look_up
from encadvisor.backends.sql.values import Match, Value, unless_longer
from encadvisor.errors import Inexpressible
from encadvisor.reading import (
    AmountReader,
    ClockReader,
    CompoundReader,
    CycleReader,
    DateReader,
    LabelReader,
    PartReader,
    RankReader,
)
from encadvisor.reading.dates.clock import CLOCK_PATTERN, PACKED_PATTERN
from encadvisor.reading.dates.moments import WhichSentinel
from encadvisor.reading.dates.parts import DatePart
from encadvisor.reading.numbers.amounts import GROUP_MARKS, LONGEST_AMOUNT, WhichSentinelAmount, amount_pattern
from encadvisor.reading.order.ranks import FURTHEST
from encadvisor.reading.text.parts import Piece
from encadvisor.reading.words import LONGEST_LABEL
from encadvisor.table import Reader

_OFF_SCALE = -1e9


@singledispatch
def read(reader: Reader | None, value: Value) -> Value:
    if reader is not None:
        raise Inexpressible(f"the reader {type(reader).__name__} has no SQL form")
    return value


read.register(DateReader, read_date)
read.register(WhichSentinel, which_sentinel)


def _guesses(reader: Reader, what: str) -> Inexpressible:
    return Inexpressible(f"its {type(reader).__name__} guesses {what} that it has not seen")


@read.register
def _labels(reader: LabelReader, value: Value) -> Value:
    if reader.folds and (reader.known or reader.placeholders):
        raise _guesses(reader, "the meaning of spellings")
    text, pairs = value.texts, [*zip(reader.known, reader.known, strict=True), *reader.aliases]
    if not all(value.query.dialect.can_hold(label) for _, label in pairs):
        raise Inexpressible(f"{value.query.dialect.title} cannot hold one of its labels")
    is_placeholder = look_up(value.query, text, dict.fromkeys(reader.placeholders, 1), 0).eq(1)
    label = coalesce(by_label(value, pairs), text)
    return value.with_texts(when(is_placeholder, None, label) if reader.placeholders else label)


@read.register
def _ranks(reader: RankReader, value: Value) -> Value:
    has_scale = reader.scale is not None and len(reader.anchors) >= 2
    if (reader.folds and value.storage == "text") or (has_scale and reader.scale != "number"):
        raise _guesses(reader, "the ranks of labels")
    rank = by_label(value, reader.entries(_OFF_SCALE))
    if has_scale:
        rank = coalesce(rank, _between_anchors(reader, value))
    return value.with_numbers(call("NULLIF", rank, _OFF_SCALE) if reader.off_scale else rank)


def _between_anchors(reader: RankReader, value: Value) -> Sql:
    positions, ranks = zip(*reader.anchors, strict=True)
    slope, position = (ranks[-1] - ranks[0]) / (positions[-1] - positions[0]), value.numbers
    beyond = value.query.name(affine(position - clip(position, positions[0], positions[-1]), times=slope))
    return interpolate(position, positions, ranks) + clip(beyond, -FURTHEST, FURTHEST)


@read.register
def _places(reader: CycleReader, value: Value) -> Value:
    if reader.cycle is not None or reader.locale is not None:
        raise _guesses(reader, "the places of labels")
    return value.with_numbers(by_label(value, reader.places))


@read.register
def _amounts(reader: AmountReader, value: Value) -> Value:
    amounts = _parse_amounts(reader, value)
    if not reader.sentinels:
        return amounts
    return value.with_numbers(when(amounts.sql.isin(*map(literal, reader.sentinels)), None, amounts.sql))


@read.register
def _which_sentinel_amount(reader: WhichSentinelAmount, value: Value) -> Value:
    amounts = _parse_amounts(reader.amounts, value).sql
    return value.with_numbers(case(zip(map(amounts.eq, map(literal, reader.amounts.sentinels)), count(1)), 0))


def _parse_amounts(reader: AmountReader, value: Value) -> Value:
    if value.storage != "text":
        return value.with_numbers(value.sql)
    if reader.dimension is not None:
        raise _guesses(reader, "the sizes of units")
    query, dialect = value.query, value.query.dialect
    text = value.stripped
    if reader.within is not None:
        framed = Match(query, when(call("LENGTH", value.sql) <= LONGEST_LABEL, text), reader.within)
        text = query.name(coalesce(dialect.strip(framed.text(1)), text))
    found = Match(query, unless_longer(text, LONGEST_AMOUNT), amount_pattern(reader.decimal))
    digits = query.name(call("TRANSLATE", found.text(4), reader.decimal + GROUP_MARKS[reader.decimal], "."))
    unit = query.name(concat(*(dialect.strip(coalesce(found.text(group), "")) for group in (2, 5))))
    sign = when(is_null(coalesce(found.text(1), found.text(3))), 1, -1)
    factor = cast(look_up(query, unit, {unit: factor for unit, factor in reader.factors.items() if factor}), "double")
    return value.with_numbers(finite(query.name(dialect.parse_number(digits) * sign * factor)))


@read.register
def _compounds(reader: CompoundReader, value: Value) -> Value:
    if value.storage != "text":
        return value.with_numbers(value.sql)
    text = when(call("LENGTH", value.sql) <= LONGEST_LABEL, call("LOWER", value.stripped))
    found, groups = Match(value.query, text, f"^{reader.pattern.removeprefix('^')}"), range(1, len(reader.weights) + 1)
    amount = total([affine(coalesce(found.number(k), 0), times=reader.weights[k - 1]) for k in groups])
    return value.with_numbers(when(is_null(coalesce(*map(found.text, groups))), value.numbers, amount))


@read.register
def _clock(reader: ClockReader, value: Value) -> Value:
    query, text = value.query, call("LOWER", value.stripped)
    found = Match(query, text, CLOCK_PATTERN)
    hour = twelve_hour(found.number(2), query.name(coalesce(found.text(5), found.text(1))), optional=True)
    hours = hour + coalesce(found.number(3), 0) / 60 + coalesce(found.number(4), 0) / 3600
    if reader.packed:
        packed = Match(query, text, PACKED_PATTERN)
        hours = coalesce(coalesce(packed.number(1), 0) + packed.number(2) / 60, hours)
    hours = query.name(hours)
    return value.with_numbers(when(hours <= 24, modulo(hours, 24)))


@read.register
def _part(reader: PartReader, value: Value) -> Value:
    found = Match(value.query, call("LEFT", read(reader.source, value).texts, LONGEST_LABEL), reader.pattern)
    return value.with_numbers(found.number(1)) if reader.numeric else value.with_texts(found.text(1))


@read.register
def _piece(reader: Piece, value: Value) -> Value:
    text, separator = read(reader.text, value).texts, reader.separator
    pieces = [call("SPLIT_PART", text, separator, k + 1) for k in range(reader.position + 1)]
    piece = pieces.pop()
    if reader.position == reader.at_most - 1:  # the last takes the rest of the text
        start = total([literal(1 + len(pieces) * len(separator)), *(call("LENGTH", each) for each in pieces)])
        piece = call("SUBSTR", text, start)
    return value.with_texts(call("NULLIF", value.query.dialect.strip(piece), ""))


@read.register
def _date_part(reader: DatePart, value: Value) -> Value:
    return value.with_numbers(date_part(value.query, read(reader.moment, value).numbers, reader.part))
