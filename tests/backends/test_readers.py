"""Readers in SQL and ONNX, on well-formed texts and on random mutations of them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
import pytest
from backends.mutations import mutations
from export.engines import DuckDB, assert_sql_agrees
from export.plans import fitted
from export.runtime import assert_onnx_agrees, encoded_by_onnx

from encadvisor import EncodingTransformer, make_encoder
from encadvisor.backends.sql import write_select
from encadvisor.encoders import DatePart, Field
from encadvisor.profiling.numbers.compounds import _NOTATIONS
from encadvisor.profiling.numbers.frames import Frame
from encadvisor.profiling.text.parts import _NUMBER, _PIECES
from encadvisor.program import Output, Program, Schema
from encadvisor.program.operations import Number
from encadvisor.reading import AmountReader, ClockReader, CycleReader, DateReader, LabelReader, PartReader, RankReader
from encadvisor.reading.numbers.amounts import WhichSentinelAmount
from encadvisor.reading.text.parts import Piece
from encadvisor.table import Reader, Table, to_column

pytestmark = pytest.mark.filterwarnings("ignore:.*count as missing")

type Agrees = Callable[[EncodingTransformer, pd.DataFrame], None]


@pytest.fixture(params=["duck", "postgres", "onnx"])
def agrees(request: pytest.FixtureRequest) -> Agrees:
    if request.param == "onnx":
        return assert_onnx_agrees
    return partial(assert_sql_agrees, request.getfixturevalue(request.param))


def assert_readers_agree(agrees: Agrees, readers: Sequence[Reader | None], frame: pd.DataFrame, as_: str) -> None:
    """Numbers are also compared as levels, which tells apart values that differ in their last digit."""
    # Each reader has a column of its own, with enough that it can read for the batch to be accepted.
    cells, columns = frame["c"].tolist(), {}
    for k, reader in enumerate(readers):
        readable = ~to_column("c", frame["c"]).read(reader).missing
        columns[f"c{k}"] = cells + [cells[readable.argmax()] if readable.any() else None] * len(cells)
    frame, fields = pd.DataFrame(columns), list(map(Field, columns, readers, strict=True))
    encoders = [as_] if as_ == "label" else ["number", "label"]
    agrees(fitted([(make_encoder(name, fields=fields), list(frame)) for name in encoders], frame), frame)


def test_plain_numbers(engine: DuckDB) -> None:
    texts = ["10", "-0.5", "1e3", "12E3456", "1e-999", "0e99999", "2e308", "TRUE", "false", "010", "5\n", "NaN", "inf"]
    frame = mutations(texts)
    program = Program(Schema.of(Table.of(frame), [Field("c")]), (Number(Field("c")),), (Output("n", ("c",)),))
    engine.fill("t", frame)
    _, values = engine.run(write_select(program, "t", engine.dialect))
    np.testing.assert_array_equal(values[:, 0], to_column("c", frame["c"]).numbers)
    usual = frame[~frame["c"].str.contains("[eE][-+]?[0-9]{3}", na=False)]
    np.testing.assert_array_equal(encoded_by_onnx(program, usual)[:, 0], to_column("c", usual["c"]).numbers)


def test_amounts(agrees: Agrees) -> None:
    units = (("", 1.0), ("$", 1.0), ("$k", 1e3), ("kg", 1.0), ("g", 1e-3), ("m2", 1.0), ("%", 0.01), ("e", 2.0))
    texts = ["1,234.5 kg", "1.234,5 g", "$ 12k", "($1,200)", "-$5", "$−3", "12 m2", "1 234", "1,00,000", ".5%", "2e3"]
    readers = [AmountReader(decimal, units).without_guesses() for decimal in ".,"]
    assert_readers_agree(agrees, readers, mutations(texts, "\n\t\u00a0\u2003’"), "number")


def test_sentinels_and_full_width_digits(agrees: Agrees) -> None:
    readers = [
        AmountReader(sentinels=(-999, 0)).without_guesses(),
        WhichSentinelAmount(AmountReader(sentinels=(-999, 0))).without_guesses(),
        DateReader("%Y/%m/%d"),
        ClockReader(),
        *_NOTATIONS.values(),
    ]
    texts = ["-999", "-999.0", "－９９９", "１，８１４．０２", "２０２４／１／５", "０８：３０", "٣٫٥"]
    assert_readers_agree(agrees, readers, mutations(texts), "number")
    assert_readers_agree(agrees, readers[:2], pd.DataFrame({"c": [-999, 2.5, 0, None]}), "number")


def test_amounts_among_words(agrees: Agrees) -> None:
    frames = [Frame(["Sold "], [" times"]), Frame([""], ["/10"]), Frame(["("], [" votes)"]), Frame(["共"], ["人"])]
    readers = [AmountReader(units=(("", 1.0), ("k", 1e3)), within=each.pattern).without_guesses() for each in frames]
    texts = [
        "Sold 1,200 times",
        "Sold 1 time",
        "Sold 2k times (est.)",
        "9.5/10",
        "(35 votes)",
        "共12人",
        "41.9 ± 4",
        "7[1]",
    ]
    assert_readers_agree(agrees, readers, mutations(texts), "number")


def test_compounds_and_clocks(agrees: Agrees) -> None:
    texts = ["1:23:45.5", "2 days, 3:04:05", "2H 45m", "1d 2 hrs, 3 sec", "5 yrs 3 mo", "5'11\"", "6 ft", "12", "830"]
    texts += ["08:30", "12:05 A.M.", "12pm", "24:00", "8h30", "2359.0"]
    texts += ["下午3:20", "14時30分", "14.30 Uhr", "2:30:00 pm GMT+2", "PT1H30M"]
    readers = [*_NOTATIONS.values(), ClockReader(), ClockReader(packed=True)]
    assert_readers_agree(agrees, readers, mutations(texts, "\n"), "number")


def test_parts(agrees: Agrees) -> None:
    texts = ["ann@mail.example", "https://example.org/a/b.txt", "a\\b\\c", "Doe, Mr. John", "LAL @ POR", "a -> b - c"]
    texts += ["x vs. y", "AB-123", "C85", "12ab", "90210", "one two  three", "a_b:c/d", "x" * 199 + " yz"]
    readers = [*map(PartReader, _PIECES.values()), PartReader(_NUMBER, numeric=True)]
    readers += [Piece(None, separator, position, 3) for separator in (" ", "->") for position in range(3)]
    assert_readers_agree(agrees, readers, mutations(texts, "\n→"), "label")


def test_tables_of_labels(agrees: Agrees) -> None:
    many = tuple((f"k{k}", float(k)) for k in range(250))
    ranks = (("1", 0.0), ("2.50", 1.0), ("True", 5.0), ("low", 2.0), *many)
    frame = mutations(["1", "1.0", "2.5", "2.50", "true", "low", "k7", "k39", "?", "RED", "red"])
    numbered = RankReader(ranks, ("?", "7"), False, "number", anchors=((1, 0), (2.5, 1), (9, 4)))
    assert_readers_agree(agrees, [RankReader(ranks).without_guesses(), CycleReader(ranks)], frame, "number")
    if agrees is not assert_onnx_agrees:  # no portable plan has it
        assert_readers_agree(agrees, [numbered], frame, "number")
    labels = LabelReader((("RED", "red"), ("1", "one"), *((key, "k") for key, _ in many)), ("?", ""), folds=False)
    assert_readers_agree(agrees, [labels], frame, "label")


@pytest.mark.parametrize(
    ("reader", "texts"),
    [
        (DateReader(), ["2024-02-29", "1969-12-31 23:59:59.5", "2020-06-01T08:30+02:00", "20200131T0830"]),
        (DateReader(zone="UTC+01:00"), ["2020-06-01T08:30:00-0330", "2020-06-01 08:30:00Z", "2020-06-01"]),
        (DateReader(zone="Europe/Paris"), ["2020-03-29T01:30:00Z", "2020-10-25T00:59:59Z"]),
        (DateReader("%d/%m/%Y %H:%M", variants=("%d/%m/%Y",)), ["31/01/2020 23:05", "1/2/2020", "2020-02-01"]),
        (DateReader("%m-%d-%y %I:%M:%S.%f %p"), ["2-28-69 12:00:01.25 AM", "12-31-68 1:59:59.123456789 p.m."]),
        (DateReader("%a, %d %B %Y %H:%M %z", "UTC"), ["Mon, 3rd Sept. 2018 10:00 GMT+02", "TUE, 1 MAY 1990 0:00 Z"]),
        (DateReader("%d %B %Y г.", locale="ru"), ["5 января 2020 г.", "31 МАЙ 2021 г."]),
        (DateReader("%b %Y", locale="fr"), ["févr. 2020", "AOÛT 1999", "Decembre 2001"]),
        (DateReader("%d/%m/%y", last_short_year=28), ["29/02/28", "01/01/29", "31/12/68"]),
        (DateReader("%Y%m%d"), ["20200131", "20211205.0", "2020111"]),
        (DateReader("%G-W%V"), ["2020-W53", "2021-W53", "2019-W01"]),
        (DateReader("%Y Q%q", variants=("%Y.%j",)), ["2020 Q4", "2020.366"]),
        (
            DateReader("%Y/%m/%d %H:%M %z", "UTC"),
            ["2024/3/5 14:10 GMT+5:30", "2024/3/5 14:10 UTC-8", "2024/3/5 1:10 +9:00"],
        ),
        (DateReader("%d.%m.%Y %H:%M %Z"), ["1er.5.2024 14:10 (India Standard Time)", "5.3.2024 14:10 Asia/Tokyo"]),
        (DateReader("%Y/%m/%d %p%I:%M"), ["2024/3/5 下午2:10", "2024/3/5 오전12:10", "2024/3/5 Nachm.1:00"]),
        (DateReader("%d/%m/%Y", variants=("%Y, %b",)), ["31/01/2020", "1939, May"]),
        (DateReader("serial"), ["45366", "45366.75", "45366,5", "2024-03-15", "900"]),
        (DateReader("%s", "UTC", per_second=1000), ["1600000000123", "-5000", "1e30"]),
    ],
    ids=lambda each: getattr(each, "format", ""),
)
def test_dates(agrees: Agrees, reader: DateReader, texts: list[str]) -> None:
    parts = [DatePart(reader, part) for part in ("year", "month", "day", "weekday", "hour", "day_of_year")]
    assert_readers_agree(agrees, [reader, *parts], mutations(texts), "number")


def test_readers_of_stored_numbers(agrees: Agrees) -> None:
    frame = pd.DataFrame({"c": [20200131, 20201301, 45366.3, 830, 5, 2.5, -1, 1.6e9, 90210, None]})
    ranks = RankReader((("5", 0.0), ("830", 1.0)), ("-1",), True, "number", anchors=((5, 0), (830, 1)))
    readers = [
        DateReader("%Y%m%d"),
        DateReader("%s"),
        DateReader("serial"),
        ClockReader(packed=True),
        AmountReader(),
        ranks.without_guesses(),
    ]
    if agrees is not assert_onnx_agrees:  # no portable plan has them
        readers += [ranks, PartReader("^([0-9]{2})", numeric=True)]
    assert_readers_agree(agrees, readers, frame, "number")


def test_a_unit_that_was_saved_in_full_width_is_read(agrees: Agrees) -> None:
    reader = AmountReader(units=(("", 1.0), ("％", 1.0))).without_guesses()
    assert reader.amount("15％") == 15
    assert_readers_agree(agrees, [reader], pd.DataFrame({"c": ["15％", "15%", "15"]}), "number")
