"""Format 2: the name under which a file holds each reader and operation, with its keys and their kinds.

These names are frozen in users' files, whatever the code comes to call things. To add an operation or a reader, add its
line here, and a saved plan that holds it to the tests.
"""

import re
from datetime import date, datetime
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, get_args

import numpy as np
import pandas as pd

from encadvisor.backends.saved.kinds import (
    BLOCK,
    FLAG,
    FLOATS,
    NUMBER,
    TEXT,
    TEXTS,
    WHOLE,
    WHOLES,
    Kind,
    Record,
    checked,
    choice,
    converted,
    many,
    optional,
    row,
    shared,
    tagged,
)
from encadvisor.program import Field, Input, Output, Program, Schema
from encadvisor.program import operations as op
from encadvisor.program.schema import Form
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
from encadvisor.reading.dates.formats import EPOCH, ISO, SERIAL_DAYS, format_pattern, zone_named
from encadvisor.reading.dates.moments import WhichSentinel
from encadvisor.reading.dates.names import is_locale
from encadvisor.reading.dates.parts import DatePart, PartName
from encadvisor.reading.dates.printed import DurationReader, PeriodReader
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.numbers.precision import SinglePrecision
from encadvisor.reading.text.parsed import AsParsed
from encadvisor.reading.text.parts import Piece
from encadvisor.table import Reader, Vocabulary
from encadvisor.table.column import Origin, Storage

BARE = (str, int, bool, type(None))
NAME_TAGS: dict[str, tuple[Any, Kind]] = {
    "text": (str, TEXT),
    "flag": (np.bool_, FLAG),
    "whole": (Integral, WHOLE),
    "number": (Real, NUMBER),
    "decimal": (Decimal, converted(TEXT, str, Decimal)),
    "moment": (datetime | np.datetime64, converted(TEXT, lambda each: pd.Timestamp(each).isoformat(), pd.Timestamp)),
    "date": (date, converted(TEXT, date.isoformat, date.fromisoformat)),
}
NAME = tagged(NAME_TAGS, *BARE)
"""A column's name."""
NAME_TAGS["tuple"] = (tuple, many(NAME))
NAMES = many(NAME)
STORAGE = choice(*get_args(Storage))

_TAGS: dict[type, tuple[str, Kind]] = {}
FIELD, VALUES = shared(Field, _TAGS), shared(op.Values, _TAGS)
_READER, VOCABULARY = optional(shared(Reader, _TAGS)), shared(Vocabulary, _TAGS)
_LABELS = checked(VOCABULARY, lambda vocabulary: not vocabulary.numeric)

_COUNT, _POSITIVE = checked(WHOLE, lambda count: count >= 0), checked(WHOLE, lambda count: count > 0)
_DIVISOR = checked(NUMBER, bool)
_NUMBERED = many(row(TEXT, NUMBER))
_FORMAT = checked(TEXT, lambda text: text in (ISO, EPOCH, SERIAL_DAYS) or format_pattern(text))
_ZONE, _LOCALE = optional(checked(TEXT, zone_named)), checked(TEXT, is_locale)
_FREQUENCY = checked(TEXT, lambda frequency: pd.Period("2000", frequency))
_PATTERN = checked(TEXT, lambda pattern: re.compile(pattern).groups)

READERS = {
    "labels": Record(LabelReader, aliases=many(row(TEXT, TEXT)), placeholders=TEXTS, known=TEXTS, folds=FLAG),
    "as_parsed": Record(AsParsed, source=_READER),
    "part": Record(PartReader, pattern=_PATTERN, numeric=FLAG, source=_READER),
    "piece": Record(Piece, text=_READER, separator=checked(TEXT, len), position=_COUNT, at_most=_POSITIVE),
    "ranks": Record(
        RankReader,
        ranks=_NUMBERED,
        off_scale=TEXTS,
        folds=FLAG,
        scale=optional(TEXT),
        topic=TEXTS,
        anchors=many(row(NUMBER, NUMBER)),
    ),
    "cycle": Record(CycleReader, places=_NUMBERED, cycle=optional(TEXT), locale=optional(_LOCALE), step=_DIVISOR),
    "amount": Record(
        AmountReader,
        decimal=choice(".", ","),
        units=_NUMBERED,
        dimension=optional(TEXT),
        base=_DIVISOR,
        sentinels=many(NUMBER),
        within=optional(_PATTERN),
    ),
    "compound": Record(CompoundReader, pattern=_PATTERN, weights=many(NUMBER)),
    "single_precision": Record(SinglePrecision),
    "clock": Record(ClockReader, packed=FLAG),
    "duration": Record(DurationReader),
    "period": Record(PeriodReader, frequency=_FREQUENCY),
    "dates": Record(
        DateReader,
        format=_FORMAT,
        zone=_ZONE,
        locale=_LOCALE,
        per_second=_POSITIVE,
        variants=many(_FORMAT),
        last_short_year=WHOLE,
        sentinels=many(NUMBER),
    ),
    "date_part": Record(DatePart, moment=_READER, part=choice(*get_args(PartName))),
    "which_sentinel": Record(WhichSentinel, dates=checked(shared(DateReader, _TAGS), lambda dates: dates.sentinels)),
    "which_sentinel_amount": Record(
        WhichSentinelAmount, amounts=checked(shared(AmountReader, _TAGS), lambda amounts: amounts.sentinels)
    ),
}

OPERATIONS = {
    "find": Record(op.Find, field=FIELD, vocabulary=VOCABULARY),
    "bin": Record(op.Bin, field=FIELD, edges=FLOATS),
    "hash": Record(op.Hash, field=FIELD, n_buckets=WHOLE),
    "cross": Record(op.Cross, keys=many(shared(op.Find | op.Bin, _TAGS)), cells=WHOLES),
    "constant": Record(op.Constant, numbers=FLOATS),
    "number": Record(op.Number, field=FIELD),
    "look_up": Record(op.LookUp, slots=shared(op.Slots, _TAGS), table=BLOCK),
    "interpolate": Record(op.Interpolate, source=VALUES, knots=FLOATS, table=FLOATS),
    "sum": Record(op.Sum, terms=many(VALUES)),
    "elementwise": Record(
        op.Elementwise,
        function=choice(*get_args(op.Unary), *get_args(op.Binary)),
        source=VALUES,
        operand=optional(VALUES),
    ),
    "join": Record(op.Join, parts=many(VALUES)),
    "take": Record(op.Take, source=VALUES, positions=WHOLES),
    "split": Record(op.Split, field=FIELD, separator=TEXT, items=_LABELS, marks_missing=FLAG),
    "grams": Record(
        op.Grams,
        field=FIELD,
        sizes=row(WHOLE, WHOLE),
        buckets=checked(WHOLES, lambda buckets: np.diff(buckets).all()),
        idf=FLOATS,
        matrix=optional(FLOATS),
        tidies=FLAG,
        of_words=FLAG,
    ),
}

_LEVELS = tagged(
    {
        "numbers": (np.ndarray, checked(FLOATS, lambda levels: levels.ndim == 1)),
        "texts": (list, converted(TEXTS, iter, lambda texts: np.array(texts, dtype=object))),
    }
)
_OTHER_OBJECTS = {
    "field": Record(Field, column=NAME, reader=_READER, part=TEXT),
    "vocabulary": Record(
        Vocabulary,
        levels=converted(_LEVELS, lambda levels: levels if levels.dtype.kind == "f" else levels.tolist(), np.asarray),
    ),
}
RECORDS = READERS | OPERATIONS | _OTHER_OBJECTS
_TAGS.update({record.cls: (tag, record) for tag, record in RECORDS.items()})
OBJECT = tagged({tag: (record.cls, record) for tag, record in RECORDS.items()})
"""One entry in a file's list of shared objects."""

ORIGIN = Record(
    Origin,
    categorical=FLAG,
    boolean=FLAG,
    duration=FLAG,
    single_precision=FLAG,
    timezone=optional(TEXT),
    held=optional(TEXT),
    frequency=optional(_FREQUENCY),
)
INPUT = Record(
    Input,
    name=NAME,
    storage=STORAGE,
    origin=ORIGIN,
    form=choice(*get_args(Form)),
    reader=_READER,
    labels=optional(_LABELS),
    strays=TEXTS,
    strays_are_unseen=FLAG,
)
SCHEMA = Record(
    Schema,
    columns=NAMES,
    named=FLAG,
    inputs=converted(many(INPUT), lambda inputs: inputs.values(), lambda inputs: {each.name: each for each in inputs}),
)
OUTPUT = Record(
    Output, name=TEXT, columns=NAMES, n_categories=_COUNT, direction=checked(WHOLE, lambda sign: abs(sign) <= 1)
)
PROGRAM = Record(Program, schema=SCHEMA, steps=many(VALUES), outputs=many(OUTPUT))
